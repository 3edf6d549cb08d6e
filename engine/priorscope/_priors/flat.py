"""Lee (2005), §3.1: π(γ, β) ∝ 1 on the truncation region."""

from priorscope._priors.truncated import TruncatedPrior


class Flat(TruncatedPrior):
    title = "Flat"
    colour = "#1F83C9"
    formula = "π(γ, β) ∝ 1 inside the bound"
    meaning = "Every set of weights inside the bound is equally likely."
    caveat = (
        "Flat on weights is not flat on curves: most of the region holds sharp steps, and "
        "more so as the bound grows."
    )

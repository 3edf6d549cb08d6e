"""Lee (2005), §3.1: π(γ, β) ∝ 1 on the truncation region."""

from priorscope._priors.truncated import TruncatedPrior


class Flat(TruncatedPrior):
    title = "Flat"
    scales_evenly = True
    may_be_deep = True
    may_lack_biases = True
    colour = "#1F83C9"
    formula = "π(γ, β) ∝ 1 inside the bound"
    meaning = "All weights within the bound are equally likely. All curves are not."
    caveat = (
        "Flat on weights is not flat on curves. Most such weights are large, so most curves are "
        "sharp steps, and more so as the bound grows."
    )

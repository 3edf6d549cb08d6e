"""Lee (2005), §3.2: the Jeffreys-rule prior, π(θ) ∝ √det I(θ), on the truncation region."""

from priorscope._functions.network import Block
from priorscope._priors.truncated import TruncatedPrior


class Jeffreys(TruncatedPrior):
    title = "Jeffreys"
    colour = "#D55E00"
    formula = "π(γ, β) ∝ √det I(γ, β)"
    meaning = "Favours networks in which every weight shapes the curve."
    caveat = (
        "It depends on the observed inputs, and favours networks in which every unit has work to "
        "do, so it can chase single observations."
    )
    shares_sigma = True
    blocks = (Block.ALL,)

    @property
    def precision_power(self) -> float:
        """det I has a factor τ^d."""
        return self.layout.size / 2

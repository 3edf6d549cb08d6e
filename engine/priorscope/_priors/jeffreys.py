"""Lee (2005), §3.2: the Jeffreys-rule prior, π(θ) ∝ √det I(θ), on the truncation region."""

from priorscope._priors.base import Block, Prior

JEFFREYS = Prior(
    name="jeffreys",
    title="Jeffreys",
    formula="π(γ, β) ∝ √det I(γ, β)",
    meaning="Equal weight for every distinguishable curve, however the weights are parameterised.",
    caveat="It depends on the observed inputs, and favours networks in which every unit has "
    "work to do, so it can chase single observations.",
    blocks=(Block.ALL,),
)

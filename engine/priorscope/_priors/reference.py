"""Lee (2005), §3.3: the Berger-Bernardo prior, with γ of interest and β a nuisance."""

from priorscope._priors.base import Block, Family, Prior

REFERENCE = Prior(
    name="reference",
    title="Reference",
    formula="π(γ, β) ∝ √det I(β | γ) × exp(½ E(γ)) / Z(γ)",
    meaning="The prior that leaves the data most to say about the input weights.",
    caveat="Z and E are integrals over the output weights, estimated at fixed points. That adds "
    "a small error, and limits it to 12 output weights.",
    family=Family.REFERENCE,
    blocks=(Block.OUTPUT,),
)

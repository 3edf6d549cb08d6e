"""Lee (2005), §3.2: π(γ, β) ∝ √det I_γγ √det I_ββ, on the truncation region."""

from priorscope._functions.network import Block
from priorscope._priors.truncated import TruncatedPrior


class IndependenceJeffreys(TruncatedPrior):
    title = "Independence Jeffreys"
    colour = "#009E73"
    formula = "π(γ, β) ∝ √det I(γ | β) × √det I(β | γ)"
    meaning = "Jeffreys' rule, applied to each layer of weights separately."
    caveat = (
        "It favours large output weights, so its posterior depends strongly on the bound and is "
        "the slowest to sample."
    )
    shares_sigma = True
    blocks = (Block.INPUT, Block.OUTPUT)

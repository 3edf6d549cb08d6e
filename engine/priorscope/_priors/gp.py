"""Vehtari and Lampinen (2001): a squared-exponential Gaussian process with ARD."""

from priorscope._priors.base import Family, Prior

GP = Prior(
    name="gp",
    title="Gaussian process",
    formula="Cov = η² exp(−Σ ρᵤ² (xᵤ − x′ᵤ)²)",
    meaning="A prior directly on smooth curves, with their height and smoothness learnt.",
    caveat="It is equally smooth everywhere, and its cost grows with the cube of the rows. "
    "The limit is 1,200.",
    family=Family.PROCESS,
    widths={"scale": "0.05:0.5", "relevance": "0.05:0.5:1", "jitter": "0.01", "noise": "0.05:0.5"},
)

"""Automatic relevance determination: the hierarchical prior with a variance for each input."""

from priorscope._priors.base import Family, Prior
from priorscope._priors.hierarchical import HIERARCHICAL

ARD = Prior(
    name="ard",
    title="ARD",
    formula="w ~ N(0, αᵤ) from input u, αᵤ ~ Inv-gamma(α, ν′), α ~ Inv-gamma(width², ν)",
    meaning="Each input has its own width, which shrinks if the input is of no use.",
    caveat="A width measures how non-linear an input's effect is, which is not quite its "
    "importance.",
    family=Family.GAUSSIAN,
    widths={**HIERARCHICAL.widths, "input_weights": "x0.05:0.5:1"},
)

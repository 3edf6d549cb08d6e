"""Automatic relevance determination: the hierarchical prior with a variance for each input."""

from typing import ClassVar

from priorscope._priors.hierarchical import Hierarchical


class Ard(Hierarchical):
    title = "ARD"
    colour = "#8A6FD6"
    formula = "w ~ N(0, αᵤ) from input u, αᵤ ~ Inv-gamma(α, ν′), α ~ Inv-gamma(width², ν)"
    meaning = "Each input has its own width, which shrinks if the input is of no use."
    caveat = (
        "A width measures how non-linear an input's effect is, which is not quite its importance."
    )
    widths: ClassVar = {**Hierarchical.widths, "input_weights": "x0.05:0.5:1"}

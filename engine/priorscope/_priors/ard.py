"""Automatic relevance determination: the hierarchical prior with a variance for each input."""

from typing import ClassVar

from priorscope._priors.hierarchical import Hierarchical


class Ard(Hierarchical):
    title = "ARD"
    colour = "#8A6FD6"
    formula = "w ~ N(0, αᵤ) from input u, αᵤ ~ Inv-gamma(α, ν′), α ~ Inv-gamma(scale², ν)"
    meaning = "Automatic relevance determination: it learns which inputs to ignore."
    caveat = (
        "An input's relevance measures how non-linear its effect is, which is not quite its "
        "importance."
    )
    widths: ClassVar = {**Hierarchical.widths, "input_weights": "x0.05:0.5:1"}

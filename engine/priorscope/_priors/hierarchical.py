"""Vehtari and Lampinen (2001): Gaussian weights, with a sampled variance for each layer's group."""

from typing import ClassVar

from priorscope._priors.gaussian import Gaussian


class Hierarchical(Gaussian):
    title = "Hierarchical"
    group = "Priors that learn their scale from the data"
    colour = "#56B4E9"
    formula = "w ~ N(0, α), α ~ Inv-gamma(scale², ν)"
    meaning = "Weight decay whose strength is learnt from the data."
    caveat = (
        "With ν = 0.5 the scales span many powers of ten, so most prior curves are nearly flat "
        "and a few are enormous."
    )
    widths: ClassVar = {
        "input_weights": "x0.05:0.5",
        "hidden_biases": "0.05:0.5",
        "hidden_weights": "x0.05:0.5",
        "output_weights": "x0.05:0.5",
        "output_biases": "1",
        "noise": "0.05:0.5",
    }
    fixed_widths = ()
    may_lack_biases = False

"""The default model's prior: ARD, with hyperpriors that keep every width near a sensible size."""

from typing import ClassVar

from priorscope._priors.ard import Ard


class ModerateArd(Ard):
    title = "Moderate ARD"
    colour = "#C2549D"
    meaning = "Smooth curves, in which each input's influence is learnt. A safe first choice."
    caveat = "It expects standardised columns, and is slower than ARD to allow sharp bends."
    widths: ClassVar = {
        **Ard.widths,
        "input_weights": "x0.7:4:3",
        "hidden_biases": "1.5",
        "hidden_weights": "x2:6",
        "output_weights": "x2:6",
        "output_biases": "2:4",
    }
    ignores_wild_values = True

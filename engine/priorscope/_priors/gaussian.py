"""Weight decay: independent Gaussian weights of fixed widths on a tanh network."""

from priorscope._priors.base import Family, Prior

GAUSSIAN = Prior(
    name="gaussian",
    title="Gaussian",
    formula="w ~ N(0, width²), with fixed widths",
    meaning="Textbook weight decay: small weights, and so smooth curves, are more likely.",
    caveat="The widths decide how smooth the curves are, and the data cannot correct them.",
    family=Family.GAUSSIAN,
    widths={
        "input_weights": "x2",
        "hidden_biases": "2",
        "output_weights": "x2",
        "output_biases": "2",
        "noise": "0.05:0.5",
    },
)

"""Vehtari and Lampinen (2001): a squared-exponential Gaussian process with ARD.

It has no weights, so its kernel is a whole model: `_models/process_kernel.py`.
"""

from typing import ClassVar

from priorscope._data import Dataset
from priorscope._priors.base import Prior
from priorscope._settings import RESIDUALS

_MOST_ROWS = 1200


class SquaredExponential(Prior):
    title = "Gaussian process"
    group = "Widths learnt from the data"
    colour = "#9A9A2E"
    formula = "Cov = η² exp(−Σ ρᵤ² (xᵤ − x′ᵤ)²)"
    meaning = "A prior directly on smooth curves, with their height and smoothness learnt."
    caveat = (
        "It is equally smooth everywhere, and its cost grows with the cube of the rows. "
        "The limit is 1,200."
    )
    widths: ClassVar = {
        "scale": "0.05:0.5",
        "relevance": "0.05:0.5:1",
        "jitter": "0.01",
        "noise": "0.05:0.5",
    }
    residual_titles: ClassVar = {"t": "per-case variances"}
    fixed_widths = ("jitter",)

    @classmethod
    def refusal(cls, data: Dataset, residual: str = "normal", sampler: str = "tuned") -> str | None:
        if not data.likelihood.has_residuals:
            outcomes = data.likelihood.title.lower()
            return f"The Gaussian process is for regression only. For {outcomes}, use ARD."
        if RESIDUALS[residual].varies:
            return (
                "Varying noise is for networks. Use ARD, or give the process Student-t residuals."
            )
        if len(data.train) > _MOST_ROWS:
            return (
                f"The Gaussian process takes at most {_MOST_ROWS:,} rows, and these data have "
                f"{len(data.train):,}. Use a sample of them, or ARD."
            )
        return None

"""Vehtari and Lampinen (2001): a squared-exponential Gaussian process with ARD.

It has no weights, so it is a whole model: `_posterior/process.py` or `class_process.py`.
"""

from typing import ClassVar

from priorscope._data import Dataset
from priorscope._priors.base import Prior
from priorscope._settings import RESIDUALS, ModelSettings

_MOST_ROWS, _MOST_CLASSIFIED = 1200, 600


class ProcessPrior(Prior):
    title = "Gaussian process"
    group = "Widths learnt from the data"
    colour = "#9A9A2E"
    formula = "Cov = η² exp(−Σ ρᵤ² (xᵤ − x′ᵤ)²)"
    meaning = "A prior directly on smooth curves, with their height and smoothness learnt."
    caveat = (
        "It is equally smooth everywhere, and its cost grows with the cube of the rows. "
        "The limit is 1,200, or 600 distinct ones for classes."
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
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        if data.likelihood.is_categorical:
            return _refusal_of_classes(data, sampler)
        if not data.likelihood.has_residuals:
            return (
                f"The Gaussian process is for numbers and classes. For {data.task}, use ARD, or "
                "the Gaussian prior with infinitely many units."
            )
        if RESIDUALS[settings.residual].varies:
            return (
                "Varying noise is for networks. Use ARD, or give the process Student-t residuals."
            )
        if len(data.train) > _MOST_ROWS:
            return (
                f"The Gaussian process takes at most {_MOST_ROWS:,} rows, and these data have "
                f"{len(data.train):,}. Use a sample of them, or ARD."
            )
        return None


def _refusal_of_classes(data: Dataset, sampler: str) -> str | None:
    if sampler != "tuned":
        return "For classes, the Gaussian process has only the tuned sampler. Use that."
    if (rows := len(data.distinct_inputs)) > _MOST_CLASSIFIED:
        return (
            f"For classes, the Gaussian process takes at most {_MOST_CLASSIFIED} distinct rows, "
            f"and these data have {rows:,}. Use a sample of them, or ARD."
        )
    return None

"""The measures of a prediction's worth, row by row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset
from priorscope._errors import PriorscopeError, listing

LOG_DENSITY = "log-density"


@dataclass(frozen=True)
class Utility:
    title: str
    for_regression: bool | None  # None means either task
    # From outcomes (rows, outputs) and predicted means (..., rows, outputs). Lower is better.
    loss: Callable[[Floats, Floats], Floats] | None = None

    @property
    def sign(self) -> int:
        return -1 if self.loss else 1


def _wrong(outcomes: Floats, means: Floats) -> Floats:
    return np.asarray(means.argmax(axis=-1) != outcomes.argmax(axis=-1), dtype=float)


def _squared(outcomes: Floats, means: Floats) -> Floats:
    return np.asarray(((means - outcomes) ** 2).sum(axis=-1))


def _absolute(outcomes: Floats, means: Floats) -> Floats:
    return np.asarray(np.abs(means - outcomes).sum(axis=-1))


UTILITIES = {
    LOG_DENSITY: Utility("Log predictive density", None),
    "error-rate": Utility("Error rate", False, _wrong),
    "brier": Utility("Brier score", False, _squared),
    "squared-error": Utility("Squared error", True, _squared),
    "absolute-error": Utility("Absolute error", True, _absolute),
}


def utilities_for(data: Dataset) -> list[str]:
    suited = (None, data.is_regression)
    return [name for name, utility in UTILITIES.items() if utility.for_regression in suited]


def require_utility(name: str, data: Dataset) -> None:
    if name not in utilities_for(data):
        raise PriorscopeError(f"For {data.task}, the utilities are {listing(utilities_for(data))}.")

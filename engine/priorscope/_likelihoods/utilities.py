"""The measures of a prediction's worth, row by row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, listing
from priorscope._registry import Registry, listed_in


@dataclass(frozen=True)
class Utility:
    title: str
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


LOG_PREDICTIVE_DENSITY = Utility("Log predictive density")
ERROR_RATE = Utility("Error rate", _wrong)
BRIER = Utility("Brier score", _squared)
SQUARED_ERROR = Utility("Squared error", _squared)
ABSOLUTE_ERROR = Utility("Absolute error", _absolute)


def require_utility(name: str, data: Dataset) -> None:
    if name not in (suited := data.likelihood.utilities):
        raise PriorscopeError(f"For {data.task}, the utilities are {listing(suited)}.")


UTILITIES: Registry[Utility] = listed_in("_likelihoods", "utilities")

"""The scale on which beliefs about one prediction are judged."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from priorscope._arrays import Floats

_TINY = 1e-300


class LinkKind(IntEnum):
    IDENTITY = 0
    LOG = 1
    LOGIT = 2


@dataclass(frozen=True)
class Link:
    """A prediction's *level* is (link(prediction) − centre) / spread.

    For numbers that is in standard deviations of the target, or of its logarithm. The level is
    `gain` times one of a function's outputs, unless it is the log odds of one of several classes.
    """

    kind: LinkKind
    output: int  # among the predictions
    source: int | None  # among the function's outputs, or None for those log odds
    gain: float = 1.0
    centre: float = 0.0
    spread: float = 1.0
    unit: float = 1.0  # of the prediction itself: the target's standard deviation, or certainty

    def level_of(self, prediction: ArrayLike) -> Floats:
        """Values that no prediction can reach have infinite levels."""
        values = np.asarray(prediction, dtype=float)
        with np.errstate(divide="ignore"):
            if self.kind is LinkKind.LOG:
                values = np.log(values.clip(0))
            elif self.kind is LinkKind.LOGIT:
                values = logit(values.clip(0, 1))
        return np.asarray((values - self.centre) / self.spread)

    def levels(self, predictions: Floats) -> Floats:
        """From (rows, outputs, draws) to (rows, draws), with no loss near certainty."""
        own = predictions[:, self.output]
        if self.kind is not LinkKind.LOGIT:
            return self.level_of(own)
        others = np.delete(predictions, self.output, axis=1).sum(axis=1)
        return np.asarray(np.log(own + _TINY) - np.log(others + _TINY))

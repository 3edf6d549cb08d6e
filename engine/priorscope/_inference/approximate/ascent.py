"""Stochastic gradient ascent from several starts at once, with a test that it has converged.

The starts race, and the slower half drops out after each window of rounds. Whenever a window gains
no more than its own noise, the step size falls to a third. It has settled after four such windows.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._cancelling import stop_if_cancelled
from priorscope._posterior import NetworkModel
from priorscope._settings import RESIDUALS

MOST_ROUNDS = 344
_STEPS = 20  # in each round
_WINDOW = 8  # rounds
_RATES = (1, 1 / 3, 1 / 9, 1 / 27)
_LEAST_GAIN = 0.25  # in a window
_LOST = -1e100  # the objective of a start whose draws have no density
_FINALISTS = 2  # which race until neither gains
_MOST_NETWORKS = 64  # in each step, over all the starts
_WORK_IN_A_STEP = 500_000  # rows × weights × networks
_WORK_OF_TAILS = 50  # for each outcome under a t, whose ν is summed out
_MEAN_MEMORY = 0.9
_SQUARE_MEMORY = 0.99
_MOST_SURPRISE = 10.0  # of a gradient, as a multiple of its usual size
_STEPS_TO_KNOW = 20  # that usual size


def networks_in_a_step(model: NetworkModel, fewest: int) -> int:
    """How many random networks to evaluate for each step. Large ones are dearer, so get fewer."""
    tails = RESIDUALS[model.settings.residual].heavy_tailed * _WORK_OF_TAILS * model.layout.outputs
    work = len(model.inputs) * (model.layout.size * model.prior.relative_cost + tails)
    return 2 ** round(math.log2(min(max(_WORK_IN_A_STEP / work, fewest), _MOST_NETWORKS)))


class Adam:
    """Kingma and Ba's (2015) directions, for parameters whose first axis is the starts."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._means = np.zeros(shape)
        self._squares = np.zeros(shape)
        self._count = 0

    def direction(self, gradient: Floats) -> Floats:
        """Each entry is at most about 1."""
        if self._count > _STEPS_TO_KNOW:
            most = _MOST_SURPRISE * self._sizes
            gradient = gradient.clip(-most, most)
        self._count += 1
        self._means += (1 - _MEAN_MEMORY) * (gradient - self._means)
        self._squares += (1 - _SQUARE_MEMORY) * (gradient * gradient - self._squares)
        return np.asarray(self._means / ((1 - _MEAN_MEMORY**self._count) * self._sizes))

    @property
    def _sizes(self) -> Floats:
        return np.asarray(np.sqrt(self._squares / (1 - _SQUARE_MEMORY**self._count)) + 1e-150)

    def keep(self, starts: Ints) -> None:
        self._means = self._means[starts]
        self._squares = self._squares[starts]


class Ascent(ABC):
    """A subclass holds the parameters of the starts that are still racing, with the best first."""

    starts_at_modes = False

    def __init__(self, starts: int) -> None:
        self.is_settled = False
        # Of the last round, or −∞ once out of the race.
        self.objectives = np.full(starts, -math.inf)
        self._racing = np.arange(starts)

    @abstractmethod
    def step(self, rate: float) -> Floats:
        """Move by `rate` times the usual step. Returns a noisy estimate of each objective."""

    def known_parts(self) -> Floats | float:
        """Any part of each objective that has no noise, and that `step` leaves out."""
        return 0.0

    @abstractmethod
    def keep(self, starts: Ints) -> None:
        """Go on with only these, in this order."""

    def rounds(self) -> Iterator[None]:
        stalls = 0
        before = np.full(len(self._racing), -math.inf)
        for window in range(math.ceil(MOST_ROUNDS / _WINDOW)):
            values = np.zeros((_WINDOW, len(self._racing)))
            for place, value in enumerate(values):
                # The first steps are gentle, or they would throw each start out of its mode.
                gentleness = 1.0 if window or not self.starts_at_modes else (place + 1) / _WINDOW
                value[:] = self._round(gentleness * _RATES[stalls])
                yield
            means = values.mean(axis=0)
            # Successive differences give the noise whatever the trend.
            errors = np.sqrt((np.diff(values, axis=0) ** 2).mean(axis=0) / _WINDOW)
            is_gaining = not window or (means - before > _LEAST_GAIN + errors).any()
            count = max(len(means) // 2, _FINALISTS) if is_gaining else 1
            kept = np.argsort(-values[_WINDOW // 2 :].mean(axis=0))[:count]
            self.keep(kept)
            self._racing = self._racing[kept]
            before = means[kept]
            stalls += not is_gaining
            if stalls == len(_RATES):
                self.is_settled = bool(before[0] > _LOST / 2 / _WINDOW)
                break
        self.objectives[self._racing] = before  # the last word is a whole window's mean
        yield

    def _round(self, rate: float) -> Floats:
        values = np.zeros((_STEPS, len(self._racing)))
        with np.errstate(all="ignore"):
            for value in values:
                stop_if_cancelled()
                value[:] = self.step(rate)
            means = values.mean(axis=0) + self.known_parts()
        self.objectives[:] = -math.inf
        self.objectives[self._racing] = np.where(np.isfinite(means), means, _LOST)
        return self.objectives[self._racing]

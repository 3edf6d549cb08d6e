"""Figures of the real data, such as their mean, beside those of replicated data sets."""

import math
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._posterior import Predictor
from priorscope._settings import RESIDUALS

BELOW_ZERO = "share below zero"
EXTREMES = ("lowest value", "highest value")
SIGNIFICANCE = 0.002  # of each test, so that together they rarely flag a true model
_TRIMMED = 0.1  # of the rows, at each end


@dataclass(frozen=True, eq=False)
class Statistic:
    """A figure of the real data, and of each replicated data set."""

    name: str
    observed: float
    replicated: Floats
    is_judged: bool  # whether the model misfits if it misses this figure

    @property
    def p_value(self) -> float:
        """The smaller tail."""
        below = np.mean(self.replicated <= self.observed)
        above = np.mean(self.replicated >= self.observed)
        return float(min(below, above))

    @property
    def is_missed(self) -> bool:
        return self.p_value < SIGNIFICANCE


def statistics(model: Predictor, observed: Floats, replicates: Floats) -> list[Statistic]:
    """The figures of one output, which is (rows,) and (rows, draws).

    Heavy tails are there to absorb wild values, so they are judged by figures that ignore those.
    """
    both = np.column_stack([observed, replicates])
    if model.likelihood.is_categorical:
        return _statistics({"share of cases": both.mean(axis=0)}, True)
    is_heavy_tailed = RESIDUALS[model.settings.residual].heavy_tailed
    plain = {"mean": both.mean(axis=0), "standard deviation": both.std(axis=0)}
    plain |= dict(zip(EXTREMES, (both.min(axis=0), both.max(axis=0)), strict=True))
    found = _statistics(plain, not is_heavy_tailed)
    if is_heavy_tailed:
        cut = min(math.ceil(_TRIMMED * len(both)), (len(both) - 1) // 2)
        middle = np.sort(both, axis=0)[cut : len(both) - cut]
        trimmed = {
            "trimmed mean": middle.mean(axis=0),
            "trimmed standard deviation": middle.std(axis=0),
        }
        found += _statistics(trimmed, True)
    if (replicates % 1 == 0).all():
        found += _statistics({"share of zeros": np.mean(both == 0, axis=0)}, True)
    elif observed.min() >= 0:
        found += _statistics({BELOW_ZERO: np.mean(both < 0, axis=0)}, False)
    return found


def _statistics(figures: dict[str, Floats], is_judged: bool) -> list[Statistic]:
    return [
        Statistic(name, float(values[0]), values[1:], is_judged) for name, values in figures.items()
    ]


def first_missed(figures: list[Statistic]) -> Statistic | None:
    return next((figure for figure in figures if figure.is_judged and figure.is_missed), None)

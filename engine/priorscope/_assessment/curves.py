"""A run's mean curve with its Monte Carlo error, and the difference between two."""

from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Flags, Floats
from priorscope._assessment.scoring import in_batches
from priorscope._models.base import Model
from priorscope._summaries.bands import band, mean_prediction

# Errors come from 16 batches, and a curve has many points, so two would often cry wolf.
NOISE_MULTIPLE = 3


@dataclass(frozen=True, eq=False)
class Curve:
    """Each array is (rows, outputs)."""

    mean: Floats
    lower: Floats  # of the 95% band
    upper: Floats
    error: Floats  # the Monte Carlo standard error of the mean


def curve_of(model: Model, draws: Floats, inputs: Floats) -> Curve:
    batches = in_batches(draws)
    summary = band(model, batches.reshape(-1, draws.shape[-1]), inputs, 0.95)
    means = np.array([mean_prediction(model, batch, inputs) for batch in batches])
    error = means.std(axis=0) / np.sqrt(max(len(batches) - 1, 1))
    return Curve(summary.mean, summary.lower, summary.upper, error)


@dataclass(frozen=True, eq=False)
class Difference:
    mean: Floats
    error: Floats

    @classmethod
    def between(cls, first: Curve, second: Curve) -> "Difference":
        return cls(first.mean - second.mean, np.hypot(first.error, second.error))

    @property
    def exceeds_noise(self) -> Flags:
        return np.abs(self.mean) > NOISE_MULTIPLE * self.error

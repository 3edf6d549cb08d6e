"""A run's mean curve with its Monte Carlo error, and the difference between two."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from priorscope._analysis.bands import Band, band, mean_prediction
from priorscope._analysis.scoring import in_batches
from priorscope._arrays import Floats
from priorscope._posterior import Predictor

# Errors come from 16 batches, and a curve has many points, so two would often cry wolf.
_NOISE_MULTIPLE = 3.0
_USUAL_DOF = 15
_ROUNDING = 1e-9


def noise_multiple(dof: int | None) -> float:
    """How many errors a real gap exceeds. More, if they come from a few whole chains."""
    if dof is None or dof >= _USUAL_DOF:
        return _NOISE_MULTIPLE
    return float(stdtrit(dof, stdtr(_USUAL_DOF, _NOISE_MULTIPLE)))


@dataclass(frozen=True, eq=False)
class Curve(Band):
    """With the 95% band."""

    error: Floats  # the Monte Carlo standard error of the mean


@dataclass(frozen=True, eq=False)
class Estimate:
    """A mean prediction or a difference between two, as (rows, outputs)."""

    mean: Floats
    error: Floats  # its Monte Carlo standard error


def without_rounding_noise(error: Floats | float, estimate: Floats | float) -> Floats:
    """A method that gives one curve has no Monte Carlo error, whatever the arithmetic leaves."""
    return np.where(error < _ROUNDING * np.abs(estimate), 0.0, error)


def estimate_at(model: Predictor, draws: Floats, inputs: Floats, agree: bool = True) -> Estimate:
    means = np.array([mean_prediction(model, batch, inputs) for batch in in_batches(draws, agree)])
    mean = means.mean(axis=0)
    error = means.std(axis=0) / np.sqrt(max(len(means) - 1, 1))
    return Estimate(mean, without_rounding_noise(error, mean))


def curve_of(model: Predictor, draws: Floats, inputs: Floats, agree: bool = True) -> Curve:
    summary = band(model, in_batches(draws, agree).reshape(-1, draws.shape[-1]), inputs, 0.95)
    return Curve(
        summary.mean, summary.lower, summary.upper, estimate_at(model, draws, inputs, agree).error
    )


def difference(first: Curve | Estimate, second: Curve | Estimate) -> Estimate:
    return Estimate(first.mean - second.mean, np.hypot(first.error, second.error))

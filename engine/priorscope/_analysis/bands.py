"""Posterior means and pointwise credible bands."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Score, for_exposures
from priorscope._posterior import Predictor

_VALUES_AT_ONCE = 8_000_000
_FEWEST_OBSERVATIONS = 2000
_IN_EACH_TAIL = 50  # simulated observations


@dataclass(frozen=True, eq=False)
class Band:
    """Each array is (rows, outputs)."""

    mean: Floats  # or the median, if the model has no mean
    lower: Floats
    upper: Floats

    @property
    def width(self) -> Floats:
        return self.upper - self.lower


def summarise(values: Floats, level: float, has_mean: bool = True) -> Band:
    """The mean and the equal-tailed interval over the last axis."""
    ordered = np.sort(values, axis=-1)  # several times faster than np.quantile's partition
    last = values.shape[-1] - 1

    def quantile(probability: float) -> Floats:
        below, fraction = divmod(probability * last, 1)
        low = ordered[..., int(below)]
        high = ordered[..., min(int(below) + 1, last)]
        return np.asarray(low + fraction * (high - low))

    middle = values.mean(axis=-1) if has_mean else quantile(0.5)
    return Band(middle, quantile((1 - level) / 2), quantile((1 + level) / 2))


def _observation_count(level: float) -> int:
    return max(_FEWEST_OBSERVATIONS, round(2 * _IN_EACH_TAIL / (1 - level)))


def observation_band(
    model: Predictor, draws: Floats, inputs: Floats, values: Floats, level: float
) -> Band | None:
    """The band of new observations about `model.pointwise` values. Classes have none."""
    if model.likelihood.limits:
        return None
    repeated = np.tile(values, -(-_observation_count(level) // values.shape[-1]))
    state = model.likelihood_state(draws)
    outcomes = model.likelihood.simulate(state, inputs, repeated, np.random.default_rng(0))
    return None if outcomes is None else summarise(outcomes, level)


def _batches(model: Predictor, draws: Floats, inputs: Floats, level: float = 0) -> Iterator[Ints]:
    """The places of the rows, in parts whose predictions fit in memory.

    `level` is that of any band of new observations.
    """
    values = len(inputs) * max(len(draws), _observation_count(level)) * len(model.data.output_names)
    count = min(values // _VALUES_AT_ONCE + 1, max(len(inputs), 1))
    for places in np.array_split(np.arange(len(inputs)), count):
        stop_if_cancelled()
        yield places


def band(
    model: Predictor,
    draws: Floats,
    inputs: Floats,
    level: float,
    noisy: bool = False,
    exposures: Floats | None = None,
) -> Band:
    """The band of the function, or if `noisy` of a regression's new observations.

    The function of a point estimate has no band, so its ends are NaN.
    """
    parts = []
    for places in _batches(model, draws, inputs, level if noisy else 0):
        rows = inputs[places]
        values = model.pointwise(draws, rows)
        if exposures is not None:
            values = for_exposures(values, exposures[places])
        scattered = observation_band(model, draws, rows, values, level) if noisy else None
        summary = summarise(values, level, model.has_mean)
        if model.settings.method.is_point_estimate:
            summary = Band(summary.mean, np.nan * summary.lower, np.nan * summary.upper)
        parts.append(replace(scattered, mean=summary.mean) if scattered else summary)
    return Band(
        np.concatenate([part.mean for part in parts]),
        np.concatenate([part.lower for part in parts]),
        np.concatenate([part.upper for part in parts]),
    )


def mean_prediction(model: Predictor, draws: Floats, inputs: Floats) -> Floats:
    if not model.has_mean:
        return band(model, draws, inputs, 0.5).mean
    return np.concatenate(
        [model.mean(draws, inputs[places]) for places in _batches(model, draws, inputs)]
    )


def scores(model: Predictor, draws: Floats) -> dict[str, Score]:
    """How well the posterior mean predicts the training rows, and any test rows."""
    parts = {"Training": model.data.train, "Test": model.data.test}
    predict = partial(mean_prediction, model, draws)
    return {
        name: model.likelihood.score(rows, predict) for name, rows in parts.items() if len(rows)
    }

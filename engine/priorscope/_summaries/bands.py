"""Posterior means and pointwise credible bands."""

from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._models.base import Model

_VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Band:
    """Each array is (rows, outputs)."""

    mean: Floats
    lower: Floats
    upper: Floats

    @property
    def width(self) -> Floats:
        return self.upper - self.lower


def summarise(values: Floats, level: float) -> Band:
    """The mean and the equal-tailed interval over the last axis."""
    ordered = np.sort(values, axis=-1)  # several times faster than np.quantile's partition
    last = values.shape[-1] - 1

    def quantile(probability: float) -> Floats:
        below, fraction = divmod(probability * last, 1)
        low, high = ordered[..., int(below)], ordered[..., min(int(below) + 1, last)]
        return np.asarray(low + fraction * (high - low))

    return Band(values.mean(axis=-1), quantile((1 - level) / 2), quantile((1 + level) / 2))


def _batches(model: Model, draws: Floats, inputs: Floats) -> list[Floats]:
    values = len(inputs) * len(draws) * len(model.data.output_names)
    return np.array_split(inputs, min(values // _VALUES_AT_ONCE + 1, max(len(inputs), 1)))


def band(model: Model, draws: Floats, inputs: Floats, level: float) -> Band:
    parts = [
        summarise(model.predict(draws, rows), level) for rows in _batches(model, draws, inputs)
    ]
    return Band(
        np.concatenate([part.mean for part in parts]),
        np.concatenate([part.lower for part in parts]),
        np.concatenate([part.upper for part in parts]),
    )


def mean_prediction(model: Model, draws: Floats, inputs: Floats) -> Floats:
    batches = _batches(model, draws, inputs)
    return np.concatenate([model.predict(draws, rows).mean(axis=-1) for rows in batches])

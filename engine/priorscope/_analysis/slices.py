"""Lines and planes through the input space, and what was observed along them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset


def input_range(data: Dataset, name: str) -> tuple[float, float]:
    column = data.outline.inputs[:, data.input_names.index(name)]
    return float(column.min()), float(column.max() if np.ptp(column) else column.max() + 1)


def anchor(data: Dataset, held: Mapping[str, float]) -> Floats:
    """The point with inputs at their held values, and otherwise at their medians."""
    medians = np.median(data.outline.inputs, axis=0)
    is_indicator = ~np.isin(data.input_names, data.coding.sources)
    medians[is_indicator] = np.floor(medians[is_indicator])  # a half would be no level at all
    return np.array([held.get(*pair) for pair in zip(data.input_names, medians, strict=True)])


def grid(data: Dataset, axes: tuple[str, ...], held: Mapping[str, float], points: int) -> Floats:
    """Rows that span the data along each axis, the first varying fastest."""
    ticks = [np.linspace(*input_range(data, name), points) for name in axes]
    rows = np.tile(anchor(data, held), (points ** len(axes), 1))
    rows[
        :, np.isin(data.input_names, [each for name in axes for each in data.coding.family(name)])
    ] = 0
    for name, values in zip(axes, np.meshgrid(*ticks), strict=True):
        rows[:, data.input_names.index(name)] = values.ravel()
    return rows


@dataclass(frozen=True, eq=False)
class Observed:
    x: Floats
    y: Floats  # (points, outputs)
    cases: Floats


def observed_along(data: Dataset, name: str) -> Observed:
    column = data.train.inputs[:, data.input_names.index(name)]
    return Observed(*data.likelihood.summarised(column, data.train.outputs))

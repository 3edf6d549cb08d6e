"""Lines and planes through the input space, and what was observed along them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._data.dataset import Dataset

_MOST_EXACT_VALUES = 50
_BINS = 20
_MOST_ROWS = 1200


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
    """Class proportions at each value of one input, or in equal bins if it has many values.

    For regression, the rows themselves.
    """
    column = data.train.inputs[:, data.input_names.index(name)]
    if data.is_regression or not len(column):
        shown = slice(None, None, len(column) // _MOST_ROWS + 1)
        return Observed(column[shown], data.train.outputs[shown], np.ones(len(column[shown])))
    keys: Floats | Ints = column
    if len(np.unique(column)) > _MOST_EXACT_VALUES:
        keys = np.digitize(column, np.linspace(column.min(), column.max(), _BINS + 1)[1:-1])
    _, place, cases = np.unique(keys, return_inverse=True, return_counts=True)
    sums = [np.bincount(place, values) for values in (column, *data.train.outputs.T)]
    means = np.column_stack(sums) / cases[:, None]
    return Observed(means[:, 0], means[:, 1:], cases.astype(float))

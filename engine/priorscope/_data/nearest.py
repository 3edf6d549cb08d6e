"""From a place on a plot to a row of the data."""

import math
from collections.abc import Mapping

import numpy as np

from priorscope._data.dataset import Dataset

_REACH = 0.08  # of the plot's width


def _rounded(value: float, span: float) -> float:
    """Finer than a click can aim, yet short enough for a link."""
    return round(value, 3 - math.floor(math.log10(span or 1.0)))


def point_at(
    data: Dataset, held: Mapping[str, float], name: str, output: int, x: float, y: float
) -> tuple[float, ...]:
    """A case of the plot's class, or with the clicked outcome. Other inputs are as held."""
    column = data.outline.inputs[:, data.input_names.index(name)]
    x = _rounded(x, np.ptp(column))
    family = data.coding.family(name)
    point = {**held, **dict.fromkeys(family, 0.0), name: round(x) if family else x}
    height = _rounded(y * data.typical_exposure, np.ptp(data.outline.outputs))
    return (*(point[coded] for coded in data.input_names), data.likelihood.clicked(output, height))


def nearest_row(data: Dataset, name: str, output: int, x: float, y: float) -> int | None:
    """The place among the training rows of the closest case of the plot's class or target."""
    if not len(data.train):
        return None
    place = data.input_names.index(name)
    across = (data.train.inputs[:, place] - x) / (np.ptp(data.outline.inputs[:, place]) or 1.0)
    up = data.likelihood.distances(data.train.per_unit[:, output], y, data.output_range(output))
    distances = np.hypot(across, up)
    return int(distances.argmin()) if (distances < _REACH).any() else None

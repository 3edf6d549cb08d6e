"""Leave rows out and add points, after the columns and the split are settled."""

from dataclasses import replace

import numpy as np

from priorscope._data.dataset import Dataset
from priorscope._data.rows import Rows
from priorscope._errors import PriorscopeError


def edited(data: Dataset, table_rows: int) -> Dataset:
    settings = data.settings
    original = data.train
    if not (settings.is_edited or data.is_blank):
        return data
    for number in settings.left_out:
        if number not in original.numbers:
            raise PriorscopeError(f"Row {number} cannot be left out, as it is no training row.")
    kept = original[~np.isin(original.numbers, settings.left_out) & (not data.is_blank)]
    return replace(
        data, train=kept.followed_by(_added(data, table_rows)), unedited=original
    ).refilled()


def _added(data: Dataset, table_rows: int) -> Rows:
    inputs = len(data.input_names)
    width = inputs + len(data.target)
    if any(len(point) != width for point in data.settings.added):
        raise PriorscopeError(
            f"An added point needs {width} numbers: the inputs, then the outcome."
        )
    points = np.reshape(np.array(data.settings.added, dtype=float), (-1, width))
    x = points[:, :inputs]
    y = data.likelihood.added(data, points[:, inputs:])
    scaled = data.input_scale.apply(data.train.inputs)
    nearest = [((scaled - point) ** 2).sum(axis=1).argmin() for point in data.input_scale.apply(x)]
    numbers = table_rows + 1 + np.arange(len(points))
    groups = data.train.groups[np.array(nearest, dtype=np.int64)]
    ones = np.ones(len(points))
    return Rows(x, y, groups, numbers, numbers, ones, ones * data.typical_exposure)

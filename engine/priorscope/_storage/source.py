"""Turn a saved run's data back into a table, so that other models can be fitted to them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope._data import Dataset, Rows, Source
from priorscope._settings import DataSettings
from priorscope._tables import Reading


def source_of(data: Dataset, name: str) -> tuple[Source, DataSettings]:
    """A table, and the settings under which it gives these data again."""
    table = pd.concat([_frame(data, data.train, "train"), _frame(data, data.test, "test")])
    table = table.sort_index(kind="stable")
    split, groups = table.columns[-1], table.columns[-2]
    has_groups = len(data.group_names) > 1
    unused = [
        name for name, is_used in {split: len(data.test), groups: has_groups}.items() if not is_used
    ]
    settings = DataSettings(
        name,
        data.target,
        data.coding.sources,
        data.task,
        (groups,) if has_groups else (),
        standardize=data.settings.standardize,
        split_by=split if len(data.test) else None,
        categorical=data.coding.labelled,
        target_scale=data.settings.target_scale,
    )
    table = table.drop(columns=unused).reset_index(drop=True)
    return Source(data.title, Reading(table, conventions=data.conventions)), settings


def renumbered(data: Dataset) -> Dataset:
    """With each row's number its place in the table that `source_of` makes."""
    present = np.sort(np.concatenate([data.train.numbers, data.test.numbers]))
    train, test = (
        replace(rows, numbers=np.searchsorted(present, rows.numbers) + 1)
        for rows in (data.train, data.test)
    )
    return replace(data, train=train, test=test)


def _frame(data: Dataset, rows: Rows, part: str) -> pd.DataFrame:
    frame = data.coding.restore(rows.inputs).set_axis(rows.numbers)
    frame[list(data.target)] = data.likelihood.as_columns(data, rows.outputs)
    groups = [data.group_names[each] for each in rows.groups]
    for name, values in ("group", groups), ("part", [part] * len(rows)):
        while name in frame:
            name += "_"
        frame[name] = values
    return frame

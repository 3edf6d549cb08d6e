"""Turn a saved run's data back into a table, so that other models can be fitted to them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope._data import Dataset, Rows, Source
from priorscope._plots import Table
from priorscope._settings import DataSettings
from priorscope._tables import Reading

DATA_VIEW = "data"


def source_of(data: Dataset, name: str) -> tuple[Source, DataSettings]:
    """A table, and the settings under which it gives these data again."""
    table = pd.concat([_frame(data, data.train, "train"), _frame(data, data.test, "test")])
    table = table.sort_index(kind="stable")
    clusters, groups, split = table.columns[-3:]
    is_used = {
        clusters: data.settings.fold_by is not None,
        groups: len(data.group_names) > 1,
        split: len(data.test) > 0,
    }
    settings = DataSettings(
        name,
        data.target,
        data.coding.table_columns,
        data.task,
        (groups,) if is_used[groups] else (),
        fold_by=clusters if is_used[clusters] else None,
        standardize=data.settings.standardize,
        split_by=split if is_used[split] else None,
        categorical=data.coding.labelled,
        target_scale=data.settings.target_scale,
        gaps=data.settings.gaps,
        row_weights=data.weight_column,
        exposure=data.settings.exposure,
    )
    unused = [column for column in is_used if not is_used[column]]
    table = table.drop(columns=unused).reset_index(drop=True)
    orders = {name: levels for name, levels in data.coding.columns if levels}
    orders[groups] = data.group_names
    orders[data.target[0]] = data.output_names  # which matters if they are classes
    reading = Reading(table, conventions=data.conventions, orders=orders)
    return Source(data.title, reading), settings


def rows_in_use(data: Dataset) -> Table:
    """The Data view's table. It has no title, so that its file holds the data and nothing else."""
    return Table(DATA_VIEW, "", source_of(data, DATA_VIEW)[0].table)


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
    for name, amounts in (
        (data.weight_column, rows.weights),
        (data.settings.exposure, rows.exposures),
    ):
        if name:
            frame[name] = amounts
    further: dict[str, Any] = {
        "cluster": rows.clusters.astype(float),
        "group": [data.group_names[group] for group in rows.groups],
        "part": [part] * len(rows),
    }
    for name, values in further.items():
        while name in frame:
            name += "_"
        frame[name] = values
    return frame

"""Divide the rows: into groups with their own residual parameters, or evenly over strata."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from priorscope._arrays import Ints
from priorscope._data.level_order import Orders
from priorscope._errors import PriorscopeError, listing, quoted

_MOST_LEVELS, _MOST_GROUPS = 10, 30


def can_group(column: "pd.Series[float]") -> bool:
    if column.dtype.kind != "f":
        return column.nunique() <= _MOST_GROUPS
    return column.nunique() <= _MOST_LEVELS or (column == 0).sum() > 1


def _levels(column: "pd.Series[float]") -> "pd.Series[str]":
    """Each row's level in words. An amount of something counts as present or, if zero, absent."""
    if not can_group(column):
        raise PriorscopeError(
            f"Column {quoted(column.name)} has {column.nunique()} different values, too many to "
            "define groups. Choose a column of categories, or an amount that is sometimes zero."
        )
    if column.dtype.kind != "f":
        return column.map(lambda value: f"{column.name} = {value}")
    if column.nunique() <= _MOST_LEVELS:
        return column.map(lambda value: f"{column.name} = {value:g}")
    return column.map(lambda value: f"{column.name}" if value else "")


def group_rows(
    table: pd.DataFrame, columns: tuple[str, ...], orders: Orders
) -> tuple[tuple[str, ...], Ints]:
    """The name of each combination of levels that occurs, and each row's place among them."""
    if not columns:
        return ("all rows",), np.zeros(len(table), dtype=np.int64)
    levels = zip(*(_levels(table[name]) for name in columns), strict=True)
    labels = pd.Series([" + ".join(filter(None, row)) or "none" for row in levels])
    ordered = [name for name in columns if name in orders]
    keys = [pd.Index(orders[name]).get_indexer(pd.Index(table[name])) for name in ordered]
    ranked = pd.DataFrame(dict(enumerate([*keys, labels]))).drop_duplicates()
    names = pd.Index(ranked.sort_values(list(ranked.columns)).iloc[:, -1].unique())
    codes = names.get_indexer(pd.Index(labels))
    if len(names) > _MOST_GROUPS:
        raise PriorscopeError(
            f"Columns {listing(columns)} make {len(names)} groups, and the limit is "
            f"{_MOST_GROUPS}. Choose fewer columns."
        )
    return tuple(names), codes.astype(np.int64)


def dealing_order(stratum_of: Ints, rng: Generator) -> Ints:
    """The rows by stratum, shuffled within each, so that every k-th makes a stratified sample."""
    return np.lexsort((rng.random(len(stratum_of)), stratum_of))

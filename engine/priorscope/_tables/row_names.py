"""Recognise the row names or the index that R and pandas write beside a table's columns."""

import re
from typing import Any

import pandas as pd

_ALWAYS_AN_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
# The names that readers give to a first column without one, also after a second round trip.
_UNNAMED_FIRST = re.compile(r"(Unnamed: 0(\.\d+)*)?")


def restarts_from_zero(column: "pd.Series[Any]") -> bool:
    """Whether it counts 0, 1, 2 and so on, again and again, as after `pandas.concat`."""
    counts = pd.to_numeric(column, errors="coerce")
    return bool((counts.eq(0) | counts.diff().eq(1)).all() and counts.max() > 1)


def is_leftover_index(column: "pd.Series[Any]") -> bool:
    """Whether a named column is only the index of the frame from which the table was saved."""
    name = str(column.name)
    if _ALWAYS_AN_INDEX.fullmatch(name):
        return True
    if name == "level_0":  # from `reset_index`, unless it holds measurements
        is_candidate = column.dtype.kind == "f" and bool(column.eq(column.round()).all())
    else:
        is_candidate = _UNNAMED_FIRST.fullmatch(name) is not None
    return bool(is_candidate and (column.is_unique or restarts_from_zero(column)))

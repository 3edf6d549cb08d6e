"""Bring a DataFrame or a dict of columns to the same two kinds of column as a file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope._errors import PriorscopeError, quoted
from priorscope._settings import FileSettings
from priorscope._tables.arrow import ArrowTable, frame_from_arrow
from priorscope._tables.cells import Context, note_unseen_codes, typed_table, without_coded_numbers
from priorscope._tables.dates import SECONDS_A_DAY
from priorscope._tables.limits import require_small
from priorscope._tables.names import tidy
from priorscope._tables.numbers import MissingCodes, StoredNumber
from priorscope._tables.reading import Conventions, NumberStyle, Reading

_KEEPING_THEIR_TYPE = (pd.Series, pd.Index, pd.api.extensions.ExtensionArray)


def is_table(given: object) -> bool:
    """Whether it is a table with named columns, of pandas or of another library."""
    return isinstance(given, pd.DataFrame | ArrowTable)


def as_frame(table: pd.DataFrame | ArrowTable | Mapping[str, Any]) -> pd.DataFrame:
    """Any table that is held in memory, as a DataFrame."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, Mapping):
        return _frame_of_columns(table)
    if isinstance(table, ArrowTable):
        return frame_from_arrow(table)
    raise PriorscopeError(
        "Give a path, a DataFrame of pandas or polars, an Arrow table or a dict of columns, not a "
        f"{type(table).__name__}. Collect a lazy table first, and wrap an array in a DataFrame."
    )


def _frame_of_columns(table: Mapping[str, Any]) -> pd.DataFrame:
    """Series in a dict are paired by their index, as pandas pairs them."""
    indexes = [column.index for column in table.values() if isinstance(column, pd.Series)]
    are_in_step = all(index.equals(indexes[0]) for index in indexes)
    if not are_in_step and len(indexes) < len(table):
        raise PriorscopeError(
            "The Series have different indexes, so it is unclear which of their rows the other "
            "columns belong to. Give one DataFrame."
        )
    try:
        frame = pd.DataFrame(
            {
                name: column if isinstance(column, _KEEPING_THEIR_TYPE) else np.atleast_1d(column)
                for name, column in table.items()
            }
        )
    except (ValueError, TypeError):
        raise PriorscopeError(
            "Give every column as a flat list of the same length, or as Series whose indexes "
            "can be paired."
        ) from None
    return frame.reset_index(drop=True) if are_in_step else frame


def column_names(frame: pd.DataFrame) -> list[str]:
    """A name with several levels becomes one, with spaces between them."""
    return [
        " ".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)
        for name in frame.columns.to_flat_index()
    ]


def require_distinct_names(frame: pd.DataFrame) -> None:
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise PriorscopeError(f"Two columns are named {quoted(repeated)}. Rename one of them.")


def _spell(cell: object) -> str:
    return StoredNumber(f"{cell:.15g}") if isinstance(cell, float) else str(cell).strip()


def read_frame(
    frame: pd.DataFrame, settings: FileSettings, training: Conventions | None = None
) -> Reading:
    """Its rows are numbered from 1. `training` is given for rows to predict for."""
    require_small(*frame.shape)
    if frame.columns.empty:
        raise PriorscopeError("The table has no columns. Add data.")
    frame = frame.set_axis(column_names(frame), axis="columns")
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    require_distinct_names(frame)
    notes, codes = list[str](), MissingCodes(settings.missing)
    for name in frame.select_dtypes("timedelta").columns:
        frame[name] = frame[name].dt.total_seconds() / SECONDS_A_DAY
        notes.append(f"The durations in {quoted(name)} are counted in days.")
    # A fitted model knows which of its inputs are labels, whatever type the new rows give them.
    typed_as_labels = () if training else frame.select_dtypes("category").columns
    categories = tuple(name for name in typed_as_labels if name not in (settings.numeric or ()))
    declared = tuple(dict.fromkeys([*(settings.categorical or ()), *categories]))
    numeric = frame.select_dtypes(["number"], exclude=["complex"])
    numeric = numeric.drop(columns=list(declared), errors="ignore").astype(float)
    text = frame.drop(columns=numeric.columns).astype(object)
    cells = pd.DataFrame(
        {name: _as_cells(text[name]) for name in text.columns}, frame.index, dtype=object
    )
    context = Context(None if training else "comma", training)
    typed, styles = typed_table(
        cells, replace(settings, categorical=declared), context, codes, notes
    )
    numbers = {name: without_coded_numbers(numeric[name], codes) for name in numeric.columns}
    if training is None:
        note_unseen_codes(codes, notes)
    columns = {name: numbers[name] if name in numbers else typed[name] for name in frame.columns}
    table = pd.DataFrame(columns, frame.index)
    styles |= dict.fromkeys(numbers, NumberStyle(None, ""))
    orders = {
        name: tuple(dict.fromkeys(tidy(_spell(level)) for level in frame[name].cat.categories))
        for name in categories
        if frame[name].cat.ordered and not settings.has_first_rules
    }
    return Reading(table, tuple(notes), Conventions(numbers=styles), categories, orders=orders)


def _as_cells(column: "pd.Series[Any]") -> list[str]:
    gaps = column.isna()
    return ["" if is_gap else _spell(cell) for cell, is_gap in zip(column, gaps, strict=True)]

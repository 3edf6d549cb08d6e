"""The tables that the public interface takes and returns."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from priorscope._arrays import Floats
from priorscope._data import Dataset, NewRows, read_new_rows
from priorscope._errors import PriorscopeError, PriorscopeWarning
from priorscope._tables import ArrowTable, TimeKind, as_frame, as_moments

type TableLike = str | os.PathLike[str] | pd.DataFrame | ArrowTable | Mapping[str, Any]


def rows_for(
    data: Dataset, rows: TableLike | NewRows, periods: Mapping[str, float] | None = None
) -> NewRows:
    if not isinstance(rows, NewRows):
        table = Path(rows) if isinstance(rows, str | os.PathLike) else as_frame(rows)
        return read_new_rows(data, table, periods)
    if rows.coding != data.coding or (rows.exposures is not None and not data.settings.exposure):
        raise PriorscopeError("These rows were read for other inputs. Give their table again.")
    return rows


def warn(notes: Sequence[str]) -> None:
    """Call it from a public function, whose caller the warnings then name."""
    for note in notes:
        warnings.warn(note, PriorscopeWarning, stacklevel=3)


def by_name(names: Sequence[str], statistics: object, index: Any) -> pd.DataFrame:
    """Columns are (name, statistic). Each field of `statistics` is (rows, names)."""
    columns = {
        (name, statistic): values[:, place]
        for place, name in enumerate(names)
        for statistic, values in vars(statistics).items()
    }
    return pd.DataFrame(columns, index=index)


def by_output(data: Dataset, statistics: object, index: Any, **attrs: Any) -> pd.DataFrame:
    """As `by_name`, for every class or target."""
    table = by_name(data.output_names, statistics, index)
    table.attrs.update(attrs.items())
    return table


def along(data: Dataset, name: str, x: Floats) -> "pd.Index[Any]":
    if levels := data.coding.levels(name):
        return pd.Index([levels[int(place)] for place in x], name=name)
    is_dated = data.coding.time_kind(name) in (TimeKind.DATE, TimeKind.UTC)
    return pd.Index(as_moments(x) if is_dated else x, name=name)


def as_lists(table: pd.DataFrame) -> dict[str, Any]:
    """A table of `by_output` as JSON has it: {class or target: {statistic: [...]}}."""
    names = table.columns.get_level_values(0).unique()
    table = table.astype(object).where(table.notna(), None)  # as for a point estimate's band
    return {name: table.loc[:, [name]].droplevel(0, axis=1).to_dict("list") for name in names}


def as_records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """With its index, and None for NaN."""
    flat = table.reset_index().astype(object)
    return flat.where(flat.notna(), None).to_dict("records")

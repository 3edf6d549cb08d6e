"""Turn the rows to predict for into inputs, the way that the training rows were."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from priorscope._arrays import Floats, Ints
from priorscope._data.amounts import exposures_in
from priorscope._data.dataset import Dataset
from priorscope._data.input_coding import InputCoding
from priorscope._data.roles import require_calculated
from priorscope._errors import listing, quoted, so_many
from priorscope._settings import FileSettings
from priorscope._tables import (
    MOST_BYTES,
    Expected,
    new_rows_in_file,
    new_rows_in_frame,
    read_bytes,
    read_dates,
)

_FAR = 0.25  # of the training rows' range, beyond either end of it


@dataclass(frozen=True, eq=False)
class NewRows:
    """Rows to predict for, once they have been read. `Result.read` makes them."""

    inputs: Floats  # one row for each that was given, unless it was skipped
    notes: tuple[str, ...]  # on what was assumed, and on rows far from the training rows
    index: "pd.Index[Any] | None"  # of the frame that they came from
    coding: InputCoding
    exposures: Floats | None = None
    skipped: tuple[int, ...] = ()  # the places, from 0, of given rows that are not among them


class SentFile(NamedTuple):
    """A file that is in memory, as an upload is."""

    name: str
    content: bytes


def read_new_rows(
    data: Dataset,
    rows: Path | SentFile | pd.DataFrame,
    periods: Mapping[str, float] | None = None,
    skips_gaps: bool = False,
) -> NewRows:
    """`periods` are those of the inputs along which the model's curves repeat."""
    coding = data.coding
    settings = replace(FileSettings.picked_from(vars(data.settings)), categorical=coding.labelled)
    exposure = data.settings.exposure
    optional = (exposure,) if exposure else ()
    expected = Expected(coding.table_columns, data.target, settings, data.conventions, optional)
    if isinstance(rows, pd.DataFrame):
        reading = new_rows_in_frame(rows, expected)
        role = "Input"
    else:
        if isinstance(rows, Path):
            rows = SentFile(rows.name, read_bytes(rows.expanduser(), MOST_BYTES))
        reading = new_rows_in_file(rows.name, rows.content, expected)
        role = "In the rows to predict for, input"
    require_calculated(expected.wanted, reading)
    table = reading.table
    notes = list(reading.notes)
    is_skipped = coding.lacks_an_input(table) & skips_gaps
    skipped = () if is_skipped.all() else tuple(np.flatnonzero(is_skipped).tolist())
    if skipped:
        table = table[~is_skipped]
        notes.append(
            f"Gaps leave out {so_many(len(skipped), 'row')}, starting with row {skipped[0] + 1}."
        )
    for name, trained in coding.dates.items():
        table[name], found = read_dates(table[name], data.settings.date_order, trained)
        if found.order:
            notes.append(f"The dates in {quoted(name)} are read {found.order}.")
    inputs = coding.apply(table, role)
    if filled := [name for name in coding.fills if table[name].isna().any()]:
        notes.append(f"Gaps in {listing(filled)} take the training median.")
    exposures = None
    if exposure and exposure in table:
        exposures = exposures_in(table, exposure)
    elif exposure:
        notes.append(f"There is no {quoted(exposure)}, so each gets the rate for one unit of it.")
    notes = [f"In the rows to predict for: {note}" for note in notes]
    index = rows.index if isinstance(rows, pd.DataFrame) else None
    notes += extrapolation_notes(data, inputs, periods, skipped)
    return NewRows(inputs, tuple(notes), index, coding, exposures, skipped)


def row_numbers(count: int, skipped: Sequence[int]) -> Ints:
    """From 1, of the first so many rows that were not skipped."""
    return np.setdiff1d(np.arange(count + len(skipped)), skipped)[:count] + 1


def extrapolation_notes(
    data: Dataset,
    inputs: Floats,
    periods: Mapping[str, float] | None = None,
    skipped: Sequence[int] = (),
) -> list[str]:
    lowest = data.train.inputs.min(axis=0)
    highest = data.train.inputs.max(axis=0)
    beyond = np.maximum(lowest - inputs, inputs - highest)
    is_far = beyond > _FAR * (highest - lowest)
    for name, period in (periods or {}).items():
        place = data.input_names.index(name)
        if (1 + 2 * _FAR) * (highest - lowest)[place] >= period:  # no place in a cycle is far
            is_far[:, place] = False
    if not (rows := int(is_far.any(axis=1).sum())):
        return []
    row, place = np.argwhere(is_far)[0]
    name = data.input_names[place]
    value, low, high = (
        data.coding.spell(name, amount)
        for amount in (inputs[row, place], lowest[place], highest[place])
    )
    number = row_numbers(len(inputs), skipped)[row]
    return [
        f"Far outside the range of the training rows: {rows:,} of "
        f"{so_many(len(inputs), 'row')} to predict for. Row {number} has {quoted(name)} at "
        f"{value}, where they run from {low} to {high}. "
        "Such a prediction rests on the prior and not on the data."
    ]

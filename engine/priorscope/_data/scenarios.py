"""A scenario gives some inputs a value, and leaves the others as each row has them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from priorscope._arrays import Flags, Floats
from priorscope._data.dataset import Dataset
from priorscope._data.input_coding import gap_mark
from priorscope._data.new_rows import extrapolation_notes, read_new_rows
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._settings import LONGEST_TEXT, comma_separated

_VERSUS = re.compile(r'(?<!\s)\s+vs\.?\s+(?=(?:[^"]*"[^"]*")*[^"]*$)')  # outside quotes
_SWITCHES = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}


@dataclass(frozen=True, eq=False)
class Scenario:
    point: Floats  # (r,)
    is_given: Flags  # (r,)
    label: str
    notes: tuple[str, ...] = ()

    def applied(self, inputs: Floats) -> Floats:
        return np.where(self.is_given, self.point, inputs)


def _as_the_data_spell_switches(column: "pd.Series[Any]", levels: tuple[str, ...]) -> Any:
    """True and 1 are the same value, and so are False and 0, however the data have them."""
    spellings: dict[bool | None, object] = {True: 1.0, False: 0.0}
    if levels:
        spellings = {_SWITCHES.get(level.casefold()): level for level in levels}
        if None in spellings or len(spellings) < len(levels):
            return column
    meanings = [_SWITCHES.get(str(value).casefold()) for value in column]
    return column if None in meanings else [spellings[meaning] for meaning in meanings]


def _outside_notes(data: Dataset, name: str, values: Floats) -> list[str]:
    """For each value of a number, a note if no training row reaches it, or else an empty one."""
    column = data.train.inputs[:, data.coding.places(name)[0]]
    lowest = column.min()
    highest = column.max()
    span = f"{data.coding.spell(name, lowest)} to {data.coding.spell(name, highest)}"
    return [
        ""
        if lowest <= value <= highest
        else f"{name} = {data.coding.spell(name, value)} is outside the data, which run from "
        f"{span}. The farther out, the more an answer rests on the prior."
        for value in values
    ]


def read_scenarios(data: Dataset, table: pd.DataFrame) -> list[Scenario]:
    """One for each row. They are read as rows to predict for are."""
    coding = data.coding
    table = table.rename(columns=str).reset_index(drop=True)
    given = [name for name in coding.table_columns if name in table]
    # Among a few inputs, a misspelt one would be left as it is without a word.
    if len(given) < len(coding.table_columns):
        for name in table:
            if name not in coding.table_columns:
                raise unknown("input", name, coding.table_columns)
    if table.empty:
        raise PriorscopeError("A scenario needs a value for at least one input.")
    if table.columns.has_duplicates:
        raise PriorscopeError("A scenario names an input twice. Give each input once.")
    columns = coding.restore(data.train.inputs[:1]).iloc[0].to_dict()
    for name in coding.marked:  # any value will do for an input that is not given, but a gap
        columns[name] = coding.spell(name, coding.fills[name]) if name in coding.dates else 0.0
    if data.settings.exposure:  # scenarios speak of the rate
        columns[data.settings.exposure] = 1.0
    for name in given:
        columns[name] = _as_the_data_spell_switches(table[name], coding.levels(name))
    try:
        rows = read_new_rows(data, pd.DataFrame(columns))
    except PriorscopeError as error:  # whose remedy is meant for a file
        cause = str(error).partition(" Correct it")[0]
        if len(table) == 1:
            cause = cause.replace("row 1 has", "the scenario has")
        if table.map(lambda value: "=" in str(value)).any(axis=None):
            cause += ' Put commas between inputs, and "vs" between two scenarios.'
        raise PriorscopeError(f"The scenario cannot be read. {cause}") from None
    is_given = np.zeros(len(coding.names), dtype=np.bool_)
    outside = []
    for name in given:
        is_given[coding.places(name)] = True
        if not coding.levels(name):
            outside.append(_outside_notes(data, name, rows.inputs[:, coding.places(name)[0]]))
        if name in coding.marked:
            is_given[coding.places(gap_mark(name))] = True
    far = extrapolation_notes(data, rows.inputs)  # each scenario gets a note of its own instead
    on_reading = [note for note in rows.notes if note not in far]
    scenarios = []
    for row, point in enumerate(rows.inputs):
        label = ", ".join(coding.describe(name, point) for name in given)
        own_notes = [notes[row] for notes in outside if notes[row]]
        scenarios.append(Scenario(point, is_given, label, (*on_reading, *own_notes)))
    return scenarios


def scenarios_in(data: Dataset, text: str) -> list[Scenario]:
    """From "age=28, water=180", or two such with "vs" between them."""
    if len(text) > LONGEST_TEXT:
        raise PriorscopeError(
            f"A scenario's text may have at most {LONGEST_TEXT:,} characters, and this has "
            f"{len(text):,}. Give it as a dict or a table."
        )
    scenarios = []
    for part in _VERSUS.split(text, maxsplit=1):
        values: dict[str, list[str]] = {}
        for pair in comma_separated(part):
            name, equals, value = (piece.strip() for piece in pair.partition("="))
            if not equals or name in values:
                raise PriorscopeError(
                    f"{quoted(pair)} cannot be read. Give each input once, as in a=1.5, b=2, and "
                    'put "vs" between two scenarios.'
                )
            values[name] = [value]
        scenarios += read_scenarios(data, pd.DataFrame(values))
    return scenarios

"""A table as it was read, and the record of how, by which later rows are read alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

Lines = list[tuple[int, list[str]]]  # each row of cells, with its line number


class Span(NamedTuple):
    """Merged cells. Lines and places are counted from 1, and both ends are included."""

    first_line: int
    first_place: int
    last_line: int
    last_place: int


@dataclass(frozen=True, eq=False)
class Grid:
    """The cells of a text file or a sheet, before the table is found among them."""

    lines: Lines  # empty ones too
    separator: str | None = None  # of a text file
    sheet: str | None = None
    hidden_lines: frozenset[int] = frozenset()
    merged: Sequence[Span] = ()
    notes: tuple[str, ...] = ()


class NumberStyle(NamedTuple):
    decimal: str | None  # None if nothing showed which mark is the decimal
    unit: str  # a sign such as %, which was dropped
    is_grouped: bool = False  # whether the other mark set off thousands


@dataclass(frozen=True)
class Conventions:
    """What was found in a file, whether or not a setting asked for it."""

    separator: str | None = None
    sheet: str | None = None
    headless_width: int | None = None  # the number of columns, if no line named them
    has_row_names: bool = False  # in a first column that the header leaves out, as R writes them
    numbers: Mapping[str, NumberStyle] = field(default_factory=dict)  # by column
    skipped: tuple[tuple[str, ...], ...] = ()  # the filled cells of units, totals and remarks

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Conventions":
        width = stored.get("headless_width")
        return cls(
            separator=str(stored.get("separator") or "") or None,
            sheet=str(stored.get("sheet") or "") or None,
            headless_width=None if width is None else int(width),
            has_row_names=bool(stored.get("has_row_names")),
            numbers={
                str(name): NumberStyle(
                    mark if mark in (".", ",") else None, str(unit), bool(grouped)
                )
                for name, (mark, unit, grouped) in stored.get("numbers", {}).items()
            },
            skipped=tuple(tuple(map(str, cells)) for cells in stored.get("skipped", ())),
        )


@dataclass(frozen=True, eq=False)
class Reading:
    table: pd.DataFrame  # of floats and text, indexed by line or row number
    notes: tuple[str, ...] = ()  # each choice that might be wrong, with its override
    conventions: Conventions = field(default_factory=Conventions)
    categories: tuple[str, ...] = ()  # columns that the file or frame itself declares as labels
    uncalculated: tuple[str, ...] = ()  # columns of formulas that have no values
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of labels, if declared
    weight_column: str | None = None  # by which the file itself says that its rows are weighted

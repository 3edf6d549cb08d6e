"""One sheet of a workbook, whatever its format, and the cells that a person sees on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Protocol

from priorscope._tables.limits import require_small
from priorscope._tables.numbers import StoredNumber
from priorscope._tables.reading import Grid, Lines, Span

UNCALCULATED = "=…"  # stands in a cell whose formula has no saved value


@dataclass(frozen=True, eq=False)
class Sheet:
    rows: Iterable[Sequence[object]]  # from cell A1
    merged: Sequence[Span] = ()
    hidden_lines: frozenset[int] = frozenset()
    uncalculated: Sequence[tuple[int, int]] = ()  # line and place


class Book(Protocol):
    @property
    def is_visible(self) -> dict[str, bool]:
        """For every sheet, in order."""

    def sheet(self, name: str) -> Sheet: ...


def grid_of(sheet: Sheet, name: str, skip: int) -> Grid:
    rows: dict[int, list[str]] = {}
    for line, values in enumerate(sheet.rows, start=1):
        require_small(line // 3, 1)  # formatted but empty rows may run to the sheet's end
        filled = [place for place, value in enumerate(values) if value not in (None, "")]
        if filled:
            rows[line] = [_spell(value) for value in values[: filled[-1] + 1]]
            require_small(len(rows) - 1, filled[-1] + 1)
    last_line = max([*rows, *(line for line, _ in sheet.uncalculated)], default=0)
    width = max([*map(len, rows.values()), *(place for _, place in sheet.uncalculated)], default=0)
    require_small(max(len(rows) - 1, last_line // 3), width)
    cells = [rows.get(line, []) for line in range(1, last_line + 1)]
    cells = [row + [""] * (width - len(row)) for row in cells]
    for line, place in sheet.uncalculated:
        cells[line - 1][place - 1] = UNCALCULATED
    _fill_down(cells, sheet.merged, width)
    lines: Lines = list(enumerate(cells, start=1))[skip:]
    return Grid(lines, sheet=name, hidden_lines=sheet.hidden_lines, merged=sheet.merged)


def _fill_down(cells: list[list[str]], merged: Sequence[Span], width: int) -> None:
    room = len(cells) * width
    for span in (span for span in merged if span.first_place <= width):
        rows = cells[span.first_line - 1 : span.last_line]
        room -= len(rows) * (min(span.last_place, width) - span.first_place + 1)
        if room < 0:
            raise ValueError("merged ranges overlap")
        for row in rows[1:]:
            row[span.first_place - 1] = rows[0][span.first_place - 1]


def filled_across(body: Lines, merged: Sequence[Span]) -> Lines:
    """Only once the table is found, since a title that filled its line would pass for a header."""
    rows, last_line = dict(body), body[-1][0]
    for span in (span for span in merged if span.last_place > span.first_place):
        for line in rows.keys() & range(span.first_line, min(span.last_line, last_line) + 1):
            row, places = list(rows[line]), slice(span.first_place - 1, span.last_place)
            row[places] = row[places][:1] * len(row[places])
            rows[line] = row
    return list(rows.items())


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()  # as the spreadsheet shows it, and saves it in CSV
    if isinstance(value, timedelta):
        value = value / timedelta(days=1)
    if isinstance(value, int | float):
        return StoredNumber(repr(value).removesuffix(".0"))
    return "" if value is None else str(value).strip()

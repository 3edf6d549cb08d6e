"""One sheet of a workbook, whatever its format, and the cells that a person sees on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from priorscope._tables.limits import require_small
from priorscope._tables.numbers import StoredNumber
from priorscope._tables.reading import Grid, Lines

UNCALCULATED = "=…"  # stands in a cell whose formula has no saved value


class Span(NamedTuple):
    """Merged cells. Lines and places are counted from 1, and both ends are included."""

    first_line: int
    first_place: int
    last_line: int
    last_place: int


@dataclass(frozen=True, eq=False)
class Sheet:
    rows: Iterable[Sequence[object]]  # from cell A1
    merged: Sequence[Span] = ()
    hidden_lines: frozenset[int] = frozenset()
    uncalculated: Sequence[tuple[int, int]] = field(default=())  # line and place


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
    _fill_merged(cells, sheet.merged, width)
    lines: Lines = list(enumerate(cells, start=1))[skip:]
    return Grid(lines, sheet=name, hidden_lines=sheet.hidden_lines)


def _fill_merged(cells: list[list[str]], merged: Sequence[Span], width: int) -> None:
    """A merged cell's value fills its range, except a title's, which has its line to itself."""
    room = len(cells) * width
    for span in merged:
        rows = cells[span.first_line - 1 : span.last_line]
        places = slice(span.first_place - 1, min(span.last_place, width))
        if not (rows and rows[0][places]):
            continue
        filling = [rows[0][places.start]] * len(rows[0][places])
        room -= len(rows) * len(filling)
        if room < 0:
            raise ValueError("merged ranges overlap")
        if len(filling) == 1 or sum(map(bool, rows[0])) > 1:
            for row in rows:
                row[places] = filling


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()  # as the spreadsheet shows it, and saves it in CSV
    if isinstance(value, int | float):
        return StoredNumber(repr(value).removesuffix(".0"))
    return "" if value is None else str(value).strip()

"""Open a workbook, and choose the sheet that holds the table."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from priorscope._errors import PriorscopeError, listing, quoted, unknown
from priorscope._settings import FileSettings
from priorscope._tables.limits import require_modest_expansion
from priorscope._tables.numbers import looks_numeric
from priorscope._tables.outline import SAMPLE_ROWS
from priorscope._tables.reading import Grid
from priorscope._tables.sheet import Book, grid_of

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SURELY_A_TABLE = 10  # rows with a number


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except PriorscopeError:
        raise
    except Exception:  # a damaged workbook fails in many ways
        raise PriorscopeError(
            "It is not a readable workbook, or it has a password. Save the table again, as xlsx "
            "or CSV."
        ) from None


def _open(content: bytes) -> Book:
    """Each format's library is slow to import, and most files are text."""
    if content.startswith(_OLE):
        from priorscope._tables.xls import XlsBook

        return XlsBook(content)
    archive = zipfile.ZipFile(io.BytesIO(content))
    # zipfile never yields more than an entry declares, so the declared sizes can be trusted.
    require_modest_expansion(sum(each.file_size for each in archive.infolist()))
    if "content.xml" in archive.namelist():
        from priorscope._tables.ods import OdsBook

        return OdsBook(content)
    from priorscope._tables.xlsx import XlsxBook

    return XlsxBook(content)


class Workbook:
    def __init__(self, content: bytes) -> None:
        with _refusing_damage():
            self._book = _open(content)
        self.sheets = tuple(self._book.is_visible)
        self.visible = [name for name in self.sheets if self._book.is_visible[name]]

    def grid(self, name: str, skip: int | None = None) -> Grid:
        if name not in self.sheets:
            raise unknown("sheet", name, self.sheets)
        with _refusing_damage():
            return grid_of(self._book.sheet(name), name, skip or 0)

    def chosen_grid(self, settings: FileSettings) -> Grid:
        """The sheet asked for, else the first with a table, else the most like one."""
        if settings.sheet is not None:
            return self.grid(settings.sheet, settings.skip)
        chosen = Grid([])
        for grid in (self.grid(name, settings.skip) for name in self.visible):
            if holds_a_table(grid):
                chosen = grid
                break
            if _width(grid) > _width(chosen):
                chosen = grid
        if chosen.sheet and (others := [each for each in self.visible if each != chosen.sheet]):
            note = f"Sheet {quoted(chosen.sheet)} is read. Set the sheet to read {listing(others)}."
            return replace(chosen, notes=(note,))
        return chosen


def _width(grid: Grid) -> int:
    """Nothing, one column, or several."""
    return min(2, max((sum(map(bool, row)) for _, row in grid.lines[:SAMPLE_ROWS]), default=0))


def holds_a_table(grid: Grid) -> bool:
    """By its shape alone, so that a table with a fault in it is refused and not passed over."""
    wide = [row for _, row in grid.lines[:SAMPLE_ROWS] if sum(map(bool, row)) > 1]
    columns = [cells for cells in zip(*wide[1:], strict=True) if any(cells)]
    numeric = [cells for cells in columns if 2 * sum(map(looks_numeric, cells)) > len(cells)]
    recurring = [
        cells for cells in columns if cells not in numeric and len(set(cells)) < len(cells)
    ]
    # A cover or a code book names each thing once, so it has at most one column that is of use.
    if numeric and (columns[0] in numeric or len(wide) >= _SURELY_A_TABLE):
        return True
    return len(numeric) + len(recurring) > 1

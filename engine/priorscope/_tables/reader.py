"""Read a table as people save it. Say what was assumed, and refuse what is ambiguous."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from priorscope._errors import PriorscopeError, quoted
from priorscope._settings import FileSettings
from priorscope._tables.cells import Context, note_unseen_codes, typed_table
from priorscope._tables.delimited import split_text
from priorscope._tables.frames import read_frame
from priorscope._tables.limits import MOST_BYTES, require_few_bytes, require_small
from priorscope._tables.names import distinct_names
from priorscope._tables.numbers import MissingCodes
from priorscope._tables.outline import find_table
from priorscope._tables.reading import Conventions, Grid, Lines, Reading
from priorscope._tables.row_names import restarts_from_zero
from priorscope._tables.sheet import UNCALCULATED, filled_across
from priorscope._tables.typed_files import WEIGHT_PLACE, frame_in
from priorscope._tables.workbook import Workbook, is_workbook

_AS_FOUND = FileSettings()
_MOST_SKIPPED_KEPT = 100


def read_bytes(path: Path, most: int) -> bytes:
    """At most one byte too many, which is enough to refuse the file."""
    try:
        with path.open("rb") as file:
            return file.read(most + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise PriorscopeError(
            f"Cannot read {quoted(path)}: {cause}. Give the path of a file."
        ) from None


@contextmanager
def naming_the_file(name: str) -> Iterator[None]:
    try:
        yield
    except PriorscopeError as error:
        raise PriorscopeError(f"Cannot read {quoted(name)}. {error}") from None


def read_table(path: Path, settings: FileSettings = _AS_FOUND) -> Reading:
    content = read_bytes(path, MOST_BYTES)
    with naming_the_file(path.name):
        return parse_table(content, settings)


def unpacked(content: bytes) -> bytes:
    """The limit on a file's size holds after gzip is undone."""
    require_few_bytes(len(content))
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise PriorscopeError("It is a damaged or incomplete gzip file. Make it again.") from None
    require_few_bytes(len(content), " once unpacked")
    return content


def sheet_names(content: bytes) -> tuple[str, ...]:
    """None unless it is a workbook that opens."""
    try:
        content = unpacked(content)
        return Workbook(content).sheets if is_workbook(content) else ()
    except PriorscopeError:
        return ()


def parse_table(content: bytes, settings: FileSettings = _AS_FOUND) -> Reading:
    content = unpacked(content)
    if is_workbook(content):
        grid = Workbook(content).chosen_grid(settings)
        try:
            return _read_grid(grid, settings)
        except PriorscopeError as error:  # the fault may be that another sheet was meant
            raise PriorscopeError(" ".join([str(error), *grid.notes])) from None
    notes: list[str] = []
    if (frame := frame_in(content, settings, notes)) is not None:
        reading = read_frame(frame, settings)
        place = None if settings.has_first_rules else frame.attrs.get(WEIGHT_PLACE)
        weight_column = None if place is None else reading.table.columns[place]
        return replace(reading, notes=(*notes, *reading.notes), weight_column=weight_column)
    return _read_grid(split_text(content, settings), settings)


def _read_grid(grid: Grid, settings: FileSettings) -> Reading:
    notes = list(grid.notes)
    codes = MissingCodes(settings.missing)
    outline = find_table(grid.lines, settings, notes)
    cells, uncalculated = cells_of(outline.names, outline.body, grid, notes)
    cells = cells.iloc[:, _holds_data(outline.names, cells, settings, notes)]
    table, styles = typed_table(cells, settings, Context(grid.separator), codes, notes)
    note_unseen_codes(codes, notes)
    conventions = Conventions(
        separator=grid.separator,
        sheet=grid.sheet,
        headless_width=None if outline.has_header else len(outline.names),
        has_row_names=outline.has_row_names,
        numbers=styles,
        skipped=tuple(tuple(filter(None, row)) for _, row in outline.skipped[:_MOST_SKIPPED_KEPT]),
    )
    return Reading(table, tuple(notes), conventions, uncalculated=uncalculated)


def cells_of(
    names: list[str], body: Lines, grid: Grid, notes: list[str]
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The cells by name and line, and the columns with uncalculated formulas, which are emptied."""
    require_small(len(body), len(names))
    if grid.merged:
        body = filled_across(body, grid.merged)
        if any(span.last_line >= body[0][0] for span in grid.merged):
            notes.append("A merged cell's value is used for every cell in its range.")
    lines = pd.Index([line for line, _ in body], name="line")
    cells = pd.DataFrame(
        [row for _, row in body], lines, distinct_names(names, notes), dtype=object
    )
    if hidden := len(grid.hidden_lines.intersection(lines)):
        rows = "1 row is" if hidden == 1 else f"{hidden:,} rows are"
        notes.append(
            f"{rows} hidden or filtered out in the sheet, and read like the others. To leave such "
            "rows out, copy the visible ones to a new sheet."
        )
    if grid.sheet is None:
        return cells, ()
    is_uncalculated = cells == UNCALCULATED
    return cells.mask(is_uncalculated, ""), tuple(cells.columns[is_uncalculated.any()])


def _holds_data(
    names: list[str], cells: pd.DataFrame, settings: FileSettings, notes: list[str]
) -> list[bool]:
    """False for unnamed columns that are empty, and for row names as R and pandas write them."""
    keep = [bool(name) or bool(cells.iloc[:, at].any()) for at, name in enumerate(names)]
    first = cells.iloc[:, 0]
    if not (keep[0] and names[0] in ("", "Unnamed: 0")):
        return keep
    if first.is_unique or (not settings.has_first_rules and restarts_from_zero(first)):
        keep[0] = False
        notes.append("The first column has no name, and is skipped as row names.")
    return keep

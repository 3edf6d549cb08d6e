"""Read rows to predict for. The model's columns guide the reading, and no row is lost."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from priorscope._errors import PriorscopeError, listing, quoted, so_many, unknown
from priorscope._settings import SEPARATORS, FileSettings
from priorscope._tables.cells import Context, typed_table
from priorscope._tables.delimited import split_text
from priorscope._tables.frames import column_names, read_frame, require_distinct_names
from priorscope._tables.names import distinct_names, matched
from priorscope._tables.numbers import MissingCodes, looks_numeric
from priorscope._tables.outline import (
    SAMPLE_ROWS,
    find_table,
    of_width,
    with_row_names,
    without_repeated_headers,
)
from priorscope._tables.reader import cells_of, naming_the_file, unpacked
from priorscope._tables.reading import Conventions, Grid, Lines, Reading
from priorscope._tables.totals import names_a_summary
from priorscope._tables.typed_files import frame_in
from priorscope._tables.workbook import Workbook, holds_a_table, is_workbook

_UNNAMED = re.compile(r"column_\d+")


@dataclass(frozen=True)
class Expected:
    """What a fitted model needs of new rows, and how its own table was read."""

    inputs: tuple[str, ...]
    target: tuple[str, ...]
    settings: FileSettings  # in which `categorical` lists the inputs that are labels
    conventions: Conventions
    optional: tuple[str, ...] = ()  # columns of numbers that are used if they are there

    @property
    def wanted(self) -> tuple[str, ...]:
        return (*self.inputs, *self.optional)


def new_rows_in_frame(frame: pd.DataFrame, expected: Expected) -> Reading:
    names = column_names(frame)
    own_names = _own_names(names, expected)
    if absent := [name for name in expected.inputs if name not in own_names]:
        raise unknown("column", absent[0], names)
    places = [place for place, name in enumerate(own_names) if name in expected.wanted]
    used = frame.iloc[:, places].set_axis([own_names[place] for place in places], axis="columns")
    return _in_the_same_units(read_frame(used, expected.settings, expected.conventions), expected)


def new_rows_in_file(name: str, content: bytes, expected: Expected) -> Reading:
    with naming_the_file(name):
        content = unpacked(content)
        notes: list[str] = []
        if (frame := frame_in(content, _for_typed_file(expected), notes)) is not None:
            reading = new_rows_in_frame(frame, expected)
            return replace(reading, notes=(*notes, *reading.notes))
        refusals = []
        for grid in _grids(content, expected):
            notes = list(grid.notes)
            try:
                names, body = _names_and_rows(grid, expected, notes)
            except PriorscopeError as refusal:
                if grid.sheet and (not isinstance(refusal, _NotFound) or _is_meant(grid, expected)):
                    raise  # another sheet would give predictions for other rows
                refusals.append(refusal)
            else:
                return _in_the_same_units(_typed(names, body, grid, expected, notes), expected)
        # A fault in the rows says more than the columns' absence from some other reading.
        raise min(refusals, key=lambda refusal: isinstance(refusal, _NotFound))


def _for_typed_file(expected: Expected) -> FileSettings:
    """An input that was fitted as numbers keeps its codes, whatever these few rows suggest."""
    labelled = expected.settings.categorical or ()
    numbers = tuple(name for name in expected.wanted if name not in labelled)
    return replace(expected.settings, numeric=numbers)


class _NotFound(PriorscopeError):
    """This way of reading the file does not give the columns."""


def _is_meant(sheet: Grid, expected: Expected) -> bool:
    cells = {cell for _, row in sheet.lines[:SAMPLE_ROWS] for cell in row}
    return holds_a_table(sheet) or (len(sheet.lines) > 1 and not cells.isdisjoint(expected.inputs))


def _own_names(names: Sequence[str], expected: Expected) -> list[str]:
    """The names, with the model's own spelling for each input that is not there to the letter."""
    absent = [name for name in expected.wanted if name not in names]
    # A column that the training table had under this very name is that column, and no other.
    others = [
        name
        for name in names
        if name not in (*expected.conventions.numbers, *expected.wanted, *expected.target)
    ]
    found = matched(others, absent, any_case=True)
    return [found.get(name, name) for name in names]


def _grids(content: bytes, expected: Expected) -> Iterator[Grid]:
    """Ways to read the file: as the training table was read, and then as the file suggests."""
    settings = expected.settings
    conventions = expected.conventions
    if is_workbook(content):
        book = Workbook(content)
        trained = conventions.sheet or settings.sheet
        names = dict.fromkeys(
            [*(sheet for sheet in book.sheets if sheet == trained), *book.visible]
        )
        for name in names:
            notes = (f"Sheet {quoted(name)} is read.",) if len(names) > 1 else ()
            yield replace(book.grid(name), notes=notes)
        return
    separator = conventions.separator if conventions.separator in SEPARATORS else settings.separator
    # Text in another encoding is almost never valid UTF-8 as well.
    is_utf_8 = content.decode(errors="ignore").encode() == content
    encoding = None if is_utf_8 else settings.encoding
    ways = [FileSettings(separator=separator, encoding=encoding), FileSettings(encoding=encoding)]
    refusals = []
    for way in dict.fromkeys(ways):
        try:
            yield split_text(content, way)
        except PriorscopeError as refusal:
            refusals.append(refusal)
    if len(refusals) == len(set(ways)):
        raise refusals[0]


def _names_and_rows(grid: Grid, expected: Expected, notes: list[str]) -> tuple[list[str], Lines]:
    filled = [place for place, (_, row) in enumerate(grid.lines) if any(row)]
    if not filled:
        raise _NotFound("It is empty. It needs a header line and rows of data.")
    lines = grid.lines[: filled[-1] + 1]
    if ignored := [line for line, row in grid.lines[len(lines) :] if row]:
        notes.append(f"The empty rows at the end, from line {ignored[0]}, get no prediction.")
    for place in filled[:SAMPLE_ROWS]:
        header = lines[place][1]
        if set(expected.inputs) <= set(_own_names(distinct_names(header, []), expected)):
            if place != filled[0]:
                notes.append(f"The table starts at line {lines[place][0]}.")
            return _below_header(header, lines[place + 1 :], grid, expected, notes)
    if all(map(_UNNAMED.fullmatch, expected.inputs)):
        return _by_position(lines[filled[0] :], expected, notes)
    try:
        names = distinct_names(find_table(lines, FileSettings(header="yes"), []).names, [])
    except PriorscopeError:
        names = lines[filled[0]][1]
    own_names = _own_names(names, expected)
    absent = next((name for name in expected.inputs if name not in own_names), expected.inputs[0])
    raise _NotFound(str(unknown("column", absent, names)))


def _below_header(
    header: list[str], lines: Lines, grid: Grid, expected: Expected, notes: list[str]
) -> tuple[list[str], Lines]:
    if len(header) > 1:  # alone, a name may just as well be a label
        lines = without_repeated_headers(header, lines, notes)
    names = header
    body = _cases(lines, len(header), expected, notes)
    trained = expected.conventions
    is_as_trained = trained.has_row_names and grid.separator == trained.separator
    if is_as_trained or (len(header) > 1 and grid.separator in ("spaces", "tab")):  # as R writes
        names = with_row_names(header, body)
    if names != header:
        notes.append("The first column has no name, and is skipped as row names.")
    return names, of_width(names, body)


def _by_position(lines: Lines, expected: Expected, notes: list[str]) -> tuple[list[str], Lines]:
    """Without a header, a file has the training table's columns, with or without the target."""
    width = max(len(row) for _, row in lines[-SAMPLE_ROWS:])
    needs_a_number = not set(expected.inputs) <= set(expected.settings.categorical or ())
    above = 0
    for line, row in lines[:-1]:
        is_title = len(row) < min(width, 2) or line <= (expected.settings.skip or 0)
        if not (is_title and needs_a_number) or any(map(looks_numeric, row)):
            break
        above += 1
    if above:
        notes.append(f"The table starts at line {lines[above][0]}.")
    body = _cases(lines[above:], width, expected, notes)
    line, first = body[0]
    width = len(first)
    if width > 1 and first == [*map(str, range(width))]:  # as pandas names its columns
        notes.append(f"Line {line} is read as a case. If it holds names, remove it.")
    trained = expected.conventions.headless_width or width
    everything = [f"column_{place}" for place in range(1, trained + 1)]
    without_target = [name for name in everything if name not in expected.target]
    for names in everything, without_target:
        if len(names) == width and set(expected.inputs) <= set(names):
            return names, of_width(names, body)
    # Columns at the end may be absent, if no target before them could be absent instead.
    if (
        width < trained
        and everything[:width] == without_target[:width]
        and set(expected.inputs) <= set(everything[:width])
    ):
        return everything[:width], of_width(everything[:width], body)
    raise _NotFound(
        f"It has {so_many(width, 'column')} and no header, so it is unclear which input is "
        f"where. Give it the training table's {trained}, or a header line that names "
        f"{listing(expected.inputs)}."
    )


def _cases(lines: Lines, width: int, expected: Expected, notes: list[str]) -> Lines:
    """Every line is a case, unless it is plainly a remark or the training table skipped it too."""
    cases: Lines = []
    empty: Lines = []  # since the last case
    for line, row in lines:
        cells = tuple(filter(None, row))
        if not cells:
            empty.append((line, row))
            continue
        is_apart = row[0].startswith("#") or bool(cases and empty)
        # A case with gaps has its separators, and seldom a sentence for its name.
        is_prose = len(row) == 1 or (len(cells) == 1 and len(row[0].split()) > 2)
        is_remark = width > 1 and is_apart and is_prose and not looks_numeric(row[0])
        if is_remark or cells in expected.conventions.skipped:
            notes.append(f"Line {line}, {quoted(cells[0])}, is skipped as no case.")
            continue
        for empty_line, empty_row in empty:
            # Between rows with separators, a line without any is only spacing.
            if width == 1 or len(empty_row) > 1:
                raise PriorscopeError(
                    f"Line {empty_line} is empty, so it can have no prediction. Fill it in, or "
                    "remove it."
                )
        cases.append((line, row))
        empty.clear()
    if not cases:
        raise PriorscopeError("It has a header but no rows of data.")
    line, last = cases[-1]
    if names_a_summary(last[0]):
        notes.append(f"Line {line}, {quoted(last[0])}, gets a prediction like any other row.")
    return cases


def _typed(
    names: list[str], body: Lines, grid: Grid, expected: Expected, notes: list[str]
) -> Reading:
    cells, uncalculated = cells_of(names, body, grid, notes)
    cells.columns = pd.Index(_own_names(list(cells.columns), expected))
    require_distinct_names(cells)
    # A single column shows no separator, so nothing suggests that it was saved another way.
    separator = grid.separator if len(names) > 1 else None
    context = Context(separator, expected.conventions, expected.wanted)
    codes = MissingCodes(expected.settings.missing)
    table, styles = typed_table(cells, expected.settings, context, codes, notes)
    return Reading(
        table,
        tuple(notes),
        Conventions(sheet=grid.sheet, numbers=styles),
        uncalculated=uncalculated,
    )


def _in_the_same_units(reading: Reading, expected: Expected) -> Reading:
    notes = list(reading.notes)
    for name, style in reading.conventions.numbers.items():
        trained = expected.conventions.numbers.get(name)
        if trained is None or trained.unit == style.unit:
            continue
        if style.unit and (trained.unit or style.unit == "%"):
            raise PriorscopeError(
                f"Column {quoted(name)} has the sign {style.unit}, and the training table had "
                f"{trained.unit or 'none'}. Give its numbers in the training table's unit."
            )
        if trained.unit:
            values = reading.table[name].abs()
            if trained.unit == "%" and reading.conventions.sheet and values.max() <= 1:
                raise PriorscopeError(
                    f"The training table gave {quoted(name)} in %, and a workbook stores 5% as "
                    "0.05. Save the rows as CSV, with the sign."
                )
            notes.append(
                f"{quoted(name)} is taken to be in {trained.unit}, as in the training table."
            )
    return replace(reading, notes=tuple(notes))

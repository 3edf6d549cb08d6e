"""Find the table among a file's rows: titles, header, units, body and footer."""

import itertools
from collections import Counter
from dataclasses import dataclass

from priorscope._errors import PriorscopeError, quoted, so_many
from priorscope._settings import FileSettings
from priorscope._tables.numbers import looks_numeric
from priorscope._tables.reading import Lines
from priorscope._tables.totals import is_summary, names_a_summary

SAMPLE_ROWS = 200
_MOST_FOOTER_LINES = 20


@dataclass(frozen=True, eq=False)
class Outline:
    names: list[str]  # some perhaps empty
    body: Lines  # the rows of data, all as wide as the names
    has_header: bool
    has_row_names: bool  # which the header leaves out
    skipped: Lines  # below the header


def find_table(lines: Lines, settings: FileSettings, notes: list[str]) -> Outline:
    rows = [(line, row) for line, row in lines if any(row)]
    if not rows:
        raise PriorscopeError("It is empty. It needs a header line and rows of data.")
    if settings.skip is None:
        rows = _drop_titles(rows, notes)
    (line, first), later = rows[0], [row for _, row in rows[1:SAMPLE_ROWS]]
    if settings.header:
        has_header = settings.header == "yes"
    else:
        codes = settings.missing or ()
        has_header = _is_header((line, ["NA" if each in codes else each for each in first]), later)
    below = rows[1:] if has_header else rows
    body = _drop_footer(below, notes)
    if not body:
        raise PriorscopeError("It has a header but no rows of data.")
    if has_header:
        body = without_repeated_headers(first, body, notes)
        names = with_row_names(first, body)
        body = _drop_units(of_width(names, body), notes)
    else:
        if not settings.header:
            notes.append(f"Line {line} is read as data. If it holds names, set header to yes.")
        used = {place for _, row in body for place, cell in enumerate(row) if cell}
        names = [f"column_{place + 1}" if place in used else "" for place in range(len(first))]
        body = of_width(names, body)
    kept = {line for line, _ in body}
    skipped = [(line, row) for line, row in below if line not in kept and row != first]
    return Outline(names, body, has_header, len(names) > len(first), skipped)


def without_repeated_headers(header: list[str], body: Lines, notes: list[str]) -> Lines:
    """A table in parts repeats its header, perhaps below a subtitle."""
    kept: Lines = []
    for line, row in body:
        if row != header:
            kept.append((line, row))
        elif kept and _filled(kept[-1][1]) == 1 < _filled(header):
            subtitle_line, subtitle = kept[-1]
            if subtitle[0] and not looks_numeric(subtitle[0]):
                kept.pop()
                notes.append(
                    f"Line {subtitle_line}, {quoted(subtitle[0])}, is skipped as a subtitle."
                )
    return kept


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _usual_fill(rows: Lines) -> int:
    return Counter(_filled(row) for _, row in rows).most_common(1)[0][0] if rows else 0


def _drop_titles(rows: Lines, notes: list[str]) -> Lines:
    """Skip lines above the table: comments, and titles, which fill few of its columns."""
    filled = _usual_fill(rows)
    for start, (line, row) in enumerate(rows):
        cells = _filled(row)
        is_comment = row[0].startswith("#") and cells != filled
        is_title = cells < filled - 1 or (cells == 1 and filled == 2 and row[0] != "")
        is_title = is_title or (
            cells < filled and _opens_table(rows[start + 1 : start + 3], filled)
        )
        # A row that starts with a number is data with gaps, however short it is.
        if not (is_comment or is_title) or (looks_numeric(row[0]) and not is_comment):
            if start:
                notes.append(f"The table starts at line {line}. If not, set the lines to skip.")
            return rows[start:]
    return rows


def _opens_table(rows: Lines, filled: int) -> bool:
    """Whether a full line of words stands above one with numbers."""
    if len(rows) < 2 or _filled(rows[0][1]) < filled:
        return False
    pairs = zip(rows[0][1], rows[1][1], strict=False)
    above_numbers = [cell for cell, below in pairs if looks_numeric(below)]
    return bool(above_numbers) and not any(looks_numeric(cell, True) for cell in above_numbers)


def _is_header(first: tuple[int, list[str]], later: list[list[str]]) -> bool:
    """A header has a word above a column of numbers, or a new word above every column of labels."""
    line, cells = first
    below = [Counter(filter(None, each)) for each in itertools.zip_longest(*later)]
    pairs = [(cell, seen) for cell, seen in zip(cells, below, strict=False) if cell and seen]
    numeric = [cell for cell, seen in pairs if 2 * sum(map(looks_numeric, seen)) >= len(seen)]
    labels = [(cell, seen) for cell, seen in pairs if 2 * sum(map(looks_numeric, seen)) < len(seen)]
    if any(not looks_numeric(cell, or_missing=True) for cell in numeric):
        return True
    if len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]:
        return True  # as pandas names its columns
    if any(cell in seen for cell, seen in labels):
        return False
    if not any(map(looks_numeric, cells)):
        return True
    strangers = [cell for cell, seen in labels if seen.total() >= 8 and min(seen.values()) > 1]
    counting = len(cells) > 2 and cells == [*map(str, range(len(cells)))]
    if strangers or counting:
        hint = f"but {quoted(strangers[0])} occurs nowhere else" if strangers else "that count up"
        raise PriorscopeError(
            f"Line {line} could be names or data: it has numbers {hint}. Set header to yes or no."
        )
    return False


def _drop_footer(body: Lines, notes: list[str]) -> Lines:
    """Skip remarks below the table, and a row of totals."""
    filled, end = _usual_fill(body), len(body)
    while end > max(1, len(body) - _MOST_FOOTER_LINES):
        (line, row), above = body[end - 1], body[end - 2][0]
        label = next(filter(None, row))
        is_remark = (
            not any(map(looks_numeric, row))
            and _filled(row) < filled
            and (
                row[0] == label and (_filled(row) == 1 or line > above + 1 or label.startswith("#"))
            )
        )
        if (
            not (is_remark or is_summary(row, body[: end - 1]))
            or sum(label in each for _, each in body) > 1
        ):
            break
        notes.append(f"Line {line}, {quoted(label)}, is skipped as a remark or a total.")
        end -= 1
    for line, row in body[:end][-_MOST_FOOTER_LINES:]:
        if names_a_summary(row[0]) and sum(row[0] == each[0] for _, each in body) == 1:
            notes.append(
                f"Line {line}, {quoted(row[0])}, is read as data. If it is not, delete it."
            )
    return body[:end]


def with_row_names(names: list[str], body: Lines) -> list[str]:
    """R leaves its row names out of the header."""
    if not all(len(row) == len(names) + 1 for _, row in body) or not any(
        row[-1] for _, row in body
    ):
        return names
    if len({row[0] for _, row in body}) < len(body):
        raise PriorscopeError(
            "Every row has one more value than the header has names. Name each column."
        )
    return ["", *names]


def of_width(names: list[str], body: Lines) -> Lines:
    for line, row in body:
        if any(row[len(names) :]) or any(names[len(row) :]):
            raise PriorscopeError(
                f"Line {line} has {so_many(len(row), 'value')} for "
                f"{so_many(len(names), 'column')}. Put quotation marks round any value that holds "
                "the separator, and leave missing values empty. Or set the separator."
            )
    padding = [""] * len(names)
    return [(line, (row + padding)[: len(names)]) for line, row in body]


def _drop_units(body: Lines, notes: list[str]) -> Lines:
    """A second header line has words, and no number, above columns of numbers."""
    if len(body) < 4 or any(map(looks_numeric, body[0][1])):
        return body
    line, cells = body[0]
    columns = zip(*(row for _, row in body[1:SAMPLE_ROWS]), strict=True)
    above_numbers = [
        cell
        for cell, column in zip(cells, columns, strict=True)
        if any(map(looks_numeric, column)) and all(looks_numeric(each, True) for each in column)
    ]
    has_only_dashes = set(cells) <= {"", "-", "–", "—"}
    if all(looks_numeric(cell, or_missing=True) for cell in above_numbers) and not has_only_dashes:
        return body
    notes.append(f"Line {line} is skipped as a line of units.")
    return body[1:]

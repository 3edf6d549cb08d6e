"""Read a table as people save it. Say what was assumed, and refuse what is ambiguous."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from priorscope._data.cells import typed_table
from priorscope._data.delimited import split_text
from priorscope._data.file_settings import FileSettings
from priorscope._data.limits import MOST_BYTES, require_few_bytes, require_small
from priorscope._data.outline import find_table
from priorscope._data.workbook import is_workbook, split_workbook
from priorscope._errors import PriorscopeError, listing, quoted

_AS_FOUND = FileSettings()


@dataclass(frozen=True, eq=False)
class Reading:
    table: pd.DataFrame  # of floats and text, indexed by line number
    notes: tuple[str, ...]  # each choice that might be wrong, with its override
    sheets: tuple[str, ...] = ()


def read_bytes(path: Path, most: int) -> bytes:
    """At most one byte too many, which is enough to refuse the file."""
    try:
        with path.open("rb") as file:
            return file.read(most + 1)
    except OSError as error:
        raise PriorscopeError(
            f"Cannot read {quoted(path)}: {error.strerror}. Give the path of a file."
        ) from None


def read_table(path: Path, settings: FileSettings = _AS_FOUND) -> Reading:
    return read_named(path.name, read_bytes(path, MOST_BYTES), settings)


def read_named(name: str, content: bytes, settings: FileSettings) -> Reading:
    try:
        return parse_table(content, settings)
    except PriorscopeError as error:
        raise PriorscopeError(f"Cannot read {quoted(name)}. {error}") from None


def parse_table(content: bytes, settings: FileSettings = _AS_FOUND) -> Reading:
    require_few_bytes(len(content))
    notes: list[str] = []
    sheets: list[str] = []
    separator = "tab"  # a workbook's text cells are as doubtful as pasted ones
    if is_workbook(content):
        rows, sheets = split_workbook(content, settings, notes)
    else:
        rows, separator = split_text(content, settings, notes)
    names, rows = find_table(rows, settings, notes)
    require_small(len(rows), len(names))
    lines = pd.Index([line for line, _ in rows], name="line")
    cells = pd.DataFrame([row for _, row in rows], lines, _distinct(names, notes), dtype=object)
    cells = cells.iloc[:, _holds_data(names, cells, notes)]
    table = typed_table(cells, settings, notes, separator)
    return Reading(table, tuple(notes), tuple(sheets))


def _distinct(names: list[str], notes: list[str]) -> list[str]:
    tidy = [unicodedata.normalize("NFC", " ".join(name.split())) for name in names]
    given, result, renamed = set(tidy), dict[str, None](), []
    for place, name in enumerate(tidy, start=1):
        base = candidate = name or f"column_{place}"
        copies = 1
        while candidate in result or (candidate != name and candidate in given):
            copies += 1
            candidate = f"{base}_{copies}"
        result[candidate] = None
        renamed += [candidate] * (copies > 1)
    if renamed:
        notes.append(f"Repeated column names became {listing(renamed)}.")
    return list(result)


def _holds_data(names: list[str], cells: pd.DataFrame, notes: list[str]) -> list[bool]:
    """False for unnamed columns that are empty, and for row names as R and pandas write them."""
    keep = [bool(name) or bool(cells.iloc[:, at].any()) for at, name in enumerate(names)]
    if keep[0] and names[0] in ("", "Unnamed: 0") and cells.iloc[:, 0].is_unique:
        keep[0] = False
        notes.append("The first column has no name, and is skipped as row names.")
    return keep

"""Read delimited text as people save it, and refuse what cannot be read with certainty."""

import codecs
import csv
import io
import re
from collections import Counter
from pathlib import Path

import pandas as pd

from priorscope._data.cells import looks_numeric, typed_table
from priorscope._errors import PriorscopeError, quoted

_WHITESPACE = " "
# In order of precedence: a semicolon file may hold as many decimal commas as separators.
_DELIMITERS = ("\t", ";", ",", "|", _WHITESPACE)
_SAMPLE_CHARACTERS = 200_000
_MOST_BYTES = 200 * 2**20
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

Rows = list[tuple[int, list[str]]]  # each with its line number


def read_table(path: Path) -> pd.DataFrame:
    """Return a frame of float and text columns, indexed by line number."""
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise PriorscopeError(
            f"Cannot read {quoted(path)}: {error.strerror}. Give the path of a CSV file."
        ) from None
    try:
        return parse_table(content)
    except PriorscopeError as error:
        raise PriorscopeError(f"Cannot read {quoted(path.name)}. {error}") from None


def parse_table(content: bytes) -> pd.DataFrame:
    if len(content) > _MOST_BYTES:
        raise PriorscopeError(f"It is over {_MOST_BYTES // 2**20} MB. Use a sample of its rows.")
    text = re.sub(r"\r+\n|\r", "\n", _decode(content)).rstrip("\x1a")
    if hint := re.match(r'"?sep=(.)"?\n', text):  # Excel's own way to name the separator
        delimiter, text = hint[1], text[hint.end() - 1 :]
    else:
        delimiter = _find_delimiter(text)
    rows = _drop_titles(_split(text, delimiter, strict=True))
    names, rows = _take_header(rows)
    lines = pd.Index([line for line, _ in rows], name="line")
    cells = pd.DataFrame([row for _, row in rows], index=lines, columns=range(len(names)))
    table = typed_table(cells.set_axis(_distinct(names), axis=1), point_is_usual=delimiter != ";")
    return table.iloc[:, _holds_data(names, table)]


def _decode(content: bytes) -> str:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise PriorscopeError("It is a workbook or an archive. Save the table as CSV.")
    encodings = [name for mark, name in _MARKS if content.startswith(mark)][:1]
    if not encodings and b"\0" in content[:4]:
        encodings = ["utf-16-be" if content[0] == 0 else "utf-16-le"]
    for encoding in encodings or ["utf-8-sig", "cp1252"]:
        try:
            text = content.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.lstrip("\ufeff")
    raise PriorscopeError("It is not text in a known encoding. Save the table as UTF-8 CSV.")


def _split(text: str, delimiter: str, strict: bool) -> Rows:
    if delimiter == _WHITESPACE:
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    text = re.sub(rf'" +(?={re.escape(delimiter)}|\n|$)', '"', text) if delimiter != " " else text
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        if not strict:
            return []
        raise PriorscopeError(
            f"The table breaks off at line {reader.line_num} ({error}). Check its quotation marks."
        ) from None
    return [(line, row) for line, row in rows if any(row)]


def _find_delimiter(text: str) -> str:
    """The first separator that gives most lines the same width, the header among them."""
    agreement = {}
    for delimiter in _DELIMITERS:
        rows = _split(text[:_SAMPLE_CHARACTERS], delimiter, strict=False)
        widths = Counter(len(row) for _, row in rows if len(row) > 1)
        agreement[delimiter] = max(widths.values(), default=0) / max(len(rows), 1)
    first_line = text.lstrip().partition("\n")[0]
    best = max(agreement.values())
    for delimiter, share in agreement.items():
        if share > 0.5 and share >= 0.8 * best:
            if delimiter == "," and _is_one_column_of_decimals(first_line, text):
                return ";"
            if delimiter == _WHITESPACE and _is_one_column_with_spaces(first_line, text):
                break
            return delimiter
    return ","


def _is_one_column_of_decimals(header: str, text: str) -> bool:
    body = text.lstrip()[len(header) : _SAMPLE_CHARACTERS].split()[:-1] or text.split()[1:]
    return "," not in header and all(re.fullmatch(r"-?\d+(,\d+)?", cell) for cell in body)


def _is_one_column_with_spaces(header: str, text: str) -> bool:
    return len(header.split()) == 1 and not re.search(r"\d\s+-?\d", text.replace("\n", ";"))


def _drop_titles(rows: Rows) -> Rows:
    """Skip lines above the table: comments, and titles, which fill few of its columns."""
    if not rows:
        raise PriorscopeError("It is empty. It needs a header line and rows of data.")
    filled = Counter(sum(map(bool, row)) for _, row in rows).most_common(1)[0][0]
    for start, (_, row) in enumerate(rows):
        cells = sum(map(bool, row))
        is_comment = row[0].startswith("#") and cells != filled
        is_title = cells < filled - 1 or (cells == 1 and filled == 2 and row[0] != "")
        # A row that holds numbers is data with gaps, however short it is.
        if not (is_comment or is_title) or (looks_numeric(row[0]) and not is_comment):
            return rows[start:]
    return rows


def _take_header(rows: Rows) -> tuple[list[str], Rows]:
    first = rows[0][1]
    has_header = not _is_data(first, [row for _, row in rows[1:50]])
    body = rows[1:] if has_header else rows
    if not body:
        raise PriorscopeError("It has a header but no rows of data.")
    names = first if has_header else [f"column_{place}" for place in range(1, len(first) + 1)]
    if has_header and all(len(row) == len(names) + 1 and row[-1] for _, row in body):
        if len({row[0] for _, row in body}) < len(body):
            raise PriorscopeError(
                "Every row has one more value than the header has names. Name each column."
            )
        names = ["", *names]  # R leaves its row names out of the header
    for line, row in body:
        if any(row[len(names) :]) or any(names[len(row) :]):
            raise PriorscopeError(
                f"Line {line} has {len(row)} values where {len(names)} are expected. Put quotation "
                "marks round any value that holds the separator, and leave missing values empty."
            )
    padding = [""] * len(names)
    return names, [(line, (row + padding)[: len(names)]) for line, row in body]


def _is_data(first: list[str], later: list[list[str]]) -> bool:
    """A header has a word above a column of numbers; data have numbers above all of them."""
    above_numbers = [
        cell
        for place, cell in enumerate(first)
        if cell and any(place < len(row) and looks_numeric(row[place]) for row in later)
    ]
    words = [cell for cell in above_numbers if not looks_numeric(cell, or_missing=True)]
    return not words and any(map(looks_numeric, first))


def _distinct(names: list[str]) -> list[str]:
    result: list[str] = []
    for place, name in enumerate(names, start=1):
        base = candidate = " ".join(name.split()) or f"column_{place}"
        copies = 1
        while candidate in result or (candidate != base and candidate in names):
            copies += 1
            candidate = f"{base}_{copies}"
        result.append(candidate)
    return result


def _holds_data(names: list[str], table: pd.DataFrame) -> list[bool]:
    """False for unnamed columns that are empty, and for row names as R and pandas write them."""
    keep = [bool(name) or bool(table.iloc[:, at].notna().any()) for at, name in enumerate(names)]
    if names[0] in ("", "Unnamed: 0") and table.iloc[:, 0].is_unique:
        keep[0] = False
    return keep

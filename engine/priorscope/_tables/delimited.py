"""From the bytes of a text file to rows of cells."""

import contextlib
import csv
import io
import re
from collections import Counter

import chardet

from priorscope._errors import PriorscopeError
from priorscope._settings import SEPARATORS, FileSettings
from priorscope._tables.limits import MOST_BYTES, MOST_CELLS, MOST_COLUMNS, MOST_ROWS, require_small
from priorscope._tables.numbers import looks_numeric
from priorscope._tables.reading import Grid, Lines

_WHITESPACE = " "
_SAMPLE_CHARACTERS = 200_000
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def split_text(content: bytes, settings: FileSettings) -> Grid:
    notes: list[str] = []
    text = decode(content, settings.encoding, notes).replace("\r\r\n", "\n").rstrip("\x1a")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    require_small(text.count("\n") // 2, 1)  # every other line may be blank
    if settings.skip:
        text = "\n" * settings.skip + "".join(text.split("\n", settings.skip)[settings.skip :])
    delimiter = SEPARATORS.get(settings.separator or "")
    if hint := re.match(r'"?sep=([^"\n])"?\n', text):  # Excel's own way to name the separator
        delimiter, text = delimiter or hint[1], text[hint.end() - 1 :]
    delimiter = delimiter or _find_delimiter(text)
    _require_few_cells(text, delimiter)
    names = {mark: name for name, mark in SEPARATORS.items()}
    lines = _split(text, delimiter, strict=True)
    return Grid(lines, names.get(delimiter, delimiter), notes=tuple(notes))


def _require_few_cells(text: str, delimiter: str) -> None:
    """Count without keeping anything, which is many times faster than reading."""
    lines, marks = text.count("\n") + 1, text.count(delimiter)
    if delimiter == _WHITESPACE:
        marks += text.count("\t")
    if lines <= MOST_ROWS and lines + marks <= MOST_CELLS:
        return
    if delimiter == _WHITESPACE:
        text = text.replace("\t", " ")
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    with contextlib.suppress(csv.Error):  # reading it properly will say what is wrong
        widths = Counter(map(len, filter(any, rows)))
        if widths:
            usual = widths.most_common(1)[0][0] - (delimiter == _WHITESPACE)
            require_small(widths.total() - 1, usual)


def decode(content: bytes, given: str | None, notes: list[str]) -> str:
    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=MOST_BYTES)
    if not given and found["encoding"] == "Windows-1252":
        notes.append("It is read as Windows-1252. If accents look wrong, set the encoding.")
    with contextlib.suppress(UnicodeError):
        if "\0" not in (text := content.decode(given or found["encoding"] or "utf-8")):
            return text.lstrip("\ufeff")
    raise PriorscopeError(
        f"It is not text in {given or 'a known encoding'}. Set the encoding, or save the table as "
        "UTF-8 CSV."
    )


def _split(text: str, delimiter: str, strict: bool) -> Lines:
    if delimiter == _WHITESPACE:
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    else:
        text = re.sub(rf'" +(?={re.escape(delimiter)}|\n|$)', '"', text)
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    rows: Lines = []
    try:
        for row in reader:
            if strict and len(row) > MOST_COLUMNS:
                require_small(1, len(row))
            rows.append((reader.line_num, [cell.strip() for cell in row]))
    except csv.Error as error:
        if not strict:
            return []
        raise PriorscopeError(
            f"The table breaks off at line {reader.line_num} ({error}). Check its quotation marks."
        ) from None
    return rows


def _find_delimiter(text: str) -> str:
    """The first separator that gives most lines the same width, the header among them."""
    agreement = {}
    for delimiter in SEPARATORS.values():  # semicolons first, since decimal commas may be as many
        rows = _sample(text, delimiter)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        agreement[delimiter] = max(widths.values(), default=0) / max(len(rows), 1)
    first_line = text.lstrip().partition("\n")[0]
    best = max(agreement.values())
    for delimiter, share in agreement.items():
        if share > 0.5 and share >= 0.8 * best:
            if delimiter == "," and agreement[_WHITESPACE] > 0.5 and _has_decimal_commas(text):
                return _WHITESPACE
            if delimiter == "\t" and agreement[_WHITESPACE] >= share and _has_spaced_numbers(text):
                return _WHITESPACE
            if delimiter == "," and _is_one_column_of_decimals(first_line, text):
                return ";"
            if delimiter == _WHITESPACE and _is_one_column_with_spaces(first_line, text):
                break
            return delimiter
    return ","


def _sample(text: str, delimiter: str) -> list[list[str]]:
    rows = _split(text[:_SAMPLE_CHARACTERS], delimiter, strict=False)
    return [row for _, row in rows if any(row)]


def _has_spaced_numbers(text: str) -> bool:
    """Whether, split at tabs, most rows would have several numbers in one cell."""

    def holds_several(cell: str) -> bool:
        words = cell.split()
        is_all_numbers = all(looks_numeric(word, or_missing=True) for word in words)
        return len(words) > 1 and is_all_numbers and not looks_numeric(cell)

    rows = _sample(text, "\t")[:200]
    return 2 * sum(any(map(holds_several, row)) for row in rows) > len(rows)


def _has_decimal_commas(text: str) -> bool:
    """Whether, split at spaces, every comma would lie inside a number."""
    with_commas = [word for word in text[:_SAMPLE_CHARACTERS].split()[:-1] if "," in word]
    return bool(with_commas) and all(re.fullmatch(r"[-+]?[\d.]+,\d+", w) for w in with_commas)


def _is_one_column_of_decimals(header: str, text: str) -> bool:
    body = text.lstrip()[len(header) : _SAMPLE_CHARACTERS].split()[:-1] or text.split()[1:]
    return "," not in header and all(re.fullmatch(r"-?\d+(,\d+)?", cell) for cell in body)


def _is_one_column_with_spaces(header: str, text: str) -> bool:
    return len(header.split()) == 1 and not re.search(r"\d\s+-?\d", text.replace("\n", ";"))

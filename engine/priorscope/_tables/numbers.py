"""Numbers as people write them, and the spellings of a missing value."""

import re
from collections.abc import Collection, Iterable, Sequence

MARKS = (".", ",")
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "?", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!"}
)
# Beside numbers these are gaps too, but among labels they may be real categories.
MISSING_NUMBER = MISSING | {"none", "missing", "nil", ".", "..", "-", "--", "–", "—"}


class StoredNumber(str):
    """A cell that its file holds as a number, so that its point is surely a decimal mark."""

    __slots__ = ()


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    mark = re.escape(decimal)
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping} '’\u00a0\u202f][0-9]{{3}})+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，＋－", "0123456789.,+-")
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_UNIT = re.compile(r"^([-+−]?)([$€£¥])\s?|\s?([%$€£¥])$")
_NOT_PLAIN = re.compile(r"[^-+.0-9eE|]")
_OWED = re.compile(r"\(([^()]*\d[^()]*)\)|([\d.,]*\d)-")


def _without_unit(cell: str) -> str:
    """Also turn an accountant's (5) or 5- into -5."""
    if owed := _OWED.fullmatch(cell):
        cell = f"-{owed[1] or owed[2]}"
    return _UNIT.sub(lambda found: found[1] or "", cell, count=1)


def unit_of(cell: str) -> str:
    found = _UNIT.search(cell.strip("()").rstrip("-"))
    return found[2] or found[3] if found else ""


def plain_numbers(cells: Sequence[str]) -> dict[str, float] | None:
    """Their values if all are written as programs write them, which is much quicker to find out."""
    if _NOT_PLAIN.search("|".join(cells)):
        return None
    try:
        return dict(zip(cells, map(float, cells), strict=True))
    except ValueError:
        return None


def number_in(cell: str, decimal: str) -> float | None:
    """The cell's value under one decimal mark, or None if it is then no number."""
    if isinstance(cell, StoredNumber):
        return float(cell)
    plain = _without_unit(cell.translate(_FULL_WIDTH))
    if _PATTERNS[decimal].fullmatch(plain):
        digits = re.sub(rf"[^-+eE0-9{decimal}]", "", plain.replace("−", "-"))
        return float(digits.replace(",", "."))
    return float(cell) if _INFINITY.fullmatch(cell) else None


def looks_numeric(cell: str, or_missing: bool = False) -> bool:
    if or_missing and cell.lower() in MISSING_NUMBER:
        return True
    cell = _without_unit(cell.translate(_FULL_WIDTH))
    return any(pattern.fullmatch(cell) for pattern in (*_PATTERNS.values(), _INFINITY))


def _sure_value(cell: str) -> float | None:
    values = {number_in(cell, mark) for mark in MARKS} - {None}
    return values.pop() if len(values) == 1 else None


class MissingCodes:
    """The user's own codes for a missing value. A number matches however it is written."""

    def __init__(self, codes: Collection[str] | None) -> None:
        self._values = {code: number_in(code, ".") for code in map(str.strip, codes or ())}
        self.unseen = list(self._values)

    def spellings_among(self, cells: Iterable[str]) -> set[str]:
        """A cell such as 1.000, whose value is not known yet, matches only to the letter."""
        values = {cell: _sure_value(cell) for cell in cells}
        coded = self.values_among({value for value in values.values() if value is not None})
        self._see(values)
        return {cell for cell, value in values.items() if cell in self._values or value in coded}

    def values_among(self, values: Collection[float]) -> list[float]:
        found = {code: value for code, value in self._values.items() if value in values}
        self._see(found)
        return [value for value in found.values() if value is not None]

    def _see(self, codes: Collection[str]) -> None:
        self.unseen = [code for code in self.unseen if code not in codes]

    def __bool__(self) -> bool:
        return bool(self._values)

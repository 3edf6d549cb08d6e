"""Turn a table of text cells into columns of numbers and columns of labels."""

import re
import unicodedata

import pandas as pd

from priorscope._errors import PriorscopeError, quoted

_MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "?", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!"}
)
# Beside numbers these are gaps too, but among labels they may be real categories.
_MISSING_NUMBER = _MISSING | {"none", "missing", "nil", ".", "..", "-", "--", "–", "—"}


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    mark = re.escape(decimal)
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping} '’\u00a0\u202f][0-9]{{3}})+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?")


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，＋－", "0123456789.,+-")
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)


def looks_numeric(cell: str, or_missing: bool = False) -> bool:
    if or_missing and cell.lower() in _MISSING_NUMBER:
        return True
    cell = cell.translate(_FULL_WIDTH)
    return any(pattern.fullmatch(cell) for pattern in (*_PATTERNS.values(), _INFINITY))


def _read_numbers(spellings: list[str], decimal: str) -> dict[str, float] | None:
    """Each spelling's value under one decimal mark, or None if any is not a number."""
    values = {}
    for cell in spellings:
        plain = cell.translate(_FULL_WIDTH)
        if _PATTERNS[decimal].fullmatch(plain):
            digits = re.sub(rf"[^-+eE0-9{decimal}]", "", plain.replace("−", "-"))
            values[cell] = float(digits.replace(",", "."))
        elif _INFINITY.fullmatch(cell):
            values[cell] = float(cell)
        else:
            return None
    return values


def _readings(column: "pd.Series[str]") -> dict[str, dict[str, float]]:
    spellings = [cell for cell in column.unique() if cell.lower() not in _MISSING_NUMBER]
    readings = {decimal: _read_numbers(spellings, decimal) for decimal in _PATTERNS}
    return {decimal: values for decimal, values in readings.items() if values is not None}


def _settle(
    column: "pd.Series[str]", readings: dict[str, dict[str, float]], seen: set[str], usual: bool
) -> dict[str, float]:
    """Choose between 1,234 as a thousand and as a fraction, by the marks that other columns use."""
    first, *others = readings.values()
    unclear = [cell for cell in first if others and first[cell] != others[0][cell]]
    if not unclear:
        return first
    if len(seen) == 1:
        return readings[next(iter(seen))]
    if usual and not any("," in cell for cell in unclear):
        return readings["."]
    line = column.index[column == unclear[0]][0]
    raise PriorscopeError(
        f"In column {quoted(column.name)}, line {line}, {quoted(unclear[0])} could mean "
        f"{first[unclear[0]]:g} or {others[0][unclear[0]]:g}. Save the file with commas between "
        "values, decimal points and no thousands separators."
    )


def typed_table(cells: pd.DataFrame, point_is_usual: bool = True) -> pd.DataFrame:
    """A column becomes floats if all its cells are numbers or gaps, and otherwise stays text."""
    readings = {name: _readings(cells[name]) for name in cells}
    marks_seen = {next(iter(found)) for found in readings.values() if len(found) == 1}
    columns: dict[object, pd.Series[float] | pd.Series[str]] = {}
    for name, found in readings.items():
        column = cells[name]
        if found:
            values = _settle(column, found, marks_seen, point_is_usual)
            columns[name] = column.map(values).astype(float)
        else:
            labels = column.map(lambda cell: unicodedata.normalize("NFC", cell))
            columns[name] = labels.mask(labels.str.lower().isin(_MISSING))
    return pd.DataFrame(columns, index=cells.index)


def typed_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Bring a user's own frame to the same two kinds of column, with rows numbered from 1."""
    frame = frame.rename(columns=str).set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise PriorscopeError(f"Two columns are named {quoted(repeated)}. Rename one of them.")
    numeric = frame.select_dtypes(["number"], exclude=["timedelta", "complex"]).astype(float)
    text = frame.drop(columns=numeric.columns)
    cells = text.astype(object).map(lambda cell: str(cell).strip()).where(text.notna(), "")
    return pd.concat([numeric, typed_table(cells)], axis=1)[frame.columns]

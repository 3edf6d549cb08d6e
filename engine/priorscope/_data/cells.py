"""Turn a table of text cells into columns of numbers and columns of labels."""

import re
import unicodedata
from dataclasses import replace

import pandas as pd

from priorscope._data.file_settings import DECIMALS, FileSettings
from priorscope._data.limits import require_small
from priorscope._errors import PriorscopeError, listing, quoted, unknown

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
_UNIT = re.compile(r"^([-+−]?)([$€£¥])\s?|\s?([%$€£¥])$")
_OWED = re.compile(r"\(([^()]*\d[^()]*)\)|([\d.,]*\d)-")


def _without_unit(cell: str) -> str:
    """Also turn an accountant's (5) or 5- into -5."""
    if owed := _OWED.fullmatch(cell):
        cell = f"-{owed[1] or owed[2]}"
    return _UNIT.sub(lambda found: found[1] or "", cell, count=1)


def _unit_of(cell: str) -> str:
    found = _UNIT.search(cell.strip("()").rstrip("-"))
    return found[2] or found[3] if found else ""


def looks_numeric(cell: str, or_missing: bool = False) -> bool:
    if or_missing and cell.lower() in _MISSING_NUMBER:
        return True
    cell = _without_unit(cell.translate(_FULL_WIDTH))
    return any(pattern.fullmatch(cell) for pattern in (*_PATTERNS.values(), _INFINITY))


def _read_numbers(spellings: list[str], decimal: str) -> dict[str, float] | None:
    """Each spelling's value under one decimal mark, or None if any is not a number."""
    values = {}
    for cell in spellings:
        plain = _without_unit(cell.translate(_FULL_WIDTH))
        if _PATTERNS[decimal].fullmatch(plain):
            digits = re.sub(rf"[^-+eE0-9{decimal}]", "", plain.replace("−", "-"))
            values[cell] = float(digits.replace(",", "."))
        elif _INFINITY.fullmatch(cell):
            values[cell] = float(cell)
        else:
            return None
    return values


def _readings(column: "pd.Series[str]", marks: list[str]) -> dict[str, dict[str, float]]:
    spellings = [cell for cell in column.unique() if cell.lower() not in _MISSING_NUMBER]
    if not spellings and any(cell.lower() not in _MISSING for cell in column.unique()):
        return {}  # with no number beside it, None is a label
    if len(set(map(_unit_of, spellings))) > 1:  # 5% beside 0.05, or dollars beside euros
        return {}
    readings = {decimal: _read_numbers(spellings, decimal) for decimal in marks}
    return {decimal: values for decimal, values in readings.items() if values is not None}


def _settle(
    column: "pd.Series[str]",
    readings: dict[str, dict[str, float]],
    seen: set[str],
    separator: str,
    notes: list[str],
) -> dict[str, float]:
    """Choose between 1,234 as a thousand and as a fraction, by the marks that other columns use."""
    first, *others = readings.values()
    unclear = [cell for cell in first if others and first[cell] != others[0][cell]]
    if not unclear:
        return first
    if len(seen) == 1:
        return readings[next(iter(seen))]
    has_commas = any("," in cell for cell in unclear)
    if separator == "comma" and not has_commas:
        return readings["."]
    # Fixed decimals would be written for every value, so 950 beside 1.200 suggests thousands.
    if separator != "semicolon" and not has_commas and len(unclear) == len(first):
        notes.append(
            f"In {quoted(column.name)}, the point in {quoted(unclear[0])} is read as decimal. If "
            "it marks thousands, set the decimal mark to comma."
        )
        return readings["."]
    line = column.index[column == unclear[0]][0]
    raise PriorscopeError(
        f"In column {quoted(column.name)}, line {line}, {quoted(unclear[0])} could mean "
        f"{first[unclear[0]]:g} or {others[0][unclear[0]]:g}. "
        "Set the decimal mark to point or comma."
    )


def _loosely(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _labels(column: "pd.Series[str]", verbatim: bool, notes: list[str]) -> "pd.Series[str]":
    tidy = {cell: unicodedata.normalize("NFC", " ".join(cell.split())) for cell in column.unique()}
    gaps = {cell for cell in tidy if cell.lower() in ({""} if verbatim else _MISSING)}
    if spelled := sorted(gaps - {""}):
        notes.append(
            f"In {quoted(column.name)}, {listing(spelled)} is read as missing. If it is a label, "
            "mark the column as categories."
        )
    first_spelling: dict[str, str] = {}
    for label in (label for cell, label in tidy.items() if cell not in gaps):
        if (twin := first_spelling.setdefault(_loosely(label), label)) != label:
            notes.append(
                f"In {quoted(column.name)}, {quoted(twin)} and {quoted(label)} count as different. "
                "If they are the same, spell them alike."
            )
            break
    return column.map({cell: label for cell, label in tidy.items() if cell not in gaps}).astype(
        object
    )


def typed_table(
    cells: pd.DataFrame, settings: FileSettings, notes: list[str], separator: str = "comma"
) -> pd.DataFrame:
    """A column becomes floats if all its cells are numbers or gaps, and otherwise stays text."""
    verbatim = settings.categorical or ()
    for asked in verbatim:
        if asked not in cells.columns:
            raise unknown("column", asked, cells.columns)
    marks = [DECIMALS[settings.decimal]] if settings.decimal else list(_PATTERNS)
    readings = {name: {} if name in verbatim else _readings(cells[name], marks) for name in cells}
    marks_seen = {next(iter(found)) for found in readings.values() if len(found) == 1}
    if marks_seen == {","} and not settings.decimal:
        notes.append("Commas are read as decimal marks.")
    columns: dict[object, pd.Series[float] | pd.Series[str]] = {}
    for name, found in readings.items():
        column = cells[name]
        if not found:
            columns[name] = _labels(column, name in verbatim, notes)
            continue
        values = _settle(column, found, marks_seen, separator, notes)
        columns[name] = column.map(values).astype(float)
        if unit := _unit_of(next(iter(values), "")):
            notes.append(f"In {quoted(name)}, the sign {unit} is dropped and the number kept.")
    return pd.DataFrame(columns, index=cells.index)


def _spell(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()


def typed_frame(
    frame: pd.DataFrame, settings: FileSettings
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Bring a user's own frame to the same two kinds of column, with rows numbered from 1."""
    require_small(*frame.shape)
    frame = frame.rename(columns=str).set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise PriorscopeError(f"Two columns are named {quoted(repeated)}. Rename one of them.")
    declared = dict.fromkeys([*(settings.categorical or ()), *frame.select_dtypes("category")])
    numeric = frame.select_dtypes(["number"], exclude=["timedelta", "complex"]).astype(float)
    numeric = numeric.drop(columns=list(declared), errors="ignore")
    text, notes = frame.drop(columns=numeric.columns), list[str]()
    cells = text.astype(object).map(_spell).where(text.notna(), "")
    typed = typed_table(cells, replace(settings, categorical=tuple(map(str, declared))), notes)
    return pd.concat([numeric, typed], axis=1)[frame.columns], tuple(notes)

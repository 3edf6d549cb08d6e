"""Dates and times as numbers: days since the start of 1970, or since midnight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from priorscope._arrays import Floats
from priorscope._errors import PriorscopeError, quoted
from priorscope._tables.numbers import MISSING_NUMBER

ORDERS = {
    "day-first": ("%d/%m/%Y", "%d/%m/%y"),
    "month-first": ("%m/%d/%Y", "%m/%d/%y"),
    "year-first": ("%y/%m/%d",),
}
_LATEST_SHORT_YEAR = 2050
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
_DAY = pd.Timedelta(days=1)
_SAMPLE = 200

_CLOCK = r"\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)?(?: ?[AP]M)?"
_ZONE = r" ?(?:Z|[-+]\d{2}(?::?\d{2})?)"
_DAY_AND_MONTH = r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})"
_MONTH = r"(?:JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)[A-Z]*"
_CALENDAR = (
    rf"\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|\d{{4}}-(?:0[1-9]|1[0-2])|{_DAY_AND_MONTH}"
    rf"|\d{{1,2}}[- ]?{_MONTH}[- ]?\d{{2,4}}|{_MONTH}[- ](?:\d{{1,2}},? )?\d{{4}}"
)
_DATE = re.compile(rf"(?:{_CALENDAR})(?:(?:T|,? ){_CLOCK}(?:{_ZONE})?)?")
_ZONED = re.compile(rf"{_CLOCK}{_ZONE}$")
_CLOCK_FORMATS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_NAMED_MONTH_FORMATS = [
    form.replace("%b", month)
    for form in (
        *(f"%d{gap}%b{gap}{year}" for gap in (" ", "-", "") for year in ("%Y", "%y")),
        *("%b %d %Y", "%b %Y", "%b-%Y"),
    )
    for month in ("%b", "%B")
]
_YEAR_FIRST_FORMATS = ("%Y-%m-%d", "%Y/%m/%d")

SECONDS_A_DAY = 86_400


class TimeKind(StrEnum):
    DATE = "dates"
    UTC = "dates with a time zone"
    CLOCK = "times of day"


@dataclass(frozen=True)
class Dates:
    """How a column's dates were read."""

    kind: TimeKind
    order: str | None = None  # of day and month, if both were numbers


def _normalised(cell: str) -> str:
    cell = re.sub(r"(?<=\d)(?=[AP]M$)", " ", cell.upper().replace(" UTC", "Z"))
    cell = re.sub(r"SEPT\b", "SEP", cell)
    if quarter := re.fullmatch(r"(\d{4})[- ]?Q([1-4])", cell):
        return f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}"
    if month := re.fullmatch(r"(\d\d)/(\d{4})", cell):
        return f"{month[2]}-{month[1]}"
    cell = re.sub(r"^(\d{4})[/M](0[1-9]|1[0-2])$", r"\1-\2", cell)
    return re.sub(rf"^{_DAY_AND_MONTH}", r"\1/\2/\3", cell).replace(",", "")


def _kind(cell: str) -> TimeKind | None:
    if re.fullmatch(_CLOCK, cell):
        return TimeKind.CLOCK if int(cell.partition(":")[0]) < 24 else None
    if _DATE.fullmatch(cell):
        return TimeKind.UTC if _ZONED.search(cell) else TimeKind.DATE
    return None


def _is_ratio_or_season(cell: str) -> bool:
    """Such as the dilution 1:20, or 2010-11."""
    season = re.fullmatch(r"(\d{4})-(\d\d)", cell)
    if season:
        return (int(season[1]) + 1) % 100 == int(season[2])
    return re.fullmatch(r"1:\d+", cell) is not None


def holds_dates(column: "pd.Series[Any]") -> bool:
    """Whether most of its cells do. A slip in one of them is then named, and not made a label."""
    if column.dtype.kind == "f":
        return False
    cells = [str(cell) for cell in column.dropna().unique()[:_SAMPLE]]
    if all(map(_is_ratio_or_season, cells)):
        return False
    return 2 * sum(_kind(_normalised(cell)) is not None for cell in cells) > len(cells)


def _days(cells: "pd.Series[str]", formats: Sequence[str]) -> "pd.Series[float]":
    """NaN where no format fits."""
    days = pd.Series(np.nan, cells.index)
    for form in formats:
        left = cells[days.isna()]
        if pd.to_datetime(left.head(_SAMPLE), format=form, errors="coerce", utc=True).notna().any():
            moments = pd.to_datetime(left, format=form, errors="coerce", utc=True)
            days[left.index] = (moments - _EPOCH) / _DAY
    return days


def _with_clocks(dates: Sequence[str], kind: TimeKind) -> list[str]:
    if kind is TimeKind.UTC:
        clocks = [f" {clock}{gap}%z" for clock in _CLOCK_FORMATS for gap in ("", " ")]
    else:
        clocks = ["", *(f" {clock}" for clock in _CLOCK_FORMATS)]
    return [date + clock for date in dates for clock in clocks]


def _by_order(cells: "pd.Series[str]", kind: TimeKind) -> dict[str | None, "pd.Series[float]"]:
    """The days under each order of day and month, or under None if there is no such choice."""
    if cells.empty:
        return {None: pd.Series(dtype=float)}
    if kind is TimeKind.CLOCK:  # in one format, since 23:10 beside 1:02:10 may be minutes
        forms = [[form, form.replace("%S", "%S.%f")] for form in _CLOCK_FORMATS if "%f" not in form]
        tried = [
            _days("1970-01-01 " + cells, [f"%Y-%m-%d {each}" for each in pair]) for pair in forms
        ]
        return {None: max(tried, key=lambda days: days.count())}
    needs_order = cells.str.match(_DAY_AND_MONTH)
    plain = _days(
        cells[~needs_order],
        ["ISO8601", *_with_clocks([*_YEAR_FIRST_FORMATS, *_NAMED_MONTH_FORMATS], kind)],
    )
    if not needs_order.any():
        return {None: plain}
    return {
        order: pd.concat([plain, _days(cells[needs_order], _with_clocks(forms, kind))]).reindex(
            cells.index
        )
        for order, forms in ORDERS.items()
    }


def read_dates(
    column: "pd.Series[str]", order: str | None, trained: Dates | None = None
) -> tuple["pd.Series[float]", Dates]:
    """`order` is the user's own choice. `trained` settles what new rows leave open."""
    texts = column.dropna().astype(str)
    texts = texts[~texts.str.lower().isin(MISSING_NUMBER)]
    spellings = texts.drop_duplicates()  # each under the first line that has it
    cells = pd.Series([_normalised(cell) for cell in spellings], spellings.index, dtype=object)
    kinds = pd.Series([_kind(cell) for cell in cells], cells.index, dtype=object)
    kind = trained.kind if trained else kinds.mode().iloc[0]

    def first_among(chosen: "pd.Series[bool]") -> str:
        line = chosen.index[chosen][0]
        return f"{column.index.name or 'row'} {line} has {quoted(spellings[line])}"

    def refusal(unreadable: "pd.Series[bool]") -> PriorscopeError:
        return PriorscopeError(
            f"Input {quoted(column.name)} holds {kind}, but {first_among(unreadable)}. Correct "
            "it, or mark the column as categories."
        )

    if (kinds != kind).any():
        raise refusal(kinds != kind)
    tried = _by_order(cells, kind)
    if order in tried:
        tried = {order: tried[order]}
    elif not (
        spellings.str.match(r"\d\d-\d\d-\d\d\b").all()
        or (trained and trained.order == "year-first")
    ):
        tried.pop("year-first", None)  # hardly anyone writes 24/03/13 for a day in 2024
    whole = {name: days for name, days in tried.items() if days.notna().all()}
    if not whole:
        raise refusal(max(tried.values(), key=lambda days: days.count()).isna())
    if trained and trained.order in whole:
        whole = {trained.order: whole[trained.order]}
    (found, days), *others = whole.items()
    if others and (differs := days != others[0][1]).any():
        raise PriorscopeError(
            f"In {quoted(column.name)}, the order of the dates is unclear: {first_among(differs)}. "
            f"Set the date order (--date-order) to {' or '.join(map(str, whole))}, write dates as "
            "2024-01-31, or mark the column as categories."
        )
    has_short_year = ~cells.str.contains(r"\d{4}").astype(bool)
    is_late = has_short_year & (days > (_LATEST_SHORT_YEAR - 1970) * 365.25)
    if is_late.any():
        raise PriorscopeError(
            f"In {quoted(column.name)}, the century is unclear: {first_among(is_late)}. Write the "
            "years with four digits."
        )
    values = column.map(dict(zip(spellings, days, strict=True))).astype(float)
    return values, Dates(kind, None if others else found)


def to_whole_seconds(days: ArrayLike) -> Floats:
    return np.asarray(np.round(np.multiply(days, SECONDS_A_DAY)) / SECONDS_A_DAY)


def as_moments(days: ArrayLike) -> pd.DatetimeIndex:
    microseconds = np.round(np.atleast_1d(days) * (SECONDS_A_DAY * 1e6)).astype(np.int64)
    return pd.DatetimeIndex(microseconds.astype("datetime64[us]"))


def spell_dates(days: ArrayLike, kind: TimeKind) -> list[str]:
    """As ISO 8601, with no more figures than these values need."""
    moments = as_moments(days)
    clock = "%H:%M:%S.%f" if moments.microsecond.any() else "%H:%M:%S"
    if not (moments.microsecond.any() or moments.second.any()):
        clock = "%H:%M"
    if kind is TimeKind.CLOCK:
        return list(moments.strftime(clock))
    if kind is TimeKind.DATE and (moments == moments.normalize()).all():
        return list(moments.strftime("%Y-%m-%d"))
    return list(moments.strftime(f"%Y-%m-%d {clock}{'Z' if kind is TimeKind.UTC else ''}"))

"""Read the numbers in a belief: of the target, and of the inputs."""

import math
import re

import pandas as pd

from priorscope._beliefs.names import leading, unknown_name
from priorscope._beliefs.statements import Span
from priorscope._data import Dataset, read_scenarios
from priorscope._errors import PriorscopeError, quoted
from priorscope._tables import number_in

_LARGEST = 1e100
_PER_CENT = re.compile(r"\s*(?:%|per ?cent)$", re.IGNORECASE)
_IN_PER_CENT = re.compile(r"%|per.?cent|pct", re.IGNORECASE)

ABOVE = r"(?:above|over|at least|(?:greater|more|higher) than|(?:never|not) below|>=?|≥)"
BELOW = r"(?:below|under|at most|(?:less|lower) than|(?:never|not) above|up to|<=?|≤)"
_TWO_ENDS = (
    r"between (.+?) (?:and|to) (.+)",
    r"(?:from )?(.+?) (?:to|and) (.+)",
    r"(?:from )?(.*?\d%?) ?(?:\.\.+|[–—]|-(?= )|(?<! )-) ?(.+)",
)
_DAYS_IN = {"day": 1, "week": 7, "month": 30.44, "year": 365.25}
_SIGNS = {"positive": 1, "never negative": 1, "not negative": 1, "non-negative": 1}
_SIGNS |= {"nonnegative": 1, "negative": -1, "never positive": -1, "not positive": -1}
SIGN = f"(?:{'|'.join(_SIGNS)})"


def number(text: str, data: Dataset, column: str) -> float:
    """A comma is a decimal mark if it is one in that column, or if it can be nothing else."""
    style = data.conventions.numbers.get(column)
    has_decimal_comma = style is not None and style.decimal == "," and "." not in text
    for mark in ",." if has_decimal_comma else ".,":
        value = number_in(text.replace("–", "-"), mark)
        if value is not None and abs(value) < _LARGEST:
            return value
    raise PriorscopeError(f"{quoted(text)} is not a number. Write one in figures, with no unit.")


def distance(text: str, data: Dataset, name: str) -> float:
    """Along an input. That between dates is in days, unless the text names another unit."""
    found = re.fullmatch(rf"(.+?) ?({'|'.join(_DAYS_IN)})s?", text, re.IGNORECASE)
    if found and name in data.coding.dates:
        return number(found[1], data, name) * _DAYS_IN[found[2].lower()]
    return number(text, data, name)


def of_target(text: str, data: Dataset, output: int, is_per_cent: bool = False) -> float:
    """A per cent is a hundredth, unless the target itself is counted in per cents."""
    is_per_cent = is_per_cent or bool(_PER_CENT.search(text))
    name = data.output_names[output]
    value = number(_PER_CENT.sub("", text), data, name)
    if not is_per_cent:
        return value
    style = data.conventions.numbers.get(name)
    if not data.likelihood.is_categorical and style and style.unit == "%":
        return value
    if max(map(abs, data.output_range(output))) <= 1:
        return value / 100
    if _IN_PER_CENT.search(name):
        return value
    raise PriorscopeError(
        f"{quoted(name)} is not a probability or a share, so the % could mean several things. "
        "Give the number in the target's own units, without it."
    )


def ends_in(text: str) -> tuple[str | None, str | None] | None:
    """The words for the lower and the upper end of a range. None if the text is no range."""
    if sign := _SIGNS.get(text.lower()):
        return ("0", None) if sign > 0 else (None, "0")
    if found := re.fullmatch(rf"{ABOVE} ?(.+?) (?:and|but) {BELOW} ?(.+)", text, re.IGNORECASE):
        return found[1], found[2]
    if found := re.fullmatch(rf"{ABOVE} ?(.+)", text, re.IGNORECASE):
        return found[1], None
    if found := re.fullmatch(rf"{BELOW} ?(.+)", text, re.IGNORECASE):
        return None, found[1]
    for pattern in _TWO_ENDS:
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            return found[1], found[2]
    return None


def range_of_target(text: str, data: Dataset, output: int) -> Span:
    """From "0.1 to 0.3", "10 to 30%", "above 0" and the like. A missing end is infinite."""
    if found := re.fullmatch(r"(.+?) ?(?:±|\+/?-|plus or minus) ?(.+)", text, re.IGNORECASE):
        is_per_cent = bool(_PER_CENT.search(text))
        centre, reach = (of_target(part, data, output, is_per_cent) for part in found.groups())
        text = f"{centre - reach:.12g} to {centre + reach:.12g}"
    ends = ends_in(text)
    if ends is None:
        raise PriorscopeError(
            f"{quoted(text)} is not a range. Give two ends, as in '0.1 to 0.3', or one, as in "
            "'above 0.1'."
        )
    lower, upper = ends
    high = math.inf if upper is None else of_target(upper, data, output)
    low = -math.inf
    if lower is not None:
        low = of_target(lower, data, output, bool(upper and _PER_CENT.search(upper)))
    if low == high:
        raise PriorscopeError("Its two ends are the same. Leave some room between them.")
    return min(low, high), max(low, high)


def of_input(text: str, data: Dataset, name: str) -> float:
    """A place on an input's axis: a number, a date, or one of a label's levels."""
    levels = data.coding.levels(name)
    for level, rest in leading(text, levels):
        if not rest:
            return float(levels.index(level))
    is_date = name in data.coding.dates
    if not (levels or is_date or name in data.categories):
        return number(text, data, name)
    if is_date and re.fullmatch(r"\d{4}", text):
        text += "-01-01"
    try:  # as other scenarios are read, in which True is 1 and 2.0 is 2
        (scenario,) = read_scenarios(data, pd.DataFrame({name: [text]}))
    except PriorscopeError:
        if levels:
            raise unknown_name(f"level of {name} called", text, levels) from None
        kind = "a date, such as 2024-03-01" if is_date else "a number"
        raise PriorscopeError(f"{name} must be {kind}, and not {quoted(text)}.") from None
    return float(data.coding.values_along(name, scenario.point[None])[0])


def range_of_input(text: str, data: Dataset, name: str) -> Span:
    """From "from -2 to 2", "above 40" and the like. A missing end is infinite."""
    ends = ends_in(text)
    if ends is None:
        raise PriorscopeError(f"{quoted(text)} is not a stretch. Write 'from A to B'.")
    lower, upper = ends
    low = -math.inf if lower is None else of_input(lower, data, name)
    high = math.inf if upper is None else of_input(upper, data, name)
    if low == high:
        raise PriorscopeError("Its stretch has no length. Give two different ends.")
    return min(low, high), max(low, high)

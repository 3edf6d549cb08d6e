"""From the text of a belief to its meaning for one data set, or to a message on how to mend it."""

import difflib
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from priorscope._beliefs.amounts import (
    ABOVE,
    BELOW,
    SIGN,
    distance,
    of_target,
    range_of_input,
    range_of_target,
)
from priorscope._beliefs.names import leading, output_spellings, unknown_name
from priorscope._beliefs.places import as_contrast, named_input, read_places, split_group
from priorscope._beliefs.points import domain_of
from priorscope._beliefs.statements import Belief, Bound, Length, Place, Shape, Size, Span, Value
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, listing, quoted

_SHAPE_WORDS = {
    **dict.fromkeys(
        ("increasing", "increases", "rising", "rises", "grows", "non-decreasing", "never falls"),
        "increasing",
    ),
    **dict.fromkeys(
        (
            "decreasing",
            "decreases",
            "falling",
            "falls",
            "declines",
            "non-increasing",
            "never rises",
        ),
        "decreasing",
    ),
    "concave": "concave",
    "convex": "convex",
}
_KEYWORDS = (*_SHAPE_WORDS, "between", "above", "below", "varies", "changes", "positive")
_FILLING = r"is|stays|lies|always|at(?! most| least)|for|monotone|monotonic|monotonically|strictly"
_FILLER = rf"(?:: ?)?(?:(?:{_FILLING}) )*"
_SHAPE = rf"({'|'.join(_SHAPE_WORDS)})\b(?: monotonically)?(?: (?:in|with|along|on)\b)? ?(.*)"
_BOUND = rf"((?:(?:between|from)\b|{ABOVE}|{BELOW}|{SIGN}\b).*?)(?:,? (?:for|when|where) (.+))?"
_AS_IT_RISES = r"^as (.+?) (?:rises|increases|grows|goes up)\b"
_STRETCH = r"(?:from|between|above|below|over|under|up to|for|when)\b|[<>≤≥]"

type _Reader = Callable[[re.Match[str], Belief, Dataset], Belief]


class BeliefError(PriorscopeError):
    """A mistake in one belief, or a clash among several. `texts` are the beliefs concerned."""

    texts: tuple[str, ...] = ()

    @classmethod
    def about(cls, texts: tuple[str, ...], message: str) -> "BeliefError":
        error = cls(message)
        error.texts = texts
        return error

    @classmethod
    def of(cls, text: str, reason: str) -> "BeliefError":
        return cls.about((text,), f"The belief {quoted(text)} cannot be used. {reason}")


def _numeric_input(text: str, data: Dataset) -> tuple[str, str]:
    """The number with which the text begins, and the rest. A lone number need not be named."""
    for name, rest in leading(text, data.coding.table_columns):
        if data.coding.levels(name):
            first, second = data.coding.levels(name)[:2]
            raise PriorscopeError(
                f"{name} is a label, and its levels have no order. Compare two of them, as in "
                f"'{name}={second} vs {name}={first}: above 0'."
            )
        if not rest or re.match(rf"[,=]|{_STRETCH}", rest, re.IGNORECASE):
            return name, rest.lstrip(", ")
    name = re.split(rf"(?:^| )(?:{_STRETCH})|=", text, maxsplit=1, flags=re.IGNORECASE)[0].strip()
    if name:
        raise unknown_name("input", name, data.coding.table_columns)
    if len(data.numeric_inputs) != 1:
        raise PriorscopeError(f"It names no input. Add one of {listing(data.numeric_inputs)}.")
    return data.numeric_inputs[0], text


def _span(text: str, data: Dataset, name: str) -> Span | None:
    """The stretch of an input that follows its name, if any does."""
    if repeated := re.match(r"(?:for|when) (.*)", text, re.IGNORECASE):
        other, text = _numeric_input(repeated[1], data)
        if other != name:
            raise PriorscopeError(f"Its stretch must be one of {name}, and not of {other}.")
    span = range_of_input(text, data, name) if text else None
    low, high = domain_of(data, name, span)
    if low >= high:
        raise PriorscopeError("Its stretch lies far outside the data. Give both of its ends.")
    return span


def _confined[Confined: Bound | Shape](belief: Confined, among: Place) -> Confined:
    if belief.input in among:
        raise PriorscopeError(f"It holds along {belief.input}, which cannot have one value too.")
    return replace(belief, among=among)


def _shape(found: re.Match[str], about: Belief, data: Dataset) -> Shape:
    text, among = split_group(f" {found[2]}", data)
    text = re.sub(_AS_IT_RISES, r"\1", text.strip(), flags=re.IGNORECASE)
    name, rest = _numeric_input(text, data)
    shape = _SHAPE_WORDS[found[1].lower()]
    return _confined(Shape(about.text, about.output, name, _span(rest, data, name), shape), among)


def _bound(found: re.Match[str], about: Belief, data: Dataset) -> Bound:
    text, among = split_group(found[0], data)
    limits, where = (re.fullmatch(_BOUND, text, re.IGNORECASE) or found).groups()
    if where is None and (parts := re.fullmatch(r"(.+?),? (from .+)", limits, re.IGNORECASE)):
        limits, where = parts.groups()
    low, high = range_of_target(limits, data, about.output)
    name, rest = (None, "") if where is None else _numeric_input(where, data)
    span = _span(rest, data, name) if name else None
    return _confined(Bound(about.text, about.output, name, span, low, high), among)


def _value(found: re.Match[str], about: Belief, data: Dataset) -> Value:
    places = read_places(found[1].strip(), data)
    return Value(about.text, about.output, places, *range_of_target(found[2], data, about.output))


def _size(found: re.Match[str], about: Belief, data: Dataset) -> Size:
    size = of_target(found[1], data, about.output)
    if size <= 0:
        raise PriorscopeError("A size must be above 0.")
    if data.likelihood.is_categorical and size >= 0.5:
        raise PriorscopeError(
            "A probability's standard deviation is below 0.5. Give a smaller one."
        )
    return Size(about.text, about.output, size)


def _length(found: re.Match[str], about: Belief, data: Dataset) -> Length:
    name, rest = _numeric_input(found[1] if "=" in found[1] else f"={found[1]}", data)
    length = distance(rest.lstrip("= "), data, name)
    if length <= 0:
        raise PriorscopeError("A length must be above 0.")
    return Length(about.text, about.output, name, length)


_VALUE = r"(.+=.+): ?(.+)"
_FORMS: dict[str, _Reader] = {
    r"varies(?: by)?(?: about)? (.+)": _size,
    r"changes(?: over)?(?: about)? (.+)": _length,
    _SHAPE: _shape,
    _BOUND: _bound,
}


def _form_of(text: str, data: Dataset) -> tuple[_Reader, re.Match[str]] | None:
    """How to read a belief from which any class or target has been taken."""
    without_filler = re.sub(rf"^{_FILLER}", "", text, flags=re.IGNORECASE)
    for rest in as_contrast(text, data), without_filler:
        if named_input(rest, data):
            if found := re.fullmatch(_VALUE, rest):
                return _value, found
            raise PriorscopeError(
                "It gives a place, but no range after a colon. End it as in ': 0.1 to 0.3'."
            )
    for pattern, reader in _FORMS.items():
        if found := re.fullmatch(pattern, without_filler, re.IGNORECASE):
            return reader, found
    return None


def _subjects(text: str, data: Dataset) -> Iterator[tuple[int | None, str]]:
    """Each class or target with which the text may begin, or else none, with the rest of it."""
    spellings = output_spellings(data)
    for spelling, rest in leading(text, spellings):
        yield spellings[spelling], rest
    yield None, text


def _kind_of_output(data: Dataset) -> str:
    return "class" if data.likelihood.is_categorical else "target"


def _unreadable(text: str, data: Dataset) -> PriorscopeError:
    """The likeliest slip in a text that has none of the forms."""
    words = text.split()
    for count in range(1, len(words)):
        if _form_of(" ".join(words[count:]), data):
            subject = " ".join(words[:count]).removesuffix(":")
            error = unknown_name(_kind_of_output(data), subject, data.output_names)
            may_be_left_out = len(data.distinct_outputs) == 1
            return PriorscopeError(f"{error} Or leave it out.") if may_be_left_out else error
    if "=" in text and ":" in text:
        name = min((rest for _, rest in _subjects(text, data)), key=len).partition("=")[0]
        name = re.sub(rf"^{_FILLER}", "", name.strip(), flags=re.IGNORECASE)
        return unknown_name("input", name, data.coding.table_columns)
    for word in words:
        for close in difflib.get_close_matches(word.lower(), _KEYWORDS, n=1, cutoff=0.7):
            if close != word.lower() and not any(leading(word, data.coding.table_columns)):
                mended = text.replace(word, close, 1)
                return PriorscopeError(f"{quoted(word)} is unknown. Did you mean {quoted(mended)}?")
    name = data.first_input
    return PriorscopeError(
        f"{quoted(words[0])} begins no kind of belief. Write one such as 'increasing in {name}', "
        f"'above 0', '{name}=1: 0.1 to 0.3' or 'varies by 0.2'."
    )


def _within_reach[Limited: Value | Bound](belief: Limited, data: Dataset) -> Limited:
    """Refuse a probability that is none. An end that no curve could pass is no limit."""
    limits = data.likelihood.limits
    if limits is None:
        return belief
    is_contrast = isinstance(belief, Value) and belief.is_contrast
    lowest, highest = (limits[0] - limits[1], limits[1] - limits[0]) if is_contrast else limits
    for end in belief.low, belief.high:
        if math.isfinite(end) and not lowest <= end <= highest:
            guess = f" Did you mean {end:g}%?" if lowest <= end / 100 <= highest else ""
            what = "A difference of probabilities" if is_contrast else "A probability"
            raise PriorscopeError(f"{what} is from {lowest:g} to {highest:g}, not {end:g}.{guess}")
    if belief.low >= highest or belief.high <= lowest:
        raise PriorscopeError("No probability lies there.")
    if is_contrast:
        return belief
    low = belief.low if belief.low > lowest else -math.inf
    return replace(belief, low=low, high=belief.high if belief.high < highest else math.inf)


def _read(text: str, data: Dataset) -> Belief:
    plain = " ".join(text.replace("：", ":").split()).removesuffix(".")
    for output, rest in _subjects(plain, data):
        if not (form := _form_of(rest, data)):
            continue
        if output is None and len(data.distinct_outputs) > 1:
            raise PriorscopeError(
                f"It must begin with a {_kind_of_output(data)}, as in "
                f"{quoted(f'{data.output_names[-1]} {plain}')}. Choose from "
                f"{listing(data.output_names)}."
            )
        reader, found = form
        about = Belief(text, data.distinct_outputs[0] if output is None else output)
        belief = reader(found, about, data)
        return _within_reach(belief, data) if isinstance(belief, Value | Bound) else belief
    raise _unreadable(plain, data)


def can_be_read(text: str, data: Dataset) -> bool:
    try:
        _read(text, data)
    except PriorscopeError:
        return False
    return True


def read_belief(text: str, data: Dataset) -> Belief:
    """Raises BeliefError, which names the word at fault and suggests a fix."""
    try:
        return _read(text, data)
    except PriorscopeError as error:
        raise BeliefError.of(text, str(error)) from None

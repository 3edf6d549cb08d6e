"""Write a belief as text that reads back as the same belief."""

import math

from priorscope._beliefs.statements import Belief, Bound, Length, Place, Shape, Size, Span, Value
from priorscope._data import Dataset

_FIGURES = 10


def _number(value: float) -> str:
    return f"{value + 0.0:.{_FIGURES}g}"


def _place(data: Dataset, place: Place) -> str:
    return ", ".join(
        f"{name}={data.coding.spell(name, at, _FIGURES)}" for name, at in place.items()
    )


def _stretch(data: Dataset, name: str, span: Span) -> str:
    low, high = (
        data.coding.spell(name, end, _FIGURES) if math.isfinite(end) else "" for end in span
    )
    return f"from {low} to {high}" if low and high else f"above {low}" if low else f"below {high}"


def _limits(low: float, high: float, both: str) -> str:
    if math.isfinite(low) and math.isfinite(high):
        return both.format(_number(low), _number(high))
    return f"above {_number(low)}" if math.isfinite(low) else f"below {_number(high)}"


def _without_subject(belief: Belief, data: Dataset) -> str:
    match belief:
        case Value(places=places, low=low, high=high):
            where = " vs ".join(_place(data, place) for place in places)
            return f"{where}: {_limits(low, high, '{} to {}')}"
        case Bound(input=name, span=span, low=low, high=high):
            limits = _limits(low, high, "between {} and {}")
            return f"{limits} for {name} {_stretch(data, name, span)}" if name and span else limits
        case Shape(input=name, span=span):
            return f"{belief.name} in {name} {_stretch(data, name, span) if span else ''}".strip()
        case Size(amount=size):
            return f"varies by {_number(size)}"
        case Length(input=name, amount=length):
            return f"changes over {name}={_number(length)}"
    raise NotImplementedError


def written(belief: Belief, data: Dataset) -> str:
    """It names its class or target only where it must. The belief's own `text` is ignored."""
    words = _without_subject(belief, data)
    if isinstance(belief, Bound | Shape) and belief.among:
        words += f" when {_place(data, belief.among)}"
    if list(data.distinct_outputs) == [belief.output]:
        return words
    return f"{data.output_names[belief.output]} {'at ' * isinstance(belief, Value)}{words}"

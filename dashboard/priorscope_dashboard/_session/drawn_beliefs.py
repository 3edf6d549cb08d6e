"""Turn a drag on a plot into a belief, or into a change of one."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from priorscope._beliefs import Belief, Bound, Shape, Value, range_of
from priorscope._errors import PriorscopeError
from priorscope._plots import PlotContext
from priorscope._settings import Number

_COORDINATE = Number("A place on the plot", -1e99, 1e99)
_MOST_HELD = 12  # other inputs that a drawn interval names. With more, it averages over them.
_NEAREST_CERTAINTY = 0.002
_LEAST_SHARE = 0.01  # of an axis, between two ends
_SHAPES = {"rising": "increasing", "falling": "decreasing"}


def _rounded(value: float, span: float) -> float:
    """To a hundredth of the axis, or finer."""
    return round(value, 2 - math.floor(math.log10(span)))


class Drag:
    """The places that the browser reports. Those that it leaves out have not moved."""

    def __init__(self, context: PlotContext, output: int, reported: Mapping[str, Any]) -> None:
        self._context = context
        self._output = output
        self._reported = reported
        low, high = context.data.output_range(output)
        self._height = high - low or 1.0
        low, high = range_of(context.data, context.x_input)
        self._width = high - low or 1.0

    def _given(self, name: str) -> float | None:
        value = self._reported.get(name)
        return None if value is None else _COORDINATE.checked(value)

    def x(self, name: str, otherwise: float) -> float:
        value = self._given(name)
        return otherwise if value is None else _rounded(value, self._width)

    def y(self, name: str, otherwise: float) -> float:
        if (value := self._given(name)) is None:
            return otherwise
        value = _rounded(value, self._height)
        if limits := self._context.data.likelihood.limits:
            value = min(max(value, limits[0] + _NEAREST_CERTAINTY), limits[1] - _NEAREST_CERTAINTY)
        return value

    def limits(self, low: float, high: float) -> tuple[float, float]:
        low, high = sorted([self.y("low", low), self.y("high", high)])
        least = _LEAST_SHARE * self._height
        if high - low < least:
            is_at_the_top = self._context.data.likelihood.limits and high + least >= 1
            low, high = (high - least, high) if is_at_the_top else (low, low + least)
        return low, high

    def span(self, span: tuple[float, float] | None) -> tuple[float, float] | None:
        """An end that is dragged past the edge of the plot is left open."""
        first, last = span or (-math.inf, math.inf)
        first, last = sorted([self.x("first", first), self.x("last", last)])
        left, right = self._context.x_range
        if self._given("first") is not None and first <= left:
            first = -math.inf
        if self._given("last") is not None and last >= right:
            last = math.inf
        last = max(last, first + _rounded(_LEAST_SHARE * self._width, self._width))
        return None if (first, last) == (-math.inf, math.inf) else (first, last)

    def moved(self, belief: Belief) -> Belief:
        name = self._context.x_input
        if isinstance(belief, Value) and name in belief.places[0]:
            place = {**belief.places[0], name: self.x("first", belief.places[0][name])}
            low, high = self.limits(belief.low, belief.high)
            return replace(belief, places=(place,), low=low, high=high)
        if isinstance(belief, Bound):
            span = self.span(belief.span)
            low, high = self.limits(belief.low, belief.high)
            return replace(
                belief, input=name if span else belief.input, span=span, low=low, high=high
            )
        if isinstance(belief, Shape) and belief.input == name:
            return replace(belief, span=self.span(belief.span))
        raise PriorscopeError("That belief is not on this plot.")

    def drawn(self, tool: str) -> Belief:
        """A new belief. An interval is about the plot's own slice through the other inputs."""
        context = self._context
        name = context.x_input
        if tool in _SHAPES:
            return self.moved(Shape("", self._output, name, None, _SHAPES[tool]))
        if tool != "interval":
            return self.moved(Bound("", self._output, None, None, -math.inf, math.inf))
        others = [other for other in context.data.coding.table_columns if other != name]
        held = {other: context.held_at(other) for other in others if len(others) <= _MOST_HELD}
        return self.moved(Value("", self._output, ({name: 0.0} | held,), 0.0, 0.0))

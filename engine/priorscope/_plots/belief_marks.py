"""Beliefs as marks on a plot of the curve, each with the grips by which the page moves it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from priorscope._beliefs import (
    Belief,
    BeliefError,
    Bound,
    Value,
    domain_of,
    read_belief,
)
from priorscope._beliefs import Shape as ShapeBelief
from priorscope._colours import BELIEF_COLOUR, GREY
from priorscope._plots.chart import Grip, Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.fit import Fit

_CAP = 0.012  # of the plot's width, on each side of an interval
_HATCH = 0.035  # of its height: how far the shade of a floor or a ceiling reaches
_LANE = 0.11  # of its height, for each shape
_GLYPH = 0.022  # of its width: one of the small curves that stand in a row for a shape
_ALONG = np.array([-1, -0.5, 0, 0.5, 1, math.nan])  # a glyph, and the break after it
# Each shape's word, and its glyph's heights from -1 to 1.
_GLYPHS = {
    "increasing": ("rising", _ALONG),
    "decreasing": ("falling", -_ALONG),
    "convex": ("convex", 2 * _ALONG**2 - 1),
    "concave": ("concave", 1 - 2 * _ALONG**2),
}


def _is_held_at(place: Mapping[str, float], context: PlotContext) -> bool:
    return all(math.isclose(at, context.held_at(name), rel_tol=1e-6) for name, at in place.items())


def _is_on_the_slice(belief: Value, context: PlotContext) -> bool:
    """Any input that it leaves open is averaged over, which the plot's slice only stands for."""
    if belief.is_contrast or context.x_input not in belief.places[0]:
        return False
    others = {name: at for name, at in belief.places[0].items() if name != context.x_input}
    return _is_held_at(others, context)


def _stretch(belief: Bound | ShapeBelief, context: PlotContext, plot: Plot) -> tuple[float, float]:
    """The part of its domain that is in sight."""
    low, high = plot.limits[0]
    if belief.input == context.x_input or context.x_input in context.data.numeric_inputs:
        span = belief.span if belief.input == context.x_input else None
        first, last = domain_of(context.data, context.x_input, span)
        return max(low, first), min(high, last)
    return low, high


def _grip(belief: Belief, context: PlotContext, plot: Plot, lane: int) -> Grip | None:
    """Where a belief stands on this plot, if it does."""
    if isinstance(belief, Value) and _is_on_the_slice(belief, context):
        x = belief.places[0][context.x_input]
        return Grip(belief.text, "value", x, x, belief.low, belief.high)
    among = belief.among if isinstance(belief, Bound | ShapeBelief) else {}
    if context.x_input in among or not _is_held_at(among, context):
        return None
    if isinstance(belief, Bound) and (belief.span is None or belief.input == context.x_input):
        return Grip(belief.text, "bound", *_stretch(belief, context, plot), belief.low, belief.high)
    if isinstance(belief, ShapeBelief) and belief.input == context.x_input:
        bottom, top = plot.limits[1]
        y = top - _LANE * (lane + 0.7) * (top - bottom)
        return Grip(belief.text, belief.name, *_stretch(belief, context, plot), y, y)
    return None


def _interval_outline(grip: Grip, plot: Plot) -> dict[str, Any]:
    """An upright stroke, with a cap on each finite end."""
    (left, right), heights = plot.limits
    cap = _CAP * (right - left)
    x = [grip.first, grip.first]
    y = np.clip([grip.low, grip.high], *heights).tolist()
    for end in filter(math.isfinite, [grip.low, grip.high]):
        x += [math.nan, grip.first - cap, grip.first + cap]
        y += [math.nan, end, end]
    return {"x": np.array(x), "y": np.array(y)}


def _row_of_glyphs(grip: Grip, plot: Plot) -> dict[str, Any]:
    """Small curves of the shape, all along its stretch. A level line would read as a ceiling."""
    width, height = np.ptp(plot.limits, axis=1)
    count = max(round((grip.last - grip.first) / (2 * _GLYPH * width)), 1)
    half = min(_GLYPH * width, grip.last - grip.first) / 2
    centres = np.linspace(grip.first + half, grip.last - half, count + 1)
    heights = grip.low + _GLYPH * height * _GLYPHS[grip.kind][1]
    return {"x": np.add.outer(centres, half * _ALONG).ravel(), "y": np.tile(heights, count + 1)}


def _marks(grip: Grip, plot: Plot) -> Iterator[Mark]:
    colour = BELIEF_COLOUR if grip.is_on else GREY
    label = f"Belief: {grip.text}"
    shape = Shape.BELIEF if grip.is_on else Shape.DASHED
    key = "Your belief" if grip.is_on else "Switched off"
    line = partial(Mark, shape, label, colour, keyed=key, limits=None)
    height = np.ptp(plot.limits[1])
    x = [grip.first, grip.last]
    if grip.kind == "value":
        yield line(**_interval_outline(grip, plot))
    elif grip.kind == "bound":
        for end, sign in (grip.low, -1), (grip.high, 1):
            if math.isfinite(end):
                lower, upper = np.sort([[end] * 2, [end + sign * _HATCH * height] * 2], axis=0)
                yield Mark(Shape.PALE, label, colour, keyed=False, x=x, lower=lower, upper=upper)
                yield line(x=x, y=[end, end])
    else:
        yield line(**_row_of_glyphs(grip, plot))
        word = _GLYPHS[grip.kind][0]
        middle = {"x": sum(x) / 2, "y": grip.low}
        yield Mark(Shape.CENTRED_TEXT, word, colour, keyed=False, limits=None, **middle)


def _beliefs(_: Fit, context: PlotContext) -> dict[str, Belief | None]:
    """What each text has been read as, on this context's data."""
    return {}


def _read(text: str, context: PlotContext) -> Belief | None:
    known = context.once(_beliefs, Fit("", "", ""))
    if text not in known:
        known[text] = None
        with suppress(BeliefError):  # which its runs report
            known[text] = read_belief(text, context.data)
    return known[text]


def with_beliefs(plot: Plot, fit: Fit | None, context: PlotContext, output: int | None) -> Plot:
    """A plot along the chosen input, with the marks of a fit's beliefs about one output.

    On the page, a live fit shows those that are switched off too, and all of them can be moved.
    """
    is_live = context.stated is not None and not (fit and fit.key == fit.pin)
    own = fit.settings.beliefs if fit and fit.settings else ()
    texts: Mapping[str, bool] = dict.fromkeys(own, True)
    if is_live and context.stated is not None:
        texts = context.stated
    if plot.is_blank or output is None or (fit and not fit.has_prior):
        return plot
    grips: list[Grip] = []
    for place, (text, is_on) in enumerate(texts.items()):
        belief = _read(text, context)
        if belief is None or belief.output != output:
            continue
        lane = sum(grip.kind in _GLYPHS for grip in grips)
        grip = _grip(belief, context, plot, lane)
        if grip and grip.first <= grip.last:
            grips.append(grip._replace(is_on=is_on, place=place))
    marks = [mark for grip in grips for mark in _marks(grip, plot)]
    can_draw = is_live and context.x_input in context.data.numeric_inputs
    plot = replace(
        plot, marks=[*plot.marks, *marks], y_range=plot.limits[1] if marks else plot.y_range
    )
    return replace(plot, grips=grips, belief_output=output) if can_draw else plot


def with_beliefs_by_column(
    plots: Sequence[Plot], fits: Sequence[Fit], context: PlotContext
) -> list[Plot]:
    """For plots that are dealt out to the fits in turn. With no fits, they are shared by all."""
    return [
        with_beliefs(plot, fits[place % len(fits)] if fits else None, context, plot.output)
        for place, plot in enumerate(plots)
    ]

"""What depth does to a prior's curves: the same draws layer by layer, and the edge of chaos."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from priorscope._colours import GREY, INK, chain_shades
from priorscope._errors import so_many, two_figures
from priorscope._functions.network import propagation
from priorscope._inference import NetworkCurves
from priorscope._plots.belief_answers import plain_prior
from priorscope._plots.chart import Chart, Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import plot_along
from priorscope._plots.fit import Fit
from priorscope._plots.view import in_columns, posteriors

_DRAWS = 5
_MEASURED = 64  # draws
_NOTABLE = 2.0  # a factor on slopes, from the first layer to the last
_AXIS_REACH = 4.0  # on each side of the edge
_LAYER_HEIGHT = 0.26
_EDGE_HEIGHT = 0.55


def _layer_plots(fit: Fit, curves: NetworkCurves, context: PlotContext) -> list[Plot]:
    """The same draws, with the output read from each layer in turn."""
    depths = range(1, curves.settings.layers + 1)
    values = np.array([curves.cut_short(depth, context.axis.rows, _DRAWS) for depth in depths])
    values = values[:, :, context.output]
    low, high = context.data.likelihood.limits or (values.min(), values.max())
    size: dict[str, Any] = {"y_range": padded_limits(low, high, 0.08), "height": _LAYER_HEIGHT}
    shades = chain_shades(fit.colour, _DRAWS)
    label = context.output_labels[context.output]
    plots = []
    for depth, own in zip(depths, values, strict=True):
        marks = [
            Mark(
                Shape.THIN,
                f"{fit.title}: draw {place + 1}",
                shade,
                keyed=False,
                x=context.axis.x,
                y=own[:, place],
            )
            for place, shade in enumerate(shades)
        ]
        title = f"{label} after {so_many(depth, 'layer')}"
        plots.append(plot_along(context, title, "", marks, **size))
    return plots


def _effect(curves: NetworkCurves, context: PlotContext) -> str:
    """What depth does to this prior's own draws, which a narrow network sets apart from theory."""
    layers = curves.settings.layers
    first, last = (
        np.abs(np.diff(curves.cut_short(depth, context.axis.rows, _MEASURED), axis=0))
        .sum(axis=0)[context.output]
        .mean()
        for depth in (1, layers)
    )
    if first / _NOTABLE <= last <= first * _NOTABLE:
        return "Depth keeps these curves about as steep."
    return f"Depth makes these curves {'flatter' if last < first else 'steeper'}."


def _edge_plot(fit: Fit, curves: NetworkCurves, context: PlotContext) -> Plot:
    scale, bias_scale = curves.later_scales
    theory = propagation(curves.activation, bias_scale)
    factor = theory.factor_at(scale)
    beyond_edge = "tall" if curves.activation.is_homogeneous else "noisy"
    low = min(theory.edge / _AXIS_REACH, scale / 1.5)
    high = max(theory.edge * _AXIS_REACH, scale * 1.5)
    scales = np.geomspace(low, high, 61)
    factors = [theory.factor_at(tried) for tried in scales]
    top = 1.15 * max(factors[-1], 1.5)
    words: dict[str, Any] = {"colour": INK, "keyed": False}
    side: dict[str, Any] = {"x": [theory.edge, high], "lower": [0, 0], "upper": [top, top]}
    marks = [
        Mark(Shape.PALE, "Beyond the edge", GREY, keyed=False, **side),
        Mark(Shape.DASHED, "No change", GREY, keyed=False, x=[low, high], y=[1, 1]),
        fit.mark(Shape.LINE, x=scales, y=factors),
        fit.mark(Shape.DOTS, "its scale", "The scale in a typical draw", x=scale, y=factor),
        Mark(Shape.LEFT_TEXT, "flat", x=1.1 * low, y=0.93 * top, **words),
        Mark(Shape.RIGHT_TEXT, beyond_edge, x=high / 1.1, y=0.07 * top, **words),
    ]
    return Plot(
        title=f"If wide, slopes × {two_figures(factor)} a layer",
        subtitle=f"{_effect(curves, context)} The edge is at {two_figures(theory.edge)}.",
        x_label="Scale of the hidden weights",
        y_label="Factor",
        marks=marks,
        x_range=(low, high),
        y_range=(0, top),
        log_x=True,
        height=_EDGE_HEIGHT,
    )


def _is_deep(fit: Fit) -> bool:
    return bool(fit.settings and fit.settings.depth > 1 and not fit.before_the_data.problem)


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    """Until the prior's run has begun, gaps hold the plots' places."""
    if not (fit.settings and _is_deep(fit)):
        return [Plot(height=_EDGE_HEIGHT)]
    run = fit.before_the_data.snapshot
    if not (run and run.has_draws):
        return [Plot(height=_EDGE_HEIGHT), *[Plot(height=_LAYER_HEIGHT)] * fit.settings.depth]
    curves = plain_prior(run)
    assert isinstance(curves, NetworkCurves)
    return [_edge_plot(fit, curves, context), *_layer_plots(fit, curves, context)]


def depth_chart(fits: Sequence[Fit], context: PlotContext) -> Chart | None:
    """There is none unless some prior has more than one layer."""
    deep = [fit.settings for fit in posteriors(fits) if fit.settings and _is_deep(fit)]
    if not deep:
        return None
    notes = [
        "The factor on slopes is that of each further layer, in a wide and deep network.",
        context.axis.note,
    ]
    if any(settings.is_infinite for settings in deep):
        notes.append("Here 100 units stand in for infinitely many.")
    if any(settings.beliefs for settings in deep):
        notes.append("Of the beliefs, only a size and a length count here.")
    note = " ".join(filter(None, notes))
    return in_columns("depth", "What depth does", _column, posteriors(fits), context, note=note)

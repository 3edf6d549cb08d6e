"""The prediction and the width of its band, as colours over two inputs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope._analysis import band, grid
from priorscope._plots.chart import Chart, Limits, Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.fit import Fit
from priorscope._plots.view import in_columns

_CELLS = 48
_MOST_ROWS = 600
_OF_PREDICTIONS = "cividis"
_OF_WIDTHS = "magma"


def _row_marks(fit: Fit, context: PlotContext, places: list[int]) -> list[Mark]:
    data = fit.data_seen(context.data)
    rows = data.train[:: len(data.train) // _MOST_ROWS + 1]
    x, y = rows.inputs[:, places].T
    name = data.output_names[context.output]
    if not data.likelihood.is_categorical:
        return [Mark(Shape.SPECKS, "Training rows", "#2EC4B6", x=x, y=y)]
    inside = rows.outputs[:, context.output] > 0
    return [
        Mark(Shape.SPECKS, "Other classes", "#2EC4B6", x=x[~inside], y=y[~inside]),
        Mark(Shape.SPECKS, f"Class {name}", "#FF4F81", x=x[inside], y=y[inside]),
    ]


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    data = context.data
    output = context.output
    axes = (context.x_input, context.y_input)
    if not (sample := fit.sample(share=0.3)):
        return [Plot()] * 2
    rows = grid(data, axes, context.held, _CELLS, context.margin)
    places = [data.input_names.index(axis) for axis in axes]
    summary = band(*sample, rows, context.level)
    images = [(context.output_labels[output], _OF_PREDICTIONS, summary.mean)]
    if fit.is_posterior:
        images.append((f"Width of the {context.view.level:g}% band", _OF_WIDTHS, summary.width))
    x, y = rows[:, places].T
    dots = [] if context.view.before else _row_marks(fit, context, places)
    x_range, y_range = (
        padded_limits(*data.input_range(axis, context.margin), 0.5 / (_CELLS - 1)) for axis in axes
    )
    plots = []
    for name, colours, values in images:
        cells: dict[str, Any] = {"x": x, "y": y, "value": values[:, output]}
        image = Mark(Shape.IMAGE, name, colours, keyed=False, **cells)
        plots.append(Plot(name, *axes, [image, *dots], x_range, y_range))
    return plots


def _rounded_outwards(low: float, high: float) -> Limits:
    """To round numbers, so that the colours hold still from one frame to the next."""
    step = 10 ** math.floor(math.log10(high - low or abs(high) or 1)) / 2
    return step * math.floor(low / step), step * (math.floor(high / step) + 1)


def _colour_limits(fits: Sequence[Fit], context: PlotContext, colours: str) -> Limits:
    """One scale for all the runs. Maximum likelihood can be wild, so any posterior sets it."""
    if colours == _OF_PREDICTIONS and context.data.likelihood.limits:
        return context.data.likelihood.limits
    images = [
        plot.marks[0]["value"]
        for fit in [fit for fit in fits if fit.is_posterior and fit.has_curve] or fits
        for plot in context.once(_column, fit)
        if plot.marks and plot.marks[0].colour == colours
    ]
    values = np.concatenate([[0.0] if colours == _OF_WIDTHS else [], *images])
    values = values[np.isfinite(values)]
    low, high = _rounded_outwards(values.min(), values.max()) if len(values) else (0, 1)
    return (low, min(high, 1)) if context.data.likelihood.is_categorical else (low, high)


def map_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    note = context.held_note(context.y_input)
    title = "Prediction over two inputs"
    chart = in_columns("map", title, _column, fits, context, height=0.9, note=note)
    limits = {name: _colour_limits(fits, context, name) for name in (_OF_PREDICTIONS, _OF_WIDTHS)}

    def coloured(plot: Plot) -> Plot:
        image, *dots = plot.marks
        return replace(plot, marks=[image.restyled(limits=limits[image.colour]), *dots])

    return replace(chart, plots=[coloured(plot) if plot.marks else plot for plot in chart.plots])

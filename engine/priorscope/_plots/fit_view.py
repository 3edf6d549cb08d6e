"""The Fit view: curves along one input or maps over two, with the traces beneath them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from priorscope._analysis import LogLikelihood, band, grid, held_note
from priorscope._plots.chart import Chart, Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import curve_marks, plot_with_data
from priorscope._plots.fit import Fit
from priorscope._plots.traces import trace_plot
from priorscope._plots.view import View, in_columns, posteriors

_MAP_CELLS, _MOST_MAPPED_ROWS = 48, 600
_HEIGHT, _LEAST_HEIGHT = 1.5, 0.47  # of all rows together, and of one


def _curves(fit: Fit, context: PlotContext) -> list[list[Mark]]:
    return curve_marks(fit, context, context.view.single_draws)


def _curve_column(fit: Fit, context: PlotContext) -> list[Plot]:
    return [plot_with_data(context, *each) for each in enumerate(_curves(fit, context))]


def fit_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    if context.layout == "map":
        return _map_chart(fits, context)
    outputs, note = range(len(context.output_labels)), context.axis.note
    caption = f"Means with pointwise {context.view.level:g}% credible bands."
    if context.layout == "columns":
        options = {
            "caption": caption,
            "height": max(_HEIGHT / len(outputs), _LEAST_HEIGHT),
            "note": note,
        }
        return in_columns("fit", "Fitted curves", _curve_column, fits, context, **options)
    by_fit = [context.once(_curves, fit) for fit in fits]
    plots = [
        plot_with_data(context, each, [mark for own in by_fit for mark in own[each]])
        for each in outputs
    ]
    return Chart("fit", "Fitted curves", plots, min(len(plots), 3), caption, _HEIGHT, note=note)


def _row_marks(context: PlotContext, places: list[int]) -> list[Mark]:
    data = context.data
    rows = data.train[:: len(data.train) // _MOST_MAPPED_ROWS + 1]
    (x, y), name = rows.inputs[:, places].T, data.output_names[context.output]
    if not data.likelihood.is_categorical:
        return [Mark(Shape.SPECKS, "Training rows", "#2EC4B6", x=x, y=y)]
    inside = rows.outputs[:, context.output] > 0
    return [
        Mark(Shape.SPECKS, "Other classes", "#2EC4B6", x=x[~inside], y=y[~inside]),
        Mark(Shape.SPECKS, f"Class {name}", "#FF4F81", x=x[inside], y=y[inside]),
    ]


def _map_column(fit: Fit, context: PlotContext) -> list[Plot]:
    data, output, axes = context.data, context.output, (context.x_input, context.y_input)
    if not (sample := fit.sample(share=0.3)):
        return [Plot()] * 2
    rows = grid(data, axes, context.held, _MAP_CELLS)
    places = [data.input_names.index(each) for each in axes]
    summary, (low, high) = band(*sample, rows, context.level), data.output_range(output)
    images = [(context.output_labels[output], "cividis", summary.mean, (low, high))]
    if fit.is_posterior:
        widest = (high - low) / (1 if data.likelihood.is_categorical else 2)
        images.append(
            (f"Width of the {context.view.level:g}% band", "magma", summary.width, (0, widest))
        )
    (x, y), dots = rows[:, places].T, _row_marks(context, places)
    x_range, y_range = (
        padded_limits(*data.input_range(each), 0.5 / (_MAP_CELLS - 1)) for each in axes
    )
    plots = []
    for name, colours, values, limits in images:
        cells: dict[str, Any] = {"x": x, "y": y, "value": values[:, output]}
        image = Mark(Shape.IMAGE, name, colours, keyed=False, limits=limits, **cells)
        plots.append(Plot(name, *axes, [image, *dots], x_range, y_range))
    return plots


def _map_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    note = held_note(
        context.data, (context.x_input, context.y_input), np.array([*context.held.values()])
    )
    title = "Prediction over two inputs"
    return in_columns("map", title, _map_column, fits, context, height=0.68, note=note)


def _trace_column(fit: Fit, context: PlotContext) -> list[Plot]:
    return [
        trace_plot(fit, context, "Log-likelihood", LogLikelihood()),
        trace_plot(fit, context, context.traced_caption, context.traced),
    ]


def trace_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    caption = "One line for each chain. Any warm-up is shaded."
    return in_columns(
        "traces", "Traces", _trace_column, posteriors(fits), context, caption=caption, height=0.33
    )


FIT = View(
    "Fit",
    (fit_chart, trace_chart),
    settings=("x_input", "layout", "edit", "traced", "trace_at", "show_warmup", "single_draws"),
    wide_parts=1,
)

"""The Fit view: curves along one input or maps over two, with the traces beneath them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope._analysis import LogLikelihood, band, grid, held_note
from priorscope._inference import curve_meaning
from priorscope._plots.chart import Chart, Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import curve_marks, plot_with_data, readable_range, with_ends_of_data
from priorscope._plots.fit import Fit
from priorscope._plots.traces import trace_plot
from priorscope._plots.view import PREDICTIONS, View, in_columns, posteriors

_MAP_CELLS = 48
_MOST_MAPPED_ROWS = 600
_LEAST_HEIGHT = 0.47
_HEIGHT = 1.41  # of all rows together, and of one


def _curves(fit: Fit, context: PlotContext) -> list[list[Mark]]:
    shows_a_prior = context.view.before or not len(fit.data_seen(context.data).train)
    return curve_marks(fit, context, context.view.single_draws or shows_a_prior)


def _plot(context: PlotContext, output: int, marks: list[Mark], fit: Fit | None = None) -> Plot:
    return plot_with_data(context, output, marks, shows_data=not context.view.before, fit=fit)


def _curve_column(fit: Fit, context: PlotContext) -> list[Plot]:
    curves = _curves(fit, context)
    plots = [_plot(context, output, marks, fit) for output, marks in enumerate(curves)]
    if context.view.before and not fit.is_posterior:
        plots[0] = replace(plots[0], note="With no prior, it has no curve until it sees the data.")
    return plots


def _with_room_for_bands(chart: Chart, context: PlotContext) -> Chart:
    """Away from any data, the bands of numbers outgrow the data's range."""
    if context.data.likelihood.limits or not (context.view.before or context.margin):
        return chart

    def widened(plot: Plot) -> Plot:
        marks = [
            mark for other in chart.plots if other.output == plot.output for mark in other.marks
        ]
        limits = padded_limits(*readable_range(context.data, plot.output or 0, marks), 0.08)
        return with_ends_of_data(replace(plot, y_range=limits), context)

    return replace(chart, plots=[*map(widened, chart.plots)])


def _meaning(fits: Sequence[Fit]) -> str:
    """What the curves estimate. If that differs between runs, each sentence names its runs."""
    titles: dict[str, list[str]] = {}
    for fit in fits:
        if fit.snapshot:
            titles.setdefault(curve_meaning(fit.snapshot.model), []).append(fit.title)
    if len(titles) == 1:
        return next(iter(titles))
    return " ".join(f"{'; '.join(named)}: {meaning}" for meaning, named in titles.items())


def fit_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    if context.layout == "map":
        return _map_chart(fits, context)
    outputs = range(len(context.output_labels))
    title = "Before the data" if context.view.before else "Fitted curves"
    if context.layout == "columns":
        height = max(_HEIGHT / len(outputs), _LEAST_HEIGHT)
        chart = in_columns("fit", title, _curve_column, fits, context, height=height)
    else:
        by_fit = [context.once(_curves, fit) for fit in fits]
        plots = [_plot(context, at, [mark for own in by_fit for mark in own[at]]) for at in outputs]
        chart = Chart("fit", title, plots, min(len(plots), 3), height=_HEIGHT)
    caption = f"{_meaning(fits)} Bands are pointwise {context.view.level:g}% credible intervals."
    note = f"Before the data. {context.axis.note}" if context.view.before else context.axis.note
    return _with_room_for_bands(replace(chart, caption=caption.strip(), note=note.strip()), context)


def _row_marks(fit: Fit, context: PlotContext, places: list[int]) -> list[Mark]:
    data = fit.data_seen(context.data)
    rows = data.train[:: len(data.train) // _MOST_MAPPED_ROWS + 1]
    x, y = rows.inputs[:, places].T
    name = data.output_names[context.output]
    if not data.likelihood.is_categorical:
        return [Mark(Shape.SPECKS, "Training rows", "#2EC4B6", x=x, y=y)]
    inside = rows.outputs[:, context.output] > 0
    return [
        Mark(Shape.SPECKS, "Other classes", "#2EC4B6", x=x[~inside], y=y[~inside]),
        Mark(Shape.SPECKS, f"Class {name}", "#FF4F81", x=x[inside], y=y[inside]),
    ]


def _map_column(fit: Fit, context: PlotContext) -> list[Plot]:
    data = context.data
    output = context.output
    axes = (context.x_input, context.y_input)
    if not (sample := fit.sample(share=0.3)):
        return [Plot()] * 2
    rows = grid(data, axes, context.held, _MAP_CELLS, context.margin)
    places = [data.input_names.index(axis) for axis in axes]
    summary = band(*sample, rows, context.level)
    low, high = data.output_range(output)
    images = [(context.output_labels[output], "cividis", summary.mean, (low, high))]
    if fit.is_posterior:
        widest = (high - low) / (1 if data.likelihood.limits else 2)
        images.append(
            (f"Width of the {context.view.level:g}% band", "magma", summary.width, (0, widest))
        )
    x, y = rows[:, places].T
    dots = [] if context.view.before else _row_marks(fit, context, places)
    x_range, y_range = (
        padded_limits(*data.input_range(axis, context.margin), 0.5 / (_MAP_CELLS - 1))
        for axis in axes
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
    likelihood = Plot("Log-likelihood", note="There are no points yet.")
    if len(fit.data_seen(context.data).train):
        likelihood = trace_plot(fit, context, likelihood.title, LogLikelihood())
    return [likelihood, trace_plot(fit, context, context.traced_caption, context.traced)]


def trace_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    caption = "One line for each chain. Any warm-up is shaded."
    return in_columns(
        "traces", "Traces", _trace_column, posteriors(fits), context, caption=caption, height=0.27
    )


FIT = View(
    "Fit",
    PREDICTIONS,
    (fit_chart, trace_chart),
    settings=(
        "before",
        "x_input",
        "layout",
        "edit",
        "traced",
        "trace_at",
        "show_warmup",
        "single_draws",
    ),
    wide_parts=1,
)

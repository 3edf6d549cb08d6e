"""Fitted curves and the data along one input, which several views draw."""

from typing import Any

import numpy as np

from priorscope._analysis import observation_band, summarise
from priorscope._colours import GREY
from priorscope._plots.chart import Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.fit import Fit

_SINGLE_DRAWS = 20
_MOST_TICKS = 400
_EDIT_COLOUR = "#E03E52"


def curve_marks(fit: Fit, context: PlotContext, single_draws: bool) -> list[list[Mark]]:
    """For each output: the bands, any single draws, and the mean."""
    marks: list[list[Mark]] = [[] for _ in context.output_labels]
    if not (sample := fit.sample()):
        return marks
    (model, draws), x, rows = sample, context.axis.x, context.axis.rows
    values = model.pointwise(draws, rows)
    summary, bands = summarise(values, context.level, model.has_mean), []
    if fit.is_posterior:
        name, new = f"{context.view.level:g}% band", None
        if model.has_mean:
            new = observation_band(model, draws, values, context.level)
        bands = [(Shape.PALE, "new observations", new), (Shape.BAND, name, summary)]
    shown = min(_SINGLE_DRAWS, len(draws)) if single_draws and fit.is_posterior else 0
    singles = model.predict(draws[np.linspace(len(draws) - 1, 0, shown).astype(int)], rows)
    for output, own in enumerate(marks):
        for shape, name, each in bands:
            if each:
                lower, upper = each.lower[:, output], each.upper[:, output]
                own.append(fit.mark(shape, name, name.capitalize(), x=x, lower=lower, upper=upper))
        for place, y in enumerate(singles[:, output].T, start=1):
            own.append(fit.mark(Shape.FAINT, f"draw {place}", x=x, y=y))
        key = fit.title if context.layout == "overlay" else "Mean"
        own.append(fit.mark(Shape.LINE, keyed=key, x=x, y=summary.mean[:, output]))
    return marks


def _data_marks(_: Fit, context: PlotContext) -> list[list[Mark]]:
    """For each output: what was observed, any edits, and any true curve."""
    data, axis = context.data, context.axis
    likelihood, place = data.likelihood, data.input_names.index(axis.name)
    x, y, cases = likelihood.summarised(data.train.inputs[:, place], data.train.outputs)
    label = likelihood.data_label + (", over all other inputs" if axis.note else "")
    dots: dict[str, Any] = {"x": x, "value": cases} if cases.max(initial=1) > 1 else {"x": x}
    left_out = data.outline[np.isin(data.outline.numbers, data.settings.left_out)]
    added = data.train[len(data.train) - len(data.settings.added) :]
    singled = {("Left out", Shape.CROSSES, _EDIT_COLOUR): left_out}
    if context.view.edit and likelihood.is_categorical:  # the dots are then not single cases
        singled["Cases", Shape.TICKS, GREY] = data.train[:: len(data.train) // _MOST_TICKS + 1]
    singled["Added", Shape.DOTS, _EDIT_COLOUR] = added
    marks = []
    for output in range(len(data.output_names)):
        own = [Mark(Shape.SPECKS, likelihood.data_label, GREY, keyed=label, y=y[:, output], **dots)]
        for (name, shape, colour), rows in singled.items():
            heights = likelihood.heights(rows.outputs[:, output])
            if (shown := ~np.isnan(heights)).any():
                own.append(Mark(shape, name, colour, x=rows.inputs[shown, place], y=heights[shown]))
        if data.truth:
            truth = data.truth.function(axis.rows)[:, output]
            own.append(Mark(Shape.DASHED, "True curve", GREY, x=axis.x, y=truth))
        marks.append(own)
    return marks


def plot_along(
    context: PlotContext, title: str, y_label: str, marks: list[Mark], **options: Any
) -> Plot:
    """A plot whose horizontal axis is the chosen input."""
    x_range = padded_limits(*context.data.input_range(context.x_input), 0.03)
    return Plot(title, context.x_input, y_label, marks, x_range, **options)


def plot_with_data(context: PlotContext, output: int, marks: list[Mark], title: str = "") -> Plot:
    padding = 0.07 if context.data.likelihood.is_categorical else 0.14
    y_range = padded_limits(*context.data.output_range(output), padding)
    marks = [*context.once(_data_marks, Fit("", "", ""))[output], *marks]
    return plot_along(
        context, title, context.output_labels[output], marks, y_range=y_range, output=output
    )

"""Fitted curves and the data along one input, which several views draw."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope._analysis import chain_means, observation_band, summarise
from priorscope._colours import GREY
from priorscope._data import Dataset
from priorscope._plots.chart import Limits, Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.fit import Fit

_SINGLE_DRAWS = 20
_MOST_TICKS = 400
_WIDEST = 6.0  # ranges of the data, on each side of them
_BEYOND = "Beyond the data"
_END = "End of the data"
_EDIT_COLOUR = "#E03E52"


def curve_marks(fit: Fit, context: PlotContext, single_draws: bool) -> list[list[Mark]]:
    """For each output: bands, any single draws, the range of disagreeing chains, and the mean."""
    marks: list[list[Mark]] = [[] for _ in context.output_labels]
    if not (sample := fit.sample()):
        return marks
    model, draws = sample
    x = context.axis.x
    rows = context.axis.rows
    values = model.pointwise(draws, rows)
    summary = summarise(values, context.level, model.has_mean)
    bands = []
    if fit.is_posterior:
        name = f"{context.view.level:g}% band"
        new = None
        if model.fits_data and not model.data.settings.exposure:  # whose noise depends on it
            new = observation_band(model, draws, rows, values, context.level)
        bands = [(Shape.PALE, "new observations", new), (Shape.BAND, name, summary)]
    shown = min(_SINGLE_DRAWS, len(draws)) if single_draws and fit.is_posterior else 0
    singles = model.predict(draws[np.linspace(len(draws) - 1, 0, shown).astype(int)], rows)
    extremes = {}
    if (run := fit.snapshot) and run.chains_disagree and model.fits_data:
        means = chain_means(model, draws.reshape(len(run.draws), -1, draws.shape[1]), rows)
        extremes = {"lowest": means.min(axis=0), "highest": means.max(axis=0)}
    for output, own in enumerate(marks):
        for shape, name, band in bands:
            if band:
                lower = band.lower[:, output]
                upper = band.upper[:, output]
                own.append(fit.mark(shape, name, name.capitalize(), x=x, lower=lower, upper=upper))
        for place, y in enumerate(singles[:, output].T, start=1):
            own.append(fit.mark(Shape.FAINT, f"draw {place}", "Single draws", x=x, y=y))
        for name, curves in extremes.items():
            label = f"{name} mean of any chain"
            y = curves[:, output]
            own.append(fit.mark(Shape.DASHED, label, "Range of the chains' means", x=x, y=y))
        middle = "Mean" if model.has_mean else "Median"
        key = fit.title if context.layout == "overlay" else middle
        own.append(fit.mark(Shape.LINE, keyed=key, x=x, y=summary.mean[:, output]))
    return marks


def _data_marks(fit: Fit, context: PlotContext) -> list[list[Mark]]:
    """For each output: what was observed, any edits, and any true curve."""
    data = fit.data_seen(context.data)
    axis = context.axis
    likelihood = data.likelihood
    place = data.input_names.index(axis.name)
    observed = data.train
    if axis.name in data.coding.marked:  # a filled gap has no place along this axis
        observed = observed[~data.coding.is_gap(axis.name, observed.inputs)]
    x, y, cases = likelihood.summarised(observed.inputs[:, place], observed)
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
            heights = likelihood.heights(rows.per_unit[:, output])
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
    plot = Plot(
        title, context.x_input, y_label, marks, padded_limits(*context.x_range, 0.03), **options
    )
    return with_ends_of_data(plot, context)


def with_ends_of_data(plot: Plot, context: PlotContext) -> Plot:
    """Shade whatever lies beyond the data, over the plot's whole height."""
    if context.x_range == (inside := context.data.input_range(context.x_input)):
        return plot
    (left, right), (low, high) = plot.limits
    heights: dict[str, Any] = {"lower": [low, low], "upper": [high, high]}
    shades = [
        Mark(Shape.PALE, _BEYOND, GREY, keyed=False, x=x, **heights)
        for x in ([left, inside[0]], [inside[1], right])
    ]
    ends = [Mark(Shape.DASHED, _END, GREY, x=[x, x], y=[low, high]) for x in inside]
    marks = [mark for mark in plot.marks if mark.label not in (_BEYOND, _END)]
    return replace(plot, marks=[*shades, *ends, *marks], y_range=(low, high))


def readable_range(data: Dataset, output: int, marks: Sequence[Mark]) -> Limits:
    """The data's range, widened to take in a heavy-tailed band as far as the data stay visible."""
    low, high = data.output_range(output)
    bands = [mark for mark in marks if mark.shape is Shape.BAND]
    below = low - min((mark["lower"].min() for mark in bands), default=low)
    above = max((mark["upper"].max() for mark in bands), default=high) - high
    # In steps, so that the axis holds still from one frame to the next.
    step = (high - low) / 2
    steps = np.ceil(np.clip([below / step, above / step], 0, 2 * _WIDEST))
    return float(low - step * steps[0]), float(high + step * steps[1])


def plot_with_data(
    context: PlotContext,
    output: int,
    marks: list[Mark],
    title: str = "",
    shows_data: bool = True,
    fit: Fit | None = None,
) -> Plot:
    """A plot of marks over the data that `fit` was given, or else over the present data."""
    padding = 0.07 if context.data.likelihood.limits else 0.14
    y_range = padded_limits(*context.data.output_range(output), padding)
    if shows_data:
        # All that are not pinned have the same data, whose marks are worked out once.
        owner = fit if fit and fit.pin else Fit("", "", "")
        marks = [*context.once(_data_marks, owner)[output], *marks]
    return plot_along(
        context, title, context.output_labels[output], marks, y_range=y_range, output=output
    )

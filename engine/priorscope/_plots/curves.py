"""Fitted curves and the data along one input, which several views draw."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope._analysis import chain_means, observation_band, summarise
from priorscope._colours import GREY
from priorscope._data import Dataset, Rows
from priorscope._plots.chart import Limits, Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.fit import Fit

SINGLE_DRAWS = 24
_MOST_TICKS = 400
_WIDEST = 6.0  # ranges of the data, on each side of them
_BEYOND = "Beyond the data"
_END = "End of the data"
_EDIT_COLOUR = "#E03E52"
NO_FIT = Fit("", "", "")  # stands for all that are not pinned, which have the same data


def single_draws(fit: Fit, context: PlotContext) -> list[list[Mark]]:
    """For each output, some curves from all over the run. Those of a prior move on the page."""
    marks: list[list[Mark]] = [[] for _ in context.output_labels]
    if not (fit.is_posterior and (sample := fit.sample())):
        return marks
    model, draws = sample
    chosen = np.linspace(len(draws) - 1, 0, min(SINGLE_DRAWS, len(draws))).astype(int)
    curves = model.predict(draws[chosen], context.axis.rows)
    is_prior = model.settings.data_weight == 0
    shape = Shape.DRAW if is_prior else Shape.FAINT
    key = f"Draws from the {'prior' if is_prior else 'posterior'}"
    along = {"x": context.axis.x, "limits": context.data.likelihood.limits}
    for output, own in enumerate(marks):
        for number, y in enumerate(curves[:, output].T, start=1):
            own.append(fit.mark(shape, f"draw {number}", key, y=y, **along))
    return marks


def curve_marks(
    fit: Fit, context: PlotContext, with_draws: bool, share: float = 1.0
) -> list[list[Mark]]:
    """For each output: bands, any single draws, the range of disagreeing chains, and the mean.

    `share` is that of the draws to use, where many curves would otherwise take too long.
    """
    marks: list[list[Mark]] = [[] for _ in context.output_labels]
    if not (sample := fit.sample(share)):
        return marks
    model, draws = sample
    x = context.axis.x
    rows = context.axis.rows
    values = model.pointwise(draws, rows)
    summary = summarise(values, context.level, model.has_mean)
    bands = []
    if fit.is_posterior:
        percent = f"{context.view.level:g}%"
        bands = [(Shape.BAND, f"{percent} band", f"{percent} credible band", summary)]
        if model.fits_data and not model.data.settings.exposure:  # whose noise depends on it
            new = observation_band(model, draws, rows, values, context.level)
            key = f"Where {percent} of new observations fall"
            bands[:0] = [(Shape.PALE, "new observations", key, new)] if new else []
    singles = single_draws(fit, context) if with_draws else [[] for _ in marks]
    extremes = {}
    if (run := fit.snapshot) and run.chains_disagree and model.fits_data:
        means = chain_means(model, draws.reshape(len(run.draws), -1, draws.shape[1]), rows)
        extremes = {"lowest": means.min(axis=0), "highest": means.max(axis=0)}
    for output, own in enumerate(marks):
        for shape, name, key, band in bands:
            ends = {"lower": band.lower[:, output], "upper": band.upper[:, output]}
            own.append(fit.mark(shape, name, key, x=x, **ends))
        own += singles[output]
        for name, curves in extremes.items():
            label = f"{name} mean of any chain"
            y = curves[:, output]
            own.append(fit.mark(Shape.DASHED, label, "Range of the chains' means", x=x, y=y))
        key = "Mean" if model.has_mean else "Median"
        own.append(fit.mark(Shape.LINE, keyed=key, x=x, y=summary.mean[:, output]))
    return marks


def observed_dots(data: Dataset, rows: Rows, context: PlotContext) -> list[Mark]:
    """For each output, the dots that stand for these rows."""
    name = context.x_input
    likelihood = data.likelihood
    if name in data.coding.marked:  # a filled gap has no place along this axis
        rows = rows[~data.coding.is_gap(name, rows.inputs)]
    along = data.coding.values_along(name, rows.inputs)
    parts = [np.ones(len(rows), dtype=np.bool_)]
    if context.axis.levels and likelihood.is_categorical and len(rows):  # or many would be binned
        parts = [along == place for place in np.unique(along)]
    summaries = [likelihood.summarised(along[part], rows[part]) for part in parts]
    x, y, cases = (np.concatenate(pieces) for pieces in zip(*summaries, strict=True))
    key = likelihood.data_label + (", over all other inputs" if context.axis.note else "")
    dots: dict[str, Any] = {"x": x, "value": cases} if cases.max(initial=1) > 1 else {"x": x}
    return [
        Mark(Shape.SPECKS, likelihood.data_label, GREY, keyed=key, y=heights, **dots)
        for heights in y.T
    ]


def _data_marks(fit: Fit, context: PlotContext) -> list[list[Mark]]:
    """For each output: what was observed, then any edits, and any true curve."""
    data = fit.data_seen(context.data)
    axis = context.axis
    left_out = data.outline[np.isin(data.outline.numbers, data.settings.left_out)]
    added = data.train[len(data.train) - len(data.settings.added) :]
    singled = {("Left out", Shape.CROSSES, _EDIT_COLOUR): left_out}
    if context.view.edit and data.likelihood.is_categorical:  # the dots are then not single cases
        singled["Cases", Shape.TICKS, GREY] = data.train[:: len(data.train) // _MOST_TICKS + 1]
    singled["Added", Shape.DOTS, _EDIT_COLOUR] = added
    marks = [[dots] for dots in observed_dots(data, data.train, context)]
    for output, own in enumerate(marks):
        for (name, shape, colour), rows in singled.items():
            heights = data.likelihood.heights(rows.per_unit[:, output])
            if (shown := ~np.isnan(heights)).any():
                x = data.coding.values_along(axis.name, rows.inputs[shown])
                own.append(Mark(shape, name, colour, x=x, y=heights[shown]))
        if data.truth:
            truth = data.truth.function(axis.rows)[:, output]
            own.append(Mark(Shape.DASHED, "True curve", GREY, x=axis.x, y=truth))
    return marks


def data_marks(context: PlotContext, output: int, fit: Fit = NO_FIT) -> list[Mark]:
    """The data that `fit` was given, or else the present data. The observed dots come first."""
    return context.once(_data_marks, fit if fit.pin else NO_FIT)[output]


def plot_along(
    context: PlotContext, title: str, y_label: str, marks: Sequence[Mark], **options: Any
) -> Plot:
    """A plot whose horizontal axis is the chosen input."""
    x_range = padded_limits(*context.x_range, 0.03)
    levels = context.axis.levels
    plot = Plot(title, context.x_input, y_label, marks, x_range, levels=levels, **options)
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


def plot_of_output(
    context: PlotContext, output: int, marks: Sequence[Mark], title: str = "", **options: Any
) -> Plot:
    """A plot on the data's own axes."""
    padding = 0.07 if context.data.likelihood.limits else 0.14
    y_range = padded_limits(*context.data.output_range(output), padding)
    label = context.output_labels[output]
    return plot_along(context, title, label, marks, y_range=y_range, output=output, **options)


def readable_range(data: Dataset, output: int, marks: Sequence[Mark]) -> Limits:
    """The data's range, widened to take in bands and means as far as the data stay visible."""
    low, high = data.output_range(output)
    shown = [mark.outline()[1] for mark in marks if mark.shape in (Shape.BAND, Shape.LINE)]
    heights = np.concatenate([[low, high], *shown])
    # In steps, so that the axis holds still from one frame to the next.
    step = (high - low) / 2
    beyond = np.array([low - np.nanmin(heights), np.nanmax(heights) - high])
    steps = np.ceil(np.clip(beyond / step, 0, 2 * _WIDEST))
    return float(low - step * steps[0]), float(high + step * steps[1])


def _stray_from_the_data(fits: Sequence[Fit], context: PlotContext) -> bool:
    """Whether curves may leave the data's range, as they do wherever the data have little say."""
    is_weakened = any(fit.settings and fit.settings.data_weight < 1 for fit in fits)
    is_free = is_weakened or context.view.before or context.margin > 0
    return is_free and not context.data.likelihood.limits


def with_room_for_curves(
    plots: Sequence[Plot], fits: Sequence[Fit], context: PlotContext
) -> list[Plot]:
    """If these fits may stray, widen all the plots of each output alike to keep them in sight."""
    if not _stray_from_the_data(fits, context):
        return list(plots)
    marks: dict[int, list[Mark]] = {}
    for plot in plots:
        if plot.output is not None:
            marks.setdefault(plot.output, []).extend(plot.marks)
    limits: dict[int | None, Limits] = {
        output: padded_limits(*readable_range(context.data, output, own), 0.08)
        for output, own in marks.items()
    }
    return [
        with_ends_of_data(replace(plot, y_range=limits[plot.output]), context)
        if plot.output in limits
        else plot
        for plot in plots
    ]

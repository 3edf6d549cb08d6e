"""Each prior's own curves, and on the same axes what the data make of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from priorscope._colours import INK
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import NO_FIT, curve_marks, data_marks, plot_of_output, single_draws
from priorscope._plots.fit import Fit
from priorscope._plots.groups import grouping, marks_by_level
from priorscope._plots.view import in_columns

_CLASSES_ON_ONE_PLOT = range(3, 6)  # of two classes, each curve is the other upside down
_HEIGHT_BEFORE = 0.85
_NOTABLY_OFF_THE_AXES = 0.25


def _before(fit: Fit, context: PlotContext) -> Plot:
    if not fit.has_prior:
        note = "Maximum likelihood has no prior. It has no curve until it sees the data."
        return Plot(note=note, height=_HEIGHT_BEFORE)
    prior = fit.before_the_data
    draws = context.once(single_draws, prior)[context.output]
    plot = plot_of_output(context, context.output, draws, "Before the data")
    subtitle = "curves that the prior finds plausible"
    return replace(
        plot,
        subtitle=subtitle,
        note="" if fit.problem else prior.problem or "",
        height=_HEIGHT_BEFORE,
    )


def _places_of_names(_: Fit, context: PlotContext) -> list[float]:
    """For each class: among its own cases, and on their side that is away from the rest."""
    data = context.data
    along = data.coding.values_along(context.x_input, data.outline.inputs)
    return [
        float(np.quantile(own, np.mean(along < np.median(own)))) if len(own) else np.nan
        for own in (along[cases > 0] for cases in data.outline.outputs.T)
    ]


def _class_name(context: PlotContext, output: int, curve: Mark) -> Mark:
    """Above its curve."""
    data = context.data
    x = context.once(_places_of_names, NO_FIT)[output]
    # The height moves in steps, to keep it still.
    y = min(np.round(np.interp(x, curve["x"], curve["y"]), 1) + 0.15, 1.0)
    return Mark(Shape.CENTRED_TEXT, data.output_names[output], INK, keyed=False, x=x, y=y)


def _with_other_classes(curves: list[list[Mark]], context: PlotContext) -> list[Mark]:
    """The chosen class's marks in front of the other classes' means, with a name on each."""
    others = []
    names = []
    for output, marks in enumerate(curves):
        for mean in (mark for mark in marks if mark.shape is Shape.LINE):
            names.append(_class_name(context, output, mean))
            if output != context.output:
                label = f"{mean.label}, {context.output_labels[output]}"
                others.append(mean.restyled(shape=Shape.THIN, label=label, key=""))
    return [*others, *curves[context.output], *names]


def _after(fit: Fit, context: PlotContext) -> Plot:
    data = context.data
    observed, *edits = data_marks(context, context.output, fit)
    if grouping(context):
        marks = [*edits, *marks_by_level(fit, context, context.output)]
    else:
        curves = curve_marks(fit, context, context.view.single_draws)
        shows_all = data.likelihood.is_categorical and len(curves) in _CLASSES_ON_ONE_PLOT
        marks = [observed, *edits]
        if shows_all and not context.axis.levels:
            key = f"Share of {data.output_names[context.output]} in the data"
            key += ", over all other inputs" if context.axis.note else " (larger: more rows)"
            marks = [observed.restyled(key=key), *edits, *_with_other_classes(curves, context)]
        else:
            marks += curves[context.output]
    subtitle = "the posterior" if fit.is_posterior else "the best-fitting curve found"
    if fit.has_prior and not fit.is_posterior:
        subtitle = "the most probable curve found"
    if fit.is_posterior and fit.snapshot and fit.snapshot.method.is_approximate:
        subtitle = "an approximate posterior"
    if not len(fit.data_seen(data).train):
        subtitle = "no points yet"
    words = {"subtitle": subtitle, "note": fit.problem or ""}
    return plot_of_output(context, context.output, marks, "After the data", **words)


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    return [_before(fit, context), _after(fit, context)]


def with_share_off_the_axes(plot: Plot) -> Plot:
    """A prior's curves may be far taller than the data, whose axes they share."""
    heights = np.array([mark["y"] for mark in plot.marks if mark.shape is Shape.DRAW])
    if not (heights.size and plot.y_range):
        return plot
    share = np.mean((heights < plot.y_range[0]) | (heights > plot.y_range[1]))
    if share < _NOTABLY_OFF_THE_AXES:
        return plot
    return replace(plot, subtitle=f"{share:.0%} of the curves lie off the axes")


def before_and_after_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    """A column for each run. A lone run has its two plots side by side."""
    title = "Before and after the data"
    chart = in_columns("fit", title, _column, fits, context, height=1.2)
    if not any(fit.has_prior for fit in fits):
        return replace(chart, plots=chart.plots[len(fits) :])
    return replace(chart, columns=2, headings=()) if len(fits) == 1 else chart

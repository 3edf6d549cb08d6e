"""A curve for each level of a label, over that level's own rows."""

from collections.abc import Sequence
from dataclasses import replace

from priorscope._colours import level_colours
from priorscope._plots.chart import Chart, Mark, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import NO_FIT, curve_marks, observed_dots, plot_of_output
from priorscope._plots.fit import Fit
from priorscope._plots.overlay import among_other_runs, has_room_for_bands

MOST_ON_ONE_PLOT = 6
_LEVELS_AT_FULL_SAMPLE = 4  # with more, each curve comes from fewer draws

ByLevel = dict[str, list[list[Mark]]]  # by level, then by output


def grouping(context: PlotContext) -> str | None:
    """The input to group by. One that lies across the plots has a place for each level already."""
    return None if context.by == context.x_input else context.by


def _levels(context: PlotContext) -> tuple[str, dict[str, float]]:
    name = grouping(context)
    assert name
    return name, context.data.categories[name]


def _curves(fit: Fit, context: PlotContext) -> ByLevel:
    name, places = _levels(context)
    share = min(1.0, _LEVELS_AT_FULL_SAMPLE / len(places))
    return {
        level: curve_marks(
            replace(fit, title=f"{fit.title}, {level}"),
            context.at_level(name, place),
            context.view.single_draws,
            share,
        )
        for level, place in places.items()
    }


def _dots(fit: Fit, context: PlotContext) -> ByLevel:
    name, places = _levels(context)
    data = fit.data_seen(context.data)
    column = data.coding.values_along(name, data.train.inputs)
    key = data.likelihood.data_label
    if context.held_note(name):
        key += ", over all other inputs"
    return {
        level: [
            [] if context.view.before else [dots.restyled(label=f"{dots.label}, {level}", key=key)]
            for dots in observed_dots(data, data.train[column == place], context)
        ]
        for level, place in places.items()
    }


def marks_by_level(fit: Fit, context: PlotContext, output: int) -> list[Mark]:
    """One run's curves and dots for one plot, in a colour for each level."""
    name, places = _levels(context)
    curves = context.once(_curves, fit)
    dots = context.once(_dots, fit)
    marks = []
    for level, colour in zip(places, level_colours(len(places)), strict=True):
        for mark in (*dots[level][output], *curves[level][output]):
            key = f"{name} = {level}" if mark.shape is Shape.LINE else mark.key
            if mark.shape is not Shape.PALE:  # several bands of new observations would be mud
                marks.append(mark.restyled(colour=colour, key=key))
    return marks


def needs_a_plot_for_each_level(context: PlotContext) -> bool:
    """Colours cannot tell very many levels apart, and in an overlay they stand for the runs."""
    name = grouping(context)
    if name is None or context.layout == "map":
        return False
    return context.layout == "overlay" or len(context.data.categories[name]) > MOST_ON_ONE_PLOT


def chart_by_level(fits: Sequence[Fit], context: PlotContext, title: str) -> Chart:
    """A plot for each level, of the chosen output, with the runs overlaid."""
    name, places = _levels(context)
    output = context.output
    dots = context.once(_dots, NO_FIT)
    curves = {fit: context.once(_curves, fit) for fit in fits}
    plots = []
    for level in places:
        marks = list(dots[level][output])
        for fit, own in curves.items():
            marks += among_other_runs(fit, own[level][output], has_room_for_bands(fits, context))
        plots.append(plot_of_output(context, output, marks, f"{name} = {level}"))
    columns = min(len(plots), 3 if len(plots) <= 9 else 4)
    return Chart("fit", title, plots, columns, height=1.4 if len(plots) <= 3 else 0.8)

"""The Fit view: the curves in one of four layouts, with the chains' traces beneath them."""

from collections.abc import Sequence
from dataclasses import replace

from priorscope._analysis import LogLikelihood
from priorscope._inference import curve_meaning
from priorscope._plots.before_and_after import before_and_after_chart, with_share_off_the_axes
from priorscope._plots.belief_marks import with_beliefs_by_column
from priorscope._plots.chart import Chart, Mark, Plot
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import (
    curve_marks,
    data_marks,
    plot_of_output,
    with_room_for_curves,
)
from priorscope._plots.fit import Fit
from priorscope._plots.gaps import gaps_among
from priorscope._plots.groups import (
    chart_by_level,
    grouping,
    marks_by_level,
    needs_a_plot_for_each_level,
)
from priorscope._plots.maps import map_chart
from priorscope._plots.overlay import overlay_chart
from priorscope._plots.traces import objective_plot, trace_plot
from priorscope._plots.view import PREDICTIONS, View, in_columns, with_priors
from priorscope._settings import BEFORE_AND_AFTER

_LEAST_HEIGHT = 0.47
_HEIGHT = 1.41  # of all rows together, and of one


def overlays_the_runs(context: PlotContext) -> bool:
    """Whether the fit chart holds all the runs together, and not one in each column."""
    return context.layout == "overlay" or needs_a_plot_for_each_level(context)


def _curves(fit: Fit, context: PlotContext) -> list[list[Mark]]:
    shows_a_prior = context.view.before or not len(fit.data_seen(context.data).train)
    return curve_marks(fit, context, context.view.single_draws or shows_a_prior)


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    is_grouped = grouping(context) is not None
    curves = [] if is_grouped else _curves(fit, context)
    plots = []
    for output in range(len(context.output_labels)):
        of_data = [] if context.view.before else data_marks(context, output, fit)
        if is_grouped:  # whose dots are each level's own
            marks = [*of_data[1:], *marks_by_level(fit, context, output)]
        else:
            marks = [*of_data, *curves[output]]
        plots.append(plot_of_output(context, output, marks))
    if context.view.before and not fit.has_prior:
        plots[0] = replace(plots[0], note="With no prior, it has no curve until it sees the data.")
    return plots


def _meaning(fits: Sequence[Fit]) -> str:
    """What the curves estimate. If that differs between runs, each sentence names its runs."""
    titles: dict[str, list[str]] = {}
    for fit in fits:
        if fit.snapshot:
            titles.setdefault(curve_meaning(fit.snapshot.model), []).append(fit.title)
    if len(titles) == 1:
        return next(iter(titles))
    return " ".join(f"{'; '.join(named)}: {meaning}" for meaning, named in titles.items())


def _laid_out(fits: Sequence[Fit], context: PlotContext) -> Chart:
    title = "Before the data" if context.view.before else "Fitted curves"
    if needs_a_plot_for_each_level(context):
        return chart_by_level(fits, context, title)
    if context.layout == "overlay" or not fits:
        curves = {fit: context.once(_curves, fit) for fit in fits}
        return overlay_chart(curves, context, title, _HEIGHT)
    if context.layout == BEFORE_AND_AFTER:
        return before_and_after_chart(fits, context)
    height = max(_HEIGHT / len(context.output_labels), _LEAST_HEIGHT)
    return in_columns("fit", title, _column, fits, context, height=height)


def _owners(fits: Sequence[Fit], context: PlotContext) -> Sequence[Fit]:
    """Whose beliefs the plots show in turn. Shared plots show those of the first live posterior."""
    if not overlays_the_runs(context):
        return fits
    return sorted(with_priors(fits), key=lambda fit: fit.key == fit.pin)[:1]


def fit_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    if context.layout == "map":
        return map_chart(fits, context)
    chart = _laid_out(fits, context)
    plots = with_room_for_curves(chart.plots, fits, context)
    if context.layout == BEFORE_AND_AFTER:
        plots = [with_share_off_the_axes(plot) for plot in plots]
    plots = with_beliefs_by_column(plots, _owners(fits, context), context)
    caption = f"{_meaning(fits)} Bands are pointwise {context.view.level:g}% credible intervals."
    note = context.held_note(context.by)
    note = f"Before the data. {note}" if context.view.before else note
    return replace(chart, plots=plots, caption=caption.strip(), note=note.strip())


def _trace_column(fit: Fit, context: PlotContext) -> list[Plot]:
    if context.layout == BEFORE_AND_AFTER and fit.searches:
        objective = objective_plot(fit)
        return [replace(objective, title="The search's trace", subtitle=objective.title)]
    chosen = trace_plot(fit, context, context.traced_caption, context.traced)
    if context.layout == BEFORE_AND_AFTER:
        return [replace(chosen, title="The sampler's trace", subtitle=chosen.title)]
    if fit.searches:
        return [objective_plot(fit), chosen]
    likelihood = Plot("Log-likelihood", note="There are no points yet.")
    if len(fit.data_seen(context.data).train):
        likelihood = trace_plot(fit, context, likelihood.title, LogLikelihood())
    return [likelihood, chosen]


def trace_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    caption = "One line for each chain, or for each start of a search. Any warm-up is shaded."
    return in_columns(
        "traces", "Traces", _trace_column, with_priors(fits), context, caption=caption, height=0.3
    )


FIT = View(
    "Fit",
    PREDICTIONS,
    (fit_chart, trace_chart, gaps_among),
    {
        "The prior": "is what the model believes before it sees any outcome. Each curve drawn "
        "from it is one network that it finds plausible.",
        "The posterior": "is what remains plausible after the data. The thick line is the mean of "
        "its curves. At each place, the band holds the true curve with the stated probability.",
        "A trace": "shows one number as the sampler moves from network to network, with a line "
        "for each independent chain. The shaded start is warm-up. After it, lines that overlap "
        "mean that the chains agree. An approximation's trace has a line for each start of its "
        "search, and levels off once that has settled.",
    },
    settings=(
        *("before", "output", "x_input", "by", "layout", "edit"),
        *("traced", "trace_at", "show_warmup", "single_draws"),
    ),
    suits=lambda fit: True,
    wide_parts=1,
    takes_beliefs=True,
)

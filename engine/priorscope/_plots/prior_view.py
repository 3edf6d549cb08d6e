"""The Prior view: each prior's own curves above its posterior's, and both at one x."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope._analysis import Traits
from priorscope._colours import GREY
from priorscope._plots.belief_answers import prior_sample
from priorscope._plots.belief_marks import with_beliefs
from priorscope._plots.chart import Chart, Limits, Mark, Plot, Shape, bars, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import (
    curve_marks,
    data_marks,
    plot_along,
    plot_of_output,
    readable_range,
    with_room_for_curves,
)
from priorscope._plots.depth import depth_chart
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.view import PRIOR, View, in_columns, posteriors

_BINS = 30


def _spread_plot(fits: dict[str, Fit], context: PlotContext, span: Limits) -> Plot:
    edges = np.linspace(*span, _BINS + 1)
    marks = []
    beyond = 0.0
    for name, fit in fits.items():
        if sample := fit.sample():
            model, draws = sample
            values = model.pointwise(draws, np.array([context.trace_point]))[0, context.output]
            counts = np.histogram(values, edges)[0]
            colour = GREY if name == "Prior" else fit.colour
            marks.append(bars(name, colour, edges, counts / counts.max(initial=1), keyed=False))
            beyond = max(beyond, 1 - counts.sum() / len(values))
    off_axis = f"; {math.ceil(100 * beyond)}% off the axis" if beyond else ""
    title = f"At {context.trace_place}{off_axis}"
    label = context.output_labels[context.output]
    return Plot(
        title, label, "", marks, padded_limits(*span, 0.02), (0, 1.05), y_ticks={}, height=0.5
    )


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    output = context.output
    prior = fit.before_the_data
    before, after = (curve_marks(shown, context, True)[output] for shown in (prior, fit))
    span = readable_range(context.data, output, before)
    limits = padded_limits(*span, 0.06)
    place = Mark(
        Shape.DASHED, context.trace_place, GREY, keyed=False, x=[context.trace_at] * 2, y=limits
    )
    weight = fit.settings.data_weight if fit.settings else 1
    title = "Posterior" if weight == 1 else f"Posterior, with the data at weight {weight:g}"
    marks = [*data_marks(context, output, fit), *after, place]
    posterior = [plot_of_output(context, output, marks, title)]
    label = context.output_labels[output]
    curves = [
        plot_along(context, "Prior", label, [*before, place], y_range=limits),
        *with_room_for_curves(posterior, [fit], context),
    ]
    return [
        *(with_beliefs(plot, fit, context, output) for plot in curves),
        _spread_plot({"Prior": prior, "Posterior": fit}, context, span),
    ]


def prior_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    options = {"height": 0.66, "note": context.axis.note}
    return in_columns(
        "prior", "Before and after the data", _column, posteriors(fits), context, **options
    )


def _traits(fit: Fit, context: PlotContext) -> Traits | None:
    """Once the prior's run has ended, so that a drag does not wait for them."""
    prior = fit.before_the_data
    if not (prior.snapshot and prior.is_settled and prior.snapshot.has_findings):
        return None
    return Traits.of(
        prior_sample(prior.snapshot), context.output, context.x_input, context.held_row
    )


def traits_in(fit: Fit, context: PlotContext) -> Traits | None:
    return context.once(_traits, replace(fit.before_the_data, prior=fit.prior))


def traits_table(fits: Sequence[Fit], context: PlotContext) -> Table:
    rows = []
    for fit in posteriors(fits):
        if traits := traits_in(fit, context):
            figures = {
                "Size": traits.size,
                f"Length along {traits.input}": traits.length,
                "R²": traits.r_squared,
                "Nearly certain": traits.near_certain,
                "Monotone": traits.monotone,
            }
            rows.append({"Prior": fit.title} | figures)
    title = f"What each prior believes of {context.output_labels[context.output]}"
    return Table("prior-traits", title, pd.DataFrame(rows).dropna(axis="columns", how="all"))


PRIOR_VIEW = View(
    "Prior",
    PRIOR,
    (depth_chart, prior_chart, traits_table),
    {
        "The prior": "is what the model believes before it sees any outcome. Its axis grows to "
        "hold its band. For numbers and counts the middle line is the median, since a few "
        "enormous curves can leave no mean.",
        "A curve's size": "is how far it varies: its standard deviation over the data. Its length "
        "is the distance over which it changes by that much. Match them, and only the priors' "
        "shapes differ.",
        "With more layers": "the view also shows what each layer does. Small hidden weights "
        "flatten the curves, and large ones turn them to noise. Between lies the edge of chaos.",
        "The posterior": "is the same after the data. Under More settings, lower the weight of "
        "the data to watch it turn back into the prior.",
        "The histograms": "show the prediction at the dashed line: the prior in grey, and the "
        "posterior in colour. Each is scaled to the same height.",
    },
    about="What each prior believes, and how far the data move it.",
    settings=("x_input", "output", "trace_at"),
    samples_priors=True,
    shows_priors=True,
    takes_beliefs=True,
)

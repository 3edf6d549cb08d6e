"""The Units view: one network's weighted units, and the curve that they make (Lee's Figure 2)."""

from collections.abc import Sequence

from priorscope._colours import chain_shades
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import plot_along, plot_with_data
from priorscope._plots.fit import Fit
from priorscope._plots.view import View, in_columns


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    output, x, rows = context.output, context.axis.x, context.axis.rows
    units, curve, note = [], [], ""
    if sample := fit.sample():
        model, draws = sample
        draw = draws[round((len(draws) - 1) * context.view.draw / 100)]
        values = model.unit_contributions(draw, rows, output).T
        units = [
            Mark(Shape.LINE, f"Unit {place + 1}", shade, keyed=False, x=x, y=values[place])
            for place, shade in enumerate(chain_shades(fit.colour, len(values)))
        ]
        y = model.predict(draw[None], rows)[:, output, 0]
        curve = [fit.mark(Shape.LINE, x=x, y=y)]
        note = "" if units else "This model has no hidden units."
    title = "Weighted units of one draw" if fit.is_posterior else "Weighted units"
    label = context.data.likelihood.latent_label or context.output_labels[output]
    return [
        plot_along(context, title, label, units) if units else Plot(note=note),
        plot_with_data(context, output, curve, "The curve that they make" if units else "One draw"),
    ]


def units_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    options = {"height": 1.15, "note": context.axis.note}
    return in_columns("units", "Hidden units of one network", _column, fits, context, **options)


UNITS = View("Units", (units_chart,), settings=("draw", "x_input", "output"), wide_parts=1)

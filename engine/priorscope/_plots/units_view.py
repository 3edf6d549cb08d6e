"""The Network view: one network, its weighted units and their curve, as in Lee's Figure 2."""

from collections.abc import Sequence
from dataclasses import replace

from priorscope._colours import chain_shades
from priorscope._models import NetworkModel
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import plot_along, plot_with_data
from priorscope._plots.fit import Fit
from priorscope._plots.network_diagram import network_plot
from priorscope._plots.view import INSIDE, View, in_columns


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    output, x, rows = context.output, context.axis.x, context.axis.rows
    units, curve, note, diagram = [], [], "", Plot(height=0.95)
    title = "Weighted units"
    if sample := fit.sample():
        model, draws = sample
        draw = draws[round((len(draws) - 1) * context.view.draw / 100)]
        values = model.unit_contributions(draw, rows, output).T
        is_linear = isinstance(model, NetworkModel) and not model.layout.hidden
        names = (
            model.data.input_names if is_linear else [f"Unit {at + 1}" for at in range(len(values))]
        )
        units = [
            Mark(Shape.LINE, name, shade, keyed=False, x=x, y=y)
            for name, shade, y in zip(
                names, chain_shades(fit.colour, len(values)), values, strict=True
            )
        ]
        y = model.predict(draw[None], rows)[:, output, 0]
        curve = [fit.mark(Shape.LINE, x=x, y=y)]
        if isinstance(model, NetworkModel):
            diagram = network_plot(fit, model, draw, context)
        has_units = model.settings.uses("hidden")
        note = (
            "There are too many units to draw." if has_units else "This model has no hidden units."
        )
        title = "Weighted inputs" if is_linear else title
    title += " of one draw" if fit.is_posterior else ""
    made = "The curve that they make" if units else "One draw" if curve else ""
    label = context.data.likelihood.latent_label or context.output_labels[output]
    label = f"log {label}" if fit.settings and fit.settings.transform == "log" else label
    return [
        diagram,
        plot_along(context, title, label, units, height=0.62)
        if units
        else Plot(note=note, height=0.62),
        replace(plot_with_data(context, output, curve, made), height=0.62),
    ]


def units_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    return in_columns("units", "One network", _column, fits, context, note=context.axis.note)


UNITS = View(
    "Network", INSIDE, (units_chart,), settings=("draw", "x_input", "output"), wide_parts=1
)

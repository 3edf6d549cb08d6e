"""The Units view: one network, its weighted units and their curve, as in Lee's Figure 2."""

from collections.abc import Sequence

import numpy as np

from priorscope._arrays import Floats
from priorscope._colours import GREY, INK, chain_shades
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import (
    data_marks,
    plot_along,
    plot_of_output,
    with_room_for_curves,
)
from priorscope._plots.fit import Fit
from priorscope._plots.network_diagram import network_plot
from priorscope._plots.view import INSIDE, View, in_columns
from priorscope._posterior import LinearisedNetwork, Model, NetworkModel

_HEIGHT = 0.62


def _terms(fit: Fit, model: Model, draw: Floats, context: PlotContext) -> list[Mark]:
    """The weighted units, the output bias and their sum. None if the model has no units to draw."""
    if not isinstance(model, NetworkModel):
        return []
    units = model.unit_contributions(draw, context.axis.rows, context.output).T
    names = [name.capitalize() for name in model.layout.unit_names(model.layout.layers - 1)]
    if not model.settings.hidden:
        names = list(model.data.input_names)
    x = context.axis.x
    bias = np.full(len(x), model.output_bias(draw, context.output))
    shades = chain_shades(fit.colour, len(units))
    return [
        *(
            Mark(Shape.LINE, name, shade, keyed=False, x=x, y=y)
            for name, shade, y in zip(names, shades, units, strict=True)
        ),
        Mark(Shape.DASHED, "Output bias", GREY, x=x, y=bias),
        Mark(Shape.LINE, "Sum of the units and the bias", INK, x=x, y=bias + units.sum(axis=0)),
    ]


def _terms_plot(fit: Fit, model: Model, terms: list[Mark], context: PlotContext) -> Plot:
    if not terms:
        is_wide = model.settings.uses("hidden")
        note = "There are too many units to draw." if is_wide else "This model has no hidden units."
        return Plot(note=note, height=_HEIGHT)
    title = "Weighted units" if model.settings.hidden else "Weighted inputs"
    if model.settings.depth > 1:
        title += " in the last layer"
    if fit.is_posterior:
        title += " of one draw"
    if isinstance(model, LinearisedNetwork) and model.settings.hidden and not model.is_prior_alone:
        title += ", linearised"
    label = context.data.likelihood.latent_label or context.output_labels[context.output]
    if model.settings.transform == "log":
        label = f"log {label}"
    return plot_along(context, title, label, terms, height=_HEIGHT)


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    diagram = Plot(height=0.95)
    of_data = data_marks(context, context.output, fit)
    if not (sample := fit.sample()):
        data_alone = plot_of_output(context, context.output, of_data, height=_HEIGHT)
        return [diagram, Plot(height=_HEIGHT), data_alone]
    model, draws = sample
    draw = draws[round((len(draws) - 1) * context.view.draw / 100)]
    if isinstance(model, NetworkModel):
        diagram = network_plot(fit, model, draw, context)
    terms = _terms(fit, model, draw, context)
    y = model.predict(draw[None], context.axis.rows)[:, context.output, 0]
    curve = fit.mark(Shape.LINE, x=context.axis.x, y=y)
    title = "The curve that they make" if terms else "One draw"
    made = [plot_of_output(context, context.output, [*of_data, curve], title, height=_HEIGHT)]
    made = with_room_for_curves(made, [fit], context)
    return [diagram, _terms_plot(fit, model, terms, context), *made]


def units_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    return in_columns("units", "One network", _column, fits, context, note=context.axis.note)


UNITS = View(
    "Units",
    INSIDE,
    (units_chart,),
    {
        "The diagram": "is one network. The inputs at the left feed the hidden units, layer by "
        "layer, and each box shows one unit's own curve. Thicker lines are larger weights.",
        "Weighted units": "are the last layer's curves, each times its weight. With the output's "
        "bias they add up to the network's curve. For classes that sum is in log odds.",
        "Other draws": "often have quite different units and yet nearly the same curve. That is "
        "why single weights cannot be interpreted.",
    },
    about="One network from each posterior, taken apart into its hidden units.",
    settings=("draw", "x_input", "output"),
    suits=lambda fit: bool(fit.snapshot and isinstance(fit.snapshot.model, NetworkModel)),
    wide_parts=1,
)

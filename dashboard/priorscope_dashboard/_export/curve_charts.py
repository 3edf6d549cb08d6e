"""The views of curves, as charts for export."""

from dataclasses import replace

import numpy as np

from priorscope._analysis.bands import band
from priorscope._analysis.slices import grid, observed_along
from priorscope._analysis.spread import histogram, readable_range
from priorscope._colours import GREY, INK, chain_shades
from priorscope._models.network import NetworkModel
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import MAP_CELLS, SINGLE_DRAWS, SPREAD_BINS, PlotContext


def _span(context: PlotContext, output: int) -> tuple[float, float]:
    low, high = context.data.output_range(output)
    margin = (0.14 if (not context.data.likelihood.is_categorical) else 0.04) * (high - low)
    return low - margin, high + margin


def _data_marks(context: PlotContext, output: int) -> list[Mark]:
    data, (x, rows) = context.data, context.line
    seen = observed_along(data, context.x_input)
    label = "Data" if (not data.likelihood.is_categorical) else "Observed proportion"
    marks = [Mark(Shape.SPECKS, label, GREY, x=seen.x, y=seen.y[:, output])]
    if data.truth:
        marks.append(
            Mark(Shape.DASHED, "True curve", INK, x=x, y=data.truth.function(rows)[:, output])
        )
    return marks


def _curve_marks(fit: Fit, context: PlotContext, singles: bool) -> list[list[Mark]]:
    """For each output."""
    marks: list[list[Mark]] = [[] for _ in context.data.output_names]
    if not (sample := fit.sample()):
        return marks
    (model, draws), (x, rows), level = sample, context.line, context.view.level / 100
    summary = band(model, draws, rows, level)
    bands = {f"{context.view.level:g}% band": summary} if fit.is_posterior else {}
    if bands and not model.likelihood.is_categorical and model.has_mean:
        bands["new observations"] = band(model, draws, rows, level, noisy=True)
    shown = min(SINGLE_DRAWS, len(draws)) * (singles and fit.is_posterior)
    curves = model.predict(draws[np.linspace(len(draws) - 1, 0, shown).astype(int)], rows)
    for output, own in enumerate(marks):
        for name, each in bands.items():
            lower, upper = each.lower[:, output], each.upper[:, output]
            own.append(
                Mark(
                    Shape.BAND,
                    f"{fit.title}: {name}",
                    fit.colour,
                    keyed=False,
                    x=x,
                    lower=lower,
                    upper=upper,
                )
            )
        for place, y in enumerate(curves[:, output].T, start=1):
            own.append(
                Mark(Shape.FAINT, f"{fit.title}: draw {place}", fit.colour, keyed=False, x=x, y=y)
            )
        own.append(Mark(Shape.LINE, fit.title, fit.colour, x=x, y=summary.mean[:, output]))
    return marks


def _plot(title: str, context: PlotContext, output: int, marks: list[Mark]) -> Plot:
    marks = [*_data_marks(context, output), *marks]
    return Plot(
        title, context.x_input, context.output_labels[output], marks, y_range=_span(context, output)
    )


def _held(context: PlotContext) -> str:
    values = ", ".join(
        context.data.value_label(name, context.held[name]) for name in context.off_axis
    )
    return f" Held: {values}." * bool(values)


def curve_chart(fits: list[Fit], context: PlotContext) -> Chart:
    by_fit = [_curve_marks(fit, context, context.view.single_draws) for fit in fits]
    outputs = range(len(context.output_labels))
    if context.layout == "overlay":
        plots = [
            _plot("", context, each, [m for own in by_fit for m in own[each]]) for each in outputs
        ]
    else:
        pairs = list(zip(fits, by_fit, strict=True))
        plots = [
            _plot(fit.title, context, each, own[each]) for each in outputs for fit, own in pairs
        ]
    columns = 3 if context.layout == "overlay" or len(fits) == 1 else len(fits)
    wider = ", and the wider band of new observations" * (
        not context.data.likelihood.is_categorical
    )
    caption = f"Means with pointwise {context.view.level:g}% credible bands{wider}.{_held(context)}"
    return Chart("fit", "Fitted curves", plots, columns, caption, 1.5 if len(plots) == 1 else 1)


def map_chart(fits: list[Fit], context: PlotContext) -> Chart:
    data, axes = context.data, (context.x_input, context.y_input)
    rows, places = (
        grid(data, axes, context.held, MAP_CELLS),
        [data.input_names.index(each) for each in axes],
    )
    (x, y), (seen_x, seen_y) = rows[:, places].T, data.train.inputs[:, places].T
    means, widths = [], []
    for fit in fits:
        sample = fit.sample(share=0.3)
        assert sample
        summary = band(*sample, rows, context.view.level / 100)
        dots = Mark(
            Shape.RINGS if len(seen_x) < 60 else Shape.SPECKS,
            "Rows",
            GREY,
            keyed=False,
            x=seen_x,
            y=seen_y,
        )
        mean = Mark(
            Shape.IMAGE,
            context.output_labels[context.output],
            "cividis",
            keyed=False,
            x=x,
            y=y,
            value=summary.mean[:, context.output],
        )
        width = Mark(
            Shape.IMAGE,
            "Width of band",
            "magma",
            keyed=False,
            x=x,
            y=y,
            value=summary.width[:, context.output],
        )
        means.append(Plot(fit.title, *axes, [mean, dots]))
        widths += [Plot(fit.title, *axes, [width, dots])] * fit.is_posterior
    return Chart(
        "map", "Prediction over two inputs", means + widths, max(len(fits), 2), _held(context)
    )


def prior_chart(fits: list[Fit], context: PlotContext) -> Chart:
    output, columns = context.output, []
    for fit in (fit for fit in fits if fit.is_posterior):
        prior = fit.prior or replace(fit, snapshot=None)
        sample = prior.sample()
        summary = band(*sample, context.line[1], context.view.level / 100) if sample else None
        span = readable_range(context.data, output, summary)
        before = _curve_marks(replace(prior, title=fit.title), context, True)[output]
        edges, bars = np.linspace(*span, SPREAD_BINS + 1), []
        for name, colour, each in (
            ("Prior", GREY, prior),
            (f"Posterior: {fit.title}", fit.colour, fit),
        ):
            if sample := each.sample():
                values = sample[0].pointwise(sample[1], np.array([context.trace_point]))[0, output]
                x, heights = edges.repeat(2)[1:-1], histogram(values, edges)[0].repeat(2)
                bars.append(
                    Mark(
                        Shape.BAND,
                        name,
                        colour,
                        keyed=each is prior,
                        x=x,
                        lower=0 * x,
                        upper=heights,
                    )
                )
        label = context.output_labels[output]
        columns.append(
            (
                Plot(f"{fit.title}: prior", context.x_input, label, before, y_range=span),
                _plot(
                    f"{fit.title}: posterior",
                    context,
                    output,
                    _curve_marks(fit, context, True)[output],
                ),
                Plot(f"At {context.trace_place}", label, "Relative density", bars),
            )
        )
    plots = [plot for row in zip(*columns, strict=True) for plot in row]
    return Chart("prior", "Before and after the data", plots, len(columns), _held(context))


def units_chart(fits: list[Fit], context: PlotContext) -> Chart:
    (x, rows), output, above, below = context.line, context.output, [], []
    for fit in fits:
        sample = fit.sample()
        assert sample
        model, draw = sample[0], sample[1][round((len(sample[1]) - 1) * context.view.draw / 100)]
        units = (
            model.unit_contributions(draw, rows, output).T
            if isinstance(model, NetworkModel)
            else np.empty((0, len(x)))
        )
        marks = [
            Mark(Shape.LINE, f"Unit {place + 1}", shade, keyed=False, x=x, y=units[place])
            for place, shade in enumerate(chain_shades(fit.colour, len(units)))
        ]
        label = (
            context.output_labels[output]
            if (not context.data.likelihood.is_categorical)
            else "Logit"
        )
        above.append(Plot(f"{fit.title}: weighted units", context.x_input, label, marks))
        y = model.predict(draw[None], rows)[:, output, 0]
        below.append(
            _plot("", context, output, [Mark(Shape.LINE, fit.title, fit.colour, x=x, y=y)])
        )
    return Chart("units", "Hidden units of one network", above + below, len(fits), _held(context))

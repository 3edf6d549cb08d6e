"""The views of curves, as charts for export."""

from dataclasses import replace

import numpy as np

from priorscope._charts.chart import Chart, Mark, Plot, Shape
from priorscope._charts.colours import GREY, INK, chain_shades
from priorscope._models.network import NetworkModel
from priorscope._summaries.bands import band
from priorscope._summaries.slices import grid, observed_along
from priorscope._summaries.spread import histogram, output_range, readable_range
from priorscope_dashboard._state.fit import Fit
from priorscope_dashboard._state.scene import MAP_CELLS, SINGLE_DRAWS, SPREAD_BINS, Scene


def _span(scene: Scene, output: int) -> tuple[float, float]:
    low, high = output_range(scene.data, output)
    margin = (0.14 if scene.data.is_regression else 0.04) * (high - low)
    return low - margin, high + margin


def _data_marks(scene: Scene, output: int) -> list[Mark]:
    data, (x, rows) = scene.data, scene.line
    seen = observed_along(data, scene.x_input)
    label = "Data" if data.is_regression else "Observed proportion"
    marks = [Mark(Shape.SPECKS, label, GREY, x=seen.x, y=seen.y[:, output])]
    if data.truth:
        marks.append(
            Mark(Shape.DASHED, "True curve", INK, x=x, y=data.truth.function(rows)[:, output])
        )
    return marks


def _curve_marks(fit: Fit, scene: Scene, singles: bool) -> list[list[Mark]]:
    """For each output."""
    marks: list[list[Mark]] = [[] for _ in scene.data.output_names]
    if not (sample := fit.sample()):
        return marks
    (model, draws), (x, rows), level = sample, scene.line, scene.view.level / 100
    summary = band(model, draws, rows, level)
    bands = {f"{scene.view.level:g}% band": summary} if fit.is_posterior else {}
    if bands and model.noise and model.has_mean:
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


def _plot(title: str, scene: Scene, output: int, marks: list[Mark]) -> Plot:
    marks = [*_data_marks(scene, output), *marks]
    return Plot(
        title, scene.x_input, scene.output_labels[output], marks, y_range=_span(scene, output)
    )


def _held(scene: Scene) -> str:
    values = ", ".join(scene.data.value_label(name, scene.held[name]) for name in scene.off_axis)
    return f" Held: {values}." * bool(values)


def curve_chart(fits: list[Fit], scene: Scene) -> Chart:
    by_fit = [_curve_marks(fit, scene, scene.view.single_draws) for fit in fits]
    outputs = range(len(scene.output_labels))
    if scene.layout == "overlay":
        plots = [
            _plot("", scene, each, [m for own in by_fit for m in own[each]]) for each in outputs
        ]
    else:
        pairs = list(zip(fits, by_fit, strict=True))
        plots = [_plot(fit.title, scene, each, own[each]) for each in outputs for fit, own in pairs]
    columns = 3 if scene.layout == "overlay" or len(fits) == 1 else len(fits)
    wider = ", and the wider band of new observations" * scene.data.is_regression
    caption = f"Means with pointwise {scene.view.level:g}% credible bands{wider}.{_held(scene)}"
    return Chart("fit", "Fitted curves", plots, columns, caption, 1.5 if len(plots) == 1 else 1)


def map_chart(fits: list[Fit], scene: Scene) -> Chart:
    data, axes = scene.data, (scene.x_input, scene.y_input)
    rows, places = (
        grid(data, axes, scene.held, MAP_CELLS),
        [data.input_names.index(each) for each in axes],
    )
    (x, y), (seen_x, seen_y) = rows[:, places].T, data.train.inputs[:, places].T
    means, widths = [], []
    for fit in fits:
        sample = fit.sample(share=0.3)
        assert sample
        summary = band(*sample, rows, scene.view.level / 100)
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
            scene.output_labels[scene.output],
            "cividis",
            keyed=False,
            x=x,
            y=y,
            value=summary.mean[:, scene.output],
        )
        width = Mark(
            Shape.IMAGE,
            "Width of band",
            "magma",
            keyed=False,
            x=x,
            y=y,
            value=summary.width[:, scene.output],
        )
        means.append(Plot(fit.title, *axes, [mean, dots]))
        widths += [Plot(fit.title, *axes, [width, dots])] * fit.is_posterior
    return Chart(
        "map", "Prediction over two inputs", means + widths, max(len(fits), 2), _held(scene)
    )


def prior_chart(fits: list[Fit], scene: Scene) -> Chart:
    output, columns = scene.output, []
    for fit in (fit for fit in fits if fit.is_posterior):
        prior = fit.prior or replace(fit, snapshot=None)
        sample = prior.sample()
        summary = band(*sample, scene.line[1], scene.view.level / 100) if sample else None
        span = readable_range(scene.data, output, summary)
        before = _curve_marks(replace(prior, title=fit.title), scene, True)[output]
        edges, bars = np.linspace(*span, SPREAD_BINS + 1), []
        for name, colour, each in (
            ("Prior", GREY, prior),
            (f"Posterior: {fit.title}", fit.colour, fit),
        ):
            if sample := each.sample():
                values = sample[0].pointwise(sample[1], np.array([scene.trace_point]))[0, output]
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
        label = scene.output_labels[output]
        columns.append(
            (
                Plot(f"{fit.title}: prior", scene.x_input, label, before, y_range=span),
                _plot(
                    f"{fit.title}: posterior", scene, output, _curve_marks(fit, scene, True)[output]
                ),
                Plot(f"At {scene.trace_place}", label, "Relative density", bars),
            )
        )
    plots = [plot for row in zip(*columns, strict=True) for plot in row]
    return Chart("prior", "Before and after the data", plots, len(columns), _held(scene))


def units_chart(fits: list[Fit], scene: Scene) -> Chart:
    (x, rows), output, above, below = scene.line, scene.output, [], []
    for fit in fits:
        sample = fit.sample()
        assert sample
        model, draw = sample[0], sample[1][round((len(sample[1]) - 1) * scene.view.draw / 100)]
        units = (
            model.unit_contributions(draw, rows, output)[1].T
            if isinstance(model, NetworkModel)
            else np.empty((0, len(x)))
        )
        marks = [
            Mark(Shape.LINE, f"Unit {place + 1}", shade, keyed=False, x=x, y=units[place])
            for place, shade in enumerate(chain_shades(fit.colour, len(units)))
        ]
        label = scene.output_labels[output] if scene.data.is_regression else "Logit"
        above.append(Plot(f"{fit.title}: weighted units", scene.x_input, label, marks))
        y = model.predict(draw[None], rows)[:, output, 0]
        below.append(_plot("", scene, output, [Mark(Shape.LINE, fit.title, fit.colour, x=x, y=y)]))
    return Chart("units", "Hidden units of one network", above + below, len(fits), _held(scene))

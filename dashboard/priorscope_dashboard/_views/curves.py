"""Fitted curves along one input: in a column for each fit, or overlaid."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, GlyphRenderer, HoverTool, Line, MultiLine, Range1d, VArea
from bokeh.plotting import figure

from priorscope._analysis.bands import Band, observation_band, summarise
from priorscope._analysis.slices import input_range
from priorscope._colours import GREY
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import SINGLE_DRAWS, PlotContext
from priorscope_dashboard._views.clicks import on_single_click
from priorscope_dashboard._views.figures import (
    compact,
    date_in_hover,
    new_figure,
    padded_range,
    show_dates,
    stacked,
)
from priorscope_dashboard._views.observations import Observations
from priorscope_dashboard._views.per_fit import Freshness, PerFit

_COLUMNS = ("x", "mean", "lower", "upper", "new_lower", "new_upper", "truth")
_FARTHEST = 200
HEIGHT = 300  # of all rows together: with the cards and traces, it fills a 768-pixel screen
_LEAST_ROW_HEIGHT = 96
Click = Callable[[int, float, float], None]  # the output, and the place on its plot


class Axes:
    """Makes plots that share their ranges, with the observations drawn in."""

    def __init__(self, context: PlotContext, on_click: Click | None = None) -> None:
        self._context, self._on_click = context, on_click
        self.observations = Observations(context)
        self.time_kind = context.data.coding.time_kind(context.x_input)
        self.x_range = padded_range(*input_range(context.data, context.x_input))
        padding = 0.14 if (not context.data.likelihood.is_categorical) else 0.07
        outputs = range(len(context.output_labels))
        self._y_ranges = [
            padded_range(*context.data.output_range(each), padding) for each in outputs
        ]

    def new_plot(
        self, name: str, output: int, height: int, x_axis: bool, observed: bool = True
    ) -> figure:
        """A plot without the observations gets a vertical range of its own."""
        context = self._context
        plot = new_figure(
            f"{name}-{output}",
            height,
            context.x_input if x_axis else None,
            context.output_labels[output],
            x_range=self.x_range,
            y_range=self._y_ranges[output] if observed else Range1d(),
        )
        show_dates(plot, self.time_kind)
        if observed:
            self.observations.add_to(plot, output)
        if on_click := self._on_click:
            on_single_click(plot, partial(on_click, output))
        return plot


class Curves:
    """One fit's mean, bands and single draws, and any true curve, on a plot for each output.

    `add_glyph` is used because `plot.line` and its like make three glyphs, at thrice the cost.
    """

    def __init__(self, fit: Fit, plots: dict[int, figure], axes: Axes, band_alpha: float) -> None:
        self._sources: dict[int, tuple[ColumnDataSource, ColumnDataSource]] = {}
        self.renderers: list[GlyphRenderer] = []
        for output, plot in plots.items():
            band = ColumnDataSource(
                {name: [] for name in _COLUMNS}, name=f"curve-{fit.key}-{output}"
            )
            draws = ColumnDataSource({"x": [], "y": []}, name=f"draws-{fit.key}-{output}")
            self._sources[output] = band, draws
            title = fit.settings.title if fit.settings else fit.title  # never the user's own text
            tips = [("", title), ("x", "@x{%.4g}"), ("fit", "@mean{%.3g}")]
            if fit.is_posterior:
                tips.append(("band", "@lower{%.3g} to @upper{%.3g}"))
                shading = {"x": "x", "fill_color": fit.colour}
                beneath = (
                    VArea(y1="new_lower", y2="new_upper", fill_alpha=band_alpha / 2, **shading),
                    VArea(y1="lower", y2="upper", fill_alpha=band_alpha, **shading),
                )
                singles = MultiLine(xs="x", ys="y", line_color=fit.colour, line_alpha=0.35)
                self.renderers += [plot.add_glyph(band, each, level="underlay") for each in beneath]
                self.renderers.append(plot.add_glyph(draws, singles))
            dashed = Line(x="x", y="truth", line_color=GREY, line_width=2, line_dash="dashed")
            truth = plot.add_glyph(band, dashed)
            line = plot.add_glyph(
                band, Line(x="x", y="mean", line_color=fit.colour, line_width=2.5)
            )
            formats: dict[str, object] = {f"@{column}": "printf" for column in _COLUMNS}
            if axes.time_kind:
                formats["@x"] = date_in_hover(axes.time_kind)
            plot.add_tools(HoverTool(renderers=[line], tooltips=tips, formatters=formats))
            self.renderers += [truth, line]

    def draw(self, fit: Fit, context: PlotContext, as_prior: bool = False) -> Band | None:
        sample = fit.sample()
        if sample is None:
            for source in itertools.chain(*self._sources.values()):
                source.data = {column: [] for column in source.data}
            return None
        (model, draws), (x, rows), level = sample, context.line, context.view.level / 100
        values = model.pointwise(draws, rows)
        band = summarise(values, level, model.has_mean)
        new = (
            observation_band(model, draws, values, level)
            if fit.is_posterior and not as_prior
            else None
        )
        truth, nothing = context.data.truth, np.full_like(band.mean, np.nan)
        columns = {
            "mean": band.mean,
            "lower": band.lower,
            "upper": band.upper,
            "new_lower": (new or band).lower,
            "new_upper": new.upper if new else band.lower,
            "truth": truth.function(rows) if truth and not as_prior else nothing,
        }
        shown = min(SINGLE_DRAWS, len(draws)) * (context.view.single_draws and fit.is_posterior)
        singles = model.predict(draws[np.linspace(len(draws) - 1, 0, shown).astype(int)], rows)
        for output, (source, single_source) in self._sources.items():
            # A canvas gives up on points that lie millions of pixels away.
            low, high = context.data.output_range(output)
            limits = low - _FARTHEST * (high - low), high + _FARTHEST * (high - low)
            clipped = {
                name: compact(each[:, output].clip(*limits)) for name, each in columns.items()
            }
            source.data = {"x": x, **clipped}
            if shown or len(single_source.data["x"]):
                curves = compact(singles[:, output].T.clip(*limits))
                single_source.data = {"x": [x] * shown, "y": list(curves)}
        return band


class _Column:
    def __init__(self, fit: Fit, axes: Axes, outputs: int) -> None:
        height = max(HEIGHT // outputs, _LEAST_ROW_HEIGHT)
        plots = [
            axes.new_plot(f"plot-{fit.key}", output, height, x_axis=output == outputs - 1)
            for output in range(outputs)
        ]
        self._curves = Curves(fit, dict(enumerate(plots)), axes, band_alpha=0.25)
        self._observations = axes.observations
        self.layout = stacked(plots)

    def draw(self, fit: Fit, context: PlotContext) -> None:
        self._observations.follow(context)
        self._curves.draw(fit, context)


def curve_columns(context: PlotContext, on_click: Click) -> PerFit[_Column]:
    axes = Axes(context, on_click)
    return PerFit(lambda fit: _Column(fit, axes, len(context.output_labels)))


class Overlay:
    def __init__(self, context: PlotContext, on_click: Click) -> None:
        axes, outputs = Axes(context, on_click), len(context.output_labels)
        self._axes, self._observations = axes, axes.observations
        self._plots = [axes.new_plot("overlay", output, HEIGHT, True) for output in range(outputs)]
        self._curves: dict[str, Curves] = {}
        self._shown: list[str] = []
        self._freshness = Freshness()
        cells = [stacked([plot]) for plot in self._plots]
        rows = [
            pn.Row(*cells[at : at + 3], sizing_mode="stretch_width") for at in range(0, outputs, 3)
        ]
        self.layout = pn.Column(*rows, sizing_mode="stretch_width")

    def refresh(self, fits: list[Fit], context: PlotContext) -> bool:
        keys, before = [fit.key for fit in fits], self._shown
        self._shown = keys
        self._observations.follow(context)
        stale = [fit for fit in fits if self._freshness.renew(fit, context)]
        for fit in stale:
            if fit.key not in self._curves:
                self._curves[fit.key] = Curves(
                    fit, dict(enumerate(self._plots)), self._axes, band_alpha=0.17
                )
            self._curves[fit.key].draw(fit, context)
        for key, curves in self._curves.items():
            for renderer in curves.renderers:
                renderer.visible = key in keys
        return keys != before or bool(stale)

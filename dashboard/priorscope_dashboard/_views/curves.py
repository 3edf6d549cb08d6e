"""Fitted curves along one input: in a column for each fit, or overlaid."""

import numpy as np
import panel as pn
from bokeh.models import ColumnDataSource, GlyphRenderer, HoverTool, Range1d
from bokeh.plotting import figure

from priorscope._summaries.bands import summarise
from priorscope._summaries.slices import grid, input_range, observed_along
from priorscope_dashboard._colours import GREY
from priorscope_dashboard._state.fit import Fit
from priorscope_dashboard._state.scene import Scene
from priorscope_dashboard._views.figures import compact, new_figure, padded_range, stacked
from priorscope_dashboard._views.per_fit import Freshness, PerFit

_POINTS = 121
_SINGLE_DRAWS = 20
HEIGHT = 300  # of all rows together: with the cards and traces, it fills a 768-pixel screen
_LEAST_ROW_HEIGHT = 96


class Axes:
    """Makes plots that share their ranges, with the observations and any true curve drawn in."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._observed = observed_along(scene.data, scene.x_input)
        self._x_range = padded_range(*input_range(scene.data, scene.x_input))
        self._y_ranges: list[Range1d] = [padded_range(0, 1, 0.07) for _ in scene.output_labels]

    def new_plot(self, name: str, output: int, height: int, x_axis: bool) -> figure:
        scene, observed = self._scene, self._observed
        plot = new_figure(
            f"{name}-{output}",
            height,
            scene.x_input if x_axis else None,
            scene.output_labels[output],
            x_range=self._x_range,
            y_range=self._y_ranges[output],
        )
        sizes = 2.5 + 5.5 * np.sqrt(observed.cases / observed.cases.max())
        plot.scatter(
            observed.x, observed.y[:, output], size=sizes, color=GREY, alpha=0.6, line_color=None
        )
        if truth := scene.data.truth:
            rows = grid(scene.data, (scene.x_input,), scene.held, _POINTS)
            x, y = rows[:, scene.data.input_names.index(scene.x_input)], truth.function(rows)
            plot.line(x, y[:, output], name="truth", color=GREY, line_width=2, line_dash="dashed")
        return plot


class Curves:
    """One fit's mean, band and single draws, on one plot for each output."""

    def __init__(self, fit: Fit, plots: list[figure], band_alpha: float) -> None:
        empty = ("x", "mean", "lower", "upper")
        self._bands = [
            ColumnDataSource({column: [] for column in empty}, name=f"curve-{fit.key}-{output}")
            for output in range(len(plots))
        ]
        self._draws = [
            ColumnDataSource({"x": [], "y": []}, name=f"draws-{fit.key}-{output}")
            for output in range(len(plots))
        ]
        self.renderers: list[GlyphRenderer] = []
        for plot, band, draws in zip(plots, self._bands, self._draws, strict=True):
            tips = [("", fit.title), ("x", "@x{%.4g}"), ("fit", "@mean{%.3g}")]
            if fit.is_posterior:
                tips.append(("band", "@lower{%.3g} to @upper{%.3g}"))
                self.renderers += [
                    plot.varea(
                        "x",
                        "lower",
                        "upper",
                        source=band,
                        color=fit.colour,
                        alpha=band_alpha,
                        level="underlay",
                    ),
                    plot.multi_line("x", "y", source=draws, color=fit.colour, alpha=0.35),
                ]
            line = plot.line("x", "mean", source=band, color=fit.colour, line_width=2.5)
            formats = {f"@{column}": "printf" for column in empty}
            plot.add_tools(HoverTool(renderers=[line], tooltips=tips, formatters=formats))
            self.renderers.append(line)

    def draw(self, fit: Fit, scene: Scene) -> None:
        sample = fit.sample()
        if sample is None:
            for source in (*self._bands, *self._draws):
                source.data = {column: [] for column in source.data}
            return
        model, draws = sample
        rows = grid(scene.data, (scene.x_input,), scene.held, _POINTS)
        x = rows[:, scene.data.input_names.index(scene.x_input)]
        values = model.predict(draws, rows)
        band = summarise(values, scene.view.level / 100)
        shown = min(_SINGLE_DRAWS, len(draws)) * (scene.view.single_draws and fit.is_posterior)
        picks = np.linspace(len(draws) - 1, 0, shown).astype(int)
        for output, (source, singles) in enumerate(zip(self._bands, self._draws, strict=True)):
            source.data = {
                "x": x,
                "mean": compact(band.mean[:, output]),
                "lower": compact(band.lower[:, output]),
                "upper": compact(band.upper[:, output]),
            }
            if shown or len(singles.data["x"]):
                singles.data = {"x": [x] * shown, "y": list(compact(values[:, output, picks].T))}


class _Column:
    def __init__(self, fit: Fit, axes: Axes, outputs: int) -> None:
        height = max(HEIGHT // outputs, _LEAST_ROW_HEIGHT)
        plots = [
            axes.new_plot(f"plot-{fit.key}", output, height, x_axis=output == outputs - 1)
            for output in range(outputs)
        ]
        self.draw = Curves(fit, plots, band_alpha=0.25).draw
        self.layout = stacked(plots)


def curve_columns(scene: Scene) -> PerFit[_Column]:
    axes = Axes(scene)
    return PerFit(lambda fit: _Column(fit, axes, len(scene.output_labels)))


class Overlay:
    def __init__(self, scene: Scene) -> None:
        axes, outputs = Axes(scene), len(scene.output_labels)
        self._plots = [axes.new_plot("overlay", output, HEIGHT, True) for output in range(outputs)]
        self._curves: dict[str, Curves] = {}
        self._shown: list[str] = []
        self._freshness = Freshness()
        cells = [stacked([plot]) for plot in self._plots]
        rows = [
            pn.Row(*cells[at : at + 3], sizing_mode="stretch_width") for at in range(0, outputs, 3)
        ]
        self.layout = pn.Column(*rows, sizing_mode="stretch_width")

    def refresh(self, fits: list[Fit], scene: Scene) -> bool:
        keys, before = [fit.key for fit in fits], self._shown
        self._shown = keys
        stale = [fit for fit in fits if self._freshness.renew(fit, scene)]
        for fit in stale:
            if fit.key not in self._curves:
                self._curves[fit.key] = Curves(fit, self._plots, band_alpha=0.17)
            self._curves[fit.key].draw(fit, scene)
        for key, curves in self._curves.items():
            for renderer in curves.renderers:
                renderer.visible = key in keys
        return keys != before or bool(stale)

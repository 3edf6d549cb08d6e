"""Draw a chart in Bokeh. New numbers go into the same figures, so zoom survives."""

from html import escape
from typing import Any

import numpy as np
import panel as pn
from bokeh.models import (
    ColumnDataSource,
    FixedTicker,
    PlainText,
    PrintfTickFormatter,
    Range1d,
)

from priorscope._colours import INK
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._views.figures import (
    COLUMN_STYLE,
    Frame,
    Limits,
    compact,
    new_figure,
    plain_title,
    show_dates,
    stacked,
)

_HEIGHT = 190
_LINES = {Shape.LINE: (2.3, 1.0), Shape.FAINT: (1.0, 0.5), Shape.DASHED: (1.6, 1.0)}  # width, alpha
_POINTS = {Shape.DOTS: (8, 1.0, 0.0), Shape.SPECKS: (4.5, 0.6, 0.0), Shape.RINGS: (8, 0.0, 1.0)}
_LAYERS = {
    "areas": ("x", "y", "colour", "alpha"),
    "lines": ("x", "y", "colour", "width", "alpha"),
    "dashes": ("x", "y", "colour", "width", "alpha"),
    "points": ("x", "y", "colour", "size", "fill", "edge"),
    "texts": ("x", "y", "colour", "text"),
}
_KEY_STYLES = {Shape.DASHED: "dashed", Shape.DOTS: "dot", Shape.SPECKS: "dot", Shape.RINGS: "ring"}
_CORNERS = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) * 0.47


def _entries(mark: Mark, ink: str) -> list[tuple[str, tuple[Any, ...]]]:
    """The mark as rows of the layers' data sources."""
    colour, shape = ink if mark.colour == INK else mark.colour, mark.shape
    if shape in _LINES:
        layer = "dashes" if shape is Shape.DASHED else "lines"
        return [(layer, (mark["x"], compact(mark["y"]), colour, *_LINES[shape]))]
    if shape in _POINTS:
        return [
            ("points", (*at, colour, *_POINTS[shape]))
            for at in zip(mark["x"], mark["y"], strict=True)
        ]
    if shape is Shape.BAND:
        x, y = np.r_[mark["x"], mark["x"][::-1]], np.r_[mark["lower"], mark["upper"][::-1]]
        return [("areas", (x, compact(y), colour, 0.22))]
    if shape is Shape.WHISKERS:
        ends = zip(mark["x"], mark["lower"], mark["upper"], strict=True)
        return [
            ("lines", (compact([x, x]), compact([low, high]), colour, 1.2, 0.8))
            for x, low, high in ends
        ]
    entries: list[tuple[str, tuple[Any, ...]]] = []
    for x, y, value in zip(mark["x"], mark["y"], mark["value"], strict=True):
        square = compact(x + _CORNERS[0]), compact(y + _CORNERS[1])
        entries += [
            ("areas", (*square, colour, 0.08 + 0.55 * value)),
            ("texts", (x, y, ink, f"{value:.0%}")),
        ]
    return entries


def _extent(plot: Plot, *columns: str) -> Limits | None:
    parts = [mark[name] for mark in plot.marks for name in columns if name in mark.columns]
    values = np.concatenate([[], *parts])
    values = values[np.isfinite(values)]
    return (values.min(), values.max()) if len(values) else None


def _frame_of(plot: Plot) -> object:
    return (
        plot.x_label,
        plot.y_label,
        plot.x_range,
        plot.y_range,
        plot.x_ticks,
        plot.y_ticks,
        plot.log_x,
        plot.x_time,
    )


class _Figure:
    def __init__(self, name: str, plot: Plot, height: int) -> None:
        self.frame = _frame_of(plot)
        ranges = {
            name: Range1d(*span)
            for name, span in {"x_range": plot.x_range, "y_range": plot.y_range}.items()
            if span
        }
        scale = "log" if plot.log_x else "linear"
        figure = new_figure(name, height, plot.x_label, plot.y_label, x_axis_type=scale, **ranges)
        self._ranges = Frame(figure)
        self._title = figure.title = plain_title(" ")
        for axis, ticks in (figure.xaxis, plot.x_ticks), (figure.yaxis, plot.y_ticks):
            if ticks:
                axis.ticker, axis.formatter = (
                    FixedTicker(ticks=list(ticks)),
                    PrintfTickFormatter(format="%d"),
                )
                axis.major_label_overrides = {at: PlainText(text) for at, text in ticks.items()}
        show_dates(figure, plot.x_time)
        figure.grid.visible = not plot.y_ticks
        self._sources = sources = {
            layer: ColumnDataSource({column: [] for column in columns}, name=f"{name}-{layer}")
            for layer, columns in _LAYERS.items()
        }
        figure.patches(
            "x",
            "y",
            source=sources["areas"],
            fill_color="colour",
            fill_alpha="alpha",
            line_color=None,
        )
        stroke = {"line_color": "colour", "line_width": "width", "line_alpha": "alpha"}
        figure.multi_line("x", "y", source=sources["lines"], **stroke)
        figure.multi_line("x", "y", source=sources["dashes"], line_dash="dashed", **stroke)
        figure.scatter(
            "x",
            "y",
            source=sources["points"],
            size="size",
            color="colour",
            fill_alpha="fill",
            line_alpha="edge",
            line_width=2,
        )
        if plot.y_ticks:
            centred = {"text_align": "center", "text_baseline": "middle"}
            size = f"{min(14, 80 // len(plot.y_ticks))}px"
            figure.text(
                "x",
                "y",
                "text",
                source=sources["texts"],
                text_color="colour",
                text_font_size=size,
                **centred,
            )
        self.layout = stacked([figure])

    def draw(self, plot: Plot, ink: str) -> None:
        self._title.text = plain_title(plot.title or " ").text
        self._ranges.fit(
            x=None if plot.x_range else _extent(plot, "x"),
            y=None if plot.y_range else _extent(plot, "y", "lower", "upper"),
        )
        entries = [entry for mark in plot.marks for entry in _entries(mark, ink)]
        for layer, columns in _LAYERS.items():
            rows = [row for own, row in entries if own == layer]
            if rows or self._sources[layer].data["x"]:
                self._sources[layer].data = {
                    name: [row[at] for row in rows] for at, name in enumerate(columns)
                }


class ChartView:
    def __init__(self) -> None:
        self._heading = Markup(sizing_mode="stretch_width", margin=(0, 8))
        self._key = Markup(sizing_mode="stretch_width", margin=(0, 8, 4, 8))
        self._grid = pn.Column(sizing_mode="stretch_width", margin=0)
        self._figures: list[_Figure] = []
        self.layout = pn.Column(
            self._heading, self._grid, self._key, sizing_mode="stretch_width", margin=0
        )

    def draw(self, chart: Chart, ink: str, heading: bool) -> None:
        before, height = self._figures, int(_HEIGHT * chart.height)
        self._figures = [
            before[at]
            if at < len(before) and before[at].frame == _frame_of(plot)
            else _Figure(f"{chart.name}-{at}", plot, height)
            for at, plot in enumerate(chart.plots)
        ]
        for figure, plot in zip(self._figures, chart.plots, strict=True):
            figure.draw(plot, ink)
        if self._figures != before:
            cells = [figure.layout for figure in self._figures]
            columns = chart.columns if len(cells) > 1 else min(chart.columns, 2)
            cells += [
                pn.Column(styles=COLUMN_STYLE, sizing_mode="stretch_width")
                for _ in range(-len(cells) % columns)
            ]
            self._grid.objects = [
                pn.Row(*cells[at : at + columns], sizing_mode="stretch_width", margin=0)
                for at in range(0, len(cells), columns)
            ]
        self._heading.html = f'<h2 class="heading">{escape(chart.title)}</h2>' * heading
        entries = (
            f'<span><i class="tinted {_KEY_STYLES.get(mark.shape, "line")}" '
            f'style="--colour: {ink if mark.colour == INK else mark.colour}"></i>'
            f"{escape(mark.label)}</span>"
            for mark in chart.legend()
        )
        self._key.html = (
            f'<p class="key">{"".join(entries)}</p><p class="muted">{escape(chart.caption)}</p>'
        )

"""Draw a chart as SVG or PNG with Matplotlib, which needs no browser."""

import io
import math
import textwrap
import threading
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, DateFormatter
from matplotlib.figure import Figure

from priorscope._cancelling import stop_if_cancelled
from priorscope._colours import GREY, INK
from priorscope._plots.chart import Chart, Facet, Mark
from priorscope._tables import TimeKind

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a column's name may hold dollar signs
    "svg.fonttype": "none",  # text stays text, to be searched and edited
    "svg.hashsalt": "priorscope",
}
_INCHES_ACROSS, _INCHES_UP, _INCHES_OF_LABELS = 2.9, 1.7, 0.45
_MOST_RUNS_ACROSS = 4  # further ones wrap into bands beneath
_POINTS_PER_PIXEL = 0.65
_LONGEST_ROW_LABEL = 50  # letters on one line
_MARKERS: dict[str, dict[str, Any]] = {
    "": {"linewidths": 0},
    "ring": {"facecolors": "white", "linewidths": 1},
    "cross": {"marker": "x"},
    "tick": {"marker": "|"},
}
_style_lock = threading.Lock()  # Matplotlib's style is one for the whole process
# A lasting filter, since `warnings.catch_warnings` is not safe in threads.
warnings.filterwarnings("ignore", "Glyph .* missing", module=__name__)


def draw(chart: Chart, form: str) -> bytes:
    """`form` is "svg" or "png"."""
    content = io.BytesIO()
    with _style_lock, mpl.rc_context(_STYLE):
        metadata = {"Date": None} if form == "svg" else None
        _figure(chart).savefig(content, format=form, dpi=300, metadata=metadata)
    return content.getvalue()


def _plain(text: str, width: int = 36) -> str:
    """Control characters are not allowed in SVG, and long names would squeeze the plots."""
    return textwrap.fill("".join(c if c.isprintable() else " " for c in text), width, max_lines=3)


def _figure(chart: Chart) -> Figure:
    facets, legend = list(chart.facets()), chart.legend()
    columns = max(1, min(chart.columns, len(facets)))
    heights = [each.height for each in facets if each.column == 0] or [1.0]
    rows = len(heights)
    bands = math.ceil(columns / _MOST_RUNS_ACROSS) if chart.headings else 1
    columns = math.ceil(columns / bands)
    heights *= bands
    letters = [len(text) for plot in chart.plots for text in (plot.y_ticks or {}).values()]
    margin = max(0.8, 0.06 * min(max(letters), _LONGEST_ROW_LABEL)) if letters else 0
    width = max((_INCHES_ACROSS + margin) * columns, 5.2)
    longest = max((len(mark.label) for mark in legend), default=0)
    across = max(1, int(width / (0.7 + 0.068 * min(longest, 60))))
    note = textwrap.wrap(_plain(chart.note, 10**6), int(15 * width))
    height = sum(_INCHES_UP * each + _INCHES_OF_LABELS for each in heights)
    height += 0.3 + 0.22 * (math.ceil(len(legend) / across) + len(note))
    figure = Figure(figsize=(width, height), layout="constrained")
    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    for facet in facets:
        stop_if_cancelled()
        band, column = divmod(facet.column, columns)
        axes = figure.add_subplot(grid[band * rows + facet.row, column])
        if band and not column:
            facet = facet._replace(y_label=facets[facet.row * chart.columns].y_label)
        for mark in facet.plot.marks:
            _draw_mark(axes, mark)
        _label(axes, facet, chart)
    if note:
        figure.suptitle("\n".join(note), fontsize=8.5)
    if legend:
        empty: dict[str, Any] = {"x": [], "y": [], "lower": [], "upper": []}
        samples = [_draw_mark(axes, Mark(each.shape, "", each.colour, **empty)) for each in legend]
        labels = [_plain(mark.label, 60) for mark in legend]
        figure.legend(samples, labels, loc="outside lower center", ncols=across, frameon=False)
    return figure


def _label(axes: Axes, facet: Facet, chart: Chart) -> None:
    plot = facet.plot
    heading = chart.headings[facet.column] if chart.headings and facet.row == 0 else ""
    lines = heading, facet.title, plot.subtitle
    axes.set_title("\n".join(_plain(line, 42) for line in lines if line))
    axes.text(0.5, 0.5, _plain(plot.note), transform=axes.transAxes, ha="center", color=GREY)
    if plot.is_blank or not plot.has_axes:
        axes.set(xlim=plot.limits[0], ylim=plot.limits[1])
        axes.set_axis_off()
        return
    axes.set_xscale("log" if plot.log_x else "linear")
    axes.minorticks_off()
    labels = plot.x_label, plot.y_label
    for axis, ticks, label in zip((axes.xaxis, axes.yaxis), plot.ticks, labels, strict=True):
        if ticks is not None:
            letters = _LONGEST_ROW_LABEL if axis is axes.yaxis else 22
            axis.set_ticks(list(ticks), [_plain(text, letters) for text in ticks.values()])
        elif kind := chart.time_kinds.get(label):  # Matplotlib too counts days since 1970
            axis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=5))
            is_clock = kind is TimeKind.CLOCK
            axis.set_major_formatter(
                DateFormatter("%H:%M") if is_clock else ConciseDateFormatter(locator)
            )
    axes.set(xlim=plot.limits[0], ylim=plot.limits[1], ylabel=_plain(facet.y_label, 28))
    axes.set_xlabel(_plain(plot.x_label) if facet.has_x_axis else "")
    axes.tick_params(labelbottom=facet.has_x_axis)


def _draw_mark(axes: Axes, mark: Mark) -> Any:
    kind, size, alpha, pattern = mark.style
    paint: dict[str, Any] = {
        "color": "black" if mark.colour == INK else mark.colour,
        "alpha": alpha,
    }
    if kind == "line":
        dashes = pattern or "solid"
        return axes.plot(*mark.outline(), lw=size * _POINTS_PER_PIXEL, ls=dashes, **paint)[0]
    if kind == "area":
        return axes.fill_between(mark["x"], mark["lower"], mark["upper"], linewidth=0, **paint)
    if kind == "point":
        areas = (mark.sizes() * _POINTS_PER_PIXEL) ** 2
        return axes.scatter(
            mark["x"], mark["y"], areas if len(areas) else 16, **paint, **_MARKERS[pattern]
        )
    if kind == "text":
        place: dict[str, Any] = {"ha": pattern, "va": "center", "fontsize": 8}
        return axes.text(mark["x"][0], mark["y"][0], _plain(mark.label), **place, **paint)
    return _draw_cells(axes, mark) if kind == "cells" else _draw_image(axes, mark)


def _draw_cells(axes: Axes, mark: Mark) -> None:
    for x, y, value in zip(mark["x"], mark["y"], mark["value"], strict=True):
        axes.bar(x, 0.94, 0.94, y - 0.47, color=mark.colour, alpha=0.06 + 0.6 * value)
        size = min(9, 42 / max(mark["x"].max(), len(mark["x"])))
        axes.text(x, y, f"{value:.0%}", ha="center", va="center", fontsize=size)


def _draw_image(axes: Axes, mark: Mark) -> None:
    side, (low, high) = math.isqrt(len(mark["x"])), mark.limits or (None, None)
    x, y, values = (np.reshape(mark[name], (side, side)) for name in ("x", "y", "value"))
    mesh = axes.pcolormesh(x, y, values, cmap=mark.colour, vmin=low, vmax=high, rasterized=True)
    axes.figure.colorbar(mesh, ax=axes, label=_plain(mark.label, 28))

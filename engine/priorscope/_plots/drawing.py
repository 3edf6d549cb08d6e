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

from priorscope._colours import INK
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._tables.dates import TimeKind

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a column's name may hold dollar signs
    "svg.fonttype": "none",  # text stays text, to be searched and edited
    "svg.hashsalt": "priorscope",
}
_PLOT_INCHES = (2.9, 2.1)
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
    columns = max(1, min(chart.columns, len(chart.plots)))
    rows, legend = max(1, -(-len(chart.plots) // columns)), chart.legend()
    width = max(_PLOT_INCHES[0] * columns + 1.4 * any(p.y_ticks for p in chart.plots), 5.2)
    longest = max((len(mark.label) for mark in legend), default=0)
    across = max(1, int(width / (0.7 + 0.068 * min(longest, 60))))
    height = _PLOT_INCHES[1] * chart.height * rows + 0.3 + 0.22 * math.ceil(len(legend) / across)
    figure = Figure(figsize=(width, height), layout="constrained")
    handles: dict[Mark, Any] = {}
    for place, plot in enumerate(chart.plots, start=1):
        axes = figure.add_subplot(rows, columns, place)
        handles |= {mark: _draw_mark(axes, mark) for mark in plot.marks}
        _label(axes, plot)
    if legend:
        labels = [_plain(mark.label, 60) for mark in legend]
        entries = [handles[mark] for mark in legend]
        figure.legend(entries, labels, loc="outside lower center", ncols=across, frameon=False)
    return figure


def _label(axes: Axes, plot: Plot) -> None:
    axes.set(title=_plain(plot.title), xlabel=_plain(plot.x_label), ylabel=_plain(plot.y_label, 28))
    if plot.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    for axis, ticks in (axes.xaxis, plot.x_ticks), (axes.yaxis, plot.y_ticks):
        if ticks:
            axis.set_ticks(list(ticks), [_plain(text) for text in ticks.values()])
    for axis, kind in (axes.xaxis, plot.x_time), (axes.yaxis, plot.y_time):
        if kind:  # Matplotlib too counts days since 1970
            locator = AutoDateLocator(minticks=2, maxticks=5)
            axis.set_major_locator(locator)
            is_clock = kind is TimeKind.CLOCK
            axis.set_major_formatter(
                DateFormatter("%H:%M") if is_clock else ConciseDateFormatter(locator)
            )
    if plot.x_range:
        axes.set_xlim(plot.x_range)
    if plot.y_range:
        axes.set_ylim(plot.y_range)


def _draw_mark(axes: Axes, mark: Mark) -> Any:
    colour = "black" if mark.colour == INK else mark.colour
    styles: dict[Shape, dict[str, Any]] = {
        Shape.LINE: {"linewidth": 1.6},
        Shape.DASHED: {"linewidth": 1.1, "linestyle": "--"},
        Shape.FAINT: {"linewidth": 0.6, "alpha": 0.55},
        Shape.DOTS: {"linestyle": "", "marker": "o", "markersize": 4.5},
        Shape.SPECKS: {"linestyle": "", "marker": "o", "markersize": 2.8, "alpha": 0.6, "mew": 0},
        Shape.RINGS: {"linestyle": "", "marker": "o", "markersize": 5, "markerfacecolor": "white"},
    }
    if mark.shape in styles:
        return axes.plot(mark["x"], mark["y"], color=colour, **styles[mark.shape])[0]
    if mark.shape is Shape.BAND:
        return axes.fill_between(
            mark["x"], mark["lower"], mark["upper"], color=colour, alpha=0.22, linewidth=0
        )
    if mark.shape is Shape.WHISKERS:
        return axes.vlines(mark["x"], mark["lower"], mark["upper"], color=colour, linewidth=1)
    if mark.shape is Shape.SPANS:
        return axes.hlines(mark["y"], mark["lower"], mark["upper"], color=colour, linewidth=1.6)
    return _draw_cells(axes, mark, colour) if mark.shape is Shape.CELLS else _draw_image(axes, mark)


def _draw_cells(axes: Axes, mark: Mark, colour: str) -> None:
    for x, y, value in zip(mark["x"], mark["y"], mark["value"], strict=True):
        axes.bar(x, 0.94, 0.94, y - 0.47, color=colour, alpha=0.06 + 0.6 * value)
        size = min(9, 42 / max(mark["x"].max(), len(mark["x"])))
        axes.text(x, y, f"{value:.0%}", ha="center", va="center", fontsize=size)


def _draw_image(axes: Axes, mark: Mark) -> None:
    side = math.isqrt(len(mark["x"]))
    x, y, values = (np.reshape(mark[name], (side, side)) for name in ("x", "y", "value"))
    mesh = axes.pcolormesh(x, y, values, cmap=mark.colour, rasterized=True)
    axes.figure.colorbar(mesh, ax=axes, label=_plain(mark.label, 28))

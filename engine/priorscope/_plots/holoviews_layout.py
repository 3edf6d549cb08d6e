"""A chart as a HoloViews layout, for a notebook to show, restyle and compose."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from priorscope._colours import INK
from priorscope._plots.chart import Chart, Facet, Mark
from priorscope._tables import spell_dates, to_whole_seconds

_WIDTH, _HEIGHT, _HEIGHT_OF_LABELS = 300, 190, 70
_MARKERS: dict[str, dict[str, Any]] = {
    "": {},
    "ring": {"fill_color": "white"},
    "cross": {"marker": "x"},
    "tick": {"marker": "dash", "angle": 90},
}


def _literal(text: str) -> str:
    """Bokeh reads `$$` as mathematics."""
    return text.replace("$$", "$\u200b$")


def as_holoviews(charts: Sequence[Chart]) -> Any:
    """The plots of one chart as a layout, or those of several, one chart below another."""
    import holoviews as hv  # slow to import
    import holoviews.plotting.bokeh  # registers the backend without loading a notebook extension

    columns = max(1, *(min(chart.columns, len(chart.plots)) for chart in charts))
    cells: list[Any] = []
    for chart in charts:
        for facet in chart.facets():
            cells += [hv.Empty()] * (-len(cells) % columns if facet.column == 0 else 0)
            cells.append(_overlay(hv, facet, chart) if facet.plot.marks else _gap(hv, facet))
    note = _literal(" ".join(dict.fromkeys(chart.note for chart in charts))).strip()
    layout = hv.Layout(cells).cols(columns)
    return layout.opts(shared_axes=False, title=_unformatted(note), backend="bokeh")


def _gap(hv: Any, facet: Facet) -> Any:
    note = hv.Text(0, 0, _literal(facet.plot.note), fontsize=9)
    return note.opts(xaxis=None, yaxis=None, width=_WIDTH, height=60, backend="bokeh")


def _unformatted(title: str) -> str:
    return title.replace("{", "{{").replace("}", "}}")


def _overlay(hv: Any, facet: Facet, chart: Chart) -> Any:
    plot = facet.plot
    heading = chart.headings[facet.column] if chart.headings and facet.row == 0 else ""
    options: dict[str, Any] = {
        "title": _unformatted(_literal(": ".join(filter(None, [heading, plot.title])))),
        "width": _WIDTH if chart.columns > 1 else 2 * _WIDTH,
        "yticks": 3 if facet.height < 0.5 else 5,
        "fontsize": {"title": 10},
        "height": int(_HEIGHT * facet.height + _HEIGHT_OF_LABELS),
        "logx": plot.log_x,
        "show_legend": False,
    }
    if not plot.has_axes:
        options |= {"xaxis": None, "yaxis": None}
    labels = plot.x_label, plot.y_label
    for axis, label, limits, ticks in zip("xy", labels, plot.limits, plot.ticks, strict=True):
        options |= {f"{axis}label": _literal(label), f"{axis}lim": limits}
        if kind := chart.time_kinds.get(label):
            days = np.unique(np.linspace(*limits, 5)[1::2].round(0 if np.ptp(limits) > 4 else 4))
            ticks = dict(zip(days.tolist(), spell_dates(to_whole_seconds(days), kind), strict=True))
        if ticks:
            options[f"{axis}ticks"] = [(at, _literal(text)) for at, text in ticks.items()]
    elements = [_element(hv, mark).relabel(mark.label) for mark in plot.marks]
    return hv.Overlay(elements).opts(**options, backend="bokeh")


def _element(hv: Any, mark: Mark) -> Any:
    kind, size, alpha, pattern = mark.style
    colour = "black" if mark.colour == INK else mark.colour
    paint = {"color": colour, "alpha": alpha, "backend": "bokeh"}
    if kind == "line":
        return hv.Curve(mark.outline()).opts(line_width=size, line_dash=pattern or "solid", **paint)
    if kind == "area":
        return hv.Area(mark.columns, "x", ["lower", "upper"]).opts(line_alpha=0, **paint)
    if kind == "point":
        points = hv.Scatter((*mark.outline(), mark.sizes()), "x", ["y", "size"])
        return points.opts(size="size", **paint, **_MARKERS[pattern])
    if kind == "text":
        return hv.Text(mark["x"][0], mark["y"][0], _literal(mark.label), 9, halign=pattern)
    if kind == "cells":
        texts = [f"{value:.0%}" for value in mark["value"]]
        return hv.Labels((*mark.outline(), texts)).opts(text_color=colour, backend="bokeh")
    side = math.isqrt(len(mark["x"]))
    mesh = hv.QuadMesh((mark["x"][:side], mark["y"][::side], mark["value"].reshape(side, side)))
    return mesh.opts(cmap=mark.colour, clim=mark.limits, colorbar=True, backend="bokeh")

"""Charts in the browser. Each is one Bokeh plot, with its facets laid out inside it.

A Bokeh model for every axis and glyph is what makes a page slow, so the server has none. It sends
each chart's numbers as they are, and the browser fits them to its width and to any zoom.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bokeh.palettes import Cividis256, Magma256, RdBu11

from priorscope._arrays import Floats
from priorscope._plots import Chart, Facet, Grip, Mark, Table
from priorscope._tables import TimeKind
from priorscope_dashboard._html import render

_PLACING = ("name", "columns", "runs", "heading", "is_aside", "fills")
_COLOUR_MAPS = {"cividis": Cividis256[::15], "magma": Magma256[::15], "RdBu_r": RdBu11}


class _Numbers:
    """Every distinct array of a picture, by a name that follows from its content."""

    def __init__(self) -> None:
        self.arrays: dict[str, bytes] = {}

    def add(self, values: Floats) -> str:
        content = values.astype("<f8", copy=False).tobytes()
        name = f"{hash(content):x}"
        self.arrays[name] = content
        return name


def _mark(mark: Mark, numbers: _Numbers) -> dict[str, Any]:
    described: dict[str, Any] = {"shape": mark.shape, "label": mark.label, "colour": mark.colour}
    described["style"] = mark.style
    described["columns"] = {name: numbers.add(values) for name, values in mark.columns.items()}
    if mark.style.kind == "point" and mark.columns:
        described["columns"]["size"] = numbers.add(mark.sizes())
    if mark.limits:
        described["limits"] = mark.limits
    if mark.style.kind == "image":
        described["colours"] = _COLOUR_MAPS[mark.colour]
    return described


def _axis(chart: Chart, facet: Facet, which: int) -> dict[str, Any]:
    """Axes with the same `zoom` are zoomed together, and stay so while it remains the same."""
    plot = facet.plot
    label, ticks = (plot.x_label, plot.y_label)[which], plot.ticks[which]
    across = plot.x_range or (facet.column, plot.x_label or facet.row)
    up = plot.y_range if plot.output is not None else (facet.row, facet.column, plot.title)
    zoom = [(plot.x_label, across), (plot.y_label, up)][: which + 1]
    return {
        "label": label,
        "limits": plot.limits[which],
        "ticks": None if ticks is None else list(ticks.items()),
        "is_log": plot.log_x and which == 0,
        "time": chart.time_kinds.get(label),
        "is_clock": chart.time_kinds.get(label) is TimeKind.CLOCK,
        "zoom": f"{chart.name} {zoom}",
    }


def _has_axes_of_data(facet: Facet) -> bool:
    """Whether its axes are the data's columns, which stay as they are from one run to the next."""
    plot = facet.plot
    return plot.output is not None or any(mark.style.kind == "image" for mark in plot.marks)


def _grip(grip: Grip) -> dict[str, Any]:
    """JSON has no infinity."""
    ends = {"low": grip.low, "high": grip.high}
    return grip._asdict() | {name: at if math.isfinite(at) else None for name, at in ends.items()}


def _facet(chart: Chart, facet: Facet, numbers: _Numbers) -> dict[str, Any]:
    plot, axes = facet.plot, {"x": _axis(chart, facet, 0), "y": _axis(chart, facet, 1)}
    own: dict[str, Any] = {
        "plot": None,
        "note": plot.note,
        "subtitle": plot.subtitle,
        "output": plot.output,
        "is_blank": plot.is_blank,
        "has_axes_of_data": _has_axes_of_data(facet),
    }
    own["has_axes"] = plot.has_axes
    own["belief_output"] = plot.belief_output
    own["grips"] = [_grip(grip) for grip in plot.grips]
    return facet._asdict() | own | axes | {"marks": [_mark(each, numbers) for each in plot.marks]}


class Placed(NamedTuple):
    """A part of a view, in the page's grid."""

    name: str
    content: Chart | Table | str  # text is HTML
    columns: tuple[int, int] | None = None  # its first from 0, and how many. By default, all.
    runs: Sequence[str] = ()  # the keys of the fits in it
    heading: str = ""
    has_headings: bool = False  # over its columns, which the cards otherwise stand for
    has_caption: bool = False
    is_aside: bool = False  # in the column of text beside the plots
    fills: bool = False  # it grows or shrinks, with any others that do, to fill the window


class Picture(NamedTuple):
    parts: str  # JSON, in which each array is given by its name
    arrays: Mapping[str, bytes]

    def arrays_beyond(self, earlier: "Picture | None") -> dict[str, bytes]:
        """Those that a browser lacks while it shows an earlier picture."""
        known = earlier.arrays if earlier else {}
        return {name: content for name, content in self.arrays.items() if name not in known}


def _part(placed: Placed, numbers: _Numbers) -> dict[str, Any]:
    content = placed.content
    described = {name: getattr(placed, name) for name in _PLACING}
    if isinstance(content, Table):
        content = render("tables", tables=[content] if len(content.frame) else [])
    if isinstance(content, str):
        return described | {"html": content}
    return described | {
        "title": content.title,
        "across": content.columns,
        "headings": content.headings if placed.has_headings else (),
        "facets": [_facet(content, facet, numbers) for facet in content.facets()],
        "html": render("chart_text", chart=content, is_captioned=placed.has_caption),
    }


def picture_of(parts: Sequence[Placed], columns: int = 1) -> Picture:
    """Making it takes a while, and needs no particular thread."""
    numbers = _Numbers()
    described = {"columns": columns, "parts": [_part(part, numbers) for part in parts]}
    return Picture(json.dumps(described, separators=(",", ":")), numbers.arrays)

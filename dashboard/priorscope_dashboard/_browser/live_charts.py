"""Charts in the browser. Each is one Bokeh plot, with its facets laid out inside it.

A Bokeh model for every axis and glyph is what makes a page slow, so the server has none. It sends
each chart's numbers as they are, and the browser fits them to its width and to any zoom.
"""

import base64
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import param
from bokeh.palettes import Cividis256, Magma256
from panel.custom import JSComponent

from priorscope._arrays import Floats
from priorscope._plots import STYLES, Chart, Facet, Mark, Table
from priorscope._tables import TimeKind
from priorscope_dashboard._browser.live_html import STYLE_SHEET
from priorscope_dashboard._html import render

_COLOUR_MAPS = {"cividis": Cividis256[::15], "magma": Magma256[::15]}
Click = Callable[[int, float, float], None]  # the output, and the place on its plot


class _Numbers:
    """Every array of a picture in one buffer, with each distinct array there once."""

    def __init__(self) -> None:
        self.places: dict[bytes, tuple[int, int]] = {}
        self._count = 0

    def add(self, values: Floats) -> tuple[int, int]:
        content = values.astype("<f8", copy=False).tobytes()
        if content not in self.places:
            self.places[content] = self._count, self._count + len(values)
            self._count += len(values)
        return self.places[content]


def _mark(mark: Mark, numbers: _Numbers) -> dict[str, Any]:
    described: dict[str, Any] = {"shape": mark.shape, "label": mark.label, "colour": mark.colour}
    described["columns"] = {name: numbers.add(values) for name, values in mark.columns.items()}
    if mark.style.kind == "point" and mark.columns:
        described["columns"]["size"] = numbers.add(mark.sizes())
    if mark.style.kind == "image":
        described |= {"limits": mark.limits, "colours": _COLOUR_MAPS[mark.colour]}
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


def _facet(chart: Chart, facet: Facet, numbers: _Numbers) -> dict[str, Any]:
    plot, axes = facet.plot, {"x": _axis(chart, facet, 0), "y": _axis(chart, facet, 1)}
    own = {"plot": None, "note": plot.note, "output": plot.output, "is_blank": plot.is_blank}
    return facet._asdict() | own | axes | {"marks": [_mark(each, numbers) for each in plot.marks]}


def _part(part: Chart | Table, numbers: _Numbers, study: str | None) -> dict[str, Any]:
    if isinstance(part, Table):
        return {"below": render("tables", tables=[part] if len(part.frame) else [])}
    facets = [_facet(part, facet, numbers) for facet in part.facets()]
    html = render("chart_text", chart=part, is_captioned=study is not None)
    names = {"title": part.title, "heading": "" if study in (None, part.title) else part.title}
    return names | {"columns": part.columns, "facets": facets, "below": html}


def picture_of(parts: Sequence[Chart | Table], study: str | None = None) -> str:
    """What `LiveCharts` shows. Under a `study`, which is its title, charts get headings too."""
    numbers = _Numbers()
    described = [{"name": part.name} | _part(part, numbers, study) for part in parts]
    content = base64.b64encode(b"".join(numbers.places)).decode()
    return json.dumps({"parts": described, "numbers": content}, separators=(",", ":"))


class LiveCharts(JSComponent):
    picture = param.String(picture_of([]))
    mark_styles = param.Dict({shape: style._asdict() for shape, style in STYLES.items()})
    is_dark = param.Boolean(False)

    _stylesheets: ClassVar[list[str]] = [STYLE_SHEET]
    _esm = "\n".join(
        Path(__file__).with_name(f"{name}.js").read_text("utf-8")
        for name in ("chart_axes", "chart_layers", "chart_pointer", "live_charts")
    )

    def __init__(self, on_click: Click | None = None, **parameters: Any) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0, **parameters)
        self._on_click = on_click

    def _handle_msg(self, click: dict[str, float]) -> None:
        if self._on_click:
            self._on_click(int(click["output"]), float(click["x"]), float(click["y"]))

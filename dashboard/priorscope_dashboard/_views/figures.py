"""The look and behaviour that all live plots share."""

from typing import Any

import numpy as np
import panel as pn
from bokeh.events import DoubleTap, RangesUpdate
from bokeh.models import (
    BoxZoomTool,
    CustomJS,
    CustomJSHover,
    CustomJSTicker,
    CustomJSTickFormatter,
    DatetimeTicker,
    PlainText,
    Range,
    Range1d,
    Title,
)
from bokeh.plotting import figure
from numpy.typing import ArrayLike, NDArray

from priorscope._tables.dates import TimeKind

LEFT_MARGIN = 58
_TICKS_HEIGHT, _LABEL_HEIGHT = 20, 28
# Equal shares of a row, so that cards, curves, traces and tables line up.
COLUMN_STYLE = {"flex": "1 1 0", "min-width": "0"}
Limits = tuple[float, float]
_NOTE_ZOOM = """
for (const range of [cb_obj.origin.x_range, cb_obj.origin.y_range]) {
  const { start, end, reset_start, reset_end } = range
  range._zoom = start === reset_start && end === reset_end ? null : { start, end }
}
"""
_DATE_TICKS = """
const { start, end } = cb_data
const times = dates.get_ticks_no_defaults(start * 864e5, end * 864e5, 0, 3).major
const inside = times.map((time) => time / 864e5).filter((day) => start <= day && day <= end)
return inside.filter((_, at) => at % Math.ceil(inside.length / 3) === 0)
"""
_DATE_LABEL = """
const spell = (day) => new Date(Math.round(day * 864e5)).toISOString()
const all = (ending) => ticks.every((day) => spell(day).endsWith(`${ending}.000Z`))
const needless = ["-01-01T00:00:00", "-01T00:00:00", "T00:00:00", ":00"].find(all) ?? ""
const end = 19 - needless.length
return spell(tick).slice(is_clock ? 11 : 0, is_clock ? Math.max(end, 16) : end).replace("T", "\\n")
"""


def new_figure(
    name: str, height: int, x_label: str | None, y_label: str | None, **options: Any
) -> figure:
    """Drag zooms, and a double click resets. Labels are plain text, so `$$` is not maths.

    An empty `x_label` gives ticks alone, and None gives no axis.
    """
    below = 6 if x_label is None else _TICKS_HEIGHT + _LABEL_HEIGHT * bool(x_label)
    zoom = BoxZoomTool()
    plot = figure(
        name=name,
        height=height + below,
        sizing_mode="stretch_width",
        tools=[zoom],
        active_drag=zoom,
        toolbar_location=None,
        min_border_left=LEFT_MARGIN,
        min_border_right=10,
        min_border_top=4,
        min_border_bottom=below,
        **{"x_range": Range1d(), "y_range": Range1d()} | options,
    )
    keep_zoom_in_browser(plot.x_range, plot.y_range)
    plot.js_on_event(DoubleTap, CustomJS(code="cb_obj.origin.reset.emit()"))
    plot.xaxis.visible = x_label is not None
    plot.xaxis.axis_label = PlainText(x_label) if x_label else None
    for axis in plot.axis:
        axis.update(major_tick_out=0, minor_tick_out=0, major_label_standoff=4)
    plot.yaxis.axis_label = PlainText(y_label) if y_label else None
    plot.yaxis.ticker.desired_num_ticks = 3
    plot.xaxis.ticker.desired_num_ticks = 5
    return plot


def keep_zoom_in_browser(*ranges: Range) -> None:
    """If the browser reported a zoom, a plot that is drawn anew could not be reset from it."""
    for each in ranges:
        each.syncable = False


def show_dates(plot: figure, x: TimeKind | None, y: TimeKind | None = None) -> None:
    """For axes that count days. Bokeh's own dates are in milliseconds."""
    for axis, grid, kind in (plot.xaxis, plot.xgrid, x), (plot.yaxis, plot.ygrid, y):
        if kind:
            ticker = CustomJSTicker(
                args={"dates": DatetimeTicker()}, major_code=_DATE_TICKS, minor_code="return []"
            )
            axis.ticker = grid.ticker = ticker
            axis.formatter = CustomJSTickFormatter(
                args={"is_clock": kind is TimeKind.CLOCK}, code=_DATE_LABEL
            )


def date_in_hover(kind: TimeKind) -> CustomJSHover:
    start = 11 if kind is TimeKind.CLOCK else 0
    return CustomJSHover(
        code=f"return new Date(value * 864e5).toISOString().slice({start}, 16).replace('T', ' ')"
    )


def padded_range(low: float, high: float, padding: float = 0.03) -> Range1d:
    margin = padding * (high - low)
    return Range1d(start=low - margin, end=high + margin)


def plain_title(text: str) -> Title:
    return Title(text=text.replace("$$", "$\u200b$"), standoff=1)


class Frame:
    """Sets a plot's ranges to suit its data. Once the user zooms, they stay put.

    Bokeh's own automatic range still counts what a plot held before it was last out of sight.
    """

    def __init__(self, plot: figure) -> None:
        self._plot = plot
        plot.js_on_event(RangesUpdate, CustomJS(code=_NOTE_ZOOM))
        restore = CustomJS(code="if (cb_obj._zoom) cb_obj.setv(cb_obj._zoom)")
        for each in plot.x_range, plot.y_range:
            each.js_on_change("tags", restore)

    def fit(self, y: Limits | None = None, x: Limits | None = None) -> None:
        plot = self._plot
        for each, limits, padding in (plot.x_range, x, 0.02), (plot.y_range, y, 0.06):
            if limits is not None and np.isfinite(limits).all():
                low, high = map(float, limits)
                margin = padding * (high - low) or 0.01 * abs(low) or 1.0
                start, end = low - margin, high + margin
                each.update(start=start, end=end, reset_start=start, reset_end=end)
                each.tags = [start, end]


def stacked(plots: list[figure]) -> pn.Column:
    panes = [pn.pane.Bokeh(plot, sizing_mode="stretch_width", margin=0) for plot in plots]
    return pn.Column(*panes, styles=COLUMN_STYLE, sizing_mode="stretch_width", margin=0)


def compact(values: ArrayLike) -> NDArray[np.float32]:
    """Single precision halves what is sent, and is more than a screen can show."""
    return np.ascontiguousarray(np.clip(values, -1e30, 1e30), dtype=np.float32)

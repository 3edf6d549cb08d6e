"""Single clicks inside a plot. Bokeh's own tap also fires on the axes, and in a double click."""

from collections.abc import Callable

from bokeh.events import DoubleTap, Tap
from bokeh.models import CustomJS
from bokeh.plotting import figure

# A click is reported in the plot's tags, unless a second one soon follows in the same place.
_CLICK = """
const { origin: plot, x, y, sx, sy } = cb_obj
const waiting = plot._waiting_click
if (waiting && Math.hypot(waiting.sx - sx, waiting.sy - sy) < 6) {
  clearTimeout(waiting.timer)
  plot._waiting_click = null
  return
}
const covers = ({ start, end }, value) => start <= value && value <= end
if (!(covers(plot.x_range, x) && covers(plot.y_range, y))) return
const click = { sx, sy }
click.timer = setTimeout(() => {
  if (plot._waiting_click === click) plot._waiting_click = null
  plot.tags = [x, y, Date.now()]
}, 400)
plot._waiting_click = click
"""


def on_single_click(plot: figure, action: Callable[[float, float], None]) -> None:
    listener = CustomJS(code=_CLICK)
    for event in Tap, DoubleTap:
        plot.js_on_event(event, listener)
    plot.on_change("tags", lambda attr, old, new: action(float(new[0]), float(new[1])))

"""Axes that bear one of the data's inputs, which may hold dates or labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from priorscope._arrays import Floats
from priorscope._data import InputCoding
from priorscope._plots.chart import Chart, Mark, Plot, Shape, rows_height, side_by_side

# Nothing lies between two levels, so a curve becomes dots and a band becomes intervals.
_AT_LEVELS = {Shape.LINE: Shape.DOTS, Shape.BAND: Shape.SPANS, Shape.PALE: Shape.THIN_SPANS}
_SCATTER = 0.3  # of the rows of one level, so that they do not hide each other
_GOLDEN = (5**0.5 - 1) / 2  # whose multiples spread evenly


def with_axes_of(chart: Chart, coding: InputCoding) -> Chart:
    """Show dates as dates, and turn each plot along a label so that all its levels are named."""
    plots = [turned(plot, chart.height) if plot.levels else plot for plot in chart.plots]
    time_kinds = {name: dates.kind for name, dates in coding.dates.items()}
    return replace(chart, plots=plots, time_kinds=time_kinds)


def turned(plot: Plot, chart_height: float) -> Plot:
    """The plot with its levels running downwards, where there is room for any number of names."""
    estimates = [mark for mark in plot.marks if mark.shape in _AT_LEVELS]
    colours = list(dict.fromkeys(mark.colour for mark in estimates))
    offsets = dict(zip(colours, side_by_side(len(colours)), strict=True))
    return replace(
        plot,
        x_label=plot.y_label,
        y_label=plot.x_label,
        marks=[_turned_mark(mark, offsets) for mark in plot.marks],
        x_range=plot.y_range,
        y_range=(0.4 - len(plot.levels), 0.6),
        y_ticks=ticks_for(plot.levels),
        height=max(plot.height, rows_height(len(plot.levels), len(colours)) / chart_height),
        output=None,  # a click between two levels would be no point
        levels=(),
    )


def even_scatter(count: int) -> Floats:
    """Offsets from 0 to 1 that keep dots apart, and are the same in every frame."""
    return np.asarray(np.arange(count) * _GOLDEN % 1, dtype=np.float64)


def ticks_for(names: Sequence[str]) -> dict[float, str]:
    """For rows that run downwards from 0."""
    return {-float(row): name for row, name in enumerate(names)}


def _turned_mark(mark: Mark, offsets: dict[str, float]) -> Mark:
    columns = dict(mark.columns)
    rows = -columns.pop("x")
    if mark.shape in (*_AT_LEVELS, Shape.SPECKS):
        rows -= offsets.get(mark.colour, 0.0)
    if mark.shape is Shape.SPECKS and "value" not in columns:
        rows += _SCATTER * (even_scatter(len(rows)) - 0.5)
    if "y" in columns:
        columns["x"] = columns["y"]
    shape = Shape.FAINT if mark.shape is Shape.DRAW else _AT_LEVELS.get(mark.shape, mark.shape)
    if shape is Shape.SPECKS and "value" in columns and mark.colour in offsets:
        shape = Shape.RINGS  # or a proportion would look like the estimate of its colour
    return mark.restyled(shape=shape, columns=columns | {"y": rows})

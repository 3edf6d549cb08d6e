"""What a plot holds, apart from how it is drawn. Every renderer takes its numbers from here."""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from priorscope._arrays import Flags, Floats
from priorscope._colours import GREY
from priorscope._tables import TimeKind, spell_dates, to_whole_seconds

Limits = tuple[float, float]
_LETTERS_IN_HEIGHT = 30  # of a label, along a plot of the usual height


class Shape(StrEnum):
    LINE = "line"
    DASHED = "dashed"
    THIN = "thin"  # a line beside the one that matters most
    FAINT = "faint"  # one of many lines
    DRAW = "draw"  # one of a prior's many curves, which glide into one another on the page
    BELIEF = "belief"  # a line that the user has stated
    BAND = "band"  # from lower to upper at each x
    PALE = "pale"  # a band behind another
    BARS = "bars"  # a band in steps
    DOTS = "dots"
    SPECKS = "specks"  # many dots, whose areas follow any `value`
    RINGS = "rings"  # dots that are not to be trusted
    CROSSES = "crosses"  # dots that are left out
    TICKS = "ticks"  # a short upright stroke at each (x, y)
    WHISKERS = "whiskers"  # from lower to upper at each x
    SPANS = "spans"  # from lower to upper at each y
    THIN_SPANS = "thin-spans"  # wider intervals behind those
    EDGE = "edge"  # a line as thick as its `value` is large, within the mark's limits
    LEFT_TEXT = "left-text"  # the mark's label, which starts at (x, y)
    RIGHT_TEXT = "right-text"  # or ends there
    CENTRED_TEXT = "centred-text"
    CELLS = "cells"  # a probability at each whole (x, y), shaded and written out
    IMAGE = "image"  # a value at each (x, y) of a square grid, x varying fastest


class Style(NamedTuple):
    """Sizes are in pixels."""

    kind: str  # "line", "area", "point", "text", "cells" or "image"
    size: float = 1.0
    alpha: float = 1.0
    pattern: str = ""  # of a line's dashes, a point's marker, or a text's alignment


STYLES = {
    Shape.LINE: Style("line", 2.4),
    Shape.DASHED: Style("line", 1.6, pattern="dashed"),
    Shape.FAINT: Style("line", 1.0, 0.55),
    Shape.THIN: Style("line", 1.4, 0.75),
    Shape.DRAW: Style("line", 1.4, 0.6),
    Shape.BELIEF: Style("line", 3.0),
    Shape.THIN_SPANS: Style("line", 1.2, 0.6),
    Shape.WHISKERS: Style("line", 1.2, 0.8),
    Shape.SPANS: Style("line", 5.0, 0.5),
    Shape.BAND: Style("area", alpha=0.23),
    Shape.PALE: Style("area", alpha=0.12),
    Shape.BARS: Style("area", alpha=0.62),
    Shape.DOTS: Style("point", 8.0),
    Shape.SPECKS: Style("point", 4.5, 0.6),
    Shape.RINGS: Style("point", 7.0, pattern="ring"),
    Shape.CROSSES: Style("point", 9.0, pattern="cross"),
    Shape.TICKS: Style("point", 9.0, pattern="tick"),
    Shape.EDGE: Style("line", 6.0, 0.8),
    Shape.LEFT_TEXT: Style("text", 11.0, pattern="left"),
    Shape.RIGHT_TEXT: Style("text", 11.0, pattern="right"),
    Shape.CENTRED_TEXT: Style("text", 12.0, pattern="center"),
    Shape.CELLS: Style("cells"),
    Shape.IMAGE: Style("image"),
}


class Mark:
    """A series of numbers, in the columns x, y, lower, upper and value that its shape needs."""

    def __init__(
        self,
        shape: Shape,
        label: str,
        colour: str,
        *,
        keyed: bool | str = True,
        limits: Limits | None = None,
        **columns: ArrayLike,
    ) -> None:
        """`keyed` puts its label in the legend, or another text. An image's colour names a
        colour map, which runs between its `limits`. A draw's `limits` are those of a probability.
        """
        self.shape = shape
        self.label = label
        self.colour = colour
        self.limits = limits
        self.key = label if keyed is True else keyed or ""
        self.columns: dict[str, Floats] = {
            name: np.array(values, dtype=float, ndmin=1) for name, values in columns.items()
        }

    def __getitem__(self, name: str) -> Floats:
        return self.columns[name]

    def restyled(self, **changes: Any) -> "Mark":
        """A copy with another shape, label, colour, key, limits or columns."""
        changed = copy.copy(self)
        vars(changed).update(changes)
        return changed

    @property
    def style(self) -> Style:
        style = STYLES[self.shape]
        if self.shape is Shape.EDGE and self.limits:
            share = abs(float(self["value"][0])) / (self.limits[1] or 1)
            return style._replace(size=0.4 + share * (style.size - 0.4))
        return style

    def outline(self) -> tuple[Floats, Floats]:
        """The x and y that a pen passes through. NaN lifts it."""
        if "lower" not in self.columns:
            return self["x"], self["y"]
        if self.style.kind == "area":
            return np.r_[self["x"], self["x"][::-1]], np.r_[self["lower"], self["upper"][::-1]]
        ends = np.column_stack([self["lower"], self["upper"], np.nan * self["lower"]]).ravel()
        is_upright = self.shape is Shape.WHISKERS
        return (self["x"].repeat(3), ends) if is_upright else (ends, self["y"].repeat(3))

    def sizes(self) -> Floats:
        """Of each point."""
        if "value" in self.columns:
            return np.asarray(2.5 + 5.5 * np.sqrt(self["value"] / self["value"].max(initial=1)))
        return np.full(len(self["x"]), self.style.size / (1.7 if len(self["x"]) >= 300 else 1))


def bars(
    label: str, colour: str, edges: Floats, heights: Floats, base: float = 0, **style: Any
) -> Mark:
    x, upper = edges.repeat(2)[1:-1], base + heights.repeat(2)
    return Mark(Shape.BARS, label, colour, x=x, lower=np.full(len(x), base), upper=upper, **style)


def dotted_line(label: str, colour: str, x: Floats, y: Floats, is_sound: Flags) -> list[Mark]:
    """With a ring in place of each dot that is not to be trusted."""
    return [
        Mark(Shape.LINE, label, colour, x=x, y=y),
        Mark(Shape.DOTS, label, colour, x=x[is_sound], y=y[is_sound]),
        Mark(Shape.RINGS, label, colour, x=x[~is_sound], y=y[~is_sound]),
    ]


def side_by_side(runs: int) -> list[float]:
    """Offsets for several runs' marks at one whole-numbered place."""
    return [0.6 * ((place + 0.5) / runs - 0.5) for place in range(runs)]


def rows_height(rows: int, runs: int) -> float:
    """Of a plot whose labelled rows each hold a mark for every run."""
    return (0.07 + 0.025 * runs) * (rows + 0.5)


def padded_limits(low: float, high: float, padding: float) -> Limits:
    margin = padding * (high - low) or 0.01 * abs(low) or 1.0
    return float(low - margin), float(high + margin)


class Grip(NamedTuple):
    """Where a belief stands on a plot, so that the page can move it."""

    text: str
    kind: str  # "value", "bound", or the name of a shape
    first: float  # along x
    last: float
    low: float  # along y. Either end may be infinite.
    high: float
    is_on: bool = True
    place: int = 0  # in the page's list of beliefs


@dataclass(frozen=True, eq=False)
class Plot:
    """Without marks or ranges it is a gap in its chart, which shows only its title and note."""

    title: str = ""
    x_label: str = ""
    y_label: str = ""
    marks: Sequence[Mark] = ()
    x_range: Limits | None = None  # by default, that of the marks
    y_range: Limits | None = None
    x_ticks: dict[float, str] | None = None  # by default, round numbers
    y_ticks: dict[float, str] | None = None
    log_x: bool = False
    height: float = 1.0  # against its chart's
    note: str = ""  # written across it
    output: int | None = None  # whose data a click on it edits
    has_axes: bool = True  # a diagram has none
    x_names: dict[float, str] | None = None  # of every place, if the ticks do not name them all
    y_names: dict[float, str] | None = None
    x_values: dict[float, float] | None = None  # of each place, if the axis is not to scale
    subtitle: str = ""  # which explains the title
    levels: Sequence[str] = ()  # of a label along x, at 0, 1, 2… See `with_axes_of`.
    belief_output: int | None = None  # of which a belief that is drawn on it speaks
    grips: Sequence[Grip] = ()

    @property
    def is_blank(self) -> bool:
        return not (self.marks or self.x_range)

    @cached_property
    def limits(self) -> tuple[Limits, Limits]:
        def span(axis: int, padding: float, is_log: bool) -> Limits:
            values = np.concatenate([[], *(mark.outline()[axis] for mark in self.marks)])
            values = np.log(values[values > 0]) if is_log else values[np.isfinite(values)]
            low, high = (
                padded_limits(values.min(), values.max(), padding) if len(values) else (0, 1)
            )
            return (math.exp(low), math.exp(high)) if is_log else (low, high)

        x = self.x_range or span(0, 0.05 if self.log_x else 0.02, self.log_x)
        return x, self.y_range or span(1, 0.06, False)

    @property
    def ticks(self) -> tuple[dict[float, str] | None, dict[float, str] | None]:
        is_missing = self.log_x and self.x_ticks is None
        return _log_ticks(*self.limits[0]) if is_missing else self.x_ticks, self.y_ticks


def _log_ticks(low: float, high: float) -> dict[float, str]:
    """Two to five, however little or much of the axis is in sight."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for multiples in [1], [1, 3], [1, 2, 5], range(1, 10), np.arange(10, 100) / 10:
        ticks = [m * 10.0**power for power in powers for m in multiples]
        if len(ticks := [each for each in ticks if low <= each <= high]) > 1:
            return {float(each): f"{each:.3g}" for each in ticks[:: -(-len(ticks) // 5)]}
    return {each: f"{each:.6g}" for each in (low, high)}


class Facet(NamedTuple):
    """A plot in its place, with what it need not repeat of its neighbours."""

    plot: Plot
    row: int
    column: int
    height: float  # of its row
    title: str
    y_label: str
    has_x_axis: bool


@dataclass(frozen=True, eq=False)
class Chart:
    name: str  # of its files
    title: str
    plots: Sequence[Plot]  # row by row
    columns: int
    caption: str = ""
    height: float = 1.0  # of each plot, against the usual
    headings: Sequence[str] = ()  # of the columns, if each shows one run
    note: str = ""  # without which it would mislead, so it is part of the figure
    time_kinds: Mapping[str, TimeKind] = field(default_factory=dict)  # of axes that count days

    def facets(self) -> Iterator[Facet]:
        for place, plot in enumerate(self.plots):
            row, column = divmod(place, self.columns)
            beside = self.plots[place - column : place - column + self.columns]
            height = self.height * max(each.height for each in beside)
            title = plot.title
            y_label = plot.y_label
            if not title and len(y_label) > _LETTERS_IN_HEIGHT * height:
                title, y_label = y_label, ""
            if column and beside[column - 1].y_label == y_label:
                y_label = ""
            has_x_axis = not any(
                (below.x_label, below.limits[0]) == (plot.x_label, plot.limits[0])
                for below in self.plots[place + self.columns :][:1]
                if plot.x_label and not plot.log_x
            )
            yield Facet(plot, row, column, height, title, y_label, has_x_axis)

    def legend(self) -> list[Mark]:
        """One mark for each key: a line by preference, and grey if it has several colours."""
        keyed: dict[str, list[Mark]] = {}
        for mark in (mark for plot in self.plots for mark in plot.marks if mark.key):
            keyed.setdefault(mark.key, []).append(mark)
        legend = []
        for key, marks in keyed.items():
            shape = min((each.shape for each in marks), key=lambda shape: shape is not Shape.LINE)
            colours = {each.colour for each in marks}
            legend.append(Mark(shape, key, colours.pop() if len(colours) == 1 else GREY))
        return legend

    def numbers(self) -> pd.DataFrame:
        """Everything that is drawn, one point to a row."""
        parts = []
        for place, plot in enumerate(self.plots):
            heading = self.headings[place % self.columns] if self.headings else ""
            title = ": ".join(filter(None, [heading, plot.title]))
            about = {"plot": title, "x_axis": plot.x_label, "y_axis": plot.y_label}
            parts += [pd.DataFrame(about | self._points(plot, mark)) for mark in plot.marks]
        frame = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["plot"])
        frame = frame[sorted(frame.columns, key=lambda name: name.endswith("_name"))]
        return frame.assign(note=self.note) if self.note else frame

    def _points(self, plot: Plot, mark: Mark) -> dict[str, Any]:
        """A mark's columns, with each place given as the date, value or name that it stands for."""
        points: dict[str, Any] = {"series": mark.label, "mark": str(mark.shape), **mark.columns}
        axes = [
            ("x", plot.x_label, plot.x_names or plot.x_ticks),
            ("y", plot.y_label, plot.y_names or plot.y_ticks),
        ]
        for axis, label, names in axes:
            if axis not in points:
                continue
            if axis == "x" and plot.x_values:
                points[axis] = np.array([plot.x_values[place] for place in mark[axis]])
            elif kind := self.time_kinds.get(label):
                points[axis] = spell_dates(to_whole_seconds(mark[axis]), kind)
            elif names:
                # The marks of several runs stand a little to each side of their place.
                nearby = [names.get(place) for place in mark[axis].round().tolist()]
                points[f"{axis}_name"] = np.array(nearby, dtype=object)
        return points

"""What a plot holds, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from priorscope._arrays import Floats
from priorscope._data.input_coding import InputCoding
from priorscope._tables.dates import TimeKind, spell_dates, to_whole_seconds


class Shape(StrEnum):
    LINE = "line"
    DASHED = "dashed"
    FAINT = "faint"  # one of many lines
    BAND = "band"  # from lower to upper at each x
    DOTS = "dots"
    SPECKS = "specks"  # many dots
    RINGS = "rings"  # dots that are not to be trusted
    WHISKERS = "whiskers"  # from lower to upper at each x
    SPANS = "spans"  # from lower to upper at each y
    CELLS = "cells"  # a probability at each whole (x, y), shaded and written out
    IMAGE = "image"  # a value at each (x, y) of a square grid, x varying fastest


class Mark:
    """A series of numbers. Its label names it in exports and, if `keyed`, in the legend."""

    def __init__(
        self, shape: Shape, label: str, colour: str, *, keyed: bool = True, **columns: ArrayLike
    ) -> None:
        self.shape, self.label, self.colour, self.keyed = shape, label, colour, keyed
        self.columns: dict[str, Floats] = {
            name: np.array(values, dtype=float, ndmin=1) for name, values in columns.items()
        }

    def __getitem__(self, name: str) -> Floats:
        return self.columns[name]


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    y_label: str
    marks: Sequence[Mark]
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    x_ticks: dict[float, str] = field(default_factory=dict)
    y_ticks: dict[float, str] = field(default_factory=dict)
    log_x: bool = False
    x_time: TimeKind | None = None  # if the axis counts days
    y_time: TimeKind | None = None


@dataclass(frozen=True, eq=False)
class Chart:
    name: str  # of its files
    title: str
    plots: Sequence[Plot]  # row by row
    columns: int
    caption: str = ""
    height: float = 1.0  # of each plot, against the usual

    def with_time_axes(self, coding: InputCoding) -> "Chart":
        """Show dates on each axis that bears the name of an input made of them."""
        kind = coding.time_kind
        plots = [
            replace(each, x_time=kind(each.x_label), y_time=kind(each.y_label))
            for each in self.plots
        ]
        return replace(self, plots=plots)

    def legend(self) -> list[Mark]:
        """One mark for each label, a line by preference."""
        chosen: dict[str, Mark] = {}
        for mark in (mark for plot in self.plots for mark in plot.marks if mark.keyed):
            if mark.label not in chosen or mark.shape is Shape.LINE:
                chosen[mark.label] = mark
        return list(chosen.values())

    def numbers(self) -> pd.DataFrame:
        """Everything that is drawn, one point to a row."""
        parts = [
            pd.DataFrame(
                {"plot": plot.title, "x_axis": plot.x_label, "y_axis": plot.y_label}
                | {"series": mark.label, "mark": str(mark.shape), **mark.columns}
                | {
                    name: spell_dates(to_whole_seconds(mark[name]), kind)
                    for name, kind in (("x", plot.x_time), ("y", plot.y_time))
                    if kind
                }
            )
            for plot in self.plots
            for mark in plot.marks
        ]
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["plot"])


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of its file
    title: str
    frame: pd.DataFrame

    def spelled(self) -> list[list[str]]:
        """The cells as people read them."""
        return [[_spell(cell) for cell in row] for row in self.frame.itertuples(index=False)]


def _spell(cell: object) -> str:
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if cell is None or (isinstance(cell, float) and np.isnan(cell)):
        return "–"
    if not isinstance(cell, float):
        return str(cell)
    size = abs(cell)
    digits = ",.0f" if size >= 1e4 or cell.is_integer() else ",.1f" if size >= 10 else "#.3g"
    return format(cell + 0.0, digits).replace("-", "−")


@dataclass(frozen=True, eq=False)
class Findings:
    """All that a study or a view has to show."""

    title: str
    headline: str = ""
    notes: Sequence[str] = ()
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    warnings: Sequence[str] = ()

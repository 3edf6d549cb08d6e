"""The posterior's contours over the plane of two weights, and the wall that a bound makes there."""

import math

import numpy as np
from contourpy import contour_generator

from priorscope._arrays import Flags, Floats
from priorscope._colours import GREY, INK
from priorscope._plots.chart import Limits, Mark, Shape
from priorscope._posterior import NetworkModel, Plane

MASSES = (0.5, 0.9, 0.99)
_MOST_CELLS = 400  # along each axis of a whole posterior
_MOST_CELLS_OF_A_SLICE = 90
_FEWEST_CELLS = 24
_MICROSECONDS = 400_000
_DEPTH = 9.0  # in nats below the peak. Nothing deeper is worth a closer look.
_MOST_ZOOMS = 4


def _cells(model: NetworkModel, plane: Plane) -> int:
    microseconds = 0.2 + 0.0003 * len(model.inputs) * model.layout.size * model.prior.relative_cost
    affordable = math.isqrt(int(_MICROSECONDS / microseconds / (1 if plane.is_whole else 3)))
    return min(affordable, _MOST_CELLS if plane.is_whole else _MOST_CELLS_OF_A_SLICE)


def _narrowed(values: Floats, is_high: Flags) -> Limits:
    places = np.flatnonzero(is_high)
    return values[max(places[0] - 2, 0)], values[min(places[-1] + 2, len(values) - 1)]


def log_density_grid(
    plane: Plane, cells: int, x_range: Limits, y_range: Limits
) -> tuple[Floats, Floats, Floats]:
    """The two axes and the log density, on a grid that closes in on where the mass lies."""
    for _ in range(_MOST_ZOOMS):
        across = np.linspace(*x_range, cells)
        up = np.linspace(*y_range, cells)
        logs = plane.log_densities(across, up)
        is_high = logs >= logs.max() - _DEPTH
        x_range = _narrowed(across, is_high.any(axis=0))
        y_range = _narrowed(up, is_high.any(axis=1))
        if np.ptp(x_range) > np.ptp(across) / 2 and np.ptp(y_range) > np.ptp(up) / 2:
            break
    return across, up, logs


def levels_holding(logs: Floats, masses: tuple[float, ...]) -> Floats:
    """For each share of the mass, the log density above which that share lies."""
    ordered = np.sort(logs, axis=None)[::-1]
    held = np.exp(ordered - ordered[0]).cumsum()
    return np.asarray(ordered[np.searchsorted(held, np.array(masses) * held[-1])])


def contour_marks(
    model: NetworkModel, plane: Plane, x_range: Limits, y_range: Limits
) -> list[Mark]:
    """None if they would take too long, or if the density is nowhere above zero."""
    if (cells := _cells(model, plane)) < _FEWEST_CELLS:
        return []
    across, up, logs = log_density_grid(plane, cells, x_range, y_range)
    if not np.isfinite(logs.max()):
        return []
    lines = contour_generator(across, up, np.ma.masked_invalid(logs), line_type="ChunkCombinedNan")
    whose = "posterior" if plane.is_whole else "slice"
    key = f"Contours that hold 50%, 90% and 99% of the {whose}"
    marks = []
    for mass, level in zip(MASSES, levels_holding(logs, MASSES), strict=True):
        points = lines.lines(level)[0][0]
        if points is not None:
            x, y = np.asarray(points).T
            label = f"{mass:.0%} of the {whose}"
            marks.append(Mark(Shape.THIN, label, INK if mass == 0.5 else GREY, keyed=key, x=x, y=y))
    return marks


def bounds_of(model: NetworkModel, places: tuple[int, int]) -> Floats:
    """Of two weights. They are infinite under a prior that has no bound."""
    return (
        model.prior.limits[1][list(places)] if model.settings.uses("bound") else np.full(2, np.inf)
    )


def wall_marks(model: NetworkModel, places: tuple[int, int]) -> list[Mark]:
    """Two output weights of one unit also bound each other, which cuts off two corners."""
    if not model.settings.uses("bound"):
        return []
    region = model.region
    corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1], [1, 1]])
    rows = {(place - region.beta_start) // region.outputs for place in places}
    if min(places) >= region.beta_start and len(rows) == 1:
        corners = np.array([[1, 1], [0, 1], [-1, 0], [-1, -1], [0, -1], [1, 0], [1, 1]])
    x, y = (corners * bounds_of(model, places)).T
    return [Mark(Shape.LINE, "The bound", GREY, x=x, y=y)]

"""Find a mode of a costly density, and its curvature, for one chain alone."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from priorscope._arrays import Flags, Floats

type Density = Callable[[Floats], tuple[float, Floats]]  # gives its logarithm and that's gradient

_FARTHEST = 12.0  # that a search may take a parameter from its start
_FLAT = 0.3  # a gradient at which a search may stop
_MOST_STEPS = 100
_DIFFERENCE = 1e-3
_LEAST_CURVATURE = 0.1  # so that a flat direction gets an sd of about 3
_STEEP_FALL = 2.0  # nats at one sd, where a normal density falls by a half
_MOST_SADDLES = 3
_MOST_HALVINGS = 5
_IMPOSSIBLE = -1e30
_NEGLIGIBLE = math.log(0.02)  # a mode's mass, over another's


class Mode(NamedTuple):
    point: Floats
    peak: float  # the log density there
    root: Floats  # of the inverse of the curvature

    def whitened(self, point: Floats) -> Floats:
        return np.linalg.solve(self.root, point - self.point)

    def holds(self, point: Floats) -> bool:
        """Whether the point is as near as a draw from Laplace's approximation might be."""
        return bool((self.whitened(point) ** 2).mean() < 3)

    @property
    def log_mass(self) -> float:
        return self.peak + float(np.linalg.slogdet(self.root).logabsdet)

    def is_negligible_beside(self, other: "Mode") -> bool:
        return self.log_mass < other.log_mass + _NEGLIGIBLE


def climb(density: Density, start: Floats, may_stop: Callable[[Floats], bool]) -> Floats:
    from scipy.optimize import Bounds, minimize  # slow to import

    def depth(point: Floats) -> tuple[float, Floats]:
        value, gradient = density(point)
        return -max(value, _IMPOSSIBLE), -gradient

    def check(intermediate_result: Any) -> None:  # SciPy goes by this name
        if may_stop(intermediate_result.x):
            raise StopIteration

    bounds = Bounds(start - _FARTHEST, start + _FARTHEST)
    found = minimize(
        depth,
        start,
        jac=True,
        bounds=bounds,
        callback=check,
        options={"gtol": _FLAT, "maxiter": _MOST_STEPS},
    )
    return np.asarray(found.x)


def _curvature(density: Density, point: Floats, gradient: Floats, abandon: Flags) -> Floats:
    changes = np.eye(len(point))
    for row, shift in zip(changes, _DIFFERENCE * changes, strict=True):
        if not abandon[0]:
            row[:] = (gradient - density(point + shift)[1]) / _DIFFERENCE
    return (changes + changes.T) / 2


def _higher_side(density: Density, point: Floats, step: Floats, floor: float) -> Floats:
    """The step, or its reverse, halved until the density there is above the floor."""
    for _ in range(_MOST_HALVINGS):
        ahead, behind = (density(point + sign * step)[0] for sign in (1, -1))
        if max(ahead, behind) > floor:
            return step if ahead > behind else -step
        step = step / 2
    return step


def _mode_near(density: Density, point: Floats, abandon: Flags) -> Mode:
    """`point` is where a climb ended, which may be a saddle or a top that is flat but narrow.

    The curvature at either would make the mode seem far too wide, and a chain would never move.
    """
    for climbs_left in reversed(range(_MOST_SADDLES + 1)):
        peak, gradient = density(point)
        values, vectors = np.linalg.eigh(_curvature(density, point, gradient, abandon))
        root = vectors / np.sqrt(np.abs(values).clip(_LEAST_CURVATURE))
        if values[0] > 0 or not climbs_left or abandon[0]:
            break
        away = _higher_side(density, point, root[:, 0], peak)
        point = climb(density, point + away, lambda _: abandon[0])
    for flat in np.flatnonzero(values < 1):
        root[:, flat] = _higher_side(density, point, root[:, flat], peak - _STEEP_FALL)
    return Mode(point, peak, root)


def mode_above(density: Density, start: Floats, abandon: Flags) -> Mode:
    return _mode_near(density, climb(density, start, lambda _: abandon[0]), abandon)


def find_mode(density: Density, start: Floats, other_start: Floats, abandon: Flags) -> Mode:
    """The mode above `start`, unless that above the other start shows it to be negligible.

    Always taking the greater would hide modes that matter from the comparison of chains.
    """
    first = mode_above(density, start, abandon)
    point = climb(density, other_start, lambda point: abandon[0] or first.holds(point))
    if first.holds(point):
        return first
    second = _mode_near(density, point, abandon)
    return second if first.is_negligible_beside(second) else first

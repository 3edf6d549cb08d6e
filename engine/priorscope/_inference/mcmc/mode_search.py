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


def _mode_at(density: Density, point: Floats, abandon: Flags) -> Mode:
    peak, gradient = density(point)
    changes = np.eye(len(point))
    for row, shift in zip(changes, _DIFFERENCE * changes, strict=True):
        if not abandon[0]:
            row[:] = (gradient - density(point + shift)[1]) / _DIFFERENCE
    values, vectors = np.linalg.eigh((changes + changes.T) / 2)
    return Mode(point, peak, vectors / np.sqrt(values.clip(_LEAST_CURVATURE)))


def find_mode(density: Density, start: Floats, other_start: Floats, abandon: Flags) -> Mode:
    """The mode above `start`, unless that above the other start shows it to be negligible.

    Always taking the greater would hide modes that matter from the comparison of chains.
    """
    first = _mode_at(density, climb(density, start, lambda _: abandon[0]), abandon)
    point = climb(density, other_start, lambda point: abandon[0] or first.holds(point))
    if first.holds(point):
        return first
    second = _mode_at(density, point, abandon)
    return second if first.log_mass < second.log_mass + _NEGLIGIBLE else first

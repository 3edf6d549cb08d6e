"""Beliefs about a network's curve: what a sampler asks of them, and the kernel that answers.

Every method but the first has a default that suits a model with no beliefs.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from priorscope._arrays import Floats, Matrix, Vector
from priorscope._beliefs import Term
from priorscope._compiled import TILE, clear, implements, indirect_method, kernel
from priorscope._functions.network import (
    Network,
    add_body_gradient,
    backward,
    forward,
    tile_backward,
    unit_count,
    update_basis,
)
from priorscope._posterior.believing import (
    Believing,
    learn_lines,
    log_factor,
    new_believing,
    tighten_for,
    walls_and_intervals,
)
from priorscope._posterior.factor_kernel import factor_gradient, laid_out


@indirect_method
def log_belief(beliefs: Any, theta: Vector) -> float:
    """The logarithm of their factor. The other methods speak of the θ last given to this one."""
    raise NotImplementedError


@indirect_method
def add_interval_gradient(beliefs: Any, gradient: Vector) -> None:
    """Add the gradient of the intervals' part of the log factor."""


@indirect_method
def depth_in_walls(beliefs: Any) -> float:
    """Minus the walls' part of the log factor."""
    return 0.0


@indirect_method
def add_wall_gradient(beliefs: Any, gradient: Vector) -> None:
    """Add the gradient of the walls' part of the log factor."""


@indirect_method
def tighten_walls(beliefs: Any, age: int) -> bool:
    """For an iteration of this age in the warm-up, or 0 after it. Returns whether they changed."""
    return False


@indirect_method
def learn_interval_rows(beliefs: Any, rate: float) -> None:
    """In warm-up, move the rows towards the intervals' tangents."""


@indirect_method
def fill_interval_rows(beliefs: Any, theta: Vector, rows: Matrix) -> None:
    """For each interval, write the (z, t) with which its log factor is near −½ (z · β − t)²."""


@indirect_method
def interval_rows_backward(beliefs: Any, to_rows: Matrix, gradient: Vector) -> None:
    """Carry a gradient in each z back to the body's weights, and add it to `gradient`."""


class NoBeliefs(NamedTuple):
    interval_count: int = 0


class NetworkBeliefs(NamedTuple):
    interval_count: int
    believing: Believing
    at_walls: Network
    at_intervals: Network


def network_beliefs(
    terms: Sequence[Term], network_at: Callable[[Floats], Network], classes: int
) -> NetworkBeliefs | NoBeliefs:
    """`network_at` makes the workspace for some of the terms' points."""
    if not terms:
        return NoBeliefs()
    nowhere = np.empty((0, terms[0].points.shape[1]))
    parts = walls_and_intervals(terms)
    at_walls, at_intervals = (network_at(laid_out(part) if part else nowhere) for part in parts)
    believing = new_believing(terms, len(at_walls.outputs), classes)
    return NetworkBeliefs(len(parts[1]), believing, at_walls, at_intervals)


@implements(log_belief, NoBeliefs)
def _log_of_one(beliefs: NoBeliefs, theta: Floats) -> float:
    return 0.0


@implements(log_belief, NetworkBeliefs)
def _log_belief(beliefs: NetworkBeliefs, theta: Floats) -> float:
    if len(beliefs.believing.walls.terms):
        forward(beliefs.at_walls, theta)
    if beliefs.interval_count:
        forward(beliefs.at_intervals, theta)
    return log_factor(beliefs.believing, beliefs.at_walls.outputs, beliefs.at_intervals.outputs)


@implements(add_interval_gradient, NetworkBeliefs)
def _add_interval_gradient(beliefs: NetworkBeliefs, gradient: Floats) -> None:
    if beliefs.interval_count:
        factor_gradient(beliefs.believing.intervals, 1.0, beliefs.at_intervals.output_gradient)
        backward(beliefs.at_intervals, gradient)


@implements(depth_in_walls, NetworkBeliefs)
def _depth_in_walls(beliefs: NetworkBeliefs) -> float:
    return float(beliefs.believing.depth[0])


@implements(add_wall_gradient, NetworkBeliefs)
def _add_wall_gradient(beliefs: NetworkBeliefs, gradient: Floats) -> None:
    believing = beliefs.believing
    factor_gradient(believing.walls, believing.tightness[0], beliefs.at_walls.output_gradient)
    backward(beliefs.at_walls, gradient)


@implements(tighten_walls, NetworkBeliefs)
def _tighten_walls(beliefs: NetworkBeliefs, age: int) -> bool:
    return tighten_for(beliefs.believing, age)


@implements(learn_interval_rows, NetworkBeliefs)
def _learn_interval_rows(beliefs: NetworkBeliefs, rate: float) -> None:
    learn_lines(beliefs.believing, beliefs.at_intervals.outputs, rate)


@implements(fill_interval_rows, NetworkBeliefs)
def _fill_interval_rows(beliefs: NetworkBeliefs, theta: Floats, rows: Floats) -> None:
    believing = beliefs.believing
    basis = beliefs.at_intervals.basis
    outputs = len(believing.lines)
    update_basis(beliefs.at_intervals, theta)
    for place, term in enumerate(believing.intervals.terms):
        for a in range(len(basis)):
            for g in range(outputs):
                entry = 0.0
                for point in range(term.first, term.stop):
                    entry += believing.lines[g, point] * basis[a, point]
                rows[place, a * outputs + g] = entry
        rows[place, -1] = believing.targets[place]


@kernel
def _fill_unit_gradient(
    believing: Believing, to_rows: Floats, start: int, to_units: Floats
) -> None:
    """For the tile of points from `start`."""
    outputs = len(believing.lines)
    clear(to_units)
    for place, term in enumerate(believing.intervals.terms):
        for j in range(len(to_units)):
            for g in range(outputs):
                to_row = to_rows[place, (j + 1) * outputs + g]
                for point in range(max(term.first, start), min(term.stop, start + TILE)):
                    to_units[j, point - start] += to_row * believing.lines[g, point]


@implements(interval_rows_backward, NetworkBeliefs)
def _interval_rows_backward(beliefs: NetworkBeliefs, to_rows: Floats, gradient: Floats) -> None:
    network = beliefs.at_intervals
    points = network.basis.shape[1]
    for start in range(0, points if unit_count(network) else 0, TILE):
        to_units = network.tile[1:, : min(points - start, TILE)]
        _fill_unit_gradient(beliefs.believing, to_rows, start, to_units)
        tile_backward(network, to_units, start)
    add_body_gradient(network, gradient)

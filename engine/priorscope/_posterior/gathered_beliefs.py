"""Beliefs about a function whose values are at hand, at points that include the beliefs' own."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats, Ints, distinct_rows
from priorscope._beliefs import Term
from priorscope._compiled import kernel, padded, workspace
from priorscope._posterior.believing import (
    Believing,
    log_factor,
    new_believing,
    walls_and_intervals,
)
from priorscope._posterior.factor_kernel import Factor, factor_gradient, laid_out


class Gathered(NamedTuple):
    places: Ints  # of some points, among the function's
    outputs: Floats  # (m, those points, padded)
    gradient: Floats  # likewise


def new_gathered(places: Ints, outputs: int) -> Gathered:
    return Gathered(places, workspace(outputs, len(places)), workspace(outputs, len(places)))


class GatheredBeliefs(NamedTuple):
    believing: Believing
    walls: Gathered
    intervals: Gathered


def distinct_points(terms: Sequence[Term]) -> tuple[Floats, Ints]:
    """The terms' points, each once, and the places there of the walls' and the intervals'.

    Points that only walls use come last.
    """
    walls, intervals = walls_and_intervals(terms)
    points, places = distinct_rows(laid_out([*walls, *intervals]))
    is_for_walls = np.ones(len(points), dtype=np.bool_)
    is_for_walls[places[sum(padded(len(term.points)) for term in walls) :]] = False
    order = np.argsort(is_for_walls, kind="stable")
    return points[order], np.argsort(order)[places]


def places_by_term(terms: Sequence[Term], places: Ints) -> dict[Term, Ints]:
    """Deal out the places that `distinct_points` gave."""
    dealt = {}
    for term in itertools.chain(*walls_and_intervals(terms)):
        dealt[term] = places[: len(term.points)]
        places = places[padded(len(term.points)) :]
    return dealt


def gathered_beliefs(
    terms: Sequence[Term], places: Ints, outputs: int, classes: int
) -> GatheredBeliefs:
    """`places` are as from `distinct_points`, but among all the function's points."""
    believing = new_believing(terms, outputs, classes)
    parts = np.split(places, [believing.walls.slopes.shape[1]])
    return GatheredBeliefs(believing, *(new_gathered(part, outputs) for part in parts))


@kernel
def gather(gathered: Gathered, outputs: Floats) -> None:
    for g in range(len(outputs)):
        for point, place in enumerate(gathered.places):
            gathered.outputs[g, point] = outputs[g, place]


@kernel
def scatter(gathered: Gathered, gradient: Floats) -> None:
    """Add its gradient to one at all the function's points."""
    for g in range(len(gradient)):
        for point, place in enumerate(gathered.places):
            gradient[g, place] += gathered.gradient[g, point]


@kernel
def gathered_log_factor(beliefs: GatheredBeliefs, outputs: Floats) -> float:
    """`outputs` is (m, all the function's points)."""
    gather(beliefs.walls, outputs)
    gather(beliefs.intervals, outputs)
    return log_factor(beliefs.believing, beliefs.walls.outputs, beliefs.intervals.outputs)


@kernel
def _add_gradient(factor: Factor, weight: float, gathered: Gathered, gradient: Floats) -> None:
    factor_gradient(factor, weight, gathered.gradient)
    scatter(gathered, gradient)


@kernel
def add_gathered_intervals(beliefs: GatheredBeliefs, gradient: Floats) -> None:
    """Add the gradient of the intervals' log factor, in the outputs last evaluated."""
    _add_gradient(beliefs.believing.intervals, 1.0, beliefs.intervals, gradient)


@kernel
def add_gathered_walls(beliefs: GatheredBeliefs, gradient: Floats) -> None:
    """Likewise, that of the walls'."""
    believing = beliefs.believing
    _add_gradient(believing.walls, believing.tightness[0], beliefs.walls, gradient)

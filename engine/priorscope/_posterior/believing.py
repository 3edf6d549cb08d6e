"""What a model's beliefs keep for one chain, whatever the function: walls, intervals and rows.

*Walls* are the one-sided beliefs. They begin soft, and tighten early in the warm-up, so that a
chain is led to a curve that keeps them. *Intervals* are Gaussian in a quantity that is nearly
linear in the outputs. Warm-up averages that line, so that each interval can stand in for a row.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._beliefs import Term
from priorscope._compiled import kernel
from priorscope._posterior.factor_kernel import Factor, factor_cost, new_factor

TIGHTENING = 32  # iterations
_LOOSEST = 1e-7  # share of the walls' precision


class Believing(NamedTuple):
    walls: Factor
    intervals: Factor
    classes: int
    tightness: Floats  # (1,): the share of the walls' precision that is in force
    depth: Floats  # (1,): the walls' cost, as last evaluated
    lines: Floats  # (m, the intervals' points): √precision × ∂ quantity / ∂ output
    targets: Floats  # (intervals,): what each line should add up to


def walls_and_intervals(terms: Sequence[Term]) -> tuple[list[Term], list[Term]]:
    return [term for term in terms if term.is_wall], [term for term in terms if not term.is_wall]


def new_believing(terms: Sequence[Term], outputs: int, classes: int) -> Believing:
    walls, intervals = (new_factor(part, outputs) for part in walls_and_intervals(terms))
    return Believing(
        walls=walls,
        intervals=intervals,
        classes=classes,
        tightness=np.ones(1),
        depth=np.zeros(1),
        lines=np.zeros_like(intervals.slopes),
        targets=np.zeros(len(intervals.terms)),
    )


def loosen(believing: Believing) -> None:
    """For the start of a chain."""
    if len(believing.walls.terms):
        believing.tightness[0] = _LOOSEST


@kernel
def log_factor(believing: Believing, at_walls: Floats, at_intervals: Floats) -> float:
    """Given the function's outputs at the walls' points, and at the intervals'."""
    depth = believing.tightness[0] * factor_cost(believing.walls, at_walls, believing.classes)
    believing.depth[0] = depth
    return -depth - factor_cost(believing.intervals, at_intervals, believing.classes)


@kernel
def tighten_for(believing: Believing, age: int) -> bool:
    """Returns whether the walls changed. They never loosen, and after warm-up they are tight."""
    if believing.tightness[0] == 1.0:
        return False
    due = _LOOSEST ** (1.0 - age / TIGHTENING) if 0 < age < TIGHTENING else 1.0
    believing.tightness[0] = max(believing.tightness[0], due)
    return True


@kernel
def learn_lines(believing: Believing, outputs: Floats, rate: float) -> None:
    """Move each interval's line towards its tangent at the outputs last evaluated."""
    factor = believing.intervals
    lines = believing.lines
    for place, term in enumerate(factor.terms):
        root = math.sqrt(term.precision)
        target = root * (term.low - term.quantity)
        for g in range(len(outputs)):
            for point in range(term.first, term.stop):
                slope = root * factor.pulls[0, point] * factor.slopes[g, point]
                lines[g, point] += rate * (slope - lines[g, point])
                target += slope * outputs[g, point]
        believing.targets[place] += rate * (target - believing.targets[place])

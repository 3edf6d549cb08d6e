"""A record of the points that one iteration visits, for those who want to watch it."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._compiled import copy, kernel


class Visit(IntEnum):
    """What a sampler says of the point that it last evaluated."""

    START = 0  # of a trajectory
    LEAP = 1  # the end of one leapfrog step
    PROPOSAL = 2  # of a Metropolis move
    ACCEPTED = 3  # the chain has moved there


class Trail(NamedTuple):
    """The row after the last visit holds the point last evaluated. With no rows, none is kept."""

    points: Floats  # (rows, d)
    pushes: Floats  # (rows, d): where the leap to each point would have led without a bound
    visits: Ints  # (rows,)
    length: Ints  # (1,): the visits so far


def new_trail(rows: int, size: int) -> Trail:
    points, pushes = np.zeros((2, rows, size))
    return Trail(points, pushes, np.zeros(rows, dtype=np.int64), np.zeros(1, dtype=np.int64))


@kernel
def keep_point(trail: Trail, theta: Floats) -> None:
    if len(trail.visits):
        copy(theta, trail.points[trail.length[0]])


@kernel
def keep_push(trail: Trail, velocity: Floats, time: float) -> None:
    for index in range(len(velocity) if len(trail.visits) else 0):
        trail.pushes[trail.length[0], index] = time * velocity[index]


@kernel
def keep_visit(trail: Trail, visit: int) -> None:
    row = trail.length[0]
    if row < len(trail.visits) - 1:
        trail.visits[row] = visit
        copy(trail.points[row], trail.points[row + 1])
        trail.length[0] += 1

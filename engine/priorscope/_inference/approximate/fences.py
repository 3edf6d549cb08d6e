"""The edges of a prior's support, as a logarithmic barrier that keeps a search inside them.

Each fence limits θ_above − θ_below, where either weight may be absent and count as zero. The
barrier is strength × Σ log slack. As its strength falls, a mode may come ever nearer to an edge.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._compiled import kernel
from priorscope._priors import WeightPrior

_ABSENT = -1


class Fences(NamedTuple):
    above: Ints
    below: Ints
    limits: Floats
    strength: Floats  # (1,)


def fences_of(prior: WeightPrior) -> Fences:
    lowest, highest = prior.support
    found = [(index, _ABSENT, limit) for index, limit in enumerate(highest)]
    found += [(_ABSENT, index, -limit) for index, limit in enumerate(lowest)]
    region = prior.region
    for row in range(region.beta_start, region.beta_stop, region.outputs):
        pairs = itertools.permutations(range(row, row + region.outputs), 2)
        found += [(above, below, region.bound) for above, below in pairs]
    table = np.array([fence for fence in found if fence[2] < math.inf]).reshape(-1, 3)
    above, below = np.array(table[:, :2].T, dtype=np.int64, order="C")
    return Fences(above, below, table[:, 2].copy(), np.ones(1))


def slacks_at(fences: Fences, theta: Floats) -> Floats:
    padded = np.append(theta, 0.0)
    return np.asarray(fences.limits - padded[fences.above] + padded[fences.below])


def barrier_curvature(fences: Fences, theta: Floats) -> Floats:
    """Minus the barrier's Hessian, as (d, d)."""
    bends = fences.strength / slacks_at(fences, theta) ** 2
    matrix = np.zeros((len(theta) + 1, len(theta) + 1))
    for one, other in (fences.above, fences.below), (fences.below, fences.above):
        np.add.at(matrix, (one, one), bends)
        np.add.at(matrix, (one, other), -bends)
    return matrix[:-1, :-1]


@kernel
def add_barrier(fences: Fences, theta: Floats, gradient: Floats) -> float:
    """Return the barrier, or −∞ beyond a fence, and add its gradient."""
    result = 0.0
    for place, limit in enumerate(fences.limits):
        above = fences.above[place]
        below = fences.below[place]
        slack = (
            limit - (theta[above] if above >= 0 else 0.0) + (theta[below] if below >= 0 else 0.0)
        )
        if not slack > 0.0:
            return -math.inf
        result += math.log(slack)
        if above >= 0:
            gradient[above] -= fences.strength[0] / slack
        if below >= 0:
            gradient[below] += fences.strength[0] / slack
    return fences.strength[0] * result

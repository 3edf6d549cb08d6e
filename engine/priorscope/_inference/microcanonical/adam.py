"""The optimised start: Adam climbs the density in the weights, and leaves the prior's scales."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._compiled import copy, outlined
from priorscope._inference.microcanonical.joint import Joint
from priorscope._inference.microcanonical.particle import FORCE, POSITION, Particle, update_force

_MEAN_MEMORY = 0.9
_SQUARE_MEMORY = 0.99


class Adam(NamedTuple):
    rates: Floats  # each coordinate's longest step
    means: Floats  # of the gradients
    squares: Floats
    last: Floats  # the position before the last step


def new_adam(is_weight: Flags, rate: float) -> Adam:
    return Adam(np.where(is_weight, rate, 0.0), *np.zeros((3, len(is_weight))))


@outlined
def climb(adam: Adam, particle: Particle, joint: Joint, count: int, rng: Generator) -> None:
    """Take the step of this number, counted from 1, unless it leaves the prior's support."""
    position = particle.vectors[POSITION, : particle.size]
    copy(position, adam.last)
    unbiased = math.sqrt(1.0 - _SQUARE_MEMORY**count) / (1.0 - _MEAN_MEMORY**count)
    force = particle.vectors[FORCE]
    for index, rate in enumerate(adam.rates):
        adam.means[index] += (1.0 - _MEAN_MEMORY) * (force[index] - adam.means[index])
        adam.squares[index] += (1.0 - _SQUARE_MEMORY) * (force[index] ** 2 - adam.squares[index])
        shift = rate * unbiased * adam.means[index] / (math.sqrt(adam.squares[index]) + 1e-12)
        position[index] += shift
    if not math.isfinite(update_force(particle, joint, adam.rates[0], rng)):
        copy(adam.last, position)
        update_force(particle, joint, adam.rates[0], rng)

"""The optimised start: Adam climbs the density in the weights, and leaves the prior's scales."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._compiled import outlined
from priorscope._inference.microcanonical.joint import Joint
from priorscope._inference.microcanonical.particle import FORCE, POSITION, Particle, update_force

_MEAN_MEMORY = 0.9
_SQUARE_MEMORY = 0.99


class Adam(NamedTuple):
    rates: Floats  # each coordinate's longest step
    means: Floats  # of the gradients
    squares: Floats


def new_adam(is_weight: Flags, rate: float) -> Adam:
    return Adam(np.where(is_weight, rate, 0.0), np.zeros(len(is_weight)), np.zeros(len(is_weight)))


@outlined
def climb(adam: Adam, particle: Particle, joint: Joint, count: int, rng: Generator) -> None:
    """Take the step of this number, counted from 1."""
    update_force(particle, joint, adam.rates[0], rng)
    unbiased = math.sqrt(1.0 - _SQUARE_MEMORY**count) / (1.0 - _MEAN_MEMORY**count)
    position = particle.vectors[POSITION]
    force = particle.vectors[FORCE]
    for index, rate in enumerate(adam.rates):
        adam.means[index] += (1.0 - _MEAN_MEMORY) * (force[index] - adam.means[index])
        adam.squares[index] += (1.0 - _SQUARE_MEMORY) * (force[index] ** 2 - adam.squares[index])
        shift = rate * unbiased * adam.means[index] / (math.sqrt(adam.squares[index]) + 1e-12)
        position[index] += shift if math.isfinite(shift) else 0.0

"""The masses of HMC, which warm-up learns: the mean squared gradient estimates the curvature."""

import math
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._compiled import cholesky, kernel, solve_lower, solve_upper
from priorscope._inference.mcmc.hmc import Dynamics

# One visit to a cliff's edge must not freeze a weight for the rest of the warm-up.
_STEEPEST = 10.0
_CORRELATION_KEPT = 0.999  # so that a mass matrix is never singular


class Metric(NamedTuple):
    """A mass for each parameter. Units swap labels, so like weights share one."""

    groups: Ints  # (d,): each parameter's group
    sizes: Floats  # (groups,)
    curvatures: Floats  # (groups,): a running mean, for each unit of stiffness
    floors: Floats  # (d,): the prior's part of each mass; infinity holds a parameter still


def new_metric(groups: Ints, floors: Floats) -> Metric:
    sizes = np.bincount(groups).astype(float)
    return Metric(groups, sizes, np.ones(len(sizes)), floors)


@kernel
def learning_rate(age: int) -> float:
    """Forgets the start, yet averages over most of the warm-up."""
    return 4.0 / (age + 3.0)


@kernel
def learn_curvature(metric: Metric, dynamics: Dynamics, stiffness: float, age: int) -> None:
    groups, sizes, curvatures, _ = metric
    rate = learning_rate(age)
    for group in range(len(curvatures)):
        curvatures[group] *= 1.0 - rate
    for index, group in enumerate(groups):
        square = min(dynamics.gradient[index] ** 2, (_STEEPEST / dynamics.scales[index]) ** 2)
        curvatures[group] += rate * square / (stiffness * sizes[group])


@kernel
def set_scales(metric: Metric, dynamics: Dynamics, stiffness: float) -> None:
    for index, group in enumerate(metric.groups):
        mass = stiffness * metric.curvatures[group] + metric.floors[index]
        dynamics.scales[index] = 1.0 / math.sqrt(mass)


@kernel
def learn_unit_curvature(curvature: Floats, dynamics: Dynamics, stiffness: float, age: int) -> None:
    """One matrix serves every unit's input weights, and allows for correlated inputs."""
    width = len(curvature)
    units = dynamics.units
    rate = learning_rate(age + 10)
    for h in range(width):
        for c in range(h + 1):
            curvature[h, c] *= 1.0 - rate
    for j in range(units):
        gradient = dynamics.gradient[j * width : (j + 1) * width]
        square = 0.0
        for h in range(width):
            for c in range(width):
                square += gradient[h] * dynamics.unit_inverse[h, c] * gradient[c]
        if not square < math.inf:
            continue
        share = rate * min(1.0, _STEEPEST**2 * width / square) / (stiffness * units)
        for h in range(width):
            for c in range(h + 1):
                curvature[h, c] += share * gradient[h] * gradient[c]


@kernel
def set_unit_mass(
    curvature: Floats, precisions: Floats, dynamics: Dynamics, stiffness: float
) -> None:
    width = len(curvature)
    factor = dynamics.unit_factor
    inverse = dynamics.unit_inverse
    for h in range(width):
        for c in range(h):
            factor[h, c] = _CORRELATION_KEPT * stiffness * curvature[h, c]
        factor[h, h] = stiffness * curvature[h, h] + precisions[h]
    cholesky(factor, width, 0.0)
    for h in range(width):
        for c in range(width):
            inverse[h, c] = 1.0 if c == h else 0.0
        solve_lower(factor, inverse[h])
        solve_upper(factor, inverse[h])

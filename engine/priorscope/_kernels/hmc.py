"""Hamiltonian Monte Carlo with a diagonal mass matrix and reflecting walls."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._kernels.jit import kernel
from priorscope._kernels.linalg import copy
from priorscope._kernels.target import drift, log_likelihood, log_prior, posterior_gradient
from priorscope._kernels.walker import Walker, decide


class Dynamics(NamedTuple):
    scales: Floats  # (d,): 1/√mass
    velocity: Floats  # (d,)
    gradient: Floats  # (d,)


class Metric(NamedTuple):
    """What warm-up learns of the masses. Units swap labels, so like weights share one mass."""

    groups: Ints  # (d,): each weight's group
    sizes: Floats  # (groups,)
    squared_gradients: Floats  # (groups,): a running mean
    lightest: float


def new_metric(groups: Ints, lightest: float) -> Metric:
    sizes = np.bincount(groups).astype(float)
    return Metric(groups, sizes, np.ones(len(sizes)), lightest)


def new_dynamics(scales: Floats) -> Dynamics:
    return Dynamics(scales.copy(), np.zeros(len(scales)), np.zeros(len(scales)))


@kernel
def learn_scales(metric: Metric, dynamics: Dynamics, rate: float) -> None:
    """Set each mass to its group's mean squared gradient, which estimates the mean curvature."""
    groups, sizes, means, lightest = metric
    for group in range(len(means)):
        means[group] *= 1.0 - rate
    for index, group in enumerate(groups):
        # One visit to a cliff's edge must not freeze the group for the rest of the warm-up.
        ceiling = 100.0 / dynamics.scales[index] ** 2
        means[group] += rate * min(dynamics.gradient[index] ** 2, ceiling) / sizes[group]
    for index, group in enumerate(groups):
        dynamics.scales[index] = 1.0 / math.sqrt(means[group] + lightest)


@kernel
def kinetic_energy(dynamics: Dynamics) -> float:
    energy = 0.0
    for index in range(len(dynamics.scales)):
        energy += 0.5 * (dynamics.velocity[index] / dynamics.scales[index]) ** 2
    return energy


@kernel
def kick(dynamics: Dynamics, time: float) -> None:
    scales, velocity, gradient = dynamics
    for index in range(len(scales)):
        velocity[index] += time * scales[index] * scales[index] * gradient[index]


@kernel
def hmc_move(
    target: Any, walker: Walker, dynamics: Dynamics, rng: Generator, step: float, leaps: int
) -> bool:
    """One trajectory of `leaps` leapfrog steps from a fresh velocity."""
    theta = walker.proposal
    copy(walker.position, theta)
    for index in range(len(theta)):
        dynamics.velocity[index] = dynamics.scales[index] * rng.standard_normal()
    start_energy = kinetic_energy(dynamics)
    likelihood = prior = 0.0
    for leap in range(leaps + 1):
        if leap > 0 and not drift(target, theta, dynamics.velocity, step):
            return False
        likelihood = log_likelihood(target, theta)
        if not likelihood > -math.inf:
            return False
        prior = log_prior(target, theta)
        if not prior > -math.inf:
            return False
        posterior_gradient(target, theta, dynamics.gradient)
        kick(dynamics, step if 0 < leap < leaps else 0.5 * step)
    return decide(walker, rng, likelihood, prior, start_energy - kinetic_energy(dynamics))

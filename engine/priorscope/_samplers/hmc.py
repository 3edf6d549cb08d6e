"""Hamiltonian Monte Carlo with a diagonal mass matrix and reflecting walls."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import copy, kernel
from priorscope._samplers.target import drift, log_likelihood, log_prior, posterior_gradient
from priorscope._samplers.walker import Walker, decide


class Dynamics(NamedTuple):
    scales: Floats  # (d,): 1/√mass
    velocity: Floats  # (d,)
    gradient: Floats  # (d,)


class Metric(NamedTuple):
    """What warm-up learns of the masses. Units swap labels, so like weights share one."""

    groups: Ints  # (d,): each parameter's group
    sizes: Floats  # (groups,)
    curvatures: Floats  # (groups,): a running mean, for each unit of stiffness
    floors: Floats  # (d,): the prior's part of each mass; infinity holds a parameter still


def new_metric(groups: Ints, floors: Floats) -> Metric:
    sizes = np.bincount(groups).astype(float)
    return Metric(groups, sizes, np.ones(len(sizes)), floors)


def new_dynamics(scales: Floats) -> Dynamics:
    return Dynamics(scales.copy(), np.zeros(len(scales)), np.zeros(len(scales)))


@kernel
def learning_rate(age: int) -> float:
    """Forgets the start, yet averages over most of the warm-up."""
    return 4.0 / (age + 3.0)


@kernel
def learn_curvature(metric: Metric, dynamics: Dynamics, stiffness: float, age: int) -> None:
    """The mean squared gradient estimates the mean curvature."""
    groups, sizes, curvatures, _ = metric
    rate = learning_rate(age)
    for group in range(len(curvatures)):
        curvatures[group] *= 1.0 - rate
    for index, group in enumerate(groups):
        # One visit to a cliff's edge must not freeze the group for the rest of the warm-up.
        square = min(dynamics.gradient[index] ** 2, 100.0 / dynamics.scales[index] ** 2)
        curvatures[group] += rate * square / (stiffness * sizes[group])


@kernel
def set_scales(metric: Metric, dynamics: Dynamics, stiffness: float) -> None:
    for index, group in enumerate(metric.groups):
        mass = stiffness * metric.curvatures[group] + metric.floors[index]
        dynamics.scales[index] = 1.0 / math.sqrt(mass)


@kernel
def update_gradient(target: Any, theta: Floats, dynamics: Dynamics) -> tuple[float, float]:
    """Returns the log-likelihood and log prior. Where either is −∞ there is no gradient."""
    likelihood = log_likelihood(target, theta)
    prior = log_prior(target, theta) if likelihood > -math.inf else -math.inf
    if prior > -math.inf:
        posterior_gradient(target, theta, dynamics.gradient)
    return likelihood, prior


@kernel
def kinetic_energy(dynamics: Dynamics) -> float:
    energy = 0.0
    for index in range(len(dynamics.scales)):
        if dynamics.scales[index] > 0.0:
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
        likelihood, prior = update_gradient(target, theta, dynamics)
        if not prior > -math.inf:
            return False
        kick(dynamics, step if 0 < leap < leaps else 0.5 * step)
    return decide(walker, rng, likelihood, prior, start_energy - kinetic_energy(dynamics))

"""Hamiltonian Monte Carlo with reflecting walls."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import copy, kernel, outlined, solve_upper
from priorscope._inference.mcmc.walker import LIKELIHOOD, PRIOR, Walker, decide
from priorscope._posterior import drift, log_likelihood, log_prior, posterior_gradient

# A trajectory has diverged if it gains this much energy, as in Stan, or leaves the support.
DIVERGENT_ERROR = 1000.0


class Trajectory(NamedTuple):
    is_accepted: bool
    has_turned: bool  # back towards its start
    has_diverged: bool


class Dynamics(NamedTuple):
    """The input weights of the first `units` units have a mass matrix, and the rest a mass each."""

    scales: Floats  # (d,): 1/√mass
    velocity: Floats  # (d,)
    gradient: Floats  # (d,)
    units: int
    unit_factor: Floats  # (r + 1, r + 1): the Cholesky factor of that matrix
    unit_inverse: Floats  # and its inverse


def new_dynamics(scales: Floats, units: int = 0, width: int = 0) -> Dynamics:
    size = len(scales)
    return Dynamics(
        scales.copy(), np.zeros(size), np.zeros(size), units, np.eye(width), np.eye(width)
    )


@outlined
def update_gradient(target: Any, theta: Floats, dynamics: Dynamics) -> tuple[float, float]:
    """Returns the log-likelihood and log prior. Where either is −∞ there is no gradient."""
    likelihood = log_likelihood(target, theta)
    prior = log_prior(target, theta) if likelihood > -math.inf else -math.inf
    if prior > -math.inf:
        posterior_gradient(target, theta, dynamics.gradient)
    return likelihood, prior


@kernel
def _mass_product(dynamics: Dynamics, left: Floats, right: Floats) -> float:
    """leftᵀ M right."""
    factor = dynamics.unit_factor
    result = 0.0
    width = len(factor)
    for j in range(dynamics.units):
        for h in range(width):
            first = second = 0.0
            for c in range(h, width):
                first += factor[c, h] * left[j * width + c]
                second += factor[c, h] * right[j * width + c]
            result += first * second
    for index in range(dynamics.units * width, len(left)):
        if dynamics.scales[index] > 0.0:
            result += left[index] * right[index] / dynamics.scales[index] ** 2
    return result


@kernel
def kinetic_energy(dynamics: Dynamics) -> float:
    return 0.5 * _mass_product(dynamics, dynamics.velocity, dynamics.velocity)


@kernel
def kick(dynamics: Dynamics, time: float) -> None:
    scales, velocity, gradient, units, _, inverse = dynamics
    width = len(inverse)
    for j in range(units):
        for h in range(width):
            acceleration = 0.0
            for c in range(width):
                acceleration += inverse[h, c] * gradient[j * width + c]
            velocity[j * width + h] += time * acceleration
    for index in range(units * width, len(scales)):
        velocity[index] += time * scales[index] * scales[index] * gradient[index]


@kernel
def _draw_velocity(dynamics: Dynamics, rng: Generator) -> None:
    velocity = dynamics.velocity
    width = len(dynamics.unit_factor)
    for index in range(len(velocity)):
        scale = 1.0 if index < dynamics.units * width else dynamics.scales[index]
        velocity[index] = scale * rng.standard_normal()
    for j in range(dynamics.units):
        solve_upper(dynamics.unit_factor, velocity[j * width : (j + 1) * width])


@outlined
def hmc_move(
    target: Any, walker: Walker, dynamics: Dynamics, rng: Generator, step: float, leaps: int
) -> Trajectory:
    """One trajectory from a fresh velocity."""
    theta = walker.proposal
    copy(walker.position, theta)
    _draw_velocity(dynamics, rng)
    start_energy = kinetic_energy(dynamics)
    likelihood = prior = 0.0
    for leap in range(leaps + 1):
        if leap > 0 and not drift(target, theta, dynamics.velocity, step):
            return Trajectory(False, False, False)
        likelihood, prior = update_gradient(target, theta, dynamics)
        if not prior > -math.inf:
            return Trajectory(False, False, True)
        kick(dynamics, step if 0 < leap < leaps else 0.5 * step)
    velocity = dynamics.velocity
    ahead = _mass_product(dynamics, theta, velocity)
    has_turned = ahead < _mass_product(dynamics, walker.position, velocity)
    energy_lost = start_energy - kinetic_energy(dynamics)
    error = walker.terms[LIKELIHOOD] + walker.terms[PRIOR] - likelihood - prior - energy_lost
    is_accepted = decide(walker, rng, likelihood, prior, energy_lost)
    return Trajectory(is_accepted, has_turned, not error < DIVERGENT_ERROR)

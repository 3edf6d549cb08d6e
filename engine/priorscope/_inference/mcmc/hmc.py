"""Hamiltonian Monte Carlo with reflecting walls."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import copy, kernel, outlined, solve_upper
from priorscope._inference.mcmc.walker import LIKELIHOOD, PRIOR, Walker, decide
from priorscope._posterior import (
    Visit,
    drift,
    log_likelihood,
    log_prior,
    note_visit,
    posterior_gradient,
    wall_depth,
    wall_gradient,
)

# A trajectory has diverged if it gains this much energy, as in Stan, or leaves the support.
DIVERGENT_ERROR = 1000.0
_BOUNCING_STIFFNESS = 2.0  # times 1 / step²
_USUAL_HEADROOM = 10.0  # in nats: how much deeper in the walls a path may end than it began


class Trajectory(NamedTuple):
    is_accepted: bool
    has_turned: bool  # back towards its start
    has_diverged: bool


class Dynamics(NamedTuple):
    """The input weights of the first `units` units have a mass matrix, and the rest a mass each."""

    scales: Floats  # (d,): 1/√mass
    velocity: Floats  # (d,)
    gradient: Floats  # (d,)
    normal: Floats  # (d,): the gradient of the beliefs' walls
    units: int
    unit_factor: Floats  # (r + 1, r + 1): the Cholesky factor of that matrix
    unit_inverse: Floats  # and its inverse


def new_dynamics(scales: Floats, units: int = 0, width: int = 0) -> Dynamics:
    size = len(scales)
    vectors = np.zeros(size), np.zeros(size), np.zeros(size)
    return Dynamics(scales.copy(), *vectors, units, np.eye(width), np.eye(width))


@outlined
def update_gradient(target: Any, theta: Floats, dynamics: Dynamics) -> tuple[float, float]:
    """Returns the log-likelihood and log prior. Where either is −∞ there is no gradient."""
    likelihood = log_likelihood(target, theta)
    prior = log_prior(target, theta) if likelihood > -math.inf else -math.inf
    if prior > -math.inf:
        posterior_gradient(target, theta, dynamics.gradient)
    return likelihood, prior


@outlined
def add_wall_force(target: Any, theta: Floats, dynamics: Dynamics, step: float) -> None:
    """Add the push of the beliefs' walls to the gradient, held down to what the step can follow.

    A wall whose stiffness is 2 / step² turns a leapfrog path round in exactly two steps, and keeps
    its energy. So a stiffer wall is given that stiffness, which it takes from its depth and its
    slope. The force depends on the position alone, and so the Metropolis test keeps the path exact.
    """
    depth = wall_depth(target)
    if not depth > 0.0:
        return
    normal = dynamics.normal
    wall_gradient(target, theta, normal)
    width = len(dynamics.unit_inverse)
    steepness = 0.0
    for first in range(0, dynamics.units * width, max(width, 1)):
        for h in range(width):
            for c in range(width):
                steepness += normal[first + h] * dynamics.unit_inverse[h, c] * normal[first + c]
    for index in range(dynamics.units * width, len(normal)):
        steepness += (normal[index] * dynamics.scales[index]) ** 2
    share = min(1.0, 2.0 * _BOUNCING_STIFFNESS * depth / (step * step * steepness))
    for index in range(len(normal)):
        dynamics.gradient[index] += share * normal[index]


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
    scales, velocity, gradient, _, units, _, inverse = dynamics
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
    """One trajectory from a fresh velocity.

    A path that ended in mid-bounce would be rejected, so steps above a random ceiling on the walls'
    depth do not count towards its length. The ceiling is an auxiliary variable, whose density
    enters the Metropolis test. The reverse path skips the same steps.
    """
    theta = walker.proposal
    copy(walker.position, theta)
    _draw_velocity(dynamics, rng)
    start_energy = kinetic_energy(dynamics)
    likelihood = prior = start_depth = rise = 0.0
    headroom = -1.0  # drawn once it is needed
    counted = 0
    for leap in range(2 * leaps + 1):
        if leap > 0 and not drift(target, theta, dynamics.velocity, step):
            return Trajectory(False, False, False)
        likelihood, prior = update_gradient(target, theta, dynamics)
        note_visit(target, Visit.LEAP.value if leap > 0 else Visit.START.value)
        if not prior > -math.inf:
            return Trajectory(False, False, True)
        add_wall_force(target, theta, dynamics, step)
        start_depth = start_depth if leap > 0 else wall_depth(target)
        rise = wall_depth(target) - start_depth
        if rise > 0.0 and headroom < 0.0:
            headroom = _USUAL_HEADROOM * rng.standard_exponential()
        counted += leap > 0 and rise <= max(headroom, 0.0)
        kick(dynamics, step if leap > 0 and counted < leaps else 0.5 * step)
        if counted == leaps:
            break
    if counted < leaps:
        return Trajectory(False, False, False)
    velocity = dynamics.velocity
    ahead = _mass_product(dynamics, theta, velocity)
    has_turned = ahead < _mass_product(dynamics, walker.position, velocity)
    energy_lost = start_energy - kinetic_energy(dynamics)
    error = walker.terms[LIKELIHOOD] + walker.terms[PRIOR] - likelihood - prior - energy_lost
    is_accepted = decide(walker, rng, likelihood, prior, energy_lost + rise / _USUAL_HEADROOM)
    if is_accepted:
        note_visit(target, Visit.ACCEPTED.value)
    return Trajectory(is_accepted, has_turned, not error < DIVERGENT_ERROR)

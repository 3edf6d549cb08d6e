"""Vehtari and Lampinen's sampler, which is Neal's: Gibbs steps, then one windowed trajectory.

Momentum is only partly refreshed, so successive short trajectories keep their direction. A
trajectory is judged on its first and last few states together, which averages out energy errors.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._compiled import copy, implements, kernel
from priorscope._inference.mcmc.chain import iterate
from priorscope._inference.mcmc.hmc import (
    DIVERGENT_ERROR,
    Dynamics,
    add_wall_force,
    kick,
    kinetic_energy,
    new_dynamics,
    update_gradient,
)
from priorscope._inference.mcmc.plans import Sampler
from priorscope._inference.mcmc.walker import Walker
from priorscope._posterior import Visit, drift, heuristic_scales, note_visit, update_hyperparameters
from priorscope._settings import SamplerSettings

_USUAL_LEAPS = 10


class Window(NamedTuple):
    """A state chosen from those seen so far, in proportion to its probability."""

    position: Floats
    velocity: Floats
    log_total: Floats  # (1,)


class Appendix(NamedTuple):
    walker: Walker
    dynamics: Dynamics
    momentum: Floats  # in units of its standard deviation, since the scales change
    first: Window
    last: Window
    step: float
    leaps: int
    window: int
    persistence: float


@kernel
def _offer(window: Window, theta: Floats, velocity: Floats, height: float, rng: Generator) -> None:
    if not height > -math.inf:
        return
    top = max(window.log_total[0], height)
    window.log_total[0] = top + math.log(
        math.exp(window.log_total[0] - top) + math.exp(height - top)
    )
    if rng.random() < math.exp(height - window.log_total[0]):
        copy(theta, window.position)
        copy(velocity, window.velocity)


@kernel
def _travel(transition: Appendix, target: Any, rng: Generator, start: int, direction: int) -> bool:
    """From the current state, at index `start`, to one end of the trajectory."""
    theta = transition.walker.proposal
    dynamics = transition.dynamics
    step = direction * transition.step
    copy(transition.walker.position, theta)
    for index in range(len(theta)):
        dynamics.velocity[index] = dynamics.scales[index] * transition.momentum[index]
    for place in range(start, transition.leaps + 1 if direction > 0 else -1, direction):
        if place != start:
            kick(dynamics, 0.5 * step)
            drift(target, theta, dynamics.velocity, step)
        likelihood, prior = update_gradient(target, theta, dynamics)
        note_visit(target, Visit.START.value if place == start else Visit.LEAP.value)
        if not likelihood + prior > -math.inf:
            return False
        add_wall_force(target, theta, dynamics, step)
        if place != start:
            kick(dynamics, 0.5 * step)
        elif direction < 0:  # the forward pass counts the starting state
            continue
        height = likelihood + prior - kinetic_energy(dynamics)
        if place < transition.window:
            _offer(transition.first, theta, dynamics.velocity, height, rng)
        if place > transition.leaps - transition.window:
            _offer(transition.last, theta, dynamics.velocity, height, rng)
    return True


@implements(iterate, Appendix)
def _iterate(
    transition: Appendix, target: Any, rng: Generator, age: int, abandon: Flags
) -> tuple[float, bool]:
    momentum = transition.momentum
    scales = transition.dynamics.scales
    position = transition.walker.position
    update_hyperparameters(target, position, rng)
    heuristic_scales(target, scales)
    fresh = math.sqrt(1.0 - transition.persistence**2)
    for index in range(len(momentum)):
        momentum[index] = transition.persistence * momentum[index] + fresh * rng.standard_normal()

    transition.first.log_total[0] = transition.last.log_total[0] = -math.inf
    start = int(rng.random() * transition.window)
    completed = True
    for direction in range(-1 if start > 0 else 1, 2, 2):
        completed = completed and _travel(transition, target, rng, start, direction)
    log_ratio = transition.last.log_total[0] - transition.first.log_total[0]
    accepted = completed and rng.random() < math.exp(log_ratio)
    if completed:
        chosen = transition.last if accepted else transition.first
        copy(chosen.position, position)
        for index in range(len(momentum)):
            if scales[index] > 0.0:
                momentum[index] = chosen.velocity[index] / scales[index]
    for index in range(0 if accepted else len(momentum)):
        momentum[index] = -momentum[index]
    return 1.0 if accepted else 0.0, not (completed and log_ratio > -DIVERGENT_ERROR)


def _new_transition(settings: SamplerSettings, walker: Walker) -> Appendix:
    size = len(walker.position)
    leaps = settings.path_length or _USUAL_LEAPS
    return Appendix(
        walker=walker,
        dynamics=new_dynamics(np.ones(size)),
        momentum=np.zeros(size),
        first=Window(np.zeros(size), np.zeros(size), np.zeros(1)),
        last=Window(np.zeros(size), np.zeros(size), np.zeros(1)),
        step=settings.step_size or 0.4,
        leaps=leaps,
        window=min(settings.window, leaps),
        persistence=settings.persistence,
    )


APPENDIX = Sampler(
    "Persistent HMC",
    "Hamiltonian Monte Carlo that keeps most of its momentum, as Vehtari and Lampinen used it.",
    new_transition=_new_transition,
    settings_used=("persistence", "window"),
    usual_leaps=_USUAL_LEAPS,
)

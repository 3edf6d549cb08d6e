"""Two samplers that know nothing of networks: exact prior draws, and one move with Gibbs steps."""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags
from priorscope._compiled import implements
from priorscope._inference.mcmc.chain import iterate
from priorscope._inference.mcmc.hmc import Dynamics, hmc_move, update_gradient
from priorscope._inference.mcmc.masses import Metric, learn_curvature, set_scales
from priorscope._inference.mcmc.moves import Move
from priorscope._inference.mcmc.walker import (
    Steps,
    Walker,
    metropolis,
    refresh_terms,
    tune,
    varied_step,
)
from priorscope._posterior import draw_from_prior, update_hyperparameters


class Exact(NamedTuple):
    """Under beliefs it draws until their factor accepts one."""

    walker: Walker


class OneMove(NamedTuple):
    walker: Walker
    move: int  # HMC or RANDOM_WALK
    leaps: int
    learns_shape: bool
    steps: Steps
    dynamics: Dynamics
    metric: Metric


@implements(iterate, Exact)
def _draw(
    transition: Exact, target: Any, rng: Generator, age: int, abandon: Flags
) -> tuple[float, bool]:
    while not abandon[0]:
        log_factor = draw_from_prior(target, transition.walker.position, rng)
        if log_factor == 0.0 or rng.random() < math.exp(log_factor):
            break
    return 1.0, False


@implements(iterate, OneMove)
def _iterate(
    transition: OneMove, target: Any, rng: Generator, age: int, abandon: Flags
) -> tuple[float, bool]:
    walker = transition.walker
    dynamics = transition.dynamics
    size = varied_step(transition.steps, transition.move, rng)
    refresh_terms(target, walker)
    has_diverged = False
    if transition.move == Move.HMC:
        accepted, _, has_diverged = hmc_move(target, walker, dynamics, rng, size, transition.leaps)
    else:
        for index, scale in enumerate(dynamics.scales):
            walker.proposal[index] = walker.position[index] + size * scale * rng.standard_normal()
        accepted = metropolis(target, walker, rng, 0.0)
    if age > 0:
        tune(transition.steps, transition.move, accepted)
    if age > 0 and transition.learns_shape:
        update_gradient(target, walker.position, dynamics)
        learn_curvature(transition.metric, dynamics, 1.0, age)
        set_scales(transition.metric, dynamics, 1.0)
    update_hyperparameters(target, walker.position, rng)
    return 1.0 if accepted else 0.0, has_diverged

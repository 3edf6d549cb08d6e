"""Two samplers that know nothing of networks: exact prior draws, and one move with Gibbs steps."""

from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags
from priorscope._kernels.chain import iterate
from priorscope._kernels.hmc import (
    Dynamics,
    Metric,
    hmc_move,
    learn_curvature,
    set_scales,
    update_gradient,
)
from priorscope._kernels.jit import implements
from priorscope._kernels.moves import Move
from priorscope._kernels.target import draw_from_prior, update_hyperparameters
from priorscope._kernels.walker import Steps, Walker, metropolis, refresh_terms, tune, varied_step


class Exact(NamedTuple):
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
def _draw(mover: Exact, target: Any, rng: Generator, age: int, abandon: Flags) -> float:
    draw_from_prior(target, mover.walker.position, rng)
    return 1.0


@implements(iterate, OneMove)
def _iterate(mover: OneMove, target: Any, rng: Generator, age: int, abandon: Flags) -> float:
    walker, dynamics = mover.walker, mover.dynamics
    size = varied_step(mover.steps, mover.move, rng)
    refresh_terms(target, walker)
    if mover.move == Move.HMC:
        accepted = hmc_move(target, walker, dynamics, rng, size, mover.leaps)
    else:
        for index, scale in enumerate(dynamics.scales):
            walker.proposal[index] = walker.position[index] + size * scale * rng.standard_normal()
        accepted = metropolis(target, walker, rng, 0.0)
    if age > 0:
        tune(mover.steps, mover.move, accepted)
    if age > 0 and mover.learns_shape:
        update_gradient(target, walker.position, dynamics)
        learn_curvature(mover.metric, dynamics, 1.0, age)
        set_scales(mover.metric, dynamics, 1.0)
    update_hyperparameters(target, walker.position, rng)
    return 1.0 if accepted else 0.0

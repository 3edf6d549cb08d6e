"""A latent Gaussian process: HMC on its whitened values, and jumps of its covariance."""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._compiled import cholesky, copy, implements, kernel, solve_lower, squared_length
from priorscope._inference.mcmc.chain import iterate
from priorscope._inference.mcmc.hmc import Dynamics, hmc_move
from priorscope._inference.mcmc.masses import learning_rate
from priorscope._inference.mcmc.moves import Move
from priorscope._inference.mcmc.walker import (
    Steps,
    Walker,
    metropolis,
    refresh_terms,
    tune,
    varied_step,
)
from priorscope._posterior import (
    keep_covariance,
    learn_sites,
    try_covariance,
    update_hyperparameters,
)

_ROUNDS = 4  # of both moves, in an iteration
_DOF = 6.0
_LEAST_VARIANCE = 0.1  # so that the walk never collapses onto its first few steps


class LatentMoves(NamedTuple):
    walker: Walker
    leaps: int
    steps: Steps
    dynamics: Dynamics
    is_free: Flags  # (h,): the hyperparameters that the walk moves
    proposal: Floats  # (h,)
    white: Floats  # (h,): a gap from the centre, over the factor
    centre: Floats  # (h,): their running mean in warm-up
    covariance: Floats  # (h, h): likewise
    factor: Floats  # (h, h): of that


@kernel
def _walk(moves: LatentMoves, target: Any, rng: Generator, size: float) -> bool:
    """A step that would leave a Student-t about the centre unchanged. Size 1 draws afresh."""
    logs = target.tree.log_precisions
    white = moves.white
    dof = _DOF
    for a, is_free in enumerate(moves.is_free):
        white[a] = logs[a] - moves.centre[a]
        dof += is_free
    solve_lower(moves.factor, white)
    before = _DOF + squared_length(white)
    size = min(size, 1.0)
    spread = size * math.sqrt(before / (2.0 * rng.standard_gamma(0.5 * dof)))
    for a, is_free in enumerate(moves.is_free):
        white[a] = math.sqrt(1.0 - size**2) * white[a] + is_free * spread * rng.standard_normal()
        moves.proposal[a] = moves.centre[a]
        for b in range(a + 1):
            moves.proposal[a] += moves.factor[a, b] * white[b]
    log_hastings = 0.5 * dof * math.log((_DOF + squared_length(white)) / before)
    copy(moves.walker.position, moves.walker.proposal)
    is_possible = try_covariance(target, moves.proposal)
    accepted = is_possible and metropolis(target, moves.walker, rng, log_hastings)
    keep_covariance(target, accepted)
    return accepted


@kernel
def _learn_walk(moves: LatentMoves, logs: Floats, rate: float) -> None:
    for a in range(len(logs)):
        for b in range(a + 1):
            product = (logs[a] - moves.centre[a]) * (logs[b] - moves.centre[b])
            moves.covariance[a, b] += rate * (product - moves.covariance[a, b])
            moves.factor[a, b] = moves.covariance[a, b] + (_LEAST_VARIANCE if a == b else 0.0)
    for a in range(len(logs)):
        moves.centre[a] += rate * (logs[a] - moves.centre[a])
    cholesky(moves.factor, len(logs), 0.0)


@implements(iterate, LatentMoves)
def _iterate(
    moves: LatentMoves, target: Any, rng: Generator, age: int, abandon: Flags
) -> tuple[float, bool]:
    walker = moves.walker
    steps = moves.steps
    acceptances = 0
    has_diverged = False
    for turn in range(_ROUNDS):
        if turn == 0 or not target.is_gaussian:  # new noise costs as much as a new covariance
            update_hyperparameters(target, walker.position, rng)
        refresh_terms(target, walker)
        size = varied_step(steps, Move.HMC, rng)
        path = hmc_move(target, walker, moves.dynamics, rng, size, moves.leaps)
        has_diverged |= path.has_diverged
        walked = _walk(moves, target, rng, varied_step(steps, Move.RANDOM_WALK, rng))
        acceptances += path.is_accepted + walked
        if age > 0:
            tune(steps, Move.HMC, path.is_accepted)
            tune(steps, Move.RANDOM_WALK, walked)
            steps.log_size[Move.RANDOM_WALK] = min(steps.log_size[Move.RANDOM_WALK], 0.0)
    if age > 0:
        _learn_walk(moves, target.tree.log_precisions, 0.5 * learning_rate(age + 20))
        refresh_terms(target, walker)
        learn_sites(target, walker.position, learning_rate(age))
    return acceptances / (2 * _ROUNDS), has_diverged

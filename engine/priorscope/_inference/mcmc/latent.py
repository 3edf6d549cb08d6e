"""A latent Gaussian process: HMC on its whitened values, and random walks of its covariance."""

from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._compiled import cholesky, copy, implements, kernel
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
_LEAST_VARIANCE = 1e-3  # so that the walk never collapses onto its first few steps


class LatentMoves(NamedTuple):
    walker: Walker
    leaps: int
    steps: Steps
    dynamics: Dynamics
    is_free: Flags  # (h,): the hyperparameters that the walk moves
    proposal: Floats  # (h,)
    centre: Floats  # (h,): their running mean in warm-up
    covariance: Floats  # (h, h): likewise
    factor: Floats  # (h, h): of that


@kernel
def _walk(moves: LatentMoves, target: Any, rng: Generator, size: float) -> bool:
    logs = target.tree.log_precisions
    proposal = moves.proposal
    copy(logs, proposal)
    for b in range(len(logs)):
        step = size * rng.standard_normal()
        for a in range(b, len(logs)):
            proposal[a] += step * moves.factor[a, b] * moves.is_free[a]
    copy(moves.walker.position, moves.walker.proposal)
    accepted = try_covariance(target, proposal) and metropolis(target, moves.walker, rng, 0.0)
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
    if age > 0:
        _learn_walk(moves, target.tree.log_precisions, 0.5 * learning_rate(age + 20))
        refresh_terms(target, walker)
        learn_sites(target, walker.position, learning_rate(age))
    return acceptances / (2 * _ROUNDS), has_diverged

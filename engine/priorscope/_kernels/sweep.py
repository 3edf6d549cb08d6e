"""One iteration of a network's sampler: each move of its plan in turn, then any adaptation."""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags, Floats, Ints
from priorscope._kernels import unit_moves
from priorscope._kernels.archive import Archive, recall, remember
from priorscope._kernels.chain import iterate
from priorscope._kernels.hmc import (
    Dynamics,
    Metric,
    hmc_move,
    learn_curvature,
    learning_rate,
    set_scales,
    update_gradient,
)
from priorscope._kernels.jit import implements, kernel
from priorscope._kernels.likelihood import adjust_stand_in, learn_stand_in, stiffness
from priorscope._kernels.linalg import copy
from priorscope._kernels.moves import Move
from priorscope._kernels.network import update_basis
from priorscope._kernels.refit import (
    Conditional,
    StandIn,
    adopt,
    approximate,
    refresh,
    unwhiten,
    whiten,
)
from priorscope._kernels.target import update_hyperparameters
from priorscope._kernels.unit_moves import InputScale
from priorscope._kernels.walker import Steps, Walker, metropolis, refresh_terms, tune, varied_step
from priorscope._kernels.weight_prior import rescale_group

_REFIT_OFFSET = Move.SHARPEN_AND_REFIT.value - Move.SHARPEN.value


class Sweep(NamedTuple):
    plan: Ints  # Move values
    leaps: int
    learns_shape: bool  # whether warm-up also fits the masses, the stand-in and the archive
    walker: Walker
    steps: Steps
    dynamics: Dynamics
    metric: Metric
    input_scale: InputScale
    archive: Archive
    stand_in: StandIn
    current: Conditional
    proposed: Conditional


@kernel
def _pick(rng: Generator, count: int) -> int:
    return int(rng.random() * count)


@kernel
def _move_inputs(move: int, gamma: Floats, scale: InputScale, rng: Generator, step: float) -> float:
    if move == Move.SHARPEN:
        return unit_moves.sharpen(gamma, step)
    if move == Move.SLIDE:
        return unit_moves.slide(gamma, scale, step)
    if move == Move.TILT:
        h = _pick(rng, len(scale.spread))
        return unit_moves.tilt(gamma, scale, h, 1.5 * rng.standard_normal(), step)
    return unit_moves.redraw(gamma, scale, rng)


@kernel
def _move_outputs(
    move: int, gamma: Floats, beta: Floats, bias: Floats, floor: float, rng: Generator, step: float
) -> float:
    if move == Move.FLIP:
        return unit_moves.flip(gamma, beta, bias, floor)
    if move == Move.STRAIGHTEN:  # near its middle a unit is linear, so only γ × β matters
        middle = 0.5 * (1.0 + floor)
        return unit_moves.sharpen(gamma, step) + unit_moves.rescale_outputs(
            beta, bias, middle, -step
        )
    upper = rng.random() < 0.5
    level = 1.0 if upper else floor
    if move == Move.SHIFT_OUTPUT:
        return unit_moves.shift_output(beta, bias, _pick(rng, len(beta) + 1), level, step)
    if move == Move.FOLLOW_TAIL:  # in its tails a unit is exponential, so its bias acts as a scale
        gamma[0] += (step if upper else -step) / (1.0 - floor)
    return unit_moves.rescale_outputs(beta, bias, level, step)


@kernel
def _propose(move: int, sweep: Sweep, target: Any, rng: Generator, size: float) -> float:
    """Edit the proposal, which starts at the current point. Returns the log Hastings ratio."""
    theta = sweep.walker.proposal
    if move == Move.RANDOM_WALK:
        for index in range(len(theta)):
            theta[index] += size * rng.standard_normal()
        return 0.0
    hidden, width = target.network.basis_weights.shape
    outputs = len(target.network.outputs)
    j, step = _pick(rng, hidden), size * rng.standard_normal()
    gamma = theta[j * width : (j + 1) * width]
    beta = theta[hidden * width : hidden * width + (hidden + 1) * outputs]
    if move <= Move.REDRAW:
        return _move_inputs(move, gamma, sweep.input_scale, rng, step)
    if move <= Move.RESCALE_OUTPUTS:
        unit_beta = beta[(j + 1) * outputs : (j + 2) * outputs]
        return _move_outputs(
            move, gamma, unit_beta, beta[:outputs], target.network.floor, rng, step
        )
    whiten(sweep.current, beta)
    if move == Move.REFRESH_OUTPUTS:
        log_hastings = refresh(beta, rng, size)
        unwhiten(sweep.current, beta)
        return log_hastings
    if move == Move.RECALL_AND_REFIT:
        log_hastings = recall(sweep.archive, gamma, sweep.input_scale, rng)
    else:
        log_hastings = _move_inputs(move - _REFIT_OFFSET, gamma, sweep.input_scale, rng, step)
    for weight in gamma:
        if not abs(weight) < target.region.bound:
            return -math.inf
    update_basis(target.network, theta)
    approximate(sweep.stand_in, target.network.basis, sweep.proposed)
    unwhiten(sweep.proposed, beta)
    return log_hastings + sweep.current.log_determinant[0] - sweep.proposed.log_determinant[0]


@kernel
def _learn_shape(sweep: Sweep, target: Any, rng: Generator, age: int) -> None:
    position, likelihood = sweep.walker.position, target.likelihood
    update_gradient(target, position, sweep.dynamics)
    outputs, rate = target.network.outputs, learning_rate(age)
    learn_stand_in(likelihood, outputs, target.weight, sweep.stand_in, rate)
    for index, precision in enumerate(target.prior.precisions):  # the masses add this part back
        sweep.dynamics.gradient[index] += precision * position[index]
    learn_curvature(sweep.metric, sweep.dynamics, stiffness(likelihood), age)
    hidden, width = target.network.basis_weights.shape
    j = _pick(rng, hidden)
    remember(sweep.archive, position[j * width : (j + 1) * width], sweep.input_scale, rng)


@kernel
def _make_move(move: int, sweep: Sweep, target: Any, rng: Generator) -> bool:
    walker, size = sweep.walker, varied_step(sweep.steps, move, rng)
    if move == Move.HMC:
        if sweep.learns_shape:
            set_scales(sweep.metric, sweep.dynamics, stiffness(target.likelihood))
        return hmc_move(target, walker, sweep.dynamics, rng, size, sweep.leaps)
    if move == Move.RESCALE_GROUP:
        return rescale_group(target.prior, target, walker, rng, size)
    copy(walker.position, walker.proposal)
    return metropolis(target, walker, rng, _propose(move, sweep, target, rng, size))


@implements(iterate, Sweep)
def _iterate(sweep: Sweep, target: Any, rng: Generator, tuning_age: int, abandon: Flags) -> float:
    proposals = acceptances = 0
    current_is_fresh = False
    for move in sweep.plan:
        if abandon[0]:
            break
        if move == Move.GIBBS:
            update_hyperparameters(target, sweep.walker.position, rng)
            refresh_terms(target, sweep.walker)
            current_is_fresh = False
            continue
        refits = Move.SHARPEN_AND_REFIT <= move <= Move.REFRESH_OUTPUTS
        if refits and not current_is_fresh:
            adjust_stand_in(target.likelihood, target.weight, sweep.stand_in)
            update_basis(target.network, sweep.walker.position)
            approximate(sweep.stand_in, target.network.basis, sweep.current)
        accepted = _make_move(move, sweep, target, rng)
        if accepted and refits and move != Move.REFRESH_OUTPUTS:
            adopt(sweep.proposed, sweep.current)
        current_is_fresh = refits
        proposals, acceptances = proposals + 1, acceptances + accepted
        if tuning_age > 0:
            tune(sweep.steps, move, accepted)
    if tuning_age > 0 and sweep.learns_shape:
        _learn_shape(sweep, target, rng, tuning_age)
    return acceptances / proposals if proposals else 1.0

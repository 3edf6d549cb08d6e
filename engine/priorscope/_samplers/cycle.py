"""One iteration of a network's sampler: each move of its plan in turn, then any adaptation."""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags, Floats, Ints
from priorscope._compiled import copy, implements, kernel
from priorscope._likelihoods import adjust_quadratic, learn_quadratic, stiffness
from priorscope._network import update_basis
from priorscope._priors import accept_stretch, propose_stretch
from priorscope._samplers import unit_moves
from priorscope._samplers.archive import Archive, recall, remember
from priorscope._samplers.chain import iterate
from priorscope._samplers.hmc import (
    Dynamics,
    Metric,
    hmc_move,
    learn_curvature,
    learning_rate,
    set_scales,
    update_gradient,
)
from priorscope._samplers.moves import Move
from priorscope._samplers.refit import (
    Conditional,
    Quadratic,
    adopt,
    approximate,
    refresh,
    unwhiten,
    whiten,
)
from priorscope._samplers.target import log_likelihood, update_hyperparameters
from priorscope._samplers.unit_moves import InputScale
from priorscope._samplers.walker import (
    PRIOR,
    Steps,
    Walker,
    decide,
    metropolis,
    refresh_terms,
    tune,
    varied_step,
)

_REFIT_OFFSET = Move.SHARPEN_AND_REFIT.value - Move.SHARPEN.value


class MoveCycle(NamedTuple):
    plan: Ints  # Move values
    leaps: int
    learns_shape: (
        bool  # whether warm-up also fits the masses, the quadratic approximation and the archive
    )
    walker: Walker
    steps: Steps
    dynamics: Dynamics
    metric: Metric
    input_scale: InputScale
    archive: Archive
    quadratic: Quadratic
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
def _propose(move: int, cycle: MoveCycle, target: Any, rng: Generator, size: float) -> float:
    """Edit the proposal, which starts at the current point. Returns the log Hastings ratio."""
    theta = cycle.walker.proposal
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
        return _move_inputs(move, gamma, cycle.input_scale, rng, step)
    if move <= Move.RESCALE_OUTPUTS:
        unit_beta = beta[(j + 1) * outputs : (j + 2) * outputs]
        return _move_outputs(
            move, gamma, unit_beta, beta[:outputs], target.network.floor, rng, step
        )
    whiten(cycle.current, beta)
    if move == Move.REFRESH_OUTPUTS:
        log_hastings = refresh(beta, rng, size)
        unwhiten(cycle.current, beta)
        return log_hastings
    if move == Move.RECALL_AND_REFIT:
        log_hastings = recall(cycle.archive, gamma, cycle.input_scale, rng)
    else:
        log_hastings = _move_inputs(move - _REFIT_OFFSET, gamma, cycle.input_scale, rng, step)
    for weight in gamma:
        if not abs(weight) < target.region.bound:
            return -math.inf
    update_basis(target.network, theta)
    approximate(cycle.quadratic, target.network.basis, cycle.proposed)
    unwhiten(cycle.proposed, beta)
    return log_hastings + cycle.current.log_determinant[0] - cycle.proposed.log_determinant[0]


@kernel
def _learn_shape(cycle: MoveCycle, target: Any, rng: Generator, age: int) -> None:
    position, likelihood = cycle.walker.position, target.likelihood
    update_gradient(target, position, cycle.dynamics)
    outputs, rate = target.network.outputs, learning_rate(age)
    curvature, pull, _ = cycle.quadratic
    learn_quadratic(likelihood, outputs, target.weight, curvature, pull, rate)
    for index, precision in enumerate(target.precisions):  # the masses add this part back
        cycle.dynamics.gradient[index] += precision * position[index]
    learn_curvature(cycle.metric, cycle.dynamics, stiffness(likelihood), age)
    hidden, width = target.network.basis_weights.shape
    j = _pick(rng, hidden)
    remember(cycle.archive, position[j * width : (j + 1) * width], cycle.input_scale, rng)


@kernel
def _stretch(target: Any, walker: Walker, rng: Generator, size: float) -> bool:
    log_ratio = propose_stretch(target.prior, walker.proposal, rng, size)
    likelihood = log_likelihood(target, walker.proposal)
    accepted = decide(walker, rng, likelihood, walker.terms[PRIOR], log_ratio)
    if accepted:
        accept_stretch(target.prior)
    return accepted


@kernel
def _make_move(move: int, cycle: MoveCycle, target: Any, rng: Generator) -> bool:
    walker, size = cycle.walker, varied_step(cycle.steps, move, rng)
    if move == Move.HMC:
        if cycle.learns_shape:
            set_scales(cycle.metric, cycle.dynamics, stiffness(target.likelihood))
        return hmc_move(target, walker, cycle.dynamics, rng, size, cycle.leaps)
    copy(walker.position, walker.proposal)
    if move == Move.RESCALE_GROUP:
        return _stretch(target, walker, rng, size)
    return metropolis(target, walker, rng, _propose(move, cycle, target, rng, size))


@implements(iterate, MoveCycle)
def _iterate(
    cycle: MoveCycle, target: Any, rng: Generator, tuning_age: int, abandon: Flags
) -> float:
    proposals = acceptances = 0
    current_is_fresh = False
    for move in cycle.plan:
        if abandon[0]:
            break
        if move == Move.GIBBS:
            update_hyperparameters(target, cycle.walker.position, rng)
            refresh_terms(target, cycle.walker)
            current_is_fresh = False
            continue
        refits = Move.SHARPEN_AND_REFIT <= move <= Move.REFRESH_OUTPUTS
        if refits and not current_is_fresh:
            curvature, pull, _ = cycle.quadratic
            adjust_quadratic(target.likelihood, target.weight, curvature, pull)
            update_basis(target.network, cycle.walker.position)
            approximate(cycle.quadratic, target.network.basis, cycle.current)
        accepted = _make_move(move, cycle, target, rng)
        if accepted and refits and move != Move.REFRESH_OUTPUTS:
            adopt(cycle.proposed, cycle.current)
        current_is_fresh = refits
        proposals, acceptances = proposals + 1, acceptances + accepted
        if tuning_age > 0:
            tune(cycle.steps, move, accepted)
    if tuning_age > 0 and cycle.learns_shape:
        _learn_shape(cycle, target, rng, tuning_age)
    return acceptances / proposals if proposals else 1.0

"""One iteration of a network's sampler: each move of its plan in turn, then any adaptation."""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags, Floats, Ints
from priorscope._compiled import copy, implements, kernel, outlined
from priorscope._functions.network import body_size, unit_count, unit_span
from priorscope._inference.mcmc.archive import Archive, remember
from priorscope._inference.mcmc.chain import iterate
from priorscope._inference.mcmc.hmc import Trajectory, hmc_move, update_gradient
from priorscope._inference.mcmc.masses import learning_rate
from priorscope._inference.mcmc.moves import Move
from priorscope._inference.mcmc.proposals import pick, propose
from priorscope._inference.mcmc.trajectories import (
    Trajectories,
    is_refit_cramped,
    learn_masses,
    path_length,
    set_masses,
    tune_length,
)
from priorscope._inference.mcmc.unit_moves import InputScale
from priorscope._inference.mcmc.walker import (
    Steps,
    Walker,
    metropolis,
    refresh_terms,
    tune,
    varied_step,
)
from priorscope._inference.mcmc.whitened import Whitened, Whitening, enter, follow
from priorscope._likelihoods import learn_quadratic
from priorscope._posterior import learn_interval_rows, update_hyperparameters, wall_depth
from priorscope._priors import stretch_widths


class MoveCycle(NamedTuple):
    plan: Ints  # Move values
    learns_shape: bool  # whether warm-up also fits the masses, the quadratic and the archive
    walker: Walker
    steps: Steps
    trajectories: Trajectories
    input_scale: InputScale
    archive: Archive
    whitening: Whitening
    stretch_steps: Steps  # one for each of the prior's directions
    old_precisions: Floats  # (d,): the prior's, before a stretch


@kernel
def _stop_refitting_paths(cycle: MoveCycle) -> None:
    cycle.trajectories.refits[0] = False
    for place, move in enumerate(cycle.plan):
        if move == Move.HMC_AND_REFIT:
            cycle.plan[place] = Move.HMC.value
        elif move == Move.STRETCH_AND_REFIT:
            cycle.plan[place] = Move.STRETCH.value


@outlined
def _learn_shape(cycle: MoveCycle, target: Any, rng: Generator, age: int) -> None:
    position = cycle.walker.position
    whitening = cycle.whitening
    quadratic = whitening.quadratic
    dynamics = cycle.trajectories.dynamics
    update_gradient(target, position, dynamics)
    if target.sees_rows:
        learn_quadratic(
            target.likelihood,
            target.network.outputs,
            target.weight,
            quadratic.curvature,
            quadratic.pull,
            learning_rate(age),
        )
    learn_interval_rows(target.beliefs, learning_rate(age))
    if cycle.trajectories.refits[0] and enter(whitening, target, cycle.walker):
        update_gradient(Whitened(target, whitening), whitening.walker.position, dynamics)
        step = math.exp(cycle.steps.log_size[Move.HMC_AND_REFIT.value])
        if target.weight > 0 and is_refit_cramped(
            cycle.trajectories, wall_depth(target), step, age
        ):
            _stop_refitting_paths(cycle)
    learn_masses(cycle.trajectories, target, position, age)
    if unit_count(target.network):
        unit = position[unit_span(target.network, 0, pick(rng, unit_count(target.network)))]
        remember(cycle.archive, unit, cycle.input_scale, rng)


@outlined
def _judge(
    refits: bool, cycle: MoveCycle, target: Any, rng: Generator, log_hastings: float
) -> bool:
    if not refits:
        return metropolis(target, cycle.walker, rng, log_hastings)
    whitening = cycle.whitening
    accepted = metropolis(Whitened(target, whitening), whitening.walker, rng, log_hastings)
    if accepted:
        follow(whitening, cycle.walker)
    return accepted


@outlined
def _stretch(refits: bool, cycle: MoveCycle, target: Any, rng: Generator, age: int) -> None:
    """Scale widths and their weights together: the non-centred step that crosses the funnel."""
    walker = cycle.whitening.walker if refits else cycle.walker
    scaled = body_size(target.network) if refits else len(walker.position)
    for direction in range(len(cycle.stretch_steps.visits)):
        step = varied_step(cycle.stretch_steps, direction, rng) * rng.standard_normal()
        copy(target.precisions, cycle.old_precisions)
        log_hastings = stretch_widths(target.prior, direction, step)
        copy(walker.position, walker.proposal)
        for index in range(len(walker.position)):
            ratio = cycle.old_precisions[index] / target.precisions[index]
            if index < scaled:  # the Jacobian cancels the change in the prior's normaliser
                walker.proposal[index] *= math.sqrt(ratio)
            elif ratio != 1.0:
                log_hastings -= 0.5 * math.log(ratio)
        accepted = _judge(refits, cycle, target, rng, log_hastings)
        if not accepted:
            stretch_widths(target.prior, direction, -step)
        if age > 0:
            tune(cycle.stretch_steps, direction, accepted)


@outlined
def _travel(cycle: MoveCycle, target: Any, rng: Generator, size: float, age: int) -> Trajectory:
    trajectories = cycle.trajectories
    whitening = cycle.whitening
    leaps = path_length(trajectories)
    dynamics = trajectories.dynamics
    if cycle.learns_shape:
        set_masses(trajectories, target)
    if trajectories.refits[0]:
        whitened = Whitened(target, whitening)
        path = hmc_move(whitened, whitening.walker, dynamics, rng, size, leaps)
        if path.is_accepted:
            follow(whitening, cycle.walker)
    else:
        path = hmc_move(target, cycle.walker, dynamics, rng, size, leaps)
    if path.is_accepted and age > 0:
        tune_length(trajectories, path.has_turned, age)
    return path


@implements(iterate, MoveCycle)
def _iterate(
    cycle: MoveCycle, target: Any, rng: Generator, age: int, abandon: Flags
) -> tuple[float, bool]:
    proposals = acceptances = 0
    has_diverged = False
    hidden = unit_count(target.network)
    is_whitened = False
    unit = pick(rng, hidden)
    for move in cycle.plan:
        if abandon[0]:
            break
        if move == Move.PICK_UNIT:
            unit = pick(rng, hidden)
            continue
        refits = Move.SHARPEN_AND_REFIT <= move <= Move.STRETCH_AND_REFIT
        is_whitened = refits and (is_whitened or enter(cycle.whitening, target, cycle.walker))
        if refits and not is_whitened:
            continue
        if move == Move.GIBBS:
            update_hyperparameters(target, cycle.walker.position, rng)
            refresh_terms(target, cycle.walker)
            continue
        if move == Move.STRETCH or move == Move.STRETCH_AND_REFIT:
            _stretch(refits, cycle, target, rng, age)
            continue
        size = varied_step(cycle.steps, move, rng)
        if move == Move.HMC or move == Move.HMC_AND_REFIT:
            path = _travel(cycle, target, rng, size, age)
            accepted = path.is_accepted
            has_diverged |= path.has_diverged
        else:
            walker = cycle.whitening.walker if refits else cycle.walker
            copy(walker.position, walker.proposal)
            log_hastings = propose(
                move, unit, cycle.archive, cycle.input_scale, target, walker.proposal, rng, size
            )
            accepted = _judge(refits, cycle, target, rng, log_hastings)
        proposals += 1
        acceptances += accepted
        if age > 0:
            tune(cycle.steps, move, accepted)
    if age > 0 and cycle.learns_shape:
        _learn_shape(cycle, target, rng, age)
    return acceptances / proposals if proposals else 1.0, has_diverged

"""Assemble the state with which a sampler runs on a model."""

import math
from typing import Any

import numpy as np

from priorscope._arrays import Flags, Floats
from priorscope._data import Scale
from priorscope._inference.mcmc.archive import new_archive
from priorscope._inference.mcmc.corrected import Corrected
from priorscope._inference.mcmc.cycle import MoveCycle
from priorscope._inference.mcmc.hmc import new_dynamics
from priorscope._inference.mcmc.latent import LatentMoves
from priorscope._inference.mcmc.masses import new_metric
from priorscope._inference.mcmc.moves import REFITS, Move
from priorscope._inference.mcmc.plans import (
    COLLAPSED_PLAN,
    COSTLY_PLAN,
    LINEAR_PLAN,
    SAMPLERS,
    TRUNCATED_PLAN,
    UNCOLLAPSED_PLAN,
)
from priorscope._inference.mcmc.simple import Exact, OneMove
from priorscope._inference.mcmc.trajectories import Trajectories
from priorscope._inference.mcmc.unit_moves import InputScale
from priorscope._inference.mcmc.walker import Steps, Walker, new_walker
from priorscope._inference.mcmc.whitened import new_whitening
from priorscope._priors import BARE, ROUGH, WeightPrior
from priorscope._settings import SamplerSettings

_STEEPEST_UNBOUNDED = 30.0
PROCESS_LEAPS = 6
BELIEVING_LEAPS = 24  # since walls cut the steps short
TRUNCATED_LEAPS = 30
PLAIN_LEAPS = 100
_LEAPS_WITHOUT_BIASES = 40  # which cost little, and carry a path along a ridge
_MOST_LEAPS = {True: 200, False: 64}  # with and without refitting along the path
# A refit costs the cube of the output weights that it couples, and a mass matrix that of inputs.
_MOST_REFITTED = 128
_MOST_CORRELATED = 60


def _new_steps(settings: SamplerSettings, hmc_spread: float) -> Steps:
    log_size = np.full(len(Move), math.log(0.3))
    spread = np.full(len(Move), 1.5)
    wanted = np.full(len(Move), 0.3)
    whole_moves = [Move.HMC, Move.HMC_AND_REFIT, Move.RANDOM_WALK]
    log_size[whole_moves] = math.log(settings.step_size or 0.1)
    # Plain HMC varies its step just enough to avoid periodic paths.
    hmc_spread = hmc_spread if SAMPLERS[settings.method].learns_shape else 0.2
    spread[whole_moves] = hmc_spread, hmc_spread, 0.0
    wanted[whole_moves] = math.nan if settings.step_size else (0.7, 0.75, 0.234)
    return Steps(log_size, spread, wanted, np.zeros(len(Move)))


def _general_transition(settings: SamplerSettings, walker: Walker, is_exact: bool) -> Any:
    """The transition for cases that do not depend on the kind of model, or else None."""
    if is_exact:
        return Exact(walker)
    new_transition = SAMPLERS[settings.method].new_transition
    return new_transition(settings, walker) if new_transition else None


def _learns_shape(settings: SamplerSettings, prior: WeightPrior) -> bool:
    return SAMPLERS[settings.method].learns_shape and not len(prior.held)


def _plan(settings: SamplerSettings, prior: WeightPrior, coupled: int) -> list[Move]:
    sampler = SAMPLERS[settings.method]
    can_refit = (prior.layout.sources + 1) * coupled <= _MOST_REFITTED
    if not sampler.learns_shape:
        plan = sampler.plan
    elif len(prior.held):  # the other moves need the biases
        plan = (Move.HMC, Move.FLIP) if prior.activation.floor == -1 else (Move.HMC,)
    elif not prior.layout.hidden:
        plan = LINEAR_PLAN
    elif prior.bound < math.inf:
        plan = COSTLY_PLAN if prior.is_costly else TRUNCATED_PLAN
    else:  # among several classes, no one quadratic suits the whole of a trajectory
        plan = COLLAPSED_PLAN if coupled == 1 and can_refit else UNCOLLAPSED_PLAN
    needless: set[Move] = set()
    if not can_refit:
        needless |= REFITS
    if not len(prior.directions):
        needless |= {Move.STRETCH, Move.STRETCH_AND_REFIT}
    if not (prior.has_hyperparameters or prior.likelihood.size):
        needless.add(Move.GIBBS)
    return [move for move in (*plan, Move.GIBBS) if move not in needless]


def _new_trajectories(
    settings: SamplerSettings, prior: WeightPrior, precisions: Floats, refits: bool
) -> Trajectories:
    layout = prior.layout
    is_tuned = _learns_shape(settings, prior)
    # Bounces look like turns, and assume a mass for each weight.
    is_free = is_tuned and prior.bound == math.inf
    most = _MOST_LEAPS[refits] if is_free else TRUNCATED_LEAPS if is_tuned else PLAIN_LEAPS
    leaps = min(15 * layout.inputs * max(1, layout.hidden // 2), most, PLAIN_LEAPS)
    leaps = _LEAPS_WITHOUT_BIASES if len(prior.held) else leaps
    has_matrix = is_free and layout.hidden and layout.inputs <= _MOST_CORRELATED
    width = layout.inputs + 1 if has_matrix else 0
    scales = np.ones(layout.size)
    scales[prior.held] = 0.0
    return Trajectories(
        refits=np.array([refits]),
        contact=np.zeros(1),
        log_leaps=np.log([settings.path_length or leaps]),
        most_leaps=float(most) if is_free and not settings.path_length else math.nan,
        dynamics=new_dynamics(scales, layout.hidden if width else 0, width),
        metric=new_metric(layout.groups(by_output=prior.likelihood.sigma_count > 1), precisions),
        unit_curvature=np.eye(width),
    )


def network_transition(
    settings: SamplerSettings, walker: Walker, is_exact: bool, prior: WeightPrior, target: Any
) -> Any:
    if transition := _general_transition(settings, walker, is_exact):
        return transition
    layout = prior.layout
    scale = Scale.of(prior.inputs)
    bound = prior.body_bound
    steepest = bound * np.linalg.norm(scale.spread) if bound < math.inf else _STEEPEST_UNBOUNDED
    sigma_count = prior.likelihood.sigma_count
    coupled = 1 if sigma_count else layout.outputs
    plan = _plan(settings, prior, coupled)
    ones = np.ones(len(prior.directions))
    refits = Move.HMC_AND_REFIT in plan
    cycle = MoveCycle(
        plan=np.array(plan, dtype=np.int64),
        learns_shape=_learns_shape(settings, prior),
        walker=walker,
        steps=_new_steps(settings, hmc_spread=0.6 if refits else 1.0),
        trajectories=_new_trajectories(settings, prior, target.precisions, refits),
        input_scale=InputScale(scale.centre, scale.spread, max(float(steepest), 1.0)),
        archive=new_archive(layout.inputs),
        whitening=new_whitening(target, walker, coupled, max(sigma_count, 1)),
        stretch_steps=Steps(-ones, ones, 0.4 * ones, 0.0 * ones),
        old_precisions=target.precisions.copy(),
    )
    if not prior.is_costly:
        return cycle
    outer = new_walker(walker.position, walker.terms)
    return Corrected(outer, cycle, ROUGH if cycle.learns_shape else BARE)


def process_transition(
    settings: SamplerSettings, walker: Walker, is_exact: bool, is_free: Flags
) -> Any:
    if transition := _general_transition(settings, walker, is_exact):
        return transition
    sampler = SAMPLERS[settings.method]
    return OneMove(
        walker=walker,
        move=int(sampler.plan[0]),
        leaps=settings.path_length or PROCESS_LEAPS,
        learns_shape=sampler.learns_shape,
        steps=_new_steps(settings, hmc_spread=0.5),
        dynamics=new_dynamics(is_free.astype(float)),
        metric=new_metric(np.arange(len(is_free)), np.where(is_free, 0.1, math.inf)),
    )


def latent_transition(
    settings: SamplerSettings,
    walker: Walker,
    is_exact: bool,
    logs: Floats,
    is_free: Flags,
    has_beliefs: bool,
) -> Any:
    """`logs` are the covariance's hyperparameters at the start."""
    if is_exact:
        return Exact(walker)
    # Both moves vary their size widely, since only short ones leave the tail of a large scale.
    steps = _new_steps(settings, hmc_spread=0.5 if has_beliefs else 1.2)
    steps.spread[Move.RANDOM_WALK] = 1.5
    if not settings.step_size:
        steps.wanted_acceptance[Move.RANDOM_WALK] = 0.5
    return LatentMoves(
        walker=walker,
        leaps=settings.path_length or (BELIEVING_LEAPS if has_beliefs else PROCESS_LEAPS),
        steps=steps,
        dynamics=new_dynamics(np.ones(len(walker.position))),
        is_free=is_free,
        proposal=logs.copy(),
        white=logs.copy(),
        centre=logs.copy(),
        covariance=np.eye(len(logs)),
        factor=np.eye(len(logs)),
    )

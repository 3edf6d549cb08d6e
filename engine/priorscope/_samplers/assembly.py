"""Assemble the state with which a sampler runs on a model."""

import math
from typing import Any

import numpy as np

from priorscope._arrays import Flags
from priorscope._data import Scale
from priorscope._priors import BARE, ROUGH, WeightPrior
from priorscope._registry import SAMPLERS
from priorscope._samplers.appendix import Appendix, Window
from priorscope._samplers.archive import new_archive
from priorscope._samplers.corrected import Corrected
from priorscope._samplers.cycle import MoveCycle
from priorscope._samplers.hmc import new_dynamics, new_metric
from priorscope._samplers.moves import Move
from priorscope._samplers.refit import new_conditional, new_quadratic
from priorscope._samplers.simple import Exact, OneMove
from priorscope._samplers.unit_moves import InputScale
from priorscope._samplers.walker import Steps, Walker, new_walker
from priorscope._settings import SamplerSettings

_STEEPEST_UNBOUNDED = 30.0
_PROCESS_LEAPS = 6


def _new_steps(settings: SamplerSettings, hmc_spread: float) -> Steps:
    log_size = np.full(len(Move), math.log(0.3))
    spread = np.full(len(Move), 1.5)
    wanted = np.full(len(Move), 0.3)
    whole_moves = [Move.HMC, Move.RANDOM_WALK]
    log_size[whole_moves] = math.log(settings.step_size or 0.1)
    # Plain HMC varies its step just enough to avoid periodic paths.
    spread[whole_moves] = hmc_spread if SAMPLERS[settings.method].learns_shape else 0.2, 0.0
    wanted[whole_moves] = math.nan if settings.step_size else (0.7, 0.234)
    return Steps(log_size, spread, wanted, np.zeros(len(Move)))


def _general_transition(settings: SamplerSettings, walker: Walker, is_exact: bool) -> Any:
    """The transition for cases that do not depend on the kind of model, or else None."""
    if is_exact:
        return Exact(walker)
    if settings.method != "appendix":
        return None
    size, leaps = len(walker.position), settings.path_length or 10
    first, last = (Window(np.zeros(size), np.zeros(size), np.zeros(1)) for _ in range(2))
    return Appendix(
        walker=walker,
        dynamics=new_dynamics(np.ones(size)),
        momentum=np.zeros(size),
        first=first,
        last=last,
        step=settings.step_size or 0.4,
        leaps=leaps,
        window=min(settings.window, leaps),
        persistence=settings.persistence,
    )


def _plan(settings: SamplerSettings, prior: WeightPrior) -> list[Move]:
    sampler, widths = SAMPLERS[settings.method], len(prior.tree.free_nodes)
    plan = list(sampler.plan)
    if sampler.learns_shape:
        plan += [Move.RESCALE_GROUP] * (2 * widths)
    if sampler.learns_shape and prior.is_costly:  # a trajectory would pay the cost at every step
        plan.remove(Move.HMC)
    if widths or prior.likelihood.size:
        plan.append(Move.GIBBS)
    return plan


def network_transition(
    settings: SamplerSettings, walker: Walker, is_exact: bool, prior: WeightPrior, target: Any
) -> Any:
    if transition := _general_transition(settings, walker, is_exact):
        return transition
    layout, scale, bound = prior.layout, Scale.of(prior.inputs), prior.bound
    steepest = bound * np.linalg.norm(scale.spread) if bound < math.inf else _STEEPEST_UNBOUNDED
    outputs = layout.size - layout.beta_start
    cycle = MoveCycle(
        plan=np.array(_plan(settings, prior), dtype=np.int64),
        # With more inputs and units, moves of one unit do less and HMC has to do more.
        leaps=settings.path_length or min(15 * layout.inputs * max(1, layout.hidden // 2), 100),
        learns_shape=SAMPLERS[settings.method].learns_shape,
        walker=walker,
        steps=_new_steps(settings, hmc_spread=1.0),
        dynamics=new_dynamics(np.ones(layout.size)),
        metric=new_metric(layout.groups(), target.precisions),
        input_scale=InputScale(scale.centre, scale.spread, max(float(steepest), 1.0)),
        archive=new_archive(layout.inputs),
        quadratic=new_quadratic(target.network, target.precisions),
        current=new_conditional(outputs),
        proposed=new_conditional(outputs),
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
        leaps=settings.path_length or _PROCESS_LEAPS,
        learns_shape=sampler.learns_shape,
        steps=_new_steps(settings, hmc_spread=0.5),
        dynamics=new_dynamics(is_free.astype(float)),
        metric=new_metric(np.arange(len(is_free)), np.where(is_free, 0.1, math.inf)),
    )

"""Assemble the state with which a sampler runs on a model."""

import math
from typing import Any

import numpy as np

from priorscope._arrays import Flags, Floats
from priorscope._data.dataset import Scale
from priorscope._models.base import Model
from priorscope._models.network_kernel import NetworkTarget
from priorscope._network.layout import Layout
from priorscope._samplers.appendix import Appendix, Window
from priorscope._samplers.archive import new_archive
from priorscope._samplers.cycle import MoveCycle
from priorscope._samplers.hmc import new_dynamics, new_metric
from priorscope._samplers.moves import Move
from priorscope._samplers.plans import SAMPLERS
from priorscope._samplers.refit import new_conditional, new_quadratic
from priorscope._samplers.simple import Exact, OneMove
from priorscope._samplers.unit_moves import InputScale
from priorscope._samplers.walker import Steps, Walker
from priorscope._settings.run import SamplerSettings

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


def _general_transition(model: Model, settings: SamplerSettings, walker: Walker) -> Any:
    """The transition for cases that do not depend on the kind of model, or else None."""
    if model.draws_exactly:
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


def _plan(model: Model, settings: SamplerSettings, target: NetworkTarget) -> list[Move]:
    sampler = SAMPLERS[settings.method]
    widths = len(getattr(target.prior, "free_nodes", ()))
    plan = list(sampler.plan)
    if sampler.learns_shape:
        plan += [Move.RESCALE_GROUP] * (2 * widths)
    if widths or model.noise:
        plan.append(Move.GIBBS)
    return plan


def network_transition(
    model: Model,
    settings: SamplerSettings,
    layout: Layout,
    inputs: Floats,
    target: NetworkTarget,
    walker: Walker,
) -> Any:
    if transition := _general_transition(model, settings, walker):
        return transition
    scale, bound = Scale.of(inputs), target.region.bound
    steepest = bound * np.linalg.norm(scale.spread) if bound < math.inf else _STEEPEST_UNBOUNDED
    outputs = layout.size - layout.beta_start
    return MoveCycle(
        plan=np.array(_plan(model, settings, target), dtype=np.int64),
        # With more inputs and units, moves of one unit do less and HMC has to do more.
        leaps=settings.path_length or min(15 * layout.inputs * max(1, layout.hidden // 2), 100),
        learns_shape=SAMPLERS[settings.method].learns_shape,
        walker=walker,
        steps=_new_steps(settings, hmc_spread=1.0),
        dynamics=new_dynamics(np.ones(layout.size)),
        metric=new_metric(layout.groups(), target.prior.precisions),
        input_scale=InputScale(scale.centre, scale.spread, max(float(steepest), 1.0)),
        archive=new_archive(layout.inputs),
        quadratic=new_quadratic(target.network, target.prior.precisions),
        current=new_conditional(outputs),
        proposed=new_conditional(outputs),
    )


def process_transition(
    model: Model, settings: SamplerSettings, walker: Walker, is_free: Flags
) -> Any:
    if transition := _general_transition(model, settings, walker):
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

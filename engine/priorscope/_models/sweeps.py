"""Assemble the state with which a sampler's plan runs on a network."""

import math
from typing import Any

import numpy as np

from priorscope._arrays import Floats
from priorscope._data.dataset import Scale
from priorscope._kernels.hmc import new_dynamics, new_metric
from priorscope._kernels.moves import Move
from priorscope._kernels.refit import new_conditional, new_stand_in
from priorscope._kernels.sweep import Sweep
from priorscope._kernels.unit_moves import InputScale
from priorscope._kernels.walker import Steps, Walker
from priorscope._models.layout import Layout
from priorscope._samplers import SAMPLERS
from priorscope._settings import SamplerSettings


def _new_steps(settings: SamplerSettings) -> Steps:
    log_size = np.full(len(Move), math.log(0.3))
    spread = np.full(len(Move), 1.5)
    wanted = np.full(len(Move), 0.3)
    whole_moves = [Move.HMC, Move.RANDOM_WALK]
    log_size[whole_moves] = math.log(settings.step_size or 0.1)
    # Plain HMC varies its step just enough to avoid periodic paths.
    spread[whole_moves] = 1.0 if SAMPLERS[settings.method].learns_shape else 0.2, 0.0
    wanted[whole_moves] = math.nan if settings.step_size else (0.7, 0.234)
    return Steps(log_size, spread, wanted, np.zeros(len(Move)))


def new_sweep(
    settings: SamplerSettings, layout: Layout, inputs: Floats, target: Any, walker: Walker
) -> Sweep:
    sampler = SAMPLERS[settings.method]
    scale = Scale.of(inputs)
    bound = target.region.bound
    uniform_precision = 3 / bound**2
    outputs = layout.size - layout.beta_start
    return Sweep(
        plan=np.array(sampler.plan, dtype=np.int64),
        # With more inputs, moves of one unit do less and HMC has to do more.
        leaps=settings.path_length or min(15 * layout.inputs, 100),
        learns_shape=sampler.learns_shape,
        walker=walker,
        steps=_new_steps(settings),
        dynamics=new_dynamics(np.ones(layout.size)),
        metric=new_metric(layout.groups(), uniform_precision),
        input_scale=InputScale(
            scale.centre, scale.spread, max(bound * float(np.linalg.norm(scale.spread)), 1.0)
        ),
        stand_in=new_stand_in(target.network, uniform_precision),
        current=new_conditional(outputs),
        proposed=new_conditional(outputs),
    )

"""Estimate a run's time and memory before it starts, and refuse one that cannot be afforded."""

import math

from priorscope._arrays import array_bytes
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, two_figures
from priorscope._machine import available_cores, available_memory
from priorscope._models import Model, new_model
from priorscope._runs.draw_buffer import DrawBuffer
from priorscope._runs.scouts import scout_numbers
from priorscope._samplers import STATISTICS
from priorscope._settings import ModelSettings, SamplerSettings

# However short the time limit, a run may take this long to give its first draw.
_SECONDS_ALWAYS_ALLOWED = 3.0
_START_SHARE = 0.12  # of an iteration, to start one chain
_APPENDIX_STEPS = 10


class TooCostly(PriorscopeError):
    """The same run might be allowed under another limit, or once memory is free."""


def megabytes(count: float) -> str:
    return f"{math.ceil(count / 2**20):,} MB"


def seconds_to_first_draw(model: Model, sampler: SamplerSettings) -> float:
    """Good to a factor of about two. Chains start one by one, and then share the cores."""
    usual = _APPENDIX_STEPS if sampler.method == "appendix" else model.costed_steps
    steps = 1 if sampler.method == "metropolis" else sampler.path_length or usual
    iterations = DrawBuffer.warmup_stride(model.warmup_length(sampler))
    turns = 0 if model.draws_independently else math.ceil(sampler.chains / available_cores())
    work = sampler.chains * _START_SHARE + turns * iterations * steps / model.costed_steps
    return model.setup_seconds + work * model.iteration_cost / 1e6


def run_bytes(model: Model, sampler: SamplerSettings, ess: int) -> int:
    """The workspaces of chains and scouts, the draws that an ESS target may need, and the rows."""
    draws = DrawBuffer.most_draws(sampler.chains, model.warmup_length(sampler), ess)
    rows = array_bytes(list(vars(model.data.train).values()))
    scouts_at_once = min(len(scout_numbers(model, sampler)), sampler.chains, available_cores())
    workspaces = (sampler.chains + scouts_at_once) * model.workspace_bytes
    return workspaces + 8 * draws * (model.draw_size + STATISTICS) + rows


def affordable_model(data: Dataset, settings: ModelSettings, sampler: SamplerSettings) -> Model:
    """Like `build_model`, but it looks at the cost first, since the other checks can be slow."""
    model = new_model(data, settings, sampler.method)
    seconds = seconds_to_first_draw(model, sampler)
    if seconds > max(sampler.max_seconds, _SECONDS_ALWAYS_ALLOWED):
        raise TooCostly(
            f"Starting {sampler.chains} chains and making one draw would take about "
            f"{two_figures(seconds)} seconds, and the time limit is "
            f"{sampler.max_seconds:,g}. Use fewer rows, inputs, hidden units or chains, or allow "
            "more time."
        )
    needed, installed = run_bytes(model, sampler, ess=1), available_memory()
    if needed > installed:
        raise TooCostly(
            f"This run needs about {megabytes(needed)} of memory, and the machine allows "
            f"{megabytes(installed)}. Use fewer rows, inputs, hidden units or chains."
        )
    model.require_workable()
    return model

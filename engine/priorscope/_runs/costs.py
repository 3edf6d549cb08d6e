"""Estimate a run's time and memory before it starts, and refuse one that cannot be afforded."""

import math

from priorscope._arrays import array_bytes
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, two_figures
from priorscope._inference import DrawBuffer, new_inference, new_model
from priorscope._machine import available_memory
from priorscope._posterior import Model
from priorscope._settings import ModelSettings, SamplerSettings

# However short the time limit, a run may take this long to give its first draw.
_SECONDS_ALWAYS_ALLOWED = 3.0


class TooCostly(PriorscopeError):
    """The same run might be allowed under another limit, or once memory is free."""


def megabytes(count: float) -> str:
    return f"{math.ceil(count / 2**20):,} MB"


def run_bytes(model: Model, sampler: SamplerSettings, ess: int) -> int:
    """The method's workspaces, the draws that an ESS target may need, and the rows."""
    method = new_inference(model, sampler)
    draws = DrawBuffer.most_draws(method.stream_count, method.warmup_length, ess)
    rows = array_bytes(list(model.data.train.columns.values()))
    return method.workspace_count * model.workspace_bytes + 8 * draws * model.blocks.width + rows


def affordable_model(data: Dataset, settings: ModelSettings, sampler: SamplerSettings) -> Model:
    """Like `build_model`, but it looks at the cost first, since the other checks can be slow."""
    model = new_model(data, settings, sampler.method)
    method = new_inference(model, sampler)
    seconds = method.seconds_to_first_draw
    if seconds > max(sampler.max_seconds, _SECONDS_ALWAYS_ALLOWED):
        streams = f"{method.stream_count} chains" if method.stream_count > 1 else "the search"
        raise TooCostly(
            f"Starting {streams} and making one draw would take about "
            f"{two_figures(seconds)} seconds, and the time limit is "
            f"{sampler.max_seconds:,g}. Use fewer rows, inputs, hidden units or chains, or allow "
            "more time."
        )
    needed = run_bytes(model, sampler, ess=1)
    installed = available_memory()
    if needed > installed:
        raise TooCostly(
            f"This run needs about {megabytes(needed)} of memory, and the machine allows "
            f"{megabytes(installed)}. Use fewer rows, inputs, hidden units or chains."
        )
    model.require_workable()
    return model

"""Suit the preset for prediction to a table. See benchmarks/prediction.py."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from priorscope._data import Dataset
from priorscope._functions.network import Layout
from priorscope._inference.microcanonical.lengths import iteration_microseconds, steps_in_iteration
from priorscope._settings import PREDICTION, PRESETS, GridSettings, Preset, SamplerSettings

_USUAL_SECONDS = 5
_FEWEST_STEPS = 8000  # for each chain, for which a large table gets more than the usual time
_CORES = 2  # assumed, so that the limit is the same on every machine
_MOST_HIDDEN = 100


def prediction_preset(data: Dataset, usual: Mapping[str, Any], given: Mapping[str, Any]) -> Preset:
    """The preset, completed for these data and for the options that are `given` beside it.

    `usual` is the data's default model, which is slow to work out for a long table.
    """
    preset = PRESETS[PREDICTION]
    residual = "varying" if "varying" in data.likelihood.residuals else usual["residual"]
    options = {**preset.options, "transform": usual["transform"]}
    if given.get("method", options["method"]) == options["method"]:
        options["max_seconds"] = _seconds(data, options | dict(given))
    return replace(preset, residuals=(residual,), options=options)


def _seconds(data: Dataset, options: Mapping[str, Any]) -> float:
    """The time limit: longer for a table on which the usual one would allow too few steps."""
    sampler = SamplerSettings.picked_from(options)
    sizes = GridSettings.picked_from({name: options[name] for name in ("hidden", "layers")})
    hidden = int(min(max(sizes.hidden), _MOST_HIDDEN))
    layout = Layout(len(data.input_names), hidden, len(data.output_names), max(sizes.layers))
    rows = len(data.train)
    steps = sampler.path_length or steps_in_iteration(rows, layout)
    round_seconds = iteration_microseconds(rows, layout, steps) / 1e6 * sampler.chains / _CORES
    needed = math.ceil(_FEWEST_STEPS / steps * round_seconds)
    return min(max(needed, _USUAL_SECONDS), SamplerSettings.max_seconds)

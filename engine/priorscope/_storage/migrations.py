"""Bring a run that an earlier release saved up to the present format.

Format 2 added dates as inputs, and format 3 added only models, so their runs differ from format 1's
in nothing but what the JSON may leave out. Format 4 keeps the draws as named blocks, says how
the run's method assessed them, and may hold weights, exposures, filled gaps and each target's σ.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from priorscope._analysis import Check
from priorscope._arrays import Floats
from priorscope._data import CATALOG
from priorscope._inference import Snapshot, Standing, standing_from
from priorscope._posterior import Model
from priorscope._settings import DataSettings

# The order of a draw's columns up to format 3. Each model had some of these.
_COLUMNS = (
    *("seed", "latents", "hidden_layer", "head", "prior", "likelihood", "mode", "at_probes"),
    *("case_precisions", "log_likelihood", "acceptance"),
)


def present_settings(settings: dict[str, Any], facts: dict[str, Any]) -> dict[str, Any]:
    """Settings that came later take the values under which the run was made."""
    data = settings["data"]
    if data.get("source") not in CATALOG:  # bundled sets are read alike by all rules
        data = {"reading_rules": DataSettings.FIRST_RULES} | data
    model = settings["model"] | {"shared_sigma": len(facts["target"]) > 1}
    return settings | {"data": data, "model": model}


def present_facts(facts: dict[str, Any]) -> dict[str, Any]:
    """Of the data."""
    return {
        "dates": {},
        "conventions": {},
        "fills": {},
        "marked": [],
        "weight_column": None,
    } | facts


def named_blocks(columns: Floats, model: Model) -> dict[str, Floats]:
    """From draws as (chains, draws, columns). Raises ValueError if they do not suit the model."""
    if model.settings.method.searches:  # MacKay's draws were dealt out among pretended chains
        columns = columns.reshape(1, -1, columns.shape[-1])
    shapes = {name: model.blocks.shapes[name] for name in _COLUMNS if name in model.blocks.shapes}
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    parts = np.split(columns, ends[:-1], axis=2)
    return {
        name: part.reshape((*columns.shape[:2], *shape))
        for (name, shape), part in zip(shapes.items(), parts, strict=True)
    }


def with_standing(run: Snapshot, check: Check | None, integration_error: float | None) -> Snapshot:
    """Up to format 3, every run had a check of its chains and nothing else."""
    if not run.method.searches:
        standing = standing_from(check, run) if check else Standing()
        return replace(run, standing=replace(standing, integration_error=integration_error))
    warmup_length = run.warmup_length * run.sampler.chains
    return replace(
        run,
        iteration=run.iteration * run.sampler.chains,
        warmup_length=warmup_length,
        sampling=replace(run.sampling, offset=warmup_length),
        standing=Standing(is_settled=run.converged, worth=len(run.sampling)),
    )

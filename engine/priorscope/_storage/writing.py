"""Write a run as NetCDF: the groups that ArviZ expects, and one of our own."""

import io
import json
from dataclasses import asdict, astuple, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import h5netcdf
import numpy as np
import xarray as xr

from priorscope._data import CATALOG, NewRows
from priorscope._errors import PriorscopeError
from priorscope._inference import Snapshot, State, describe
from priorscope._settings import DataSettings
from priorscope._storage.format import FORMAT, OWN_GROUP, PHASES
from priorscope._storage.groups import arviz_groups
from priorscope._storage.predictions import DIMENSIONS, DrawnPredictions


def netcdf_of(run: Snapshot, new_rows: NewRows | None = None) -> bytes:
    if not run.has_draws:
        raise PriorscopeError("The run has no draws yet. Wait for it first.")
    if new_rows is None:
        return _written(run, arviz_groups(run, attributes(run))).getvalue()
    predictions = DrawnPredictions(run.model, run.draws, new_rows, is_joint=False)
    predictions.require_room("Store fewer rows with the run. It can predict for the rest later.")
    places = {"row": np.arange(len(new_rows.inputs)), "input": list(run.model.data.input_names)}
    groups = arviz_groups(run, attributes(run)) | {
        "predictions": xr.Dataset(coords=predictions.coordinates),
        "predictions_constant_data": xr.Dataset({"x": (("row", "input"), new_rows.inputs)}, places),
    }
    content = _written(run, groups)
    with h5netcdf.File(content, "a") as file:  # block by block, so that memory holds them once
        predictions.fill(file["predictions"].create_variable("prediction", DIMENSIONS, float))
    return content.getvalue()


def bare_netcdf_of(run: Snapshot) -> bytes:
    """All that reopening needs, without the groups for ArviZ, which are far larger."""
    return _written(run, {}).getvalue()


def _written(run: Snapshot, groups: dict[str, xr.Dataset]) -> io.BytesIO:
    root = xr.Dataset(attrs=attributes(run))
    tree = xr.DataTree.from_dict({"/": root, **groups, OWN_GROUP: _own_group(run)})
    content = io.BytesIO()
    tree.to_netcdf(content, engine="h5netcdf")
    return content


def attributes(run: Snapshot) -> dict[str, Any]:
    settings = {
        "data": _without_folders(run.model.data.settings),
        "model": run.model.settings,
        "sampler": run.sampler,
    }
    return {
        "priorscope_format": FORMAT,
        "converged": int(run.converged),
        "message": describe(run),
        "inference": run.model.settings.method_name,
        "approximate": int(run.method.is_approximate),
        "inference_library": "priorscope",
        "inference_library_version": version("priorscope"),
        "settings": json.dumps({name: vars(part) for name, part in settings.items()}),
    }


def _without_folders(settings: DataSettings) -> DataSettings:
    """Runs get shared, and a path can name a person or a study."""
    name = Path(settings.source).name
    if name == settings.source:
        return settings
    return replace(settings, source=f"./{name}" if name in CATALOG else name)


def _block_arrays(run: Snapshot) -> dict[str, Any]:
    """Each block of each phase, with its dimensions. Empty blocks are left out."""
    arrays = {}
    for phase in PHASES:
        for name, values in run.model.blocks.named(getattr(run, phase).draws).items():
            is_unknown = name == "diverging" and np.isnan(values).any()
            if 0 not in values.shape[2:] and not is_unknown:
                own = (f"{name}_{axis}" for axis in range(values.ndim - 2))
                arrays[f"{phase}_{name}"] = ("stream", f"{phase}_draw", *own), values
    return arrays


def _own_group(run: Snapshot) -> xr.Dataset:
    data = run.model.data
    arrays = _block_arrays(run)
    for part, rows in {"train": data.train, "test": data.test}.items():
        for name, values in rows.columns.items():
            arrays[f"{part}_{name}"] = (f"{part}_row", name)[: values.ndim], values
    described = ("title", "task", "target", "output_names", "group_columns", "group_names")
    facts = {
        name: getattr(data, name)
        for name in (*described, "rows_dropped", "notes", "weight_column", "is_blank")
    }
    counted = ("warmup_length", "iteration", "cpu_seconds", "work_seconds")
    progress = {name: getattr(run, name) for name in counted} | {
        "state": run.state if run.state.is_result else State.CANCELLED,
        "strides": [run.warmup.stride, run.sampling.stride],
        "standing": asdict(run.standing),
    }
    facts |= {
        "encoding": data.coding.columns,
        "fills": data.coding.fills,
        "marked": data.coding.marked,
        "dates": {name: astuple(dates) for name, dates in data.coding.dates.items()},
        "conventions": vars(data.conventions),
    }
    attributes = {"data": facts, "run": progress}
    return xr.Dataset(arrays, attrs={k: json.dumps(v, default=int) for k, v in attributes.items()})

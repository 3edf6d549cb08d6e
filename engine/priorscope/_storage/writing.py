"""Write a run as NetCDF, in the groups that ArviZ expects."""

import io
import json
from dataclasses import asdict, astuple, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._hierarchy import Kind
from priorscope._models import Model
from priorscope._registry import CATALOG
from priorscope._runs import Snapshot, State, describe
from priorscope._samplers import ACCEPTANCE
from priorscope._settings import CLASSIFICATION, REGRESSION, RESIDUALS, DataSettings
from priorscope._storage.format import OWN_GROUP

_SAMPLE = ("chain", "draw")
_NAMES = {
    Kind.WEIGHT: ("weights", "weight"),
    Kind.RELEVANCE: ("relevance", "input"),
    Kind.WIDTH: ("width", "width_of"),
    Kind.MEAN: ("unit_mean", "unit_mean_of"),
    Kind.DISPERSION: ("overdispersion", "overdispersion_of"),
    Kind.NOISE: ("sigma", "sigma_of"),
    Kind.DOF: ("nu", "nu_of"),
}
_PRIORS_OF_FORMAT_2 = (
    *("flat", "jeffreys", "independence-jeffreys", "reference"),
    *("gaussian", "laplace", "hierarchical", "ard", "gp"),
)
_MOST_VALUES, _FEWEST_DRAWS = 10_000_000, 400  # for a variable with a value at every row
_VALUES_AT_ONCE = 3_000_000


def netcdf_of(run: Snapshot, new_inputs: Floats | None = None) -> bytes:
    if not run.has_draws:
        raise PriorscopeError("The run has no draws yet. Wait for it first.")
    model, data = run.model, run.model.data
    rows = max(
        len(data.train), 0 if new_inputs is None else len(new_inputs) * len(data.output_names)
    )
    draws = run.thinned(max(min(_MOST_VALUES // rows, 10 * model.most_draws), _FEWEST_DRAWS))
    place = {"chain": np.arange(draws.shape[0]), "draw": np.arange(draws.shape[1])}
    statistics = {
        "acceptance_rate": (_SAMPLE, draws[..., ACCEPTANCE]),
        "total_log_likelihood": (_SAMPLE, model.log_likelihoods(draws)),
    }
    groups = {
        "posterior": _posterior(model, draws).assign_coords(place),
        "log_likelihood": _log_likelihood(model, draws).assign_coords(place),
        "sample_stats": xr.Dataset(statistics, place),
        **_data_groups(data),
    }
    if new_inputs is not None:
        index = {"row": np.arange(len(new_inputs))}
        values = _by_chain(model.separately(_flat(draws), new_inputs), draws)
        groups["predictions"] = xr.Dataset(
            {"prediction": ((*_SAMPLE, "row", "output"), values)},
            place | index | {"output": list(data.output_names)},
        )
        groups["predictions_constant_data"] = xr.Dataset(
            {"x": (("row", "input"), new_inputs)}, index | {"input": list(data.input_names)}
        )
    settings = {
        "data": _without_folders(data.settings),
        "model": model.settings,
        "sampler": run.sampler,
    }
    about = {
        "priorscope_format": _oldest_format(run),
        "converged": int(run.converged),
        "message": describe(run),
        "inference_library": "priorscope",
        "inference_library_version": version("priorscope"),
        "settings": json.dumps({name: vars(part) for name, part in settings.items()}),
    }
    groups["posterior"].attrs = dict(about)
    tree = xr.DataTree.from_dict(
        {"/": xr.Dataset(attrs=about), **groups, OWN_GROUP: _own_group(run)}
    )
    content = io.BytesIO()
    tree.to_netcdf(content, engine="h5netcdf")
    return content.getvalue()


def _oldest_format(run: Snapshot) -> int:
    """The oldest that holds the run, so that as many releases as possible can open it."""
    data, model = run.model.data, run.model.settings
    is_as_before = (
        model.prior in _PRIORS_OF_FORMAT_2
        and (model.prior != "gp" or data.task == REGRESSION)
        and (1 <= model.hidden <= 100 and model.data_weight <= 1)
        and (model.activation, model.transform) == (None, "none")
        and not RESIDUALS[model.residual].is_for_counts
    )
    if not is_as_before:
        return 3
    is_plain = not data.coding.dates and data.settings.target_scale == "standard"
    is_small = model.hidden <= 20 and run.sampler.chains <= 16
    is_known = data.task in (CLASSIFICATION, REGRESSION) and model.residual != "varying"
    return 1 if is_plain and is_small and is_known else 2


def _without_folders(settings: DataSettings) -> DataSettings:
    """Runs get shared, and a path can name a person or a study."""
    name = Path(settings.source).name
    if name == settings.source:
        return settings
    return replace(settings, source=f"./{name}" if name in CATALOG else name)


def _flat(draws: Floats) -> Floats:
    return draws.reshape(-1, draws.shape[-1])


def _by_chain(values: Floats, draws: Floats) -> Floats:
    """From draws on the last axis to chains and draws on the first two."""
    return np.moveaxis(values, -1, 0).reshape(*draws.shape[:2], *values.shape[:-1])


def _posterior(model: Model, draws: Floats) -> xr.Dataset:
    fitted = _by_chain(model.at_probes(_flat(draws)), draws)
    group = xr.Dataset(
        {"fitted": ((*_SAMPLE, "probe", "output"), fitted)},
        {"probe": np.arange(fitted.shape[2]), "output": list(model.data.output_names)},
    )
    for kind, (name, dimension) in _NAMES.items():
        if members := [each for each in model.list_variables() if each.kind is kind]:
            values = np.stack([each.values(draws) for each in members], axis=-1)
            group[name] = (*_SAMPLE, dimension), values
            group.coords[dimension] = [each.label for each in members]
    return group


def _log_likelihood(model: Model, draws: Floats) -> xr.Dataset:
    rows, flat = model.data.train, _flat(draws)
    step = max(1, _VALUES_AT_ONCE // (len(flat) * rows.outputs.shape[1]))
    parts = [slice(start, start + step) for start in range(0, len(rows), step)]
    values, is_whole = [], model.settings.data_weight == 1
    for part in parts:
        stop_if_cancelled()
        found = (
            model.forecast_own_rows(flat, part) if is_whole else model.forecast(flat, rows[part])
        )
        values.append(found.log_densities)
    by_row = _by_chain(np.concatenate(values), draws)
    return xr.Dataset({"y": ((*_SAMPLE, "row"), by_row)}, {"row": rows.numbers})


def _data_groups(data: Dataset) -> dict[str, xr.Dataset]:
    rows, outputs = data.train, {"output": list(data.output_names)}
    observed: Any = ("row", "output"), rows.outputs
    if data.likelihood.is_categorical:
        observed = "row", rows.outputs.argmax(axis=1), {"meaning": "the class's place in output"}
    inputs = {"x": (("row", "input"), rows.inputs), "probe_x": (("probe", "input"), data.probes)}
    return {
        "observed_data": xr.Dataset({"y": observed}, {"row": rows.numbers} | outputs),
        "constant_data": xr.Dataset(inputs, {"row": rows.numbers, "input": list(data.input_names)}),
    }


def _own_group(run: Snapshot) -> xr.Dataset:
    data = run.model.data
    arrays: dict[str, Any] = {
        name: (("chain", f"{name}_draw", "column"), phase.draws)
        for name, phase in {"warmup": run.warmup, "sampling": run.sampling}.items()
    }
    for part, rows in {"train": data.train, "test": data.test}.items():
        for name, values in vars(rows).items():
            arrays[f"{part}_{name}"] = (f"{part}_row", name)[: values.ndim], values
    described = ("title", "task", "target", "output_names", "group_columns", "group_names")
    facts = {
        name: getattr(data, name) for name in (*described, "rows_dropped", "notes", "is_blank")
    }
    counted = ("warmup_length", "iteration", "integration_error", "cpu_seconds", "work_seconds")
    progress = {name: getattr(run, name) for name in counted} | {
        "state": run.state if run.state in (State.CONVERGED, State.TIMED_OUT) else State.CANCELLED,
        "strides": [run.warmup.stride, run.sampling.stride],
        "check": run.check and asdict(run.check),
    }
    facts |= {
        "encoding": data.coding.columns,
        "dates": {name: astuple(dates) for name, dates in data.coding.dates.items()},
        "conventions": vars(data.conventions),
    }
    attributes = {"data": facts, "run": progress}
    return xr.Dataset(arrays, attrs={k: json.dumps(v, default=int) for k, v in attributes.items()})

"""A run's draws, in the groups that ArviZ expects."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from priorscope._analysis import replicated
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._hierarchy import Kind
from priorscope._models import Model
from priorscope._runs import Snapshot
from priorscope._samplers import ACCEPTANCE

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
_MOST_VALUES, _FEWEST_DRAWS = 10_000_000, 400  # for a variable with a value at every row
_VALUES_AT_ONCE = 3_000_000
_MOST_JOINT_ROWS, _MOST_DRAWN_VALUES = 500, 100_000_000


def arviz_groups(
    run: Snapshot, about: dict[str, Any], new_inputs: Floats | None = None
) -> dict[str, xr.Dataset]:
    model, data = run.model, run.model.data
    rows = max(
        len(data.train), 0 if new_inputs is None else len(new_inputs) * len(data.output_names)
    )
    draws = run.thinned(max(min(_MOST_VALUES // rows, 10 * model.most_draws), _FEWEST_DRAWS))
    statistics = {
        "acceptance_rate": (_SAMPLE, draws[..., ACCEPTANCE]),
        "total_log_likelihood": (_SAMPLE, model.log_likelihoods(draws)),
    }
    sampled = {
        "posterior": _posterior(model, draws).assign_attrs(about),
        "posterior_predictive": _posterior_predictive(model, draws),
        "log_likelihood": _log_likelihood(model, draws),
        "sample_stats": xr.Dataset(statistics),
    }
    with suppress(PriorscopeError):  # as for a user's prior whose plug-in is not loaded
        log_prior = _by_chain(model.log_prior(_flat(draws)), draws)
        sampled["log_prior"] = xr.Dataset({"log_prior": (_SAMPLE, log_prior)})
    fixed = _data_groups(data)
    if new_inputs is not None:
        predicted = _by_row(model.separately(_flat(draws), new_inputs), draws, data)
        sampled["predictions"] = xr.Dataset({"prediction": predicted})
        places = {"row": np.arange(len(new_inputs)), "input": list(data.input_names)}
        fixed["predictions_constant_data"] = xr.Dataset(
            {"x": (("row", "input"), new_inputs)}, places
        )
    return {name: each.assign_coords(_places(draws)) for name, each in sampled.items()} | fixed


def draws_at(run: Snapshot, inputs: Floats, noise: bool) -> tuple[xr.DataArray, list[str]]:
    """With any note on them."""
    model, data, notes = run.model, run.model.data, []
    affordable = _MOST_DRAWN_VALUES // max(len(inputs) * len(data.output_names), 1)
    flat = _flat(draws := run.thinned(max(min(affordable, model.most_draws), 1)))
    if len(inputs) > max(_MOST_JOINT_ROWS, model.most_joint_rows):
        values = model.separately(flat, inputs)
        notes.append(f"Over {_MOST_JOINT_ROWS} rows are drawn one by one, so do not combine them.")
    else:
        values = model.predict(flat, inputs)
    if noise:  # new rows come from the groups in their usual shares
        rng = np.random.default_rng(0)
        rows = replace(data.train[rng.integers(len(data.train), size=len(inputs))], inputs=inputs)
        values = model.likelihood.replicate(model.likelihood_state(flat), rows, values, rng)
    return _by_row(values, draws, data).rename("prediction"), notes


def _places(draws: Floats) -> dict[str, Any]:
    return {"chain": np.arange(draws.shape[0]), "draw": np.arange(draws.shape[1])}


def _by_row(values: Floats, draws: Floats, data: Dataset) -> xr.DataArray:
    places = _places(draws) | {"row": np.arange(len(values)), "output": list(data.output_names)}
    return xr.DataArray(_by_chain(values, draws), places, (*_SAMPLE, "row", "output"))


def _in_parts(model: Model, flat: Floats) -> Iterator[slice]:
    rows = model.data.train
    step = max(1, _VALUES_AT_ONCE // (len(flat) * rows.outputs.shape[1]))
    for start in range(0, len(rows), step):
        stop_if_cancelled()
        yield slice(start, start + step)


def _outcomes(data: Dataset, values: Floats, leading: tuple[str, ...] = ()) -> xr.Dataset:
    """From (..., rows, outputs), or the classes' places. ArviZ needs one number for each row."""
    places, names = (
        {"row": data.train.numbers, "output": list(data.output_names)},
        (*leading, "row"),
    )
    if data.likelihood.is_categorical:
        return xr.Dataset(
            {"y": (names, values[..., 0], {"meaning": "the class's place in output"})}, places
        )
    if values.shape[-1] == 1:
        return xr.Dataset({"y": (names, values[..., 0])}, places)
    apart = {f"y{at + 1}": (names, values[..., at]) for at in range(values.shape[-1])}
    return xr.Dataset({"y": ((*names, "output"), values), **apart}, places)


def _as_stored(data: Dataset, outputs: Floats) -> Any:
    return outputs.argmax(axis=1, keepdims=True) if data.likelihood.is_categorical else outputs


def _posterior_predictive(model: Model, draws: Floats) -> xr.Dataset:
    flat, rng = _flat(draws), np.random.default_rng(0)
    parts = [
        _as_stored(model.data, replicated(model, flat, part, rng))
        for part in _in_parts(model, flat)
    ]
    return _outcomes(model.data, _by_chain(np.concatenate(parts), draws), _SAMPLE)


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
    values, is_whole = [], model.settings.data_weight == 1
    for part in _in_parts(model, flat):
        found = (
            model.forecast_own_rows(flat, part) if is_whole else model.forecast(flat, rows[part])
        )
        values.append(found.log_densities)
    by_row = _by_chain(np.concatenate(values), draws)
    return xr.Dataset({"y": ((*_SAMPLE, "row"), by_row)}, {"row": rows.numbers})


def _data_groups(data: Dataset) -> dict[str, xr.Dataset]:
    rows = data.train
    inputs = {"x": (("row", "input"), rows.inputs), "probe_x": (("probe", "input"), data.probes)}
    return {
        "observed_data": _outcomes(data, _as_stored(data, rows.outputs)),
        "constant_data": xr.Dataset(inputs, {"row": rows.numbers, "input": list(data.input_names)}),
    }

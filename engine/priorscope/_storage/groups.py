"""A run's draws, in the groups that ArviZ expects."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import xarray as xr

from priorscope._analysis import replicated
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._hierarchy import Kind
from priorscope._inference import MarkovChains, Snapshot
from priorscope._posterior import ACCEPTANCE, DIVERGING, Model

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
_MOST_VALUES = 10_000_000  # for a variable with a value at every row
_FEWEST_DRAWS = 400
_VALUES_AT_ONCE = 3_000_000


def arviz_groups(run: Snapshot, about: dict[str, Any]) -> dict[str, xr.Dataset]:
    model = run.model
    chains, count, _ = run.draws.shape
    most = max(min(_MOST_VALUES // len(model.data.train), 10 * model.most_draws), _FEWEST_DRAWS)
    step = -(-chains * count // most)
    draws = run.draws[:, ::step]
    statistics: dict[str, Any] = {"total_log_likelihood": (_SAMPLE, model.log_likelihoods(draws))}
    if issubclass(run.method, MarkovChains):
        statistics["acceptance_rate"] = _SAMPLE, draws[..., ACCEPTANCE]
        if not np.isnan(draws[..., DIVERGING]).any():  # runs saved before format 4 have no record
            statistics["diverging"] = _SAMPLE, draws[..., DIVERGING] > 0
    sampled = {
        "posterior": _posterior(model, draws).assign_attrs(about),
        "posterior_predictive": _posterior_predictive(model, draws),
        "log_likelihood": _log_likelihood(model, draws),
        "sample_stats": xr.Dataset(statistics),
    }
    with suppress(PriorscopeError):  # as for a user's prior whose plug-in is not loaded
        log_prior = _by_chain(model.log_prior(_flat(draws)), draws)
        sampled["log_prior"] = xr.Dataset({"log_prior": (_SAMPLE, log_prior)})
    # Thinned draws keep their numbers, by which they match the predictions' draws.
    places = {"chain": np.arange(chains), "draw": np.arange(0, count, step)}
    numbered = {name: group.assign_coords(places) for name, group in sampled.items()}
    return numbered | _data_groups(model.data)


def _in_parts(model: Model, flat: Floats) -> Iterator[slice]:
    rows = model.data.train
    step = max(1, _VALUES_AT_ONCE // (len(flat) * rows.outputs.shape[1]))
    for start in range(0, len(rows), step):
        stop_if_cancelled()
        yield slice(start, start + step)


def _outcomes(data: Dataset, values: Floats, leading: tuple[str, ...] = ()) -> xr.Dataset:
    """From (..., rows, outputs), or the classes' places. ArviZ needs one number for each row."""
    places = {"row": data.train.numbers, "output": list(data.output_names)}
    names = (*leading, "row")
    if values.shape[-1] == 1:
        meaning = data.likelihood.number_meaning
        return xr.Dataset(
            {"y": (names, values[..., 0], {"meaning": meaning} if meaning else {})}, places
        )
    apart = {f"y{at + 1}": (names, values[..., at]) for at in range(values.shape[-1])}
    return xr.Dataset({"y": ((*names, "output"), values), **apart}, places)


def _posterior_predictive(model: Model, draws: Floats) -> xr.Dataset:
    flat = _flat(draws)
    rng = np.random.default_rng(0)
    parts = [
        model.likelihood.as_numbers(replicated(model, flat, part, rng))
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
        if members := [variable for variable in model.list_variables() if variable.kind is kind]:
            values = np.stack([variable.values(draws) for variable in members], axis=-1)
            group[name] = (*_SAMPLE, dimension), values
            group.coords[dimension] = [variable.label for variable in members]
    return group


def _log_likelihood(model: Model, draws: Floats) -> xr.Dataset:
    rows = model.data.train
    flat = _flat(draws)
    is_whole = model.settings.data_weight == 1
    values = []
    for part in _in_parts(model, flat):
        found = (
            model.forecast_own_rows(flat, part) if is_whole else model.forecast(flat, rows[part])
        )
        values.append(found.log_densities)
    by_row = _by_chain(np.concatenate(values), draws) * rows.cases
    return xr.Dataset({"y": ((*_SAMPLE, "row"), by_row)}, {"row": rows.numbers})


def _data_groups(data: Dataset) -> dict[str, xr.Dataset]:
    rows = data.train
    inputs: dict[str, Any] = {
        "x": (("row", "input"), rows.inputs),
        "probe_x": (("probe", "input"), data.probes),
    }
    inputs |= {
        name: ("row", rows.columns[name])
        for name in ("weights", "exposures")
        if name in rows.columns
    }
    return {
        "observed_data": _outcomes(data, data.likelihood.as_numbers(rows.outputs)),
        "constant_data": xr.Dataset(inputs, {"row": rows.numbers, "input": list(data.input_names)}),
    }

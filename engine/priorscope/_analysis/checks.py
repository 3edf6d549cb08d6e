"""Set a model's predictions against its data: replicated data sets, and held-out rows."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from priorscope._analysis.bands import mean_prediction
from priorscope._analysis.scoring import pareto_limit, smoothed_log_weights
from priorscope._arrays import Floats, Ints
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset, Rows, level_of_each_row
from priorscope._posterior import Forecast, Predictor

_MOST_CHECKED_ROWS = 2000
_SURELY_CHECKED = 30  # rows of each group and level, in up to half of the sample
_OUTCOMES_FOR_PIT = 1000
_VALUES_AT_ONCE = 2_000_000
_DRAWS_FOR_FITTED = 200
_COARSEST_ROUNDING = 2.5  # median distances of an outcome from its prediction


def checked_rows(data: Dataset) -> Ints:
    """The training row of each case, or of a random sample of them that leaves no group out."""
    places = data.separate_cases(data.train)
    if len(places) <= _MOST_CHECKED_ROWS:
        return places
    train = data.train[places]
    order = np.random.default_rng(0).permutation(len(train))
    ranks = _ranks_within(train.groups[order])
    for name in data.coding.labelled:
        levels = level_of_each_row(train.inputs[:, data.coding.places(name)])
        ranks = np.minimum(ranks, _ranks_within(levels[order]))
    first = np.argsort(ranks, kind="stable")[: _MOST_CHECKED_ROWS // 2]
    is_left_to_chance = np.ones(len(train), dtype=np.bool_)
    is_left_to_chance[first[ranks[first] < _SURELY_CHECKED]] = False
    return np.sort(places[order[np.argsort(is_left_to_chance, kind="stable")[:_MOST_CHECKED_ROWS]]])


def _ranks_within(groups: Ints) -> Ints:
    """For each row, how many earlier rows are in its group."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def replicated(model: Predictor, draws: Floats, chosen: slice | Ints, rng: Generator) -> Floats:
    """New outcomes for some training rows, as (rows, outputs, draws)."""
    rows = model.data.train[chosen]
    if model.holds_function:
        means = model.forecast_own_rows(draws, chosen).means
    else:
        is_affordable = len(rows) <= model.most_joint_rows and len(draws) <= model.most_draws
        means = (model.predict if is_affordable else model.separately)(draws, rows.inputs)
        means = rows.exposed(means)
    return model.likelihood.replicate(model.likelihood_state(draws), rows, means, rng)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each row, as predicted without its own outcome. Under the prior none needs leaving out."""

    rows: Rows
    means: Floats  # (rows, outputs)
    pit: Floats  # (rows, outputs): the chance of a lower outcome, with ties split at random
    unreliable: int  # rows that sway the fit too much to be left out by reweighting
    fitted: Floats  # (rows, outputs): the means with no row left out


def held_out(model: Predictor, draws: Floats, places: Ints) -> HeldOut:
    """`draws` is (chains, draws, width). For classes, every column of the PIT is the same."""
    flat = draws.reshape(-1, draws.shape[-1])
    rng = np.random.default_rng(0)
    train = model.data.train
    power = model.settings.data_weight
    rounding = _rounding(model)
    step = max(1, _VALUES_AT_ONCE // (len(flat) * len(model.data.output_names)))
    means = []
    pits = []
    unreliable = 0
    for start in range(0, len(places), step):
        stop_if_cancelled()
        chosen = places[start : start + step]
        rows = train[chosen]
        forecast = model.forecast_own_rows(flat, chosen) if power else model.forecast(flat, rows)
        powers = power * model.data.left_out_weights(rows)
        log_weights, pareto_k = smoothed_log_weights(forecast.log_densities, powers, len(draws))
        weights = np.exp(log_weights)[:, None]
        weights /= weights.sum(axis=-1, keepdims=True)
        means.append((weights * forecast.means).sum(axis=-1))
        unreliable += int((pareto_k > pareto_limit(len(flat))).sum())
        if model.likelihood.is_categorical:
            pits.append(_pit_of_classes(rows, means[-1], rng))
        else:
            pits.append(_pit_of_numbers(model, flat, rows, forecast, weights, rounding, rng))
    rows = train[places]
    pit = np.concatenate(pits).clip(0, 1)
    few_draws = flat[:: -(-len(flat) // _DRAWS_FOR_FITTED)]
    fitted = rows.exposed(mean_prediction(model, few_draws, rows.inputs))
    return HeldOut(rows, np.concatenate(means), pit, unreliable, fitted)


def _rounding(model: Predictor) -> Floats:
    """For each target with ties, the smallest gap between its values. Counts are exact."""
    outputs = model.data.train.outputs
    gaps = np.zeros(outputs.shape[1])
    if model.likelihood.sigma_count:
        for output, column in enumerate(outputs.T):
            values = np.unique(column)
            if 1 < len(values) < len(column):
                gaps[output] = np.diff(values).min()
    return gaps


def _pit_of_classes(rows: Rows, probabilities: Floats, rng: Generator) -> Floats:
    up_to = (probabilities.cumsum(axis=1) * rows.outputs).sum(axis=1)
    own = (probabilities * rows.outputs).sum(axis=1)
    return np.broadcast_to((up_to - rng.random(len(rows)) * own)[:, None], rows.outputs.shape)


def _pit_of_numbers(
    model: Predictor,
    draws: Floats,
    rows: Rows,
    forecast: Forecast,
    weights: Floats,
    rounding: Floats,
    rng: Generator,
) -> Floats:
    """A rounded outcome is spread over all that rounds to it, unless that is most of the noise."""
    chances = rng.random((*rows.outputs.shape, 1))
    observed = rows.outputs[..., None]
    if rounding.any():
        errors = model.replicate(draws, rows, forecast, rng) - forecast.means
        typical = np.median(np.abs(errors[..., :: -(-len(draws) // 100)]), axis=(0, 2))
        gaps = np.where(rounding < _COARSEST_ROUNDING * typical, rounding, 0)
        observed = observed + gaps[:, None] * (chances - 0.5)
    shares = []
    for _ in range(-(-_OUTCOMES_FOR_PIT // len(draws))):
        outcomes = model.replicate(draws, rows, forecast, rng)
        is_lower = (outcomes < observed) + chances * (outcomes == observed)
        shares.append((weights * is_lower).sum(axis=-1))
    return np.asarray(np.mean(shares, axis=0))

"""Score one run row by row, together with the Monte Carlo error of those scores."""

import copy
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from priorscope._analysis.arviz import array_stats
from priorscope._arrays import Flags, Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset, Rows
from priorscope._likelihoods import UTILITIES
from priorscope._posterior import Forecast, Predictor

_REPLICATES = 48
_BATCHES_PER_CHAIN = 4
_BATCHES_OF_ONE_STREAM = 16
_VALUES_AT_ONCE = 3_000_000
_FEWEST_FOR_SMOOTHING = 25
# If no draw's density is further than this from any other's, in logs, weighting changes nothing.
_NEGLIGIBLE_RANGE = 0.01


@dataclass(frozen=True, eq=False)
class Scores:
    """In `values`, replicate 0 is the estimate. The others are what other seeds might give."""

    values: Floats  # (utilities, 1 + replicates, rows), in the order of the likelihood's utilities
    means: Floats  # (rows, outputs): the prediction that was scored
    pareto_k: Floats  # (rows,), and NaN where nothing was reweighted
    is_refitted: Flags  # (rows,): whether a fit without the row took the place of reweighting

    def with_refit(self, row: int, refit: "Scores") -> "Scores":
        """`refit` scores that one row."""
        scores = copy.deepcopy(self)
        scores.values[..., row] = refit.values[..., 0]
        scores.means[row] = refit.means[0]
        scores.is_refitted[row] = True
        return scores


def in_batches(draws: Floats, agree: bool) -> Floats:
    """Cut (chains, draws, width) into equal runs of neighbours, which are nearly independent.

    Unless the chains agree they stay whole, since the parts of a stuck chain agree with each other.
    """
    chains, count, width = draws.shape
    wanted = _BATCHES_PER_CHAIN if chains > 1 else _BATCHES_OF_ONE_STREAM
    batches = min(wanted, count) if agree else 1
    return draws[:, count % batches :].reshape(chains * batches, count // batches, width)


def pareto_limit(draws: int) -> float:
    """The highest k that this many draws can cope with (Vehtari and others, 2024)."""
    return min(0.7, 1 - 1 / float(np.log10(max(draws, 11))))


def score_new_rows(model: Predictor, draws: Floats, rows: Rows, agree: bool = True) -> Scores:
    """By the posterior predictive distribution. `draws` is (chains, draws, width)."""
    return _score(
        model.data,
        draws,
        agree,
        rows,
        lambda flat, part: model.forecast(flat, rows[part]),
        np.zeros(len(rows)),
    )


def score_leaving_one_out(model: Predictor, draws: Floats, agree: bool = True) -> Scores:
    """By Pareto-smoothed importance sampling."""
    data = model.data
    powers = model.settings.data_weight * data.left_out_weights(data.train)
    return _score(data, draws, agree, data.train, model.forecast_own_rows, powers)


def _score(
    data: Dataset,
    draws: Floats,
    agree: bool,
    rows: Rows,
    forecast: Callable[[Floats, slice], Forecast],
    powers: Floats,
) -> Scores:
    """`powers` say how much of each row's likelihood must be divided out of the draws."""
    batches = in_batches(draws, agree)
    flat = batches.reshape(-1, draws.shape[-1])
    mixtures = _batch_mixtures(batches)
    step = max(1, _VALUES_AT_ONCE // (len(flat) * len(data.output_names)))
    values = []
    means = []
    shapes = []
    for part in (slice(start, start + step) for start in range(0, len(rows), step)):
        stop_if_cancelled()
        expected = forecast(flat, part)
        log_weights, pareto_k = smoothed_log_weights(
            expected.log_densities, powers[part], len(draws)
        )
        log_densities, mixed = _mix(expected, log_weights, mixtures)
        losses = (UTILITIES[name].loss for name in data.likelihood.utilities)
        values.append(
            [loss(rows.outputs[part], mixed) if loss else log_densities for loss in losses]
        )
        means.append(mixed[0])
        shapes.append(pareto_k)
    joined = np.concatenate(values, axis=-1), np.concatenate(means), np.concatenate(shapes)
    return Scores(*joined, np.zeros(len(rows), dtype=np.bool_))


def _batch_mixtures(batches: Floats) -> Floats:
    """Equal weights on the batches, then random ones that vary as much as a batch mean does."""
    count = len(batches)
    rng = np.random.default_rng(zlib.crc32(batches[:, 0].tobytes()))  # its own for each run
    random = rng.dirichlet(np.full(count, max(1 - 2 / count, 0.3)), _REPLICATES)
    return np.vstack([np.full(count, 1 / count), random])


def _relative_efficiency(log_likelihoods: Floats, chains: int) -> float:
    """The likelihood's effective draws for each draw. The fewer, the longer the tail to smooth."""
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max()).reshape(chains, -1)
    efficiency = float(array_stats().ess(likelihoods, method="mean", relative=True))
    return efficiency if efficiency > 0 else 1.0  # NaN with too few draws to tell


def smoothed_log_weights(
    log_densities: Floats, power: Floats | float, chains: int
) -> tuple[Floats, Floats]:
    """Weights that divide a power of each row's density out of the draws, and each Pareto k."""
    log_weights = np.reshape(power, (-1, 1)) * (
        log_densities.min(axis=1, keepdims=True) - log_densities
    )
    if not np.any(power):
        return log_weights, np.full(len(log_weights), np.nan)
    pareto_k = np.full(len(log_weights), np.inf)
    for row, raw in enumerate(log_weights):
        if len(raw) < _FEWEST_FOR_SMOOTHING:
            break
        if -raw.min() < _NEGLIGIBLE_RANGE:
            pareto_k[row] = 0.0
            continue
        try:
            with np.errstate(all="ignore"):
                efficiency = _relative_efficiency(-raw, chains)
                smoothed, shape = array_stats().psislw(-raw, efficiency)  # of log-likelihoods
        except ValueError:  # a stuck chain fills the tail with one value
            continue
        if np.isfinite(shape) and not np.isnan(smoothed).any():
            log_weights[row] = smoothed - smoothed.max()
            pareto_k[row] = shape
    return log_weights, pareto_k


def _mix(expected: Forecast, log_weights: Floats, mixtures: Floats) -> tuple[Floats, Floats]:
    """Log densities as (mixtures, rows), and means as (mixtures, rows, outputs)."""
    rows, outputs, _ = expected.means.shape
    batches = mixtures.shape[1]
    weights = np.exp(log_weights)
    totals = mixtures @ weights.reshape(rows, batches, -1).sum(axis=-1).T
    terms = (log_weights + expected.log_densities).reshape(rows, batches, -1)
    by_batch = np.asarray(logsumexp(terms, axis=-1))
    highest = by_batch.max(axis=1)
    densities = mixtures @ np.exp(by_batch.T - highest)
    sums = (expected.means * weights[:, None]).reshape(rows, outputs, batches, -1).sum(axis=-1)
    means = np.einsum("mb,rob->mro", mixtures, sums) / totals[..., None]
    return np.log(densities / totals) + highest, means

"""Overdispersed counts: Poisson, about a rate λ that each case multiplies by a Gamma factor.

The factor has mean 1 and standard deviation a, the overdispersion, so the variance is λ + a²λ².
Each target has its own a, with an exponential prior of mean 1. The state is u = log φ = −2 log a.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import betaln

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    Lanes,
    exp,
    fill,
    if_less,
    implements,
    inlined,
    kernel,
    load,
    log,
    store,
    to_lanes,
    total,
)
from priorscope._data import Dataset, Rows
from priorscope._hierarchy import Kind, Variable, log_conditional, slice_step
from priorscope._likelihoods import interface
from priorscope._likelihoods.counts import HIGHEST_LOG_RATE, Counts
from priorscope._settings import ModelSettings

# Of u. An overdispersion of 1e-4 is as good as Poisson, and differences of log Γ still hold there.
_LOWEST = -10.0
_HIGHEST = 18.5
_STEP = 0.01  # of u, for its derivatives by differences


def _log_masses(counts: Floats, rates: Floats, log_shapes: Floats) -> Floats:
    shapes = np.exp(log_shapes)
    ways = -betaln(counts + 1, shapes) - np.log(counts + shapes)
    rest = counts * (np.log(rates) - log_shapes) - (counts + shapes) * np.log1p(rates / shapes)
    return np.asarray(ways + rest)


class NegativeBinomial(Counts):
    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.size = len(data.output_names)

    def kernel(self, state: Floats, rng: Generator, precision_power: float) -> "Overdispersed":
        state[:] = rng.uniform(0, 3, self.size)
        values, places = np.unique(self.observed, return_inverse=True)
        columns = places.reshape(self.observed.shape).T
        return Overdispersed(
            counts=to_lanes(self.cases[:, None] * self.observed),
            cases=to_lanes(self.cases[:, None]),
            log_exposures=to_lanes(np.log(self.exposures)[:, None]),
            log_shapes=state,
            values=values,
            tallies=np.array([np.bincount(column, self.cases, len(values)) for column in columns]),
            known=np.full((self.size, 2), np.nan),
        )

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        return np.asarray(_log_masses(rows.outputs[:, :, None], means, state.T).sum(axis=1))

    def simulate(self, state: Floats, inputs: Floats, means: Floats, rng: Generator) -> Floats:
        shapes = np.tile(np.exp(state.T), means.shape[-1] // len(state))
        return super().simulate(state, inputs, means * rng.gamma(shapes) / shapes, rng)

    def replicate(self, state: Floats, rows: Rows, means: Floats, rng: Generator) -> Floats:
        shapes = np.exp(state.T)
        rates = means * rng.gamma(shapes, size=means.shape) / shapes
        return super().simulate(state, rows.inputs, rates, rng)

    def top_log_density(self, state: Floats) -> Floats:
        return np.asarray(-(np.exp(-0.5 * state) + 0.5 * state).sum(axis=1))

    def fit(
        self, kernel: "Overdispersed", outputs: Floats, weight: float, leverages: Floats
    ) -> None:
        """One step of Newton's method for each target, on Cox and Reid's adjusted likelihood."""
        rates = self.exposures[:, None] * np.exp(outputs.clip(-HIGHEST_LOG_RATE, HIGHEST_LOG_RATE))
        tried = kernel.log_shapes[:, None] + _STEP * np.array([-1, 0, 1])
        terms = _log_masses(self.observed[..., None], rates[..., None], tried)
        log_informations = -np.log1p(rates[..., None] / np.exp(tried))
        by_row = (
            weight * self.cases[:, None, None] * terms - leverages[..., None] * log_informations / 2
        )
        below, here, above = (by_row.sum(axis=0) - np.exp(-0.5 * tried) - 0.5 * tried).T
        slopes = (above - below) / (2 * _STEP)
        bends = (2 * here - above - below) / _STEP**2
        steps = slopes / np.maximum(bends, abs(slopes) + 1e-12)  # and so at most 1
        kernel.log_shapes[:] = (kernel.log_shapes + steps).clip(_LOWEST, _HIGHEST)

    def log_hyperprior(self, kernel: "Overdispersed") -> float:
        return float(self.top_log_density(kernel.log_shapes[None])[0])

    def coordinates_of(self, kernel: "Overdispersed") -> Floats:
        return kernel.log_shapes.copy()

    def variables(self, first_column: int) -> list[Variable]:
        names = enumerate(self.data.output_names, start=first_column)
        return [Variable(Kind.DISPERSION, name, column) for column, name in names]


class Overdispersed(NamedTuple):
    counts: Floats  # (m, rows): y, times the row's weight
    cases: Floats  # (1, rows): that weight, and zero in the padding
    log_exposures: Floats  # (1, rows)
    log_shapes: Floats  # (m,): u
    values: Floats  # the distinct counts
    tallies: Floats  # (m, values): how many cases have each
    known: Floats  # (m, 2): the last u for which the log Γ terms were summed, and their sum


class _Given(NamedTuple):
    own: Overdispersed
    outputs: Floats
    target: int
    weight: float


@kernel
def _log_ways(own: Overdispersed, g: int, u: float) -> float:
    """Σ log Γ(y + φ) − log Γ(φ) − log y!."""
    if own.known[g, 0] != u:
        shape = math.exp(u)
        result = 0.0
        base = math.lgamma(shape)
        for place, count in enumerate(own.values):
            ways = math.lgamma(count + shape) - base - math.lgamma(count + 1.0)
            result += own.tallies[g, place] * ways
        own.known[g, 0] = u
        own.known[g, 1] = result
    return own.known[g, 1]


@inlined
def _log_odds(own: Overdispersed, w: Lanes, u: float, i: int) -> Lanes:
    """log(λ/φ)."""
    return if_less(w, HIGHEST_LOG_RATE, w, HIGHEST_LOG_RATE) + load(own.log_exposures, 0, i) - u


@kernel
def _target_log_likelihood(own: Overdispersed, outputs: Floats, g: int, u: float) -> float:
    """The other terms are y log(λ/φ) − (y + φ) log(1 + λ/φ)."""
    shape = math.exp(u)
    result = fill(0.0)
    for i in range(0, outputs.shape[1], LANES):
        log_odds = _log_odds(own, load(outputs, g, i), u, i)
        count = load(own.counts, g, i)
        trials = count + shape * load(own.cases, 0, i)
        result += count * log_odds - trials * log(1.0 + exp(log_odds))
    return total(result) + _log_ways(own, g, u)


@implements(interface.output_log_likelihood, Overdispersed)
def _log_likelihood(own: Overdispersed, outputs: Floats) -> float:
    result = 0.0
    for g, u in enumerate(own.log_shapes):
        result += _target_log_likelihood(own, outputs, g, u)
    return result


@inlined
def _derivatives(own: Overdispersed, w: Lanes, g: int, i: int) -> tuple[Lanes, Lanes]:
    """The slope y − (y + φ) p and the curvature (y + φ) p (1 − p), where p = λ/(λ + φ)."""
    u = own.log_shapes[g]
    count = load(own.counts, g, i)
    odds = exp(_log_odds(own, w, u, i))
    trials = count + math.exp(u) * load(own.cases, 0, i)
    complement = 1.0 / (1.0 + odds)
    expected = trials * (odds * complement)
    return count - expected, expected * complement


@implements(interface.output_score, Overdispersed)
def _score(own: Overdispersed, outputs: Floats, weight: float, gradient: Floats) -> None:
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            store(gradient, g, i, weight * _derivatives(own, load(outputs, g, i), g, i)[0])


@implements(interface.learn_quadratic, Overdispersed)
def _learn(
    own: Overdispersed, outputs: Floats, weight: float, curvature: Floats, pull: Floats, rate: float
) -> None:
    for g in range(len(outputs)):
        entry = g * len(outputs) + g
        for i in range(0, outputs.shape[1], LANES):
            w = load(outputs, g, i)
            kept = 1.0 - rate
            slope, bend = _derivatives(own, w, g, i)
            store(curvature, entry, i, kept * load(curvature, entry, i) + rate * weight * bend)
            store(pull, g, i, kept * load(pull, g, i) + rate * weight * (slope + bend * w))


@implements(interface.typical_curvature, Overdispersed)
def _typical_curvature(own: Overdispersed, row: int) -> float:
    """The information λφ/(λ + φ), for a rate about as large as its count."""
    cases = own.cases[0, row]
    if cases == 0.0:
        return 0.0
    highest = 0.0
    for g, u in enumerate(own.log_shapes):
        highest = max(highest, 1.0 / (1.0 / (own.counts[g, row] / cases + 0.5) + math.exp(-u)))
    return cases * highest


@implements(log_conditional, _Given)
def _log_conditional(given: _Given, u: float) -> float:
    log_prior = -math.exp(-0.5 * u) - 0.5 * u
    fit = _target_log_likelihood(given.own, given.outputs, given.target, u)
    return log_prior + given.weight * fit


@implements(interface.update_likelihood, Overdispersed)
def _update(own: Overdispersed, outputs: Floats, weight: float, rng: Generator) -> None:
    for g, u in enumerate(own.log_shapes):
        own.log_shapes[g] = slice_step(_Given(own, outputs, g, weight), u, _LOWEST, _HIGHEST, rng)


@implements(interface.place_likelihood, Overdispersed)
def _place(
    own: Overdispersed,
    coordinates: Floats,
    outputs: Floats,
    weight: float,
    force: Floats,
    rng: Generator,
) -> float:
    """The gradient is by differences, since compiled code has no digamma function."""
    result = 0.0
    for g in range(len(own.log_shapes)):
        given = _Given(own, outputs, g, weight)
        u = own.log_shapes[g] = min(max(coordinates[g], _LOWEST), _HIGHEST)
        excess = coordinates[g] - u
        rise = log_conditional(given, u + _STEP) - log_conditional(given, u - _STEP)
        force[g] = -excess if excess else rise / (2.0 * _STEP)
        result += log_conditional(given, u) - 0.5 * excess * excess
    return result


@implements(interface.draw_likelihood, Overdispersed)
def _draw(own: Overdispersed, rng: Generator) -> None:
    """An exponential forgets where it is cut off."""
    for g in range(len(own.log_shapes)):
        overdispersion = math.exp(-0.5 * _HIGHEST) + rng.standard_exponential()
        own.log_shapes[g] = max(-2.0 * math.log(overdispersion), _LOWEST)

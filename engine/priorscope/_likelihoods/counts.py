"""Counts: Poisson outcomes, whose mean λ is a row's exposure times the exponential of an output w.

Exposures count in multiples of a typical one, so that no prior depends on their unit.
"""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import gammaln

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    exp,
    fill,
    if_less,
    implements,
    load,
    sqrt,
    store,
    to_lanes,
    total,
    workspace,
)
from priorscope._data import Dataset, Rows, Scale, numeric_columns
from priorscope._errors import PriorscopeError, quoted
from priorscope._likelihoods.base import Likelihood
from priorscope._likelihoods.interface import (
    information_root,
    learn_quadratic,
    output_log_likelihood,
    output_score,
    root_backward,
    typical_curvature,
)
from priorscope._settings import RESIDUALS, ModelSettings

# Rates stop at about 1e87, so that their squares cannot overflow whatever the weights.
HIGHEST_LOG_RATE = 200.0
_LOWEST_LOG_RATE = -500.0  # so that a rate times any exposure is above zero
_HIGHEST_COUNT = 1e15  # that is still exact as a float


class Counts(Likelihood):
    title = "Counts"
    latent_label = "Log rate"
    has_log_link = True
    takes_exposure = True
    residuals: ClassVar = {"normal": "Poisson", "negative-binomial": "Negative binomial"}

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        typical = data.typical_exposure if data.settings.standardize else 1.0
        self.scale = Scale(self.scale.centre - math.log(typical), self.scale.spread)
        self.exposures = np.ones(len(self.rows))
        if self.rows.exposures is not None:
            self.exposures = self.rows.exposures / typical

    @classmethod
    def read(cls, table: pd.DataFrame, target: tuple[str, ...]) -> tuple[tuple[str, ...], Floats]:
        counts = numeric_columns(table, target, "For counts, the target")
        for row, place in np.argwhere((counts % 1 != 0) | (counts < 0) | (counts > _HIGHEST_COUNT)):
            raise PriorscopeError(
                f"For counts, the target {quoted(target[place])} needs whole numbers from 0 to "
                f"1e15, but {table.index.name or 'row'} {table.index[row]} has "
                f"{counts[row, place]:.15g}. Correct it, or set the task to regression."
            )
        return target, counts

    @classmethod
    def residual_meaning(cls, name: str) -> str:
        return "A count's variance is its mean." if name == "normal" else RESIDUALS[name].meaning

    @classmethod
    def clicked(cls, output: int, height: float) -> float:
        return max(round(height), 0)

    @classmethod
    def output_range(cls, column: Floats) -> tuple[float, float]:
        return 0.0, float(column.max())

    def kernel(self, state: Floats, rng: Generator, precision_power: float) -> Any:
        cases = self.cases[:, None]
        exposures = self.exposures[:, None]
        counts = to_lanes(cases * self.observed)
        terms = self.observed * np.log(exposures) - gammaln(self.observed + 1)
        rates = workspace(*counts.shape)
        return Poisson(counts, to_lanes(cases * exposures), rates, float((cases * terms).sum()))

    def expected(self, outputs: Floats) -> Floats:
        return np.exp(self.scale.restore(outputs.clip(_LOWEST_LOG_RATE, HIGHEST_LOG_RATE)))

    def average_outputs(self) -> Floats:
        events = (self.cases @ self.observed).clip(1)
        return np.asarray(np.log(events / (self.cases @ self.exposures)))

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        counts = rows.outputs[:, :, None]
        return np.asarray((counts * np.log(means) - means - gammaln(counts + 1)).sum(axis=1))

    def simulate(self, state: Floats, inputs: Floats, means: Floats, rng: Generator) -> Floats:
        """At the highest rates a count is its own mean, to seven figures."""
        return np.where(means < _HIGHEST_COUNT, rng.poisson(means.clip(0, _HIGHEST_COUNT)), means)


class Poisson(NamedTuple):
    """A row of weight n is one with n times its count, and n times its exposure."""

    counts: Floats  # (m, rows): y
    exposures: Floats  # (1, rows): zero in the padding
    rates: Floats  # (m, rows): λ, and zero in the padding
    constant: float  # the terms that are free of w


@implements(output_log_likelihood, Poisson)
def _log_likelihood(poisson: Poisson, outputs: Floats) -> float:
    """Σ y w − λ − log y!. Leaves λ in the workspace."""
    result = fill(0.0)
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            w = load(outputs, g, i)
            w = if_less(w, HIGHEST_LOG_RATE, w, HIGHEST_LOG_RATE)
            rate = load(poisson.exposures, 0, i) * exp(w)
            store(poisson.rates, g, i, rate)
            result += load(poisson.counts, g, i) * w - rate
    return total(result) + poisson.constant


@implements(output_score, Poisson)
def _score(poisson: Poisson, outputs: Floats, weight: float, gradient: Floats) -> None:
    """y − λ."""
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            store(gradient, g, i, weight * (load(poisson.counts, g, i) - load(poisson.rates, g, i)))


@implements(information_root, Poisson)
def _root(poisson: Poisson, root: Floats) -> None:
    """√λ on the diagonal."""
    outputs, rows = poisson.rates.shape
    for g in range(outputs):
        for i in range(0, rows, LANES):
            store(root, g * outputs + g, i, sqrt(load(poisson.rates, g, i)))


@implements(root_backward, Poisson)
def _root_backward(poisson: Poisson, elasticity: Floats, gradient: Floats) -> None:
    """∂ log √λ / ∂w = ½."""
    outputs, rows = poisson.rates.shape
    for g in range(outputs):
        for i in range(0, rows, LANES):
            half = 0.5 * load(elasticity, g * outputs + g, i)
            store(gradient, g, i, load(gradient, g, i) + half)


@implements(learn_quadratic, Poisson)
def _learn(
    poisson: Poisson, outputs: Floats, weight: float, curvature: Floats, pull: Floats, rate: float
) -> None:
    """Move running means towards W = λ and b = y − λ + λ w."""
    for g in range(len(outputs)):
        entry = g * len(outputs) + g
        for i in range(0, outputs.shape[1], LANES):
            expected = weight * load(poisson.rates, g, i)
            slope = weight * load(poisson.counts, g, i) + expected * (load(outputs, g, i) - 1.0)
            mean = load(curvature, entry, i)
            store(curvature, entry, i, mean + rate * (expected - mean))
            store(pull, g, i, load(pull, g, i) + rate * (slope - load(pull, g, i)))


@implements(typical_curvature, Poisson)
def _typical_curvature(poisson: Poisson, row: int) -> float:
    """A rate is about as large as its count."""
    highest = 0.0
    for g in range(len(poisson.counts)):
        highest = max(highest, poisson.counts[g, row])
    return highest + 0.5 if poisson.exposures[0, row] > 0.0 else 0.0

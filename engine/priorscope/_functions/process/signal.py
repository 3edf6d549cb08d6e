"""The covariance matrix of a process at its training rows, and gradients through it.

θ begins with log precisions: of the scale η, of the relevances' common level, and of each
relevance ρ_u.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from priorscope._arrays import Floats, Ints
from priorscope._compiled import (
    LANES,
    Indirect,
    entry_point,
    fill,
    kernel,
    load,
    store,
    to_lanes,
    total,
    workspace,
)
from priorscope._data import Scale
from priorscope._functions.process.covariance import Covariance, fill_covariances

SCALE = 0
FIRST_RELEVANCE = 2
# K's diagonal gains this share of η², or no jitter could keep an enormous scale factorisable.
_RELATIVE_JITTER = 1e-11


class Signal(NamedTuple):
    features: Floats  # (features, padded rows)
    owners: Ints  # (features,): the input from which each comes
    covariance: Indirect
    jitter: float
    values: Floats  # (rows, padded rows): K without jitter, in the lower triangle
    slopes: Floats  # likewise: ∂K/∂r²
    stretches: Floats  # (features,): 2ρ²


@kernel
def fill_signal(signal: Signal, theta: Floats) -> None:
    features = signal.features
    for f, owner in enumerate(signal.owners):
        signal.stretches[f] = 2.0 * math.exp(-theta[FIRST_RELEVANCE + owner])
    for a in range(len(signal.values)):
        for b in range(0, a + 1, LANES):
            squared = fill(0.0)
            for f in range(len(features)):
                gap = load(features, f, b) - features[f, a]
                squared += signal.stretches[f] * gap * gap
            store(signal.values, a, b, squared)
    fill_covariances(signal.covariance, signal.values, signal.slopes, math.exp(-theta[SCALE]), True)


@kernel
def nugget_of(signal: Signal, theta: Floats) -> float:
    """What K's diagonal has besides the signal."""
    return signal.jitter**2 + _RELATIVE_JITTER * math.exp(-theta[SCALE])


@kernel
def add_diagonal_gradient(pull: float, theta: Floats, gradient: Floats) -> None:
    """`pull` is the gradient with respect to an entry on K's diagonal."""
    gradient[SCALE] -= pull * (1.0 + _RELATIVE_JITTER) * math.exp(-theta[SCALE])


@kernel
def add_row_gradient(signal: Signal, a: int, pulls: Floats, gradient: Floats) -> None:
    """`pulls` is (1, padded rows), with the gradient in each K_ab = K_ba for b < a. It is spent."""
    for b in range(a, min(a + LANES, pulls.shape[1])):
        pulls[0, b] = 0.0
    summed = fill(0.0)
    for b in range(0, a, LANES):
        summed += load(pulls, 0, b) * load(signal.values, a, b)
        store(pulls, 0, b, load(pulls, 0, b) * load(signal.slopes, a, b))
    gradient[SCALE] -= total(summed)
    for f, owner in enumerate(signal.owners):
        summed = fill(0.0)
        for b in range(0, a, LANES):
            gap = load(signal.features, f, b) - signal.features[f, a]
            summed += load(pulls, 0, b) * gap * gap
        gradient[FIRST_RELEVANCE + owner] -= signal.stretches[f] * total(summed)


@entry_point
def _fill_all(covariance: Indirect, values: Floats, variance: float) -> None:
    fill_covariances(covariance, values, values, variance, False)


class CovarianceFunction:
    """A covariance on one data set's inputs.

    It works on features. An input is one feature, on the fitted scale. An input with period p is
    two, which lay it round a circle of that length, so that their gap is (p/π) sin(πΔ/p).
    """

    def __init__(
        self, covariance: Covariance, scale: Scale, periods: Mapping[int, float], jitter: float
    ) -> None:
        """`periods` are in the data's units, by the input's place."""
        self._covariance = covariance
        self._scale = scale
        self._periods = periods
        self._jitter = jitter
        self.owners = np.array([*range(len(scale.spread)), *periods], dtype=np.int64)

    def features(self, inputs: Floats) -> Floats:
        """From (rows, r) in the data's units to (rows, features)."""
        columns = list(self._scale.apply(inputs).T)
        for place, period in self._periods.items():
            radius = period / (2 * math.pi * self._scale.spread[place])
            angles = columns[place] / radius
            columns[place] = radius * np.sin(angles)
            columns.append(radius * np.cos(angles))
        return np.column_stack(columns)

    def between(self, theta: Floats, first: Floats, second: Floats) -> Floats:
        """The covariances, without jitter, between two sets of features."""
        stretches = np.sqrt(2 * np.exp(-theta[FIRST_RELEVANCE + self.owners]))
        values = cdist(first * stretches, to_lanes(second * stretches).T, "sqeuclidean")
        _fill_all(self._covariance.linked, values, math.exp(-theta[SCALE]))
        return values[:, : len(second)]

    def variance(self, theta: Floats) -> float:
        """η², at any one input."""
        return math.exp(-theta[SCALE])

    def nugget(self, theta: Floats, jitters: Floats | None = None) -> Floats | float:
        """What K's diagonal has besides the signal. Points may have `jitters` of their own."""
        own = self._jitter**2 if jitters is None else jitters
        return own + _RELATIVE_JITTER * self.variance(theta)

    def new_signal(self, features: Floats, has_slopes: bool) -> Signal:
        """The workspace of one thread. Without slopes, it gives no gradients."""
        values = workspace(len(features), len(features))
        return Signal(
            features=to_lanes(features),
            owners=self.owners,
            covariance=self._covariance.linked,
            jitter=self._jitter,
            values=values,
            slopes=workspace(*values.shape) if has_slopes else values,
            stretches=np.zeros(len(self.owners)),
        )

    def starting_log_widths(
        self, features: Floats, scale: float, rng: Generator, is_smooth: bool = False
    ) -> Floats:
        """log η and the log relevances: scattered about this scale, and the features' spread."""
        variances = np.bincount(self.owners, Scale.of(features).spread ** 2)
        relevances = -0.5 * np.log(variances * len(variances))
        typical = np.array([np.log(scale), relevances.mean(), *relevances])
        offsets = rng.uniform(-1, 1, len(typical))
        if is_smooth:
            offsets[1:] = -np.abs(offsets[1:])
        return np.asarray(typical + offsets)

"""Durations: exponential outcomes, whose mean is the exponential of a network's output w."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import implements
from priorscope._data import Rows, numeric_columns
from priorscope._errors import PriorscopeError
from priorscope._likelihoods import interface
from priorscope._likelihoods.base import Likelihood


class Durations(Likelihood):
    title = "Durations"
    latent_label = "Log mean"

    @classmethod
    def read(cls, table: pd.DataFrame, target: tuple[str, ...]) -> tuple[tuple[str, ...], Floats]:
        times = numeric_columns(table, target, "For durations, the target")
        if len(target) > 1 or times.min() < 0:
            raise PriorscopeError("Durations need one target, which is never negative.")
        return target, times

    def kernel(self, state: Floats, rng: Generator, precision_power: float) -> "Exponential":
        return Exponential(self.observed[:, 0].copy(), self.cases)

    def expected(self, outputs: Floats) -> Floats:
        return np.exp(outputs.clip(-200, 200))

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        return -np.log(means[:, 0]) - rows.outputs / means[:, 0]

    def simulate(self, state: Floats, inputs: Floats, means: Floats, rng: Generator) -> Floats:
        return rng.exponential(means)


class Exponential(NamedTuple):
    times: Floats
    cases: Floats  # each row's weight


@implements(interface.output_log_likelihood, Exponential)
def _log_likelihood(own: Exponential, w: Floats) -> float:
    result = 0.0
    for row, time in enumerate(own.times):
        result -= own.cases[row] * (w[0, row] + time * math.exp(-w[0, row]))
    return result


@implements(interface.output_score, Exponential)
def _score(own: Exponential, w: Floats, weight: float, gradient: Floats) -> None:
    for row, time in enumerate(own.times):
        gradient[0, row] = weight * own.cases[row] * (time * math.exp(-w[0, row]) - 1)


@implements(interface.information_root, Exponential)
def _root(own: Exponential, root: Floats) -> None:
    """Each case's Fisher information is 1. The Jeffreys priors use the root of a row's."""
    for row, cases in enumerate(own.cases):
        root[0, row] = math.sqrt(cases)


@implements(interface.learn_quadratic, Exponential)
def _learn(
    own: Exponential, w: Floats, weight: float, curvature: Floats, pull: Floats, rate: float
) -> None:
    """The curvature is the information, and the pull is the score plus curvature times w."""
    for row, time in enumerate(own.times):
        slope = time * math.exp(-w[0, row]) - 1 + w[0, row]
        curvature[0, row] += rate * (weight * own.cases[row] - curvature[0, row])
        pull[0, row] += rate * (weight * own.cases[row] * slope - pull[0, row])


@implements(interface.typical_curvature, Exponential)
def _typical_curvature(own: Exponential, row: int) -> float:
    return own.cases[row] if row < len(own.times) else 0.0

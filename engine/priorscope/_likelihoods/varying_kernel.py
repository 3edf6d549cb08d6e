"""Normal noise with a σ for each row, as seen by the curve's network and by that of log σ."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    Lanes,
    exp,
    fill,
    if_less,
    implements,
    inlined,
    larger,
    load,
    store,
    to_lanes,
    total,
    workspace,
)
from priorscope._likelihoods.interface import (
    adjust_quadratic,
    learn_quadratic,
    output_log_likelihood,
    output_score,
    stiffness,
    typical_curvature,
    update_likelihood,
)

_PRECISION, _SQUARES, _PRESENT, _USUAL = range(4)
_CONSTANT, _MEAN_PRECISION = range(2)
LARGEST_LOG_SIGMA = 40.0  # in size. Only the prior's wildest draws go so far.


class WeightedResiduals(NamedTuple):
    """The likelihood of the curve, given each row's σ."""

    targets: Floats  # (m, rows)
    # (4, rows): 1/σ², the sum of squared residuals, 1, and warm-up's mean output of the network
    # for log σ. Padding has zeros.
    by_row: Floats
    overall: Floats  # the log-likelihood of a perfect fit, and the mean precision


class LogSigmas(NamedTuple):
    """The likelihood of w, where log σ = centre + w, given the curve."""

    residuals: WeightedResiduals
    centre: float
    rows: int
    summary: Floats  # the log precisions of the quietest row, a typical one, and the noisiest


def new_weighted_residuals(targets: Floats) -> WeightedResiduals:
    by_row = workspace(4, len(targets))
    by_row[[_PRECISION, _PRESENT], : len(targets)] = 1.0
    return WeightedResiduals(to_lanes(targets), by_row, np.array([0.0, 1.0]))


@implements(output_log_likelihood, WeightedResiduals)
def _log_likelihood(residuals: WeightedResiduals, outputs: Floats) -> float:
    penalty = fill(0.0)
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            penalty += load(residuals.by_row, _PRECISION, i) * residual * residual
    return residuals.overall[_CONSTANT] - 0.5 * total(penalty)


@implements(output_score, WeightedResiduals)
def _score(residuals: WeightedResiduals, outputs: Floats, weight: float, gradient: Floats) -> None:
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            store(gradient, g, i, weight * load(residuals.by_row, _PRECISION, i) * residual)


@implements(learn_quadratic, WeightedResiduals)
def _learn(
    residuals: WeightedResiduals,
    outputs: Floats,
    weight: float,
    curvature: Floats,
    pull: Floats,
    rate: float,
) -> None:
    """The quadratic is exact, so there is nothing to learn."""


@implements(adjust_quadratic, WeightedResiduals)
def _adjust(residuals: WeightedResiduals, weight: float, curvature: Floats, pull: Floats) -> None:
    for i in range(0, pull.shape[1], LANES):
        precision = weight * load(residuals.by_row, _PRECISION, i)
        store(curvature, 0, i, precision)
        for g in range(len(pull)):
            store(pull, g, i, precision * load(residuals.targets, g, i))


@implements(stiffness, WeightedResiduals)
def _stiffness(residuals: WeightedResiduals) -> float:
    return residuals.overall[_MEAN_PRECISION]


@implements(typical_curvature, WeightedResiduals)
def _typical_curvature(residuals: WeightedResiduals, row: int) -> float:
    return residuals.by_row[_PRECISION, row]


@implements(update_likelihood, WeightedResiduals)
def _pass_on_squares(
    residuals: WeightedResiduals, outputs: Floats, weight: float, rng: Generator
) -> None:
    for i in range(0, outputs.shape[1], LANES):
        squares = fill(0.0)
        for g in range(len(outputs)):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            squares += residual * residual
        store(residuals.by_row, _SQUARES, i, squares * load(residuals.by_row, _PRESENT, i))


@inlined
def _log_sigma(scales: LogSigmas, w: Lanes) -> Lanes:
    above_floor = larger(w + scales.centre, fill(-LARGEST_LOG_SIGMA))
    return if_less(above_floor, LARGEST_LOG_SIGMA, above_floor, LARGEST_LOG_SIGMA)


@inlined
def _slope(scales: LogSigmas, w: Lanes, i: int) -> Lanes:
    """∂ log-likelihood / ∂w = r²/σ² − m."""
    by_row, outputs = scales.residuals.by_row, float(len(scales.residuals.targets))
    scaled = load(by_row, _SQUARES, i) * exp(-2.0 * _log_sigma(scales, w))
    return scaled - outputs * load(by_row, _PRESENT, i)


@implements(output_log_likelihood, LogSigmas)
def _scales_log_likelihood(scales: LogSigmas, outputs: Floats) -> float:
    by_row, count = scales.residuals.by_row, float(len(scales.residuals.targets))
    penalty = fill(0.0)
    for i in range(0, outputs.shape[1], LANES):
        log_sigma = _log_sigma(scales, load(outputs, 0, i))
        penalty += count * load(by_row, _PRESENT, i) * log_sigma
        penalty += 0.5 * load(by_row, _SQUARES, i) * exp(-2.0 * log_sigma)
    return -total(penalty)


@implements(output_score, LogSigmas)
def _scales_score(scales: LogSigmas, outputs: Floats, weight: float, gradient: Floats) -> None:
    for i in range(0, outputs.shape[1], LANES):
        store(gradient, 0, i, weight * _slope(scales, load(outputs, 0, i), i))


@implements(learn_quadratic, LogSigmas)
def _scales_learn(
    scales: LogSigmas, outputs: Floats, weight: float, curvature: Floats, pull: Floats, rate: float
) -> None:
    by_row = scales.residuals.by_row
    for i in range(0, outputs.shape[1], LANES):
        usual = load(by_row, _USUAL, i)
        store(by_row, _USUAL, i, usual + rate * (load(outputs, 0, i) - usual))


@implements(adjust_quadratic, LogSigmas)
def _scales_adjust(scales: LogSigmas, weight: float, curvature: Floats, pull: Floats) -> None:
    """One step of Fisher scoring from the usual outputs. A row's information is 2m."""
    by_row, count = scales.residuals.by_row, float(len(scales.residuals.targets))
    for i in range(0, pull.shape[1], LANES):
        information, usual = 2.0 * count * load(by_row, _PRESENT, i), load(by_row, _USUAL, i)
        store(curvature, 0, i, weight * information)
        store(pull, 0, i, weight * (_slope(scales, usual, i) + information * usual))


@implements(typical_curvature, LogSigmas)
def _scales_curvature(scales: LogSigmas, row: int) -> float:
    return 2.0 * len(scales.residuals.targets) * scales.residuals.by_row[_PRESENT, row]


@implements(update_likelihood, LogSigmas)
def _pass_on_precisions(scales: LogSigmas, outputs: Floats, weight: float, rng: Generator) -> None:
    targets, by_row, overall = scales.residuals
    logs = precisions = fill(0.0)
    for i in range(0, outputs.shape[1], LANES):
        log_precision = -2.0 * _log_sigma(scales, load(outputs, 0, i))
        present = load(by_row, _PRESENT, i)
        store(by_row, _PRECISION, i, present * exp(log_precision))
        logs += present * log_precision
        precisions += load(by_row, _PRECISION, i)
    overall[_CONSTANT] = 0.5 * len(targets) * (total(logs) - scales.rows * math.log(2.0 * math.pi))
    overall[_MEAN_PRECISION] = total(precisions) / scales.rows
    highest, lowest = 0.0, math.inf
    for precision in by_row[_PRECISION, : scales.rows]:
        highest, lowest = max(highest, precision), min(lowest, precision)
    scales.summary[0], scales.summary[2] = math.log(highest), math.log(lowest)
    scales.summary[1] = total(logs) / scales.rows

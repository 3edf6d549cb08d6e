"""Normal noise with a σ for each row, as seen by the network that gives log σ."""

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
from priorscope._hierarchy import Tree
from priorscope._likelihoods.interface import (
    adjust_quadratic,
    learn_quadratic,
    output_log_likelihood,
    output_score,
    typical_curvature,
    update_likelihood,
)
from priorscope._likelihoods.noise_kernel import Noise
from priorscope._likelihoods.residuals_kernel import (
    CONSTANT,
    MEAN_PRECISION,
    Residuals,
    new_residuals,
)

LARGEST_LOG_SIGMA = 40.0  # in size. Only the prior's wildest draws go so far.


class LogSigmas(NamedTuple):
    """The likelihood of w, where log σ = centre + w, given the curve. Each σ is an output."""

    residuals: Residuals  # of the curve, which take their precisions from here
    centre: float
    usual: Floats  # (σ's, rows): warm-up's mean of w
    summary: Floats  # (σ's, 3): the log precisions of the quietest, a typical and the noisiest row


def residuals_without_noise(targets: Floats, cases: Floats) -> Residuals:
    """Residuals with no parameters of their own, whose precisions `LogSigmas` will set."""
    nothing = np.zeros(0)
    noise = Noise(
        tree=Tree().hierarchy(nothing, nothing),
        dofs=nothing,
        grid=nothing,
        grid_scores=nothing,
        node_forces=nothing,
        edges=np.array([0, len(cases)], dtype=np.int64),
        cases=to_lanes(cases[:, None]),
        group_cases=cases.sum(keepdims=True),
        squares=workspace(*targets.T.shape),
        dimension=1.0,
        prior_power=0.0,
    )
    return new_residuals(noise, targets)


@inlined
def _log_sigma(scales: LogSigmas, w: Lanes) -> Lanes:
    above_floor = larger(w + scales.centre, fill(-LARGEST_LOG_SIGMA))
    return if_less(above_floor, LARGEST_LOG_SIGMA, above_floor, LARGEST_LOG_SIGMA)


@inlined
def _sharing(scales: LogSigmas) -> int:
    """How many targets each σ serves."""
    return len(scales.residuals.targets) // len(scales.usual)


@inlined
def _scaled_squares(scales: LogSigmas, log_sigma: Lanes, s: int, i: int) -> Lanes:
    """Σ r²/σ² over the targets that σ number s serves."""
    squares = fill(0.0)
    for g in range(s * _sharing(scales), (s + 1) * _sharing(scales)):
        squares += load(scales.residuals.noise.squares, g, i)
    return squares * exp(-2.0 * log_sigma)


@inlined
def _slope(scales: LogSigmas, w: Lanes, s: int, i: int) -> Lanes:
    """∂ log-likelihood / ∂w = Σ (r²/σ² − 1)."""
    excess = _scaled_squares(scales, _log_sigma(scales, w), s, i) - float(_sharing(scales))
    return load(scales.residuals.noise.cases, 0, i) * excess


@implements(output_log_likelihood, LogSigmas)
def _log_likelihood(scales: LogSigmas, outputs: Floats) -> float:
    penalty = fill(0.0)
    for s in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            log_sigma = _log_sigma(scales, load(outputs, s, i))
            own = float(_sharing(scales)) * log_sigma + 0.5 * _scaled_squares(
                scales, log_sigma, s, i
            )
            penalty += load(scales.residuals.noise.cases, 0, i) * own
    return -total(penalty)


@implements(output_score, LogSigmas)
def _score(scales: LogSigmas, outputs: Floats, weight: float, gradient: Floats) -> None:
    for s in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            store(gradient, s, i, weight * _slope(scales, load(outputs, s, i), s, i))


@implements(learn_quadratic, LogSigmas)
def _learn(
    scales: LogSigmas, outputs: Floats, weight: float, curvature: Floats, pull: Floats, rate: float
) -> None:
    for s in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            usual = load(scales.usual, s, i)
            store(scales.usual, s, i, usual + rate * (load(outputs, s, i) - usual))


@implements(adjust_quadratic, LogSigmas)
def _adjust(scales: LogSigmas, weight: float, curvature: Floats, pull: Floats) -> None:
    """One step of Fisher scoring from the usual outputs. A residual's information is 2."""
    for s in range(len(pull)):
        for i in range(0, pull.shape[1], LANES):
            information = 2.0 * _sharing(scales) * load(scales.residuals.noise.cases, 0, i)
            usual = load(scales.usual, s, i)
            store(curvature, s, i, weight * information)
            store(pull, s, i, weight * (_slope(scales, usual, s, i) + information * usual))


@implements(typical_curvature, LogSigmas)
def _typical_curvature(scales: LogSigmas, row: int) -> float:
    return 2.0 * _sharing(scales) * scales.residuals.noise.cases[0, row]


@implements(update_likelihood, LogSigmas)
def _pass_on_precisions(scales: LogSigmas, outputs: Floats, weight: float, rng: Generator) -> None:
    residuals = scales.residuals
    noise = residuals.noise
    count = noise.group_cases[0]
    residuals.overall[CONSTANT] = residuals.overall[MEAN_PRECISION] = 0.0
    for s in range(len(outputs)):
        first = s * _sharing(scales)
        logs = precisions = fill(0.0)
        for i in range(0, outputs.shape[1], LANES):
            log_precision = -2.0 * _log_sigma(scales, load(outputs, s, i))
            precision = exp(log_precision)
            for g in range(first, first + _sharing(scales)):
                store(residuals.sharpness, g, i, precision)
            logs += load(noise.cases, 0, i) * log_precision
            precisions += load(noise.cases, 0, i) * precision
        constant = 0.5 * (total(logs) - count * math.log(2.0 * math.pi))
        residuals.overall[CONSTANT] += _sharing(scales) * constant
        residuals.overall[MEAN_PRECISION] += total(precisions) / (count * len(outputs))
        highest = 0.0
        lowest = math.inf
        for own in residuals.sharpness[first, : noise.edges[1]]:
            highest = max(highest, own)
            lowest = min(lowest, own)
        scales.summary[s, 0] = math.log(highest)
        scales.summary[s, 1] = total(logs) / count
        scales.summary[s, 2] = math.log(lowest)

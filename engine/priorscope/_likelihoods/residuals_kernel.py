"""The likelihood of a network's outputs, given the noise about them.

A residual r costs −2 log-likelihood = a b r² if the noise is normal, and a log(1 + b r²) if it is
a t. For normal noise a is the row's weight and b the precision τ. For a t, a is the weight times
ν + 1, and b is τ/ν.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    Lanes,
    entry_point,
    fill,
    implements,
    inlined,
    kernel,
    load,
    log,
    sqrt,
    store,
    to_lanes,
    total,
    workspace,
)
from priorscope._likelihoods.interface import (
    adjust_quadratic,
    draw_likelihood,
    information_root,
    learn_quadratic,
    output_log_likelihood,
    output_score,
    place_likelihood,
    stiffness,
    typical_curvature,
    update_likelihood,
)
from priorscope._likelihoods.noise_kernel import (
    Noise,
    cell_of,
    draw_noise,
    log_normaliser,
    place_noise,
    update_noise,
)

CONSTANT = 0
MEAN_PRECISION = 1


class Residuals(NamedTuple):
    noise: Noise  # with a line of squares for each output
    targets: Floats  # (m, rows), with each group's rows together
    factors: Floats  # (m, rows): a, and zero in the padding
    sharpness: Floats  # (m, rows): b
    trust: Floats  # (m, rows): the mean of 1 / (1 + b r²) under a t, learnt in warm-up
    overall: Floats  # the log-likelihood of a perfect fit, and the mean precision


def new_residuals(noise: Noise, targets: Floats) -> Residuals:
    """If the noise has no cells, every precision is 1 until someone else sets it."""
    factors, sharpness, trust = (workspace(*targets.T.shape) for _ in range(3))
    factors[:] = noise.cases
    sharpness[:] = trust[:] = 1.0
    residuals = Residuals(noise, to_lanes(targets), factors, sharpness, trust, np.array([0.0, 1.0]))
    follow_noise(residuals)
    return residuals


@kernel
def _spread_noise(residuals: Residuals) -> None:
    noise = residuals.noise
    constant = precision_sum = count = 0.0
    for place, dof in enumerate(noise.dofs):
        cell = cell_of(noise, place)
        u = noise.tree.log_precisions[cell.node]
        precision = math.exp(u)
        constant += cell.size * (log_normaliser(dof, 1.0) + 0.5 * u)
        precision_sum += cell.size * precision
        count += cell.size
        factor, sharpness = (dof + 1.0, precision / dof) if dof < math.inf else (1.0, precision)
        for g in range(cell.first_line, cell.last_line):
            for row in range(cell.first_row, cell.last_row):
                residuals.factors[g, row] = factor * noise.cases[0, row]
                residuals.sharpness[g, row] = sharpness
    if count > 0.0:
        residuals.overall[CONSTANT] = constant
        residuals.overall[MEAN_PRECISION] = precision_sum / count


@entry_point
def follow_noise(residuals: Residuals) -> None:
    """Call this after setting the noise parameters from Python."""
    _spread_noise(residuals)


@inlined
def _discount(residuals: Residuals, residual: Lanes, g: int, i: int) -> Lanes:
    """How much of a residual's pull a t keeps."""
    if len(residuals.noise.grid) == 0:
        return fill(1.0)
    return 1.0 / (1.0 + load(residuals.sharpness, g, i) * residual * residual)


@inlined
def _curvature(residuals: Residuals, g: int, i: int) -> Lanes:
    """At a residual of zero."""
    return load(residuals.factors, g, i) * load(residuals.sharpness, g, i)


@implements(output_log_likelihood, Residuals)
def _log_likelihood(residuals: Residuals, outputs: Floats) -> float:
    penalty = fill(0.0)
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            square = load(residuals.sharpness, g, i) * residual * residual
            if len(residuals.noise.grid):
                square = log(1.0 + square)
            penalty += load(residuals.factors, g, i) * square
    return residuals.overall[CONSTANT] - 0.5 * total(penalty)


@implements(output_score, Residuals)
def _score(residuals: Residuals, outputs: Floats, weight: float, gradient: Floats) -> None:
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            pull = weight * _curvature(residuals, g, i) * residual
            store(gradient, g, i, pull * _discount(residuals, residual, g, i))


@implements(information_root, Residuals)
def _root(residuals: Residuals, root: Floats) -> None:
    """Each row's √weight. σ's share of the determinant is the noise's `prior_power`."""
    outputs, rows = residuals.targets.shape
    for g in range(outputs):
        for i in range(0, rows, LANES):
            store(root, g * outputs + g, i, sqrt(load(residuals.noise.cases, 0, i)))


@implements(learn_quadratic, Residuals)
def _learn(
    residuals: Residuals,
    outputs: Floats,
    weight: float,
    curvature: Floats,
    pull: Floats,
    rate: float,
) -> None:
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            mean = load(residuals.trust, g, i)
            store(
                residuals.trust, g, i, mean + rate * (_discount(residuals, residual, g, i) - mean)
            )


@implements(adjust_quadratic, Residuals)
def _adjust(residuals: Residuals, weight: float, curvature: Floats, pull: Floats) -> None:
    """For normal residuals the quadratic is exact, so refitting integrates β out.

    The curvature has a line for each σ.
    """
    sharing = len(pull) // len(curvature)
    for line in range(len(curvature)):
        for i in range(0, pull.shape[1], LANES):
            mean = fill(0.0)
            for g in range(line * sharing, (line + 1) * sharing):
                mean += _curvature(residuals, g, i) * load(residuals.trust, g, i)
            mean *= weight / sharing
            store(curvature, line, i, mean)
            for g in range(line * sharing, (line + 1) * sharing):
                store(pull, g, i, mean * load(residuals.targets, g, i))


@implements(stiffness, Residuals)
def _stiffness(residuals: Residuals) -> float:
    return residuals.overall[MEAN_PRECISION]


@implements(typical_curvature, Residuals)
def _typical_curvature(residuals: Residuals, row: int) -> float:
    highest = 0.0
    for g in range(len(residuals.targets)):
        highest = max(highest, residuals.factors[g, row] * residuals.sharpness[g, row])
    return highest


@kernel
def _keep_squares(residuals: Residuals, outputs: Floats) -> None:
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            store(residuals.noise.squares, g, i, residual * residual)


@implements(update_likelihood, Residuals)
def _update(residuals: Residuals, outputs: Floats, weight: float, rng: Generator) -> None:
    _keep_squares(residuals, outputs)
    update_noise(residuals.noise, weight, rng)
    _spread_noise(residuals)


@implements(place_likelihood, Residuals)
def _place(
    residuals: Residuals,
    coordinates: Floats,
    outputs: Floats,
    weight: float,
    force: Floats,
    rng: Generator,
) -> float:
    _keep_squares(residuals, outputs)
    result = place_noise(residuals.noise, coordinates, weight, force, rng)
    _spread_noise(residuals)
    return result


@implements(draw_likelihood, Residuals)
def _draw(residuals: Residuals, rng: Generator) -> None:
    draw_noise(residuals.noise, rng)
    _spread_noise(residuals)

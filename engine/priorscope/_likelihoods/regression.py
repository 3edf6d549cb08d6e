"""The likelihood of a regression network: its outputs plus noise."""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled.elementary import log
from priorscope._compiled.jit import entry_point, implements, kernel
from priorscope._compiled.lanes import LANES, Lanes, fill, load, store, to_lanes, total, workspace
from priorscope._likelihoods import interface
from priorscope._likelihoods.noise_kernel import (
    Noise,
    draw_noise,
    group_node,
    log_normaliser,
    update_noise,
)
from priorscope._samplers.refit import Quadratic

_PRECISION, _DOF, _PRESENT = 0, 1, 2
_CONSTANT, _MEAN_PRECISION = 0, 1


class Residuals(NamedTuple):
    noise: Noise  # its squares run over outputs within rows
    targets: Floats  # (m, rows), with each group's rows together
    by_row: Floats  # (3, rows): precision, ν, and 1; padding has 0, 1 and 0
    overall: Floats  # the log-likelihood of a perfect fit, and the mean precision
    trust: Floats  # (m, rows): the mean weight that a t gives each residual, learnt in warm-up


def new_residuals(noise: Noise, targets: Floats) -> Residuals:
    rows, outputs = targets.shape
    by_row, trust = workspace(3, rows), workspace(outputs, rows)
    by_row[_DOF], by_row[_PRESENT, :rows], trust[:] = 1.0, 1.0, 1.0
    residuals = Residuals(noise, to_lanes(targets), by_row, workspace(1, 2)[0], trust)
    follow_noise(residuals)
    return residuals


@kernel
def _spread_noise(residuals: Residuals) -> None:
    noise, outputs = residuals.noise, len(residuals.targets)
    constant = precision_sum = 0.0
    for group, dof in enumerate(noise.dofs):
        u = noise.tree.log_precisions[group_node(noise, group)]
        precision, count = math.exp(u), noise.edges[group + 1] - noise.edges[group]
        constant += count * (log_normaliser(dof, 1.0) + 0.5 * u)
        precision_sum += count * precision
        for row in range(noise.edges[group] // outputs, noise.edges[group + 1] // outputs):
            residuals.by_row[_PRECISION, row], residuals.by_row[_DOF, row] = precision, dof
    residuals.overall[_CONSTANT] = constant
    residuals.overall[_MEAN_PRECISION] = precision_sum / len(noise.squares)


@entry_point
def follow_noise(residuals: Residuals) -> None:
    """Call this after setting the noise parameters from Python."""
    _spread_noise(residuals)


@kernel
def _robust_weight(residuals: Residuals, residual: Lanes, i: int) -> Lanes:
    """(ν + 1) / (ν + τ r²): how much a t discounts a residual."""
    if len(residuals.noise.grid) == 0:
        return fill(1.0)
    dof, precision = load(residuals.by_row, _DOF, i), load(residuals.by_row, _PRECISION, i)
    return (dof + 1.0) / (dof + precision * residual * residual)


@implements(interface.output_log_likelihood, Residuals)
def _log_likelihood(residuals: Residuals, outputs: Floats) -> float:
    penalty = fill(0.0)
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            square = load(residuals.by_row, _PRECISION, i) * residual * residual
            if len(residuals.noise.grid):
                dof = load(residuals.by_row, _DOF, i)
                square = (dof + 1.0) * log(1.0 + square / dof)
            penalty += square
    return residuals.overall[_CONSTANT] - 0.5 * total(penalty)


@implements(interface.output_score, Residuals)
def _score(residuals: Residuals, outputs: Floats, weight: float, gradient: Floats) -> None:
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            precision = weight * load(residuals.by_row, _PRECISION, i)
            store(gradient, g, i, precision * _robust_weight(residuals, residual, i) * residual)


@implements(interface.information_root, Residuals)
def _root(residuals: Residuals, root: Floats) -> None:
    """The identity: σ's share of the determinant is the noise's `prior_power`."""
    outputs, rows = residuals.targets.shape
    for g in range(outputs):
        for i in range(0, rows, LANES):
            store(root, g * outputs + g, i, load(residuals.by_row, _PRESENT, i))


@implements(interface.learn_quadratic, Residuals)
def _learn(
    residuals: Residuals, outputs: Floats, weight: float, quadratic: Quadratic, rate: float
) -> None:
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            mean = load(residuals.trust, g, i)
            store(
                residuals.trust, g, i, mean + rate * (_robust_weight(residuals, residual, i) - mean)
            )


@implements(interface.adjust_quadratic, Residuals)
def _adjust(residuals: Residuals, weight: float, quadratic: Quadratic) -> None:
    """For normal residuals the quadratic approximation is exact, so refitting integrates β out."""
    outputs, rows = residuals.targets.shape
    for g in range(outputs):
        for i in range(0, rows, LANES):
            curvature = weight * load(residuals.by_row, _PRECISION, i) * load(residuals.trust, g, i)
            store(quadratic.curvature, g * outputs + g, i, curvature)
            store(quadratic.pull, g, i, curvature * load(residuals.targets, g, i))


@implements(interface.stiffness, Residuals)
def _stiffness(residuals: Residuals) -> float:
    return residuals.overall[_MEAN_PRECISION]


@implements(interface.typical_curvature, Residuals)
def _typical_curvature(residuals: Residuals, row: int) -> float:
    return residuals.by_row[_PRECISION, row] * (1.0 + 1.0 / residuals.by_row[_DOF, row])


@implements(interface.update_likelihood, Residuals)
def _update(residuals: Residuals, outputs: Floats, weight: float, rng: Generator) -> None:
    squares, count = residuals.noise.squares, len(outputs)
    for row in range(len(squares) // count):
        for g in range(count):
            residual = residuals.targets[g, row] - outputs[g, row]
            squares[row * count + g] = residual * residual
    update_noise(residuals.noise, weight, rng)
    _spread_noise(residuals)


@implements(interface.draw_likelihood, Residuals)
def _draw(residuals: Residuals, rng: Generator) -> None:
    draw_noise(residuals.noise, rng)
    _spread_noise(residuals)

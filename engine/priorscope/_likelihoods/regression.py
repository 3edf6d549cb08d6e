"""Regression: a function plus normal or Student-t noise."""

import math
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    Lanes,
    entry_point,
    fill,
    implements,
    kernel,
    load,
    log,
    store,
    to_lanes,
    total,
    workspace,
)
from priorscope._data import Dataset, Rows
from priorscope._errors import quoted
from priorscope._hierarchy import Variable
from priorscope._likelihoods.base import Likelihood
from priorscope._likelihoods.interface import (
    adjust_quadratic,
    draw_likelihood,
    information_root,
    learn_quadratic,
    output_log_likelihood,
    output_score,
    stiffness,
    typical_curvature,
    update_likelihood,
)
from priorscope._likelihoods.noise import NoiseModel
from priorscope._likelihoods.noise_kernel import (
    Noise,
    draw_noise,
    group_node,
    log_normaliser,
    update_noise,
)
from priorscope._settings import RESIDUALS, ModelSettings

_PRECISION, _DOF, _PRESENT = 0, 1, 2
_CONSTANT, _MEAN_PRECISION = 0, 1


class Regression(Likelihood):
    title = "Numbers"
    is_standardised = True
    has_residuals = True
    residuals: ClassVar = {
        name: each.title[0].upper() + each.title[1:]
        for name, each in RESIDUALS.items()
        if not each.is_for_counts
    }
    shares_curvature = True

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.data, self.noise = data, NoiseModel(data, settings)
        self.scale = self.noise.scale
        self.inputs, self.observed = data.train.inputs[self.noise.order], self.noise.targets
        self.cases, self.size = np.ones(len(self.inputs)), self.noise.size

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings) -> str | None:
        if RESIDUALS[settings.residual].grouped and len(data.group_names) < 2:
            return (
                "Residuals by group need two or more groups. Choose the columns that define them."
            )
        if settings.transform == "log":
            if data.is_blank:
                return "A canvas reaches down to zero, which has no logarithm."
            for rows in data.train, data.test:
                for row, place in np.argwhere(rows.outputs <= 0):
                    return (
                        f"The logarithm needs a positive target, but {quoted(data.target[place])} "
                        f"is {rows.outputs[row, place]:g} in row {rows.numbers[row]}. Leave the "
                        "target as it is."
                    )
        return super().refusal(data, settings)

    def kernel(self, state: Floats, rng: Generator, precision_power: float) -> "Residuals":
        noise = self.noise.new_noise(state, rng, prior_power=precision_power)
        return new_residuals(noise, self.observed)

    def expected(self, outputs: Floats) -> Floats:
        return self.scale.restore(outputs)

    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        return self.noise.log_densities(state, rows, means)

    def simulate(self, state: Floats, inputs: Floats, means: Floats, rng: Generator) -> Floats:
        errors = self.noise.new_errors(state, means.shape[-1] // len(state), rng)
        return self.scale.restore(self.scale.apply_to_draws(means) + errors)

    def replicate(self, state: Floats, rows: Rows, means: Floats, rng: Generator) -> Floats:
        errors = self.noise.row_errors(state, rows, rng)
        return self.scale.restore(self.scale.apply_to_draws(means) + errors)

    def average_outputs(self) -> Floats:
        return np.asarray(self.observed.mean(axis=0))

    def top_log_density(self, state: Floats) -> Floats:
        return self.noise.tree.top_log_density(state)

    def variables(self, first_column: int) -> list[Variable]:
        return self.noise.variables(first_column)

    def log_precisions(self, state: Floats) -> Floats:
        return state[:, 0]

    def best_state(self, outputs: Floats, spent: Floats | float = 0.0) -> Floats:
        squares = ((self.observed - outputs) ** 2).sum()
        spare = max(np.sum(len(outputs) - spent * np.ones(outputs.shape[1])), 1e-12)
        return np.array([math.log(spare) - math.log(squares + 1e-300), math.inf])

    def follow(self, kernel: "Residuals") -> None:
        follow_noise(kernel)


class Residuals(NamedTuple):
    noise: Noise  # its squares run over outputs within rows
    targets: Floats  # (m, rows), with each group's rows together
    by_row: Floats  # (3, rows): precision, ν, and 1; padding has 0, 1 and 0
    overall: Floats  # the log-likelihood of a perfect fit, and the mean precision
    trust: Floats  # (1, rows): the mean weight that a t gives each row, learnt in warm-up


def new_residuals(noise: Noise, targets: Floats) -> Residuals:
    rows = len(targets)
    by_row, trust = workspace(3, rows), workspace(1, rows)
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


@implements(output_log_likelihood, Residuals)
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


@implements(output_score, Residuals)
def _score(residuals: Residuals, outputs: Floats, weight: float, gradient: Floats) -> None:
    for g in range(len(outputs)):
        for i in range(0, outputs.shape[1], LANES):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            precision = weight * load(residuals.by_row, _PRECISION, i)
            store(gradient, g, i, precision * _robust_weight(residuals, residual, i) * residual)


@implements(information_root, Residuals)
def _root(residuals: Residuals, root: Floats) -> None:
    """The identity: σ's share of the determinant is the noise's `prior_power`."""
    outputs, rows = residuals.targets.shape
    for g in range(outputs):
        for i in range(0, rows, LANES):
            store(root, g * outputs + g, i, load(residuals.by_row, _PRESENT, i))


@implements(learn_quadratic, Residuals)
def _learn(
    residuals: Residuals,
    outputs: Floats,
    weight: float,
    curvature: Floats,
    pull: Floats,
    rate: float,
) -> None:
    for i in range(0, outputs.shape[1], LANES):
        trust, mean = fill(0.0), load(residuals.trust, 0, i)
        for g in range(len(outputs)):
            residual = load(residuals.targets, g, i) - load(outputs, g, i)
            trust += _robust_weight(residuals, residual, i)
        store(residuals.trust, 0, i, mean + rate * (trust / len(outputs) - mean))


@implements(adjust_quadratic, Residuals)
def _adjust(residuals: Residuals, weight: float, curvature: Floats, pull: Floats) -> None:
    """For normal residuals the quadratic approximation is exact, so refitting integrates β out."""
    for i in range(0, pull.shape[1], LANES):
        precision = weight * load(residuals.by_row, _PRECISION, i) * load(residuals.trust, 0, i)
        store(curvature, 0, i, precision)
        for g in range(len(pull)):
            store(pull, g, i, precision * load(residuals.targets, g, i))


@implements(stiffness, Residuals)
def _stiffness(residuals: Residuals) -> float:
    return residuals.overall[_MEAN_PRECISION]


@implements(typical_curvature, Residuals)
def _typical_curvature(residuals: Residuals, row: int) -> float:
    return residuals.by_row[_PRECISION, row] * (1.0 + 1.0 / residuals.by_row[_DOF, row])


@implements(update_likelihood, Residuals)
def _update(residuals: Residuals, outputs: Floats, weight: float, rng: Generator) -> None:
    squares, count = residuals.noise.squares, len(outputs)
    for row in range(len(squares) // count):
        for g in range(count):
            residual = residuals.targets[g, row] - outputs[g, row]
            squares[row * count + g] = residual * residual
    update_noise(residuals.noise, weight, rng)
    _spread_noise(residuals)


@implements(draw_likelihood, Residuals)
def _draw(residuals: Residuals, rng: Generator) -> None:
    draw_noise(residuals.noise, rng)
    _spread_noise(residuals)

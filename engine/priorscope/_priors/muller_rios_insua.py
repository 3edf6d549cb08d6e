"""Müller and Ríos Insua (1998): units are exchangeable draws from a population that is learnt.

γ_j ~ N(μ_γ, S) and β_j ~ N(μ_β, σ_β² I), and the output biases are Gaussian. With D the squared
widths of a unit's p input weights, μ_γ ~ N(0, D), and S⁻¹ is Wishart with mean D⁻¹ and p + 2
degrees of freedom. Likewise μ_β has the output width, about which σ_β⁻² is Gamma with ν = 3.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import cholesky, implements, kernel, solve_lower, solve_upper
from priorscope._data import Dataset
from priorscope._functions.network import Network
from priorscope._hierarchy import Kind, Variable
from priorscope._priors import interface
from priorscope._priors.gaussian import Gaussian
from priorscope._settings import ModelSettings

_SPARE_DOF = 2.0  # beyond the dimension: the fewest whole ones with which S has a mean


class MullerRiosInsua(Gaussian):
    """A draw records μ_γ and μ_β, then each input weight's precision given the rest, and σ_β⁻²."""

    title = "Müller and Ríos Insua"
    group = "Priors that learn their scale from the data"
    colour = "#3D6FE0"
    formula = "γⱼ ~ N(μ, S), βⱼ ~ N(μ′, σ²), with μ, S, μ′ and σ learnt"
    meaning = "The hidden units resemble each other, by as much as the data suggest."
    caveat = "A few units say little about their population. The hyperpriors' values are ours."

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        if not settings.hidden:
            return (
                f"The {cls.title} prior is about hidden units, and there are none. Add some, or "
                "use the hierarchical prior."
            )
        return super().refusal(data, settings, sampler)

    @property
    def size(self) -> int:
        return 2 * (self.layout.inputs + 1) + self.layout.outputs + 1

    @property
    def has_hyperparameters(self) -> bool:
        return True

    def variables(self, first_column: int) -> list[Variable]:
        data = self.likelihood.data
        sources = ["hidden biases", *(f"weights from {name}" for name in data.input_names)]
        outputs = [f"weights to {name}" for name in data.output_names[: self.layout.outputs]]
        labels = [(Kind.MEAN, name) for name in (*sources, *outputs)]
        labels += [(Kind.WIDTH, name) for name in (*sources, "output weights")]
        return [Variable(*label, column) for column, label in enumerate(labels, first_column)]

    def top_log_density(self, weights: Floats, state: Floats) -> Floats:
        """A Wishart's diagonal is Gamma, and independent of its correlations, which draws lack."""
        layout, usual, width = self.layout, self.usual_precisions, self.layout.inputs + 1
        means, logs = np.hsplit(state, [width + layout.outputs])
        fixed = slice(layout.omega_start, layout.beta_start + layout.outputs)
        squares = means**2 @ np.r_[usual[:width], usual[-layout.outputs :]]
        squares += weights[:, fixed] ** 2 @ usual[fixed]
        gaps = logs - np.log(np.r_[usual[:width], usual[-1]])
        dofs = np.r_[np.full(width, width), 1] + _SPARE_DOF
        return ((gaps - np.exp(gaps)) @ dofs - squares) / 2

    def kernel(self, network: Network, state: Floats, rng: Generator) -> "Population":
        layout, width, usual = self.layout, self.layout.inputs + 1, self.usual_precisions
        state[:] = 0.0
        means, log_precisions = np.split(state, [width + layout.outputs])
        return Population(
            precisions=usual.copy(),
            usual=usual,
            units=layout.hidden,
            gamma_mean=means[:width],
            beta_mean=means[width:],
            log_precisions=log_precisions,
            matrix=np.diag(usual[:width]),
            factor=np.zeros((width, width)),
            root=np.zeros((width, width)),
        )


class Population(NamedTuple):
    precisions: Floats  # (d,): the diagonal of S⁻¹ for each unit, then the other weights'
    usual: Floats  # (d,): 1/width²
    units: int
    gamma_mean: Floats  # (p,)
    beta_mean: Floats  # (m,)
    log_precisions: Floats  # (p + 1,): for the record
    matrix: Floats  # (p, p): S⁻¹
    factor: Floats  # (p, p): for any use
    root: Floats  # (p, p): likewise


@kernel
def _mean_after_gamma(prior: Population, index: int) -> float:
    """Later hidden layers and the output biases belong to no population, and have a mean of 0."""
    outputs = len(prior.beta_mean)
    place = index - (len(prior.precisions) - prior.units * outputs)
    return prior.beta_mean[place % outputs] if place >= 0 else 0.0


@kernel
def _pull(prior: Population, theta: Floats, index: int) -> tuple[float, float]:
    """A weight's gap from its mean, and its row of the precision matrix times all such gaps."""
    width = len(prior.gamma_mean)
    if index >= prior.units * width:
        gap = theta[index] - _mean_after_gamma(prior, index)
        return gap, prior.precisions[index] * gap
    h, pull = index % width, 0.0
    for c in range(width):
        pull += prior.matrix[h, c] * (theta[index - h + c] - prior.gamma_mean[c])
    return theta[index] - prior.gamma_mean[h], pull


@implements(interface.weights_log_prior, Population)
def _log_prior(prior: Population, likelihood: Any, theta: Floats) -> float:
    result = 0.0
    for index in range(len(theta)):
        gap, pull = _pull(prior, theta, index)
        result -= 0.5 * gap * pull
    return result


@implements(interface.prior_backward, Population)
def _backward(prior: Population, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    for index in range(len(theta)):
        gradient[index] -= _pull(prior, theta, index)[1]


@kernel
def _draw_gamma_mean(prior: Population, theta: Floats, units: int, rng: Generator) -> None:
    """Given so many units, it is Gaussian with precision A = D⁻¹ + k S⁻¹ and mean A⁻¹ S⁻¹ Σ γ_j."""
    mean, factor, width = prior.gamma_mean, prior.factor, len(prior.gamma_mean)
    for h in range(width):
        mean[h] = 0.0
        for c in range(width):
            factor[h, c] = units * prior.matrix[h, c] + (prior.usual[h] if c == h else 0.0)
            for j in range(units):
                mean[h] += prior.matrix[h, c] * theta[j * width + c]
    cholesky(factor, width, 0.0)
    solve_lower(factor, mean)
    for h in range(width):
        mean[h] += rng.standard_normal()
    solve_upper(factor, mean)


@kernel
def _draw_matrix(prior: Population, theta: Floats, units: int, rng: Generator) -> None:
    """Wishart: L⁻ᵀ B Bᵀ L⁻¹ for Bartlett's B, where L Lᵀ = ν D + Σ gap gapᵀ."""
    mean, factor, root, width = prior.gamma_mean, prior.factor, prior.root, len(prior.gamma_mean)
    dof = width + _SPARE_DOF
    for h in range(width):
        for c in range(h + 1):
            factor[h, c] = dof / prior.usual[h] if c == h else 0.0
            for j in range(units):
                factor[h, c] += (theta[j * width + h] - mean[h]) * (theta[j * width + c] - mean[c])
    cholesky(factor, width, 0.0)
    for h in range(width):  # a row of `root` is a column of B, and then of L⁻ᵀB
        for c in range(width):
            root[h, c] = rng.standard_normal() if c > h else 0.0
        root[h, h] = math.sqrt(2.0 * rng.standard_gamma(0.5 * (dof + units - h)))
        solve_upper(factor, root[h])
    for h in range(width):
        for c in range(width):
            prior.matrix[h, c] = 0.0
            for column in root:
                prior.matrix[h, c] += column[h] * column[c]
        prior.log_precisions[h] = math.log(prior.matrix[h, h])
        for j in range(prior.units):
            prior.precisions[j * width + h] = prior.matrix[h, h]


@kernel
def _draw_output_population(prior: Population, theta: Floats, units: int, rng: Generator) -> None:
    outputs, usual = len(prior.beta_mean), prior.usual[-1]
    first, dof = len(theta) - prior.units * outputs, 1.0 + _SPARE_DOF
    precision, squares = prior.precisions[-1], dof / usual
    for g in range(outputs):
        summed, certainty = 0.0, usual + units * precision
        for j in range(units):
            summed += theta[first + j * outputs + g]
        mean = precision * summed / certainty + rng.standard_normal() / math.sqrt(certainty)
        prior.beta_mean[g] = mean
        for j in range(units):
            squares += (theta[first + j * outputs + g] - mean) ** 2
    precision = 2.0 * rng.standard_gamma(0.5 * (dof + units * outputs)) / squares
    prior.log_precisions[-1] = math.log(precision)
    for index in range(first, len(theta)):
        prior.precisions[index] = precision


@kernel
def _draw_population(prior: Population, theta: Floats, units: int, rng: Generator) -> None:
    """A Gibbs sweep given the first so many units. Given none, it is a draw from the prior."""
    _draw_gamma_mean(prior, theta, units, rng)
    _draw_matrix(prior, theta, units, rng)
    _draw_output_population(prior, theta, units, rng)


@implements(interface.update_widths, Population)
def _update_widths(prior: Population, theta: Floats, rng: Generator) -> None:
    _draw_population(prior, theta, prior.units, rng)


@implements(interface.draw_weights, Population)
def _draw(prior: Population, theta: Floats, rng: Generator) -> None:
    _draw_population(prior, theta, 0, rng)
    width = len(prior.gamma_mean)
    for h in range(width):
        for c in range(h + 1):
            prior.factor[h, c] = prior.matrix[h, c]
    cholesky(prior.factor, width, 0.0)
    for j in range(prior.units):
        gamma = theta[j * width : (j + 1) * width]
        for h in range(width):
            gamma[h] = rng.standard_normal()
        solve_upper(prior.factor, gamma)
        for h in range(width):
            gamma[h] += prior.gamma_mean[h]
    for index in range(prior.units * width, len(theta)):
        mean = _mean_after_gamma(prior, index)
        theta[index] = mean + rng.standard_normal() / math.sqrt(prior.precisions[index])

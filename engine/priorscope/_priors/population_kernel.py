"""The kernel of Müller and Ríos Insua's prior: its density, Gibbs steps and non-centred form.

With E = diag(ν D)^½ and Bartlett's triangular B, S⁻¹ = E⁻¹ B Bᵀ E⁻¹ and γ_j = μ_γ + E B⁻ᵀ z_j.
The non-centred coordinates are each weight's z, then μ_γ and μ_β over their widths, then B row by
row with the logarithm of its squared diagonal, then log σ_β⁻².
"""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import (
    cholesky,
    copy,
    implements,
    kernel,
    solve_lower,
    solve_upper,
    squared_length,
)
from priorscope._priors import interface

SPARE_DOF = 2.0  # beyond the dimension: the fewest whole ones with which S has a mean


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
    placed: Floats  # the non-centred coordinates last placed
    gaps: Floats  # (k, p): each unit's B⁻ᵀ z there
    unit: Floats  # (p,): for any use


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
    dof = width + SPARE_DOF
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
    first, dof = len(theta) - prior.units * outputs, 1.0 + SPARE_DOF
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


@kernel
def _reach(prior: Population, h: int) -> float:
    """Entry h of E."""
    return math.sqrt((len(prior.gamma_mean) + SPARE_DOF) / prior.usual[h])


@kernel
def _place_matrix(prior: Population, triangle: Floats) -> float:
    """Take B into `root`, and return the log density of its coordinates."""
    width = len(prior.gamma_mean)
    result = 0.0
    for h in range(width):
        row = triangle[h * (h + 1) // 2 :][: h + 1]
        copy(row, prior.root[h])
        prior.root[h, h] = math.exp(0.5 * row[h])
        squares = squared_length(prior.root[h, : h + 1])
        result += 0.5 * ((width + SPARE_DOF - h) * row[h] - squares)
        prior.log_precisions[h] = math.log(squares / _reach(prior, h) ** 2)
    return result


@implements(interface.place_weights, Population)
def _place(
    prior: Population, likelihood: Any, coordinates: Floats, spreads: Floats, theta: Floats
) -> float:
    width = len(prior.gamma_mean)
    outputs = len(prior.beta_mean)
    standard = len(theta) + width + outputs  # so many coordinates are standard normal
    copy(coordinates[: len(prior.placed)], prior.placed)
    result = _place_matrix(prior, prior.placed[standard:])
    prior.log_precisions[-1] = prior.placed[-1]
    for h in range(width):
        prior.gamma_mean[h] = coordinates[len(theta) + h] / math.sqrt(prior.usual[h])
    for g in range(outputs):
        prior.beta_mean[g] = coordinates[len(theta) + width + g] / math.sqrt(prior.usual[-1])
    for j in range(prior.units):
        copy(coordinates[j * width : (j + 1) * width], prior.gaps[j])
        solve_upper(prior.root, prior.gaps[j])
        for h in range(width):
            theta[j * width + h] = prior.gamma_mean[h] + _reach(prior, h) * prior.gaps[j, h]
            spreads[j * width + h] = _reach(prior, h) / prior.root[h, h]
    output_spread = math.exp(-0.5 * prior.placed[-1])
    for index in range(prior.units * width, len(theta)):
        is_output = index >= len(theta) - prior.units * outputs
        spreads[index] = output_spread if is_output else 1.0 / math.sqrt(prior.usual[index])
        theta[index] = _mean_after_gamma(prior, index) + spreads[index] * coordinates[index]
    gap = prior.placed[-1] - math.log(prior.usual[-1])
    result += 0.5 * (1.0 + SPARE_DOF) * (gap - math.exp(gap))
    return result - 0.5 * squared_length(coordinates[:standard])


@kernel
def _add_unit_forces(prior: Population, pulls: Floats, force: Floats) -> None:
    """Carry the pulls on each γ_j back to its z, to μ_γ and to B."""
    width = len(prior.gamma_mean)
    triangle = force[len(pulls) + width + len(prior.beta_mean) :]
    for j in range(prior.units):
        for h in range(width):
            prior.unit[h] = _reach(prior, h) * pulls[j * width + h]
            force[len(pulls) + h] += pulls[j * width + h] / math.sqrt(prior.usual[h])
        solve_lower(prior.root, prior.unit)
        for h in range(width):
            force[j * width + h] += prior.unit[h]
            for c in range(h + 1):
                slope = 0.5 * prior.root[h, h] if c == h else 1.0
                triangle[h * (h + 1) // 2 + c] -= slope * prior.gaps[j, h] * prior.unit[c]


@implements(interface.coordinates_backward, Population)
def _coordinates_backward(
    prior: Population, likelihood: Any, spreads: Floats, theta: Floats, pulls: Floats, force: Floats
) -> None:
    width = len(prior.gamma_mean)
    outputs = len(prior.beta_mean)
    last = len(prior.placed) - 1
    for index in range(last):
        force[index] = -prior.placed[index]
    for h in range(width):
        diagonal = len(theta) + width + outputs + h * (h + 3) // 2
        force[diagonal] = 0.5 * (width + SPARE_DOF - h - prior.root[h, h] ** 2)
    force[last] = 0.5 * (1.0 + SPARE_DOF) * (1.0 - math.exp(prior.placed[last]) / prior.usual[-1])
    _add_unit_forces(prior, pulls, force)
    for index in range(prior.units * width, len(theta)):
        force[index] += pulls[index] * spreads[index]
        place = index - (len(theta) - prior.units * outputs)
        if place >= 0:
            force[len(theta) + width + place % outputs] += pulls[index] / math.sqrt(prior.usual[-1])
            force[last] -= 0.5 * pulls[index] * spreads[index] * prior.placed[index]

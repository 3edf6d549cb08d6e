"""Let β follow a change in γ, through a Gaussian approximation to β given γ.

In warm-up each chain averages a quadratic that approximates the log-likelihood of row i's
outputs w, b_i·w − ½ wᵀ W_i w. For any γ that gives β a mean μ and a precision L Lᵀ in closed form.
A move changes γ and holds ξ = Lᵀ(β − μ) fixed, so the fitted curve barely moves. The approximation
only shapes proposals: they are judged on the exact posterior.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    cholesky,
    copy,
    dot,
    fill,
    kernel,
    load,
    log_diagonal,
    solve_lower,
    solve_upper,
    total,
    workspace,
)
from priorscope._network import Network


class Quadratic(NamedTuple):
    curvature: Floats  # (m · m, rows): W
    pull: Floats  # (m, rows): b
    ridge: Floats  # ((k + 1) m,): the prior's precision for each β


class Conditional(NamedTuple):
    factor: Floats  # L
    centre: Floats  # Lᵀ μ
    log_determinant: Floats  # (1,): of L; NaN, which rejects the move, if the factorisation failed


def new_quadratic(network: Network, precisions: Floats) -> Quadratic:
    outputs, rows = network.outputs.shape
    ridge = precisions[network.basis_weights.size :]  # a view, which follows the hyperparameters
    return Quadratic(workspace(outputs**2, rows), workspace(outputs, rows), ridge)


def new_conditional(size: int) -> Conditional:
    return Conditional(np.zeros((size, size)), np.zeros(size), np.zeros(1))


@kernel
def approximate(quadratic: Quadratic, basis: Floats, conditional: Conditional) -> None:
    """Fit the Gaussian for these basis functions."""
    outputs, rows = quadratic.pull.shape
    factor, centre, log_determinant = conditional
    for a in range(len(basis)):
        for g in range(outputs):
            centre[a * outputs + g] = dot(basis, a, quadratic.pull, g)
            for h in range(g + 1):
                for b in range(a + 1):
                    products = fill(0.0)
                    for i in range(0, rows, LANES):
                        pair = load(basis, a, i) * load(basis, b, i)
                        products += pair * load(quadratic.curvature, g * outputs + h, i)
                    factor[a * outputs + g, b * outputs + h] = total(products)
                    factor[a * outputs + h, b * outputs + g] = total(products)
    for index in range(len(centre)):
        factor[index, index] += quadratic.ridge[index]
    log_determinant[0] = math.nan
    if cholesky(factor, len(centre), 0.0):
        solve_lower(factor, centre)
        log_determinant[0] = log_diagonal(factor, len(centre))


@kernel
def adopt(source: Conditional, destination: Conditional) -> None:
    for a in range(len(source.centre)):
        copy(source.factor[a, : a + 1], destination.factor[a])
    copy(source.centre, destination.centre)
    copy(source.log_determinant, destination.log_determinant)


@kernel
def whiten(conditional: Conditional, beta: Floats) -> None:
    """β ← ξ."""
    factor, centre, _ = conditional
    for a in range(len(beta)):
        entry = -centre[a]
        for b in range(a, len(beta)):
            entry += factor[b, a] * beta[b]
        beta[a] = entry


@kernel
def unwhiten(conditional: Conditional, xi: Floats) -> None:
    """ξ ← β."""
    for a in range(len(xi)):
        xi[a] += conditional.centre[a]
    solve_upper(conditional.factor, xi)


@kernel
def refresh(xi: Floats, rng: Generator, step: float) -> float:
    """A Crank-Nicolson step, which preserves N(0, I). A step of 1 or more is a fresh draw."""
    step = min(step, 1.0)
    kept = math.sqrt(1.0 - step * step)
    log_hastings = 0.0
    for a in range(len(xi)):
        log_hastings -= 0.5 * xi[a] * xi[a]
        xi[a] = kept * xi[a] + step * rng.standard_normal()
        log_hastings += 0.5 * xi[a] * xi[a]
    return log_hastings

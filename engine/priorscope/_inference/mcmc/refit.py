"""A Gaussian approximation to β given γ, which lets β follow a change in γ.

In warm-up each chain averages a quadratic that approximates the log-likelihood of row i's
outputs w, b_i·w − ½ wᵀ W_i w. For any γ that gives β a mean μ and a precision A = L Lᵀ in closed
form. The approximation only shapes proposals: they are judged on the exact posterior.

W couples c outputs. Either c = m, or c = 1 and all m outputs share one A. So β is handled as a
table of (k + 1) c entries by m / c columns.
"""

import math
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    TILE,
    add_products,
    cholesky,
    clear,
    kernel,
    load,
    log_diagonal,
    outlined,
    solve_lower,
    solve_upper,
    store,
    workspace,
)
from priorscope._functions.network import Network, take_input_weights

# A's diagonal is multiplied by this, so that nearly equal units cannot defeat Cholesky.
DAMPING = 1.0 + 1e-11


class Quadratic(NamedTuple):
    curvature: Floats  # (c · c, rows): W
    pull: Floats  # (m, rows): b
    ridge: Floats  # ((k + 1) m,): the prior's precision for each β
    coupled: int  # c


class Conditional(NamedTuple):
    gamma: Floats  # (k, r + 1): that for which the sums over rows hold
    products: Floats  # (c · c, k + 1, k + 1): Σ W_gh Γ Γᵀ, in the lower triangles, for h ≤ g
    moments: Floats  # (k + 1, m): Σ Γ bᵀ
    table: Floats  # (k + 1, k + 1): for new products
    factor: Floats  # L
    centre: Floats  # (m / c, (k + 1) c): Lᵀ μ
    column: Floats  # ((k + 1) c,): for any use


def new_quadratic(network: Network, precisions: Floats, coupled: int) -> Quadratic:
    outputs, rows = network.outputs.shape
    ridge = precisions[-network.beta.size :]  # a view, which follows the hyperparameters
    return Quadratic(workspace(coupled**2, rows), workspace(outputs, rows), ridge, coupled)


def new_conditional(network: Network, coupled: int) -> Conditional:
    units, outputs = network.beta.shape
    return Conditional(
        gamma=np.full_like(network.basis_weights, np.nan),
        products=np.zeros((coupled**2, units, units)),
        moments=np.zeros((units, outputs)),
        table=np.zeros((units, units)),
        factor=np.zeros((units * coupled, units * coupled)),
        centre=np.zeros((outputs // coupled, units * coupled)),
        column=np.zeros(units * coupled),
    )


@outlined
def _sum_rows(
    quadratic: Quadratic, network: Network, conditional: Conditional, first: int, last: int
) -> None:
    """The products and moments that involve the basis functions from `first` up to `last`."""
    units, rows = network.basis.shape
    coupled, table, moments = quadratic.coupled, conditional.table, conditional.moments[first:last]
    clear(moments)
    for start in range(0, rows, TILE):
        changed = network.basis[first:last, start : start + TILE]
        add_products(changed, quadratic.pull[:, start : start + TILE], moments, False)
    for entry in range(coupled * coupled):
        if entry % coupled > entry // coupled:
            continue
        clear(table[:, : last - first])
        for start in range(0, rows, TILE):
            basis = network.basis[:, start : start + TILE]
            weighted = network.tile[: last - first, : basis.shape[1]]
            for a in range(first, last):
                for i in range(0, basis.shape[1], LANES):
                    curvature = load(quadratic.curvature, entry, start + i)
                    store(weighted, a - first, i, curvature * load(basis, a, i))
            add_products(basis, weighted, table, last - first == units)
        for b in range(first, last):
            for a in range(units):
                if not first <= a < b:
                    conditional.products[entry, max(a, b), min(a, b)] = table[a, b - first]


@outlined
def approximate(
    quadratic: Quadratic, network: Network, theta: Floats, conditional: Conditional, is_new: bool
) -> float:
    """Fit the Gaussian to the network's basis, which is θ's. `is_new` says that W or b changed.

    Returns log det L, summed over the columns, or NaN if there is no such Gaussian.
    """
    units, coupled = len(network.basis), quadratic.coupled
    first, last = units, 0
    for j in range(1, len(conditional.gamma) + 1):
        if take_input_weights(conditional.gamma, theta, j - 1):
            first, last = min(first, j), j + 1
    if is_new or 2 * (last - first) > units:
        first, last = 0, units
    if first < last:
        _sum_rows(quadratic, network, conditional, first, last)
    factor, centre = conditional.factor, conditional.centre
    columns, size = centre.shape
    for g in range(coupled):
        for h in range(coupled):
            entry = max(g, h) * coupled + min(g, h)
            for a in range(units):
                for b in range(a + 1):
                    factor[a * coupled + g, b * coupled + h] = conditional.products[entry, a, b]
    for a in range(size):
        factor[a, a] = DAMPING * factor[a, a] + quadratic.ridge[a * columns]
    if not cholesky(factor, size, 0.0):
        return math.nan
    for column in range(columns):
        for a in range(units):
            for g in range(coupled):
                centre[column, a * coupled + g] = conditional.moments[a, g + column]
        solve_lower(factor, centre[column])
    return columns * log_diagonal(factor, size)


@kernel
def whiten(conditional: Conditional, beta: Floats, xi: Floats) -> None:
    """ξ = Lᵀ(β − μ)."""
    columns, size = conditional.centre.shape
    for column in range(columns):
        for a in range(size):
            entry = -conditional.centre[column, a]
            for b in range(a, size):
                entry += conditional.factor[b, a] * beta[b * columns + column]
            xi[a * columns + column] = entry


@kernel
def unwhiten(conditional: Conditional, xi: Floats, beta: Floats) -> None:
    """β = μ + L⁻ᵀξ."""
    (columns, size), entries = conditional.centre.shape, conditional.column
    for column in range(columns):
        for a in range(size):
            entries[a] = xi[a * columns + column] + conditional.centre[column, a]
        solve_upper(conditional.factor, entries)
        for a in range(size):
            beta[a * columns + column] = entries[a]

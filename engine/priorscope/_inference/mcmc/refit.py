"""A Gaussian approximation to β given γ, which lets β follow a change in γ.

In a deep network, γ stands here for the whole body.

In warm-up each chain averages a quadratic that approximates the log-likelihood of row i's
outputs w, b_i·w − ½ wᵀ W_i w. For any γ that gives β a mean μ and a precision A = L Lᵀ in closed
form. The approximation only shapes proposals: they are judged on the exact posterior.

W couples c outputs, and either c = m or c = 1. So β is handled as a table of (k + 1) c entries by
m / c columns. The columns fall into s equal sets, one for each σ, and a set shares its W and A.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    TILE,
    add_products,
    cholesky,
    clear,
    inlined,
    kernel,
    load,
    log_diagonal,
    outlined,
    solve_lower,
    solve_upper,
    store,
    workspace,
)
from priorscope._functions.network import Network, take_body, update_basis
from priorscope._posterior import fill_interval_rows

# A's diagonal is multiplied by this, so that nearly equal units cannot defeat Cholesky.
DAMPING = 1.0 + 1e-11


class Quadratic(NamedTuple):
    curvature: Floats  # (s · c · c, rows): W
    pull: Floats  # (m, rows): b
    ridge: Floats  # ((k + 1) m,): the prior's precision for each β
    coupled: int  # c


class Conditional(NamedTuple):
    body: Floats  # the weights for which the sums over rows hold
    products: Floats  # (s · c · c, k + 1, k + 1): Σ W_gh Γ Γᵀ, in the lower triangles, for h ≤ g
    moments: Floats  # (k + 1, m): Σ Γ bᵀ
    table: Floats  # (k + 1, k + 1): for new products
    factors: Floats  # (s, (k + 1) c, (k + 1) c): L
    centre: Floats  # (m / c, (k + 1) c): Lᵀ μ
    column: Floats  # ((k + 1) c,): for any use
    rows: Floats  # (intervals, (k + 1) m + 1): a Gaussian row for each belief that is an interval


def new_quadratic(network: Network, precisions: Floats, coupled: int, sets: int) -> Quadratic:
    outputs, rows = network.outputs.shape
    ridge = precisions[-network.beta.size :]  # a view, which follows the hyperparameters
    return Quadratic(workspace(sets * coupled**2, rows), workspace(outputs, rows), ridge, coupled)


def new_conditional(network: Network, coupled: int, sets: int, intervals: int) -> Conditional:
    units, outputs = network.beta.shape
    has_own_precisions = outputs == coupled * sets  # or a belief about one output would bind others
    return Conditional(
        body=np.full_like(network.body, np.nan),
        products=np.zeros((sets * coupled**2, units, units)),
        moments=np.zeros((units, outputs)),
        table=np.zeros((units, units)),
        factors=np.zeros((sets, units * coupled, units * coupled)),
        centre=np.zeros((outputs // coupled, units * coupled)),
        column=np.zeros(units * coupled),
        rows=np.zeros((intervals if has_own_precisions else 0, units * outputs + 1)),
    )


@outlined
def _sum_rows(
    quadratic: Quadratic, network: Network, conditional: Conditional, first: int, last: int
) -> None:
    """The products and moments that involve the basis functions from `first` up to `last`."""
    units, rows = network.basis.shape
    coupled = quadratic.coupled
    table = conditional.table
    moments = conditional.moments[first:last]
    clear(moments)
    for start in range(0, rows, TILE):
        changed = network.basis[first:last, start : start + TILE]
        add_products(changed, quadratic.pull[:, start : start + TILE], moments, False)
    for entry in range(len(quadratic.curvature)):
        if entry % coupled > entry // coupled % coupled:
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
def _update_sums(
    quadratic: Quadratic, network: Network, theta: Floats, conditional: Conditional, is_new: bool
) -> None:
    update_basis(network, theta)
    units = len(network.basis)
    first = units
    last = 0
    take_body(network, conditional.body, theta)
    for j in range(1, len(network.gamma) + 1):
        if network.is_stale[-1, j - 1]:
            first = min(first, j)
            last = j + 1
    if is_new or 2 * (last - first) > units:
        first = 0
        last = units
    if first < last:
        _sum_rows(quadratic, network, conditional, first, last)


@outlined
def approximate(
    quadratic: Quadratic, target: Any, theta: Floats, conditional: Conditional, is_new: bool
) -> float:
    """Fit the Gaussian to the body of θ. `is_new` says that W or b changed.

    Returns log det L, summed over the columns, or NaN if there is no such Gaussian.
    """
    if target.sees_rows:
        _update_sums(quadratic, target.network, theta, conditional, is_new)
    if len(conditional.rows):
        fill_interval_rows(target.beliefs, theta, conditional.rows)
    log_determinant = 0.0
    for place in range(len(conditional.factors)):
        log_determinant += _solve_set(quadratic, conditional, place)
    return log_determinant


@inlined
def columns_of_set(conditional: Conditional, place: int) -> tuple[int, int]:
    """The first column of a set, and the one after its last."""
    sharing = len(conditional.centre) // len(conditional.factors)
    return place * sharing, (place + 1) * sharing


@kernel
def _solve_set(quadratic: Quadratic, conditional: Conditional, place: int) -> float:
    """Find L and Lᵀμ for one set of columns. Returns their sum of log det L, or NaN."""
    factor = conditional.factors[place]
    units = len(conditional.moments)
    coupled = quadratic.coupled
    columns, size = conditional.centre.shape
    first, last = columns_of_set(conditional, place)
    for g in range(coupled):
        for h in range(coupled):
            entry = (place * coupled + max(g, h)) * coupled + min(g, h)
            for a in range(units):
                for b in range(a + 1):
                    factor[a * coupled + g, b * coupled + h] = conditional.products[entry, a, b]
    for row in conditional.rows:
        for a in range(size):
            for b in range(a + 1):
                factor[a, b] += row[a * columns + first] * row[b * columns + first]
    for a in range(size):
        factor[a, a] = DAMPING * factor[a, a] + quadratic.ridge[a * columns + first]
    if not cholesky(factor, size, 0.0):
        return math.nan
    for column in range(first, last):
        for a in range(units):
            for g in range(coupled):
                conditional.centre[column, a * coupled + g] = conditional.moments[a, g + column]
        for row in conditional.rows:
            for a in range(size):
                conditional.centre[column, a] += row[a * columns + column] * row[-1]
        solve_lower(factor, conditional.centre[column])
    return (last - first) * log_diagonal(factor, size)


@kernel
def whiten(conditional: Conditional, beta: Floats, xi: Floats) -> None:
    """ξ = Lᵀ(β − μ)."""
    columns, size = conditional.centre.shape
    for column in range(columns):
        factor = conditional.factors[column * len(conditional.factors) // columns]
        for a in range(size):
            entry = -conditional.centre[column, a]
            for b in range(a, size):
                entry += factor[b, a] * beta[b * columns + column]
            xi[a * columns + column] = entry


@kernel
def unwhiten(conditional: Conditional, xi: Floats, beta: Floats) -> None:
    """β = μ + L⁻ᵀξ."""
    columns, size = conditional.centre.shape
    entries = conditional.column
    for column in range(columns):
        for a in range(size):
            entries[a] = xi[a * columns + column] + conditional.centre[column, a]
        solve_upper(conditional.factors[column * len(conditional.factors) // columns], entries)
        for a in range(size):
            beta[a * columns + column] = entries[a]

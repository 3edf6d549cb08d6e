"""A network's posterior in the coordinates φ = (γ, ξ), where β = μ(γ) + L(γ)⁻ᵀ ξ.

A move of γ at a fixed ξ refits the output weights, so the curve barely changes. Where β is
Gaussian given γ, ξ is standard normal and independent of γ, and β is then integrated out exactly.
Walls are curved in these coordinates, so a path that meets one is rejected.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    TILE,
    clear,
    combine,
    copy,
    implements,
    kernel,
    load,
    outlined,
    solve_columns,
    solve_lower,
    solve_upper,
    store,
    workspace,
)
from priorscope._functions.network import add_body_gradient, body_size, bound_of, tile_backward
from priorscope._inference.mcmc.refit import (
    DAMPING,
    Conditional,
    Quadratic,
    approximate,
    columns_of_set,
    new_conditional,
    new_quadratic,
    unwhiten,
    whiten,
)
from priorscope._inference.mcmc.walker import LIKELIHOOD, PRIOR, Walker, new_walker
from priorscope._likelihoods import adjust_quadratic
from priorscope._posterior import (
    interval_rows_backward,
    log_likelihood,
    log_prior,
    note_visit,
    posterior_gradient,
    wall_depth,
    wall_gradient,
)


class Whitening(NamedTuple):
    """A chain's workspace for these coordinates."""

    quadratic: Quadratic
    conditional: Conditional
    walker: Walker  # at φ
    theta: Floats  # at the φ last evaluated
    log_determinant: Floats  # (1,): likewise
    to_moments: Floats  # (k + 1, m): the gradient with respect to Σ Γ bᵀ
    to_precision: Floats  # for each set, the gradient with respect to A, negated
    to_rows: Floats  # the gradient with respect to the intervals' rows
    weights: Floats  # (k, k + 1)
    tile: Floats  # like the network's


class Whitened(NamedTuple):
    target: Any
    space: Whitening


def new_whitening(target: Any, walker: Walker, coupled: int, sets: int) -> Whitening:
    network = target.network
    units = len(network.basis)
    size = units * coupled
    conditional = new_conditional(network, coupled, sets, target.beliefs.kernel.interval_count)
    return Whitening(
        quadratic=new_quadratic(network, target.precisions, coupled, sets),
        conditional=conditional,
        walker=new_walker(walker.position, walker.terms),
        theta=walker.position.copy(),
        log_determinant=np.zeros(1),
        to_moments=np.zeros_like(network.beta),
        to_precision=workspace(sets * size, size).reshape(sets, size, -1),
        to_rows=np.zeros_like(conditional.rows),
        weights=np.zeros((units - 1, units)),
        tile=workspace(*network.tile.shape),
    )


@kernel
def enter(space: Whitening, target: Any, walker: Walker) -> bool:
    """Put the whitened walker where `walker` is, unless these coordinates fail there."""
    quadratic = space.quadratic
    network = target.network
    theta = walker.position
    split = body_size(network)
    adjust_quadratic(target.likelihood, target.weight, quadratic.curvature, quadratic.pull)
    log_determinant = approximate(quadratic, target, theta, space.conditional, True)
    copy(theta, space.walker.position)
    whiten(space.conditional, theta[split:], space.walker.position[split:])
    space.walker.terms[LIKELIHOOD] = walker.terms[LIKELIHOOD] - log_determinant
    space.walker.terms[PRIOR] = walker.terms[PRIOR]
    return math.isfinite(log_determinant)


@kernel
def follow(space: Whitening, walker: Walker) -> None:
    """Bring `walker` to the point that the whitened one has just accepted."""
    copy(space.theta, walker.position)
    walker.terms[LIKELIHOOD] = space.walker.terms[LIKELIHOOD] + space.log_determinant[0]
    walker.terms[PRIOR] = space.walker.terms[PRIOR]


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


@implements(log_likelihood, Whitened)
def _log_likelihood(whitened: Whitened, phi: Floats) -> float:
    """With the Jacobian of the change of coordinates."""
    target, space = whitened
    split = body_size(target.network)
    for index in range(split):
        if not abs(phi[index]) < bound_of(target.region, index):
            return -math.inf
        space.theta[index] = phi[index]
    log_determinant = approximate(space.quadratic, target, phi, space.conditional, False)
    if not math.isfinite(log_determinant):
        return -math.inf
    space.log_determinant[0] = log_determinant
    unwhiten(space.conditional, phi[split:], space.theta[split:])
    return log_likelihood(target, space.theta) - log_determinant


@implements(log_prior, Whitened)
def _log_prior(whitened: Whitened, phi: Floats) -> float:
    return log_prior(whitened.target, whitened.space.theta)


@outlined
def _backward_to_gaussian(
    space: Whitening, place: int, xi: Floats, gradient: Floats, determinant_share: float
) -> None:
    """Turn the gradient g in β into u = L⁻¹g in ξ, and find those in the moments and in A.

    They are v = L⁻ᵀu and −G = −L⁻ᵀ S L⁻¹. For a ≥ b, each column adds to the symmetric S the entry
    ½ (ξ_a u_b + u_a (Lᵀμ)_b + u_b (Lᵀμ)_a + δ_ab). This does it for the set of columns at `place`.
    The δ comes from the log determinant, of which a gradient has all or nothing.
    """
    factor = space.conditional.factors[place]
    centre = space.conditional.centre
    u = space.conditional.column
    columns, size = centre.shape
    coupled = space.quadratic.coupled
    result = space.to_precision[place]
    clear(result)
    first, last = columns_of_set(space.conditional, place)
    for column in range(first, last):
        for a in range(size):
            u[a] = gradient[a * columns + column]
        solve_lower(factor, u)
        for a in range(size):
            gradient[a * columns + column] = u[a]
            whole = xi[a * columns + column] + centre[column, a]
            result[a, a] += 0.5 * determinant_share
            for b in range(a + 1):
                result[a, b] += 0.5 * (whole * u[b] + u[a] * centre[column, b])
                result[b, a] = result[a, b]
        solve_upper(factor, u)
        for a in range(len(space.to_moments)):
            for g in range(coupled):
                space.to_moments[a, g + column] = u[a * coupled + g]
    solve_columns(factor, result, True)
    for a in range(size):
        for b in range(a):
            result[a, b], result[b, a] = result[b, a], result[a, b]
    solve_columns(factor, result, True)
    for a in range(size):
        result[a, a] *= DAMPING


@outlined
def _backward_to_units(space: Whitening, basis: Floats, start: int, to_units: Floats) -> None:
    """The gradient in each Γ_ai of a tile: Σ_g v_ag b_gi − 2 Σ_gh W_gh,i Σ_b G_ag,bh Γ_bi."""
    quadratic = space.quadratic
    coupled = quadratic.coupled
    units, rows = basis.shape
    part = space.tile[1:, :rows]
    combine(space.to_moments[1:], quadratic.pull[:, start : start + rows], to_units)
    for entry in range(len(quadratic.curvature)):
        to_precision = space.to_precision[entry // (coupled * coupled)]
        g = entry // coupled % coupled
        h = entry % coupled
        if h > g:
            continue
        for a in range(1, units):
            for b in range(units):
                both = to_precision[a * coupled + g, b * coupled + h]
                both += to_precision[a * coupled + h, b * coupled + g]
                space.weights[a - 1, b] = both if g == h else 2.0 * both
        combine(space.weights, basis, part)
        for j in range(units - 1):
            for i in range(0, rows, LANES):
                curvature = load(quadratic.curvature, entry, start + i)
                store(to_units, j, i, load(to_units, j, i) - curvature * load(part, j, i))


@kernel
def _backward_to_rows(space: Whitening) -> None:
    """The gradient in the z of each interval's row (z, t): t v − 2 G z."""
    columns, size = space.conditional.centre.shape
    outputs = space.to_moments.shape[1]
    for place, row in enumerate(space.conditional.rows):
        for column in range(columns):
            for a in range(size):
                index = a * columns + column
                entry = row[-1] * space.to_moments[index // outputs, index % outputs]
                for b in range(size):
                    entry -= 2.0 * space.to_precision[column, a, b] * row[b * columns + column]
                space.to_rows[place, index] = entry


@outlined
def _carry_back(
    whitened: Whitened, phi: Floats, gradient: Floats, determinant_share: float
) -> None:
    """Turn a gradient in θ into one in φ."""
    target, space = whitened
    network = target.network
    split = body_size(target.network)
    for place in range(len(space.to_precision)):
        _backward_to_gaussian(space, place, phi[split:], gradient[split:], determinant_share)
    for start in range(0, network.basis.shape[1] if target.sees_rows else 0, TILE):
        basis = network.basis[:, start : start + TILE]
        to_units = network.tile[1:, : basis.shape[1]]
        _backward_to_units(space, basis, start, to_units)
        tile_backward(network, to_units, start)
    add_body_gradient(network, gradient)
    if len(space.to_rows):
        _backward_to_rows(space)
        interval_rows_backward(target.beliefs, space.to_rows, gradient)


@implements(posterior_gradient, Whitened)
def _posterior_gradient(whitened: Whitened, phi: Floats, gradient: Floats) -> None:
    posterior_gradient(whitened.target, whitened.space.theta, gradient)
    _carry_back(whitened, phi, gradient, 1.0)


@implements(note_visit, Whitened)
def _note_visit(whitened: Whitened, visit: int) -> None:
    note_visit(whitened.target, visit)


@implements(wall_depth, Whitened)
def _wall_depth(whitened: Whitened) -> float:
    return wall_depth(whitened.target)


@implements(wall_gradient, Whitened)
def _wall_gradient(whitened: Whitened, phi: Floats, gradient: Floats) -> None:
    wall_gradient(whitened.target, whitened.space.theta, gradient)
    _carry_back(whitened, phi, gradient, 0.0)

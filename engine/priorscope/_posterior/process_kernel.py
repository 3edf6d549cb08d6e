"""Gaussian process regression, with the function integrated out.

θ holds the covariance's log precisions, and then the noise's. The latent g = f + jitter has
covariance K. Row i contributes exp(−½ P_i |y_i − g_i|²), where P_i = τ κ_i. For normal noise κ is
the row's weight times the data's; for t noise it is a latent variable, which gives each case its
own variance. All algebra goes through B = I + √P K √P, which stays well conditioned down to P = 0.
Each σ has its own P and B, for the d outputs that it serves.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import (
    LANES,
    Arguments,
    clear,
    copy,
    entry_point,
    factorise,
    fill,
    implements,
    inlined,
    invert_factored,
    kernel,
    load,
    log_diagonal,
    outlined,
    solve_lower,
    solve_upper,
    squared_length,
    store,
)
from priorscope._functions.process import (
    Signal,
    add_diagonal_gradient,
    add_row_gradient,
    fill_signal,
    nugget_of,
)
from priorscope._hierarchy import Hierarchy, add_hyperprior_gradient, draw_hierarchy, log_hyperprior
from priorscope._likelihoods import Noise, cell_of, draw_noise, noise_log_likelihood, update_noise
from priorscope._posterior.target import (
    draw_from_prior,
    heuristic_scales,
    log_likelihood,
    log_prior,
    posterior_gradient,
    record,
    update_hyperparameters,
)


class GpTarget(NamedTuple):
    signal: Signal  # with each noise group's rows together
    targets: Floats  # (m, rows)
    tree: Hierarchy  # its state and the noise's are views of the chain's position
    noise: Noise  # with a line of squares for each σ
    weight: float
    case_weights: Floats  # (σ's, rows): κ
    probes: Ints  # the rows at which g is recorded
    latent: Floats  # (m, rows): g
    factors: Floats  # (σ's, rows, padded rows): B, its factor, or its inverse
    roots: Floats  # (σ's, padded rows): √P
    solved: Floats  # (m, padded rows): B⁻¹ √P y
    row_work: Floats  # (1, padded rows)
    arguments: Arguments


@inlined
def _sigma_of(target: GpTarget, g: int) -> int:
    """Which σ serves an output."""
    return g * len(target.factors) // len(target.targets)


@outlined
def _factorise_b(target: GpTarget, theta: Floats) -> bool:
    roots = target.roots
    values = target.signal.values
    nugget = nugget_of(target.signal, theta)
    for place in range(len(target.noise.dofs)):
        cell = cell_of(target.noise, place)
        precision = math.exp(theta[len(target.tree.shapes) + cell.node])
        s = cell.first_line
        for row in range(cell.first_row, cell.last_row):
            roots[s, row] = math.sqrt(precision * target.case_weights[s, row])
    for s in range(len(roots)):
        factor = target.factors[s]
        for a in range(len(values)):
            for b in range(0, a + 1, LANES):
                store(factor, a, b, roots[s, a] * load(roots, s, b) * load(values, a, b))
            factor[a, a] += 1.0 + nugget * roots[s, a] ** 2
        if not factorise(factor, target.arguments):
            return False
    return True


@implements(log_likelihood, GpTarget)
def _log_likelihood(target: GpTarget, theta: Floats) -> float:
    """For each output, −½ log det B − ½ yᵀ√P B⁻¹ √P y + ½ Σ_i weight_i log τ_i, and a constant."""
    if log_prior(target, theta) == -math.inf:
        return -math.inf
    fill_signal(target.signal, theta)
    if not _factorise_b(target, theta):
        return -math.inf
    outputs, rows = target.targets.shape
    result = 0.0
    for g in range(outputs):
        s = _sigma_of(target, g)
        solved = target.solved[g, :rows]
        for row in range(rows):
            solved[row] = target.roots[s, row] * target.targets[g, row]
        solve_lower(target.factors[s], solved)
        result -= 0.5 * squared_length(solved) + log_diagonal(target.factors[s], rows)
        solve_upper(target.factors[s], solved)
    for place in range(len(target.noise.dofs)):
        cell = cell_of(target.noise, place)
        count = target.weight * target.noise.dimension * cell.size
        result += 0.5 * count * theta[len(target.tree.shapes) + cell.node]
    return result


@implements(log_prior, GpTarget)
def _log_prior(target: GpTarget, theta: Floats) -> float:
    split = len(target.tree.shapes)
    covariance_part = log_hyperprior(target.tree, theta[:split])
    return covariance_part + log_hyperprior(target.noise.tree, theta[split:])


@kernel
def _fill_pulls(target: GpTarget, a: int) -> None:
    """For b < a, ∂L/∂K_ab + ∂L/∂K_ba sums √P_a √P_b (v_a v_b − B⁻¹_ab), with v = B⁻¹ √P y."""
    for b in range(0, a, LANES):
        store(target.row_work, 0, b, fill(0.0))
    for g in range(len(target.targets)):
        s = _sigma_of(target, g)
        inverse = target.factors[s]
        for b in range(0, a, LANES):
            pull = target.solved[g, a] * load(target.solved, g, b) - load(inverse, a, b)
            pull *= target.roots[s, a] * load(target.roots, s, b)
            store(target.row_work, 0, b, load(target.row_work, 0, b) + pull)


@implements(posterior_gradient, GpTarget)
def _posterior_gradient(target: GpTarget, theta: Floats, gradient: Floats) -> None:
    noise = target.noise
    split = len(target.tree.shapes)
    sharing = len(target.targets) // len(target.factors)
    for s in range(len(target.factors)):
        invert_factored(target.factors[s], target.arguments)
    for index in range(len(gradient)):
        gradient[index] = 0.0
    for a in range(len(target.signal.values)):
        _fill_pulls(target, a)
        add_row_gradient(target.signal, a, target.row_work, gradient)
    for place in range(len(noise.dofs)):
        cell = cell_of(noise, place)
        s = cell.first_line
        for a in range(cell.first_row, cell.last_row):
            own = -sharing * target.factors[s, a, a]
            for g in range(s * sharing, (s + 1) * sharing):
                own += target.solved[g, a] ** 2
            add_diagonal_gradient(0.5 * own * target.roots[s, a] ** 2, theta, gradient)
            counted = sharing * (target.weight * noise.cases[0, a] - 1.0)
            gradient[split + cell.node] += 0.5 * (counted - own)
    add_hyperprior_gradient(target.tree, theta[:split], gradient[:split])
    add_hyperprior_gradient(noise.tree, theta[split:], gradient[split:])


@kernel
def _draw_latent_from_prior(
    target: GpTarget, theta: Floats, factor: Floats, rng: Generator
) -> None:
    """Given the signal at θ. `factor` is for any use."""
    for a in range(len(factor)):
        copy(target.signal.values[a, : a + 1], factor[a])
        factor[a, a] += nugget_of(target.signal, theta)
    factorise(factor, target.arguments)
    for g in range(len(target.latent)):
        for a in range(len(factor)):
            target.row_work[0, a] = rng.standard_normal()
            value = 0.0
            for b in range(a + 1):
                value += factor[a, b] * target.row_work[0, b]
            target.latent[g, a] = value


@kernel
def _condition_latent(target: GpTarget, theta: Floats, rng: Generator) -> None:
    """g ← g + K √P B⁻¹ (√P (y − g) − e), e ~ N(0, I), turns a prior draw into a posterior one."""
    values = target.signal.values
    rows = len(values)
    nugget = nugget_of(target.signal, theta)
    for g in range(len(target.latent)):
        s = _sigma_of(target, g)
        latent = target.latent[g]
        pull = target.row_work[0, :rows]
        for a in range(rows):
            pull[a] = target.roots[s, a] * (target.targets[g, a] - latent[a])
            pull[a] -= rng.standard_normal()
        solve_lower(target.factors[s], pull)
        solve_upper(target.factors[s], pull)
        for a in range(rows):
            pull[a] *= target.roots[s, a]
            change = (values[a, a] + nugget) * pull[a]
            for b in range(a):
                change += values[a, b] * pull[b]
                latent[b] += values[a, b] * pull[a]
            latent[a] += change


@kernel
def _fill_squares(target: GpTarget) -> None:
    clear(target.noise.squares)
    for g in range(len(target.latent)):
        for row in range(target.latent.shape[1]):
            residual = target.targets[g, row] - target.latent[g, row]
            target.noise.squares[_sigma_of(target, g), row] += residual * residual


@implements(update_hyperparameters, GpTarget)
def _update_hyperparameters(target: GpTarget, theta: Floats, rng: Generator) -> None:
    """Draw g, then the noise given g, then κ: (1 + z)^−c is a Gamma(c) mixture of e^(−λz)."""
    noise = target.noise
    fill_signal(target.signal, theta)
    _draw_latent_from_prior(target, theta, target.factors[0], rng)
    _factorise_b(target, theta)
    _condition_latent(target, theta, rng)
    _fill_squares(target)
    update_noise(noise, target.weight, rng)
    if len(noise.grid) == 0:
        return
    for place, dof in enumerate(noise.dofs):
        cell = cell_of(noise, place)
        s = cell.first_line
        precision = math.exp(noise.tree.log_precisions[cell.node])
        for row in range(cell.first_row, cell.last_row):
            power = 0.5 * target.weight * noise.cases[0, row] * (dof + noise.dimension)
            mixing = rng.standard_gamma(power)
            target.case_weights[s, row] = 2.0 * mixing / (dof + precision * noise.squares[s, row])


@implements(draw_from_prior, GpTarget)
def _draw_from_prior(target: GpTarget, theta: Floats, rng: Generator) -> float:
    draw_hierarchy(target.tree, rng)
    draw_noise(target.noise, rng)
    fill_signal(target.signal, theta)
    _draw_latent_from_prior(target, theta, target.factors[0], rng)
    _fill_squares(target)
    return 0.0


@implements(heuristic_scales, GpTarget)
def _heuristic_scales(target: GpTarget, scales: Floats) -> None:
    """The curvature in a log variance is half the values that inform it: say 4√n for η and ρ."""
    outputs, rows = target.targets.shape
    noise = target.noise
    split = len(target.tree.shapes)
    cases = 0.0
    for count in noise.group_cases:
        cases += count
    for index, shape in enumerate(target.tree.shapes):
        values = outputs * target.weight * 4.0 * math.sqrt(rows)
        scales[index] = 1.0 / math.sqrt(1.0 + shape + 0.5 * values)
    for index, shape in enumerate(noise.tree.shapes):
        values = noise.dimension * target.weight * cases
        scales[split + index] = 1.0 / math.sqrt(1.0 + shape + 0.5 * values)


@implements(record, GpTarget)
def _record(target: GpTarget, theta: Floats, draw: Floats) -> float:
    """θ, each cell's ν, g at the probes, and κ if it varies."""
    copy(theta, draw)
    copy(target.noise.dofs, draw[len(theta) :])
    place = len(theta) + len(target.noise.dofs)
    for row in target.probes:
        for g in range(len(target.latent)):
            draw[place] = target.latent[g, row]
            place += 1
    if len(target.noise.grid):
        for s in range(len(target.case_weights)):
            copy(target.case_weights[s], draw[place + s * target.case_weights.shape[1] :])
    return noise_log_likelihood(target.noise)


@entry_point
def process_density(target: GpTarget, theta: Floats) -> float:
    return log_likelihood(target, theta) + log_prior(target, theta)


@entry_point
def draw_process_latent(target: GpTarget, theta: Floats, spare: Floats, rng: Generator) -> None:
    """Draw g at the θ of the last density. `spare` is a workspace as large as the signal."""
    _draw_latent_from_prior(target, theta, spare, rng)
    _condition_latent(target, theta, rng)
    _fill_squares(target)


@entry_point
def process_gradient(target: GpTarget, theta: Floats, gradient: Floats) -> None:
    """At the θ of the last density, whose factors it spends."""
    posterior_gradient(target, theta, gradient)


@entry_point
def record_process(target: GpTarget, theta: Floats, draw: Floats) -> float:
    return record(target, theta, draw)

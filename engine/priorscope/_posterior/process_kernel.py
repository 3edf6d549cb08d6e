"""Gaussian process regression, with the function integrated out.

θ holds log precisions: of the scale η, of the relevances' common level, of each relevance ρ_u, and
then the noise's. The latent g = f + jitter has covariance K = η² exp(−Σ ρ_u² Δ_u²) + J² I. Row i
contributes exp(−½ P_i |y_i − g_i|²), where P_i = τ κ_i. For normal noise κ is the weight of the
data; for t noise it is a latent variable, which gives each case its own variance. All algebra goes
through B = I + √P K √P, which stays well conditioned down to P = 0.
"""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import (
    LANES,
    Arguments,
    copy,
    exp,
    factorise,
    fill,
    implements,
    invert_factored,
    kernel,
    load,
    log_diagonal,
    solve_lower,
    solve_upper,
    squared_length,
    store,
    total,
)
from priorscope._hierarchy import Hierarchy, add_hyperprior_gradient, draw_hierarchy, log_hyperprior
from priorscope._likelihoods import (
    Noise,
    draw_noise,
    group_node,
    noise_log_likelihood,
    update_noise,
)
from priorscope._posterior.target import (
    draw_from_prior,
    heuristic_scales,
    log_likelihood,
    log_prior,
    posterior_gradient,
    record,
    update_hyperparameters,
)

SCALE, FIRST_RELEVANCE = 0, 2
# K's diagonal gains this share of η², or no jitter could keep an enormous scale factorisable.
RELATIVE_JITTER = 1e-11


class GpTarget(NamedTuple):
    inputs: Floats  # (r, padded rows), with each noise group's rows together
    targets: Floats  # (m, rows)
    tree: Hierarchy  # its state and the noise's are views of the chain's position
    noise: Noise
    jitter: float
    weight: float
    case_weights: Floats  # (rows,): κ
    probes: Ints  # the rows at which g is recorded
    latent: Floats  # (m, rows): g
    signal: Floats  # (rows, padded rows): K without jitter, lower triangle
    factor: Floats  # the same shape: B, its factor, or its inverse
    roots: Floats  # (1, padded rows): √P
    solved: Floats  # (m, padded rows): B⁻¹ √P y
    row_work: Floats  # (1, padded rows)
    arguments: Arguments


@kernel
def fill_signal(target: Any, theta: Floats) -> None:
    inputs, variance = target.inputs, math.exp(-theta[SCALE])
    for u in range(len(inputs)):
        target.row_work[0, u] = math.exp(-theta[FIRST_RELEVANCE + u])
    for a in range(len(target.signal)):
        for b in range(0, a + 1, LANES):
            exponent = fill(0.0)
            for u in range(len(inputs)):
                gap = load(inputs, u, b) - inputs[u, a]
                exponent -= target.row_work[0, u] * gap * gap
            # The floor keeps products clear of denormal numbers, which are slow.
            store(target.signal, a, b, variance * (exp(exponent) + 1e-40))


@kernel
def nugget_of(target: Any, theta: Floats) -> float:
    return target.jitter**2 + RELATIVE_JITTER * math.exp(-theta[SCALE])


@kernel
def _factorise_b(target: GpTarget, theta: Floats) -> bool:
    noise, roots, nugget = target.noise, target.roots, nugget_of(target, theta)
    for group in range(len(noise.dofs)):
        precision = math.exp(theta[len(target.tree.shapes) + group_node(noise, group)])
        for row in range(noise.edges[group], noise.edges[group + 1]):
            roots[0, row] = math.sqrt(precision * target.case_weights[row])
    for a in range(len(target.signal)):
        for b in range(0, a + 1, LANES):
            store(target.factor, a, b, roots[0, a] * load(roots, 0, b) * load(target.signal, a, b))
        target.factor[a, a] += 1.0 + nugget * roots[0, a] ** 2
    return factorise(target.factor, target.arguments)


@implements(log_likelihood, GpTarget)
def _log_likelihood(target: GpTarget, theta: Floats) -> float:
    """−(m/2) log det B − ½ yᵀ√P B⁻¹ √P y + (weight m/2) Σ_i log τ_i, up to a constant."""
    if log_prior(target, theta) == -math.inf:
        return -math.inf
    fill_signal(target, theta)
    if not _factorise_b(target, theta):
        return -math.inf
    (outputs, rows), noise = target.targets.shape, target.noise
    result = -outputs * log_diagonal(target.factor, rows)
    for g in range(outputs):
        solved = target.solved[g, :rows]
        for row in range(rows):
            solved[row] = target.roots[0, row] * target.targets[g, row]
        solve_lower(target.factor, solved)
        result -= 0.5 * squared_length(solved)
        solve_upper(target.factor, solved)
    for group in range(len(noise.dofs)):
        cases = target.weight * outputs * (noise.edges[group + 1] - noise.edges[group])
        result += 0.5 * cases * theta[len(target.tree.shapes) + group_node(noise, group)]
    return result


@implements(log_prior, GpTarget)
def _log_prior(target: GpTarget, theta: Floats) -> float:
    split = len(target.tree.shapes)
    covariance_part = log_hyperprior(target.tree, theta[:split])
    return covariance_part + log_hyperprior(target.noise.tree, theta[split:])


@kernel
def _add_row_gradient(target: GpTarget, a: int, gradient: Floats) -> None:
    """Pairs (a, b < a). ∂L/∂K_ab = ½ √P_a √P_b (v_a·v_b − m B⁻¹_ab), with v = B⁻¹ √P y."""
    work, outputs = target.row_work, len(target.targets)
    for b in range(0, a, LANES):
        pull = -1.0 * outputs * load(target.factor, a, b)
        for g in range(outputs):
            pull += target.solved[g, a] * load(target.solved, g, b)
        pull *= target.roots[0, a] * load(target.roots, 0, b)
        store(work, 0, b, pull * load(target.signal, a, b))
    for b in range(a, min(a + LANES, work.shape[1])):
        work[0, b] = 0.0
    summed = fill(0.0)
    for b in range(0, a, LANES):
        summed += load(work, 0, b)
    gradient[SCALE] -= total(summed)
    for u in range(len(target.inputs)):
        summed = fill(0.0)
        for b in range(0, a, LANES):
            gap = load(target.inputs, u, b) - target.inputs[u, a]
            summed += load(work, 0, b) * gap * gap
        gradient[FIRST_RELEVANCE + u] += total(summed)


@implements(posterior_gradient, GpTarget)
def _posterior_gradient(target: GpTarget, theta: Floats, gradient: Floats) -> None:
    noise, outputs, split = target.noise, len(target.targets), len(target.tree.shapes)
    diagonal_variance = (1.0 + RELATIVE_JITTER) * math.exp(-theta[SCALE])
    invert_factored(target.factor, target.arguments)
    for index in range(len(gradient)):
        gradient[index] = 0.0
    for group in range(len(noise.dofs)):
        for a in range(noise.edges[group], noise.edges[group + 1]):
            _add_row_gradient(target, a, gradient)
            own = -outputs * target.factor[a, a]
            for g in range(outputs):
                own += target.solved[g, a] ** 2
            gradient[SCALE] -= 0.5 * own * target.roots[0, a] ** 2 * diagonal_variance
            gradient[split + group_node(noise, group)] += 0.5 * (
                outputs * (target.weight - 1) - own
            )
    for index in range(FIRST_RELEVANCE, split):
        gradient[index] *= math.exp(-theta[index])
    add_hyperprior_gradient(target.tree, theta[:split], gradient[:split])
    add_hyperprior_gradient(noise.tree, theta[split:], gradient[split:])


@kernel
def _draw_latent_from_prior(target: GpTarget, theta: Floats, rng: Generator) -> None:
    rows, nugget = len(target.signal), nugget_of(target, theta)
    fill_signal(target, theta)
    for a in range(rows):
        copy(target.signal[a, : a + 1], target.factor[a])
        target.factor[a, a] += nugget
    factorise(target.factor, target.arguments)
    for g in range(len(target.latent)):
        for a in range(rows):
            target.row_work[0, a], value = rng.standard_normal(), 0.0
            for b in range(a + 1):
                value += target.factor[a, b] * target.row_work[0, b]
            target.latent[g, a] = value


@kernel
def _condition_latent(target: GpTarget, theta: Floats, rng: Generator) -> None:
    """g ← g + K √P B⁻¹ (√P (y − g) − e), e ~ N(0, I), turns a prior draw into a posterior one."""
    rows, nugget = len(target.signal), nugget_of(target, theta)
    _factorise_b(target, theta)
    for g in range(len(target.latent)):
        latent, pull = target.latent[g], target.solved[g, :rows]
        for a in range(rows):
            pull[a] = (
                target.roots[0, a] * (target.targets[g, a] - latent[a]) - rng.standard_normal()
            )
        solve_lower(target.factor, pull)
        solve_upper(target.factor, pull)
        for a in range(rows):
            pull[a] *= target.roots[0, a]
            change = (target.signal[a, a] + nugget) * pull[a]
            for b in range(a):
                change += target.signal[a, b] * pull[b]
                latent[b] += target.signal[a, b] * pull[a]
            latent[a] += change


@kernel
def _fill_squares(target: GpTarget) -> None:
    for row in range(len(target.signal)):
        square = 0.0
        for g in range(len(target.latent)):
            square += (target.targets[g, row] - target.latent[g, row]) ** 2
        target.noise.squares[row] = square


@implements(update_hyperparameters, GpTarget)
def _update_hyperparameters(target: GpTarget, theta: Floats, rng: Generator) -> None:
    """Draw g, then the noise given g, then κ: (1 + z)^−c is a Gamma(c) mixture of e^(−λz)."""
    noise = target.noise
    _draw_latent_from_prior(target, theta, rng)
    _condition_latent(target, theta, rng)
    _fill_squares(target)
    update_noise(noise, target.weight, rng)
    for group in range(len(noise.dofs) if len(noise.grid) else 0):
        dof = noise.dofs[group]
        precision = math.exp(noise.tree.log_precisions[group_node(noise, group)])
        for row in range(noise.edges[group], noise.edges[group + 1]):
            mixing = rng.standard_gamma(0.5 * target.weight * (dof + noise.dimension))
            target.case_weights[row] = 2.0 * mixing / (dof + precision * noise.squares[row])


@implements(draw_from_prior, GpTarget)
def _draw_from_prior(target: GpTarget, theta: Floats, rng: Generator) -> None:
    draw_hierarchy(target.tree, rng)
    draw_noise(target.noise, rng)
    _draw_latent_from_prior(target, theta, rng)
    _fill_squares(target)


@implements(heuristic_scales, GpTarget)
def _heuristic_scales(target: GpTarget, scales: Floats) -> None:
    """The curvature in a log variance is half the values that inform it: say 4√n for η and ρ."""
    (outputs, rows), split = target.targets.shape, len(target.tree.shapes)
    for index in range(len(scales)):
        shape = (
            target.tree.shapes[index] if index < split else target.noise.tree.shapes[index - split]
        )
        values = outputs * target.weight * (4.0 * math.sqrt(rows) if index < split else rows)
        scales[index] = 1.0 / math.sqrt(1.0 + shape + 0.5 * values)


@implements(record, GpTarget)
def _record(target: GpTarget, theta: Floats, draw: Floats) -> float:
    """θ, each group's ν, g at the probes, and κ if it varies."""
    copy(theta, draw)
    copy(target.noise.dofs, draw[len(theta) :])
    place = len(theta) + len(target.noise.dofs)
    for row in target.probes:
        for g in range(len(target.latent)):
            draw[place], place = target.latent[g, row], place + 1
    if len(target.noise.grid):
        copy(target.case_weights, draw[place:])
    return noise_log_likelihood(target.noise)

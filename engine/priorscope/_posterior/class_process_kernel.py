"""Gaussian process classification, in coordinates in which the latent functions are nearly white.

Softmax ignores the sum of its q latent functions, so only q − 1 orthonormal contrasts are sampled.
Each is f = L v at the distinct rows, with L Lᵀ = K. Warm-up averages a quadratic, b f − ½ W f²,
that follows each row's log-likelihood. Under it v has precision R Rᵀ = I + Lᵀ W L, and the position
is ξ = Rᵀ v − R⁻¹ Lᵀ b. A change of K at a fixed ξ then carries f along. The density stays exact.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import (
    Arguments,
    clear,
    combine,
    copy,
    entry_point,
    factorise,
    implements,
    kernel,
    log_diagonal,
    multiply_by_factor,
    outlined,
    solve_with_factor,
    square_factor,
    squared_length,
)
from priorscope._functions.process import FIRST_RELEVANCE, Signal, fill_signal, nugget_of
from priorscope._hierarchy import Hierarchy, draw_hierarchy, log_hyperprior, update_node
from priorscope._likelihoods import Softmax, output_log_likelihood, output_score
from priorscope._posterior.target import (
    draw_from_prior,
    keep_covariance,
    learn_sites,
    log_likelihood,
    log_prior,
    posterior_gradient,
    record,
    try_covariance,
    update_hyperparameters,
)


class ClassTarget(NamedTuple):
    signal: Signal
    softmax: Softmax
    contrasts: Floats  # (logits, m)
    tree: Hierarchy
    last_logs: Floats  # the tree's state before a try
    weight: float
    side: Ints  # (1,): which half of each of the next three arrays is in use
    roots: Floats  # (2, rows, padded rows): L
    factors: Floats  # (2, m, rows, padded rows): R
    centres: Floats  # (2, m, padded rows): R⁻¹ Lᵀ b
    curvature: Floats  # (m, padded rows): W
    pull: Floats  # (m, padded rows): b
    white: Floats  # (m, padded rows): v
    latent: Floats  # (m, padded rows): f
    to_latent: Floats  # (m, padded rows): a gradient with respect to f
    logits: Floats  # (logits, padded rows)
    to_logits: Floats
    arguments: Arguments


@outlined
def _factorise_covariance(target: ClassTarget) -> bool:
    root = target.roots[target.side[0]]
    logs = target.tree.log_precisions
    fill_signal(target.signal, logs)
    for a in range(len(root)):
        copy(target.signal.values[a, : a + 1], root[a])
        root[a, a] += nugget_of(target.signal, logs)
    return factorise(root, target.arguments)


@outlined
def _factorise_precisions(target: ClassTarget) -> bool:
    root = target.roots[target.side[0]]
    side = target.side[0]
    arguments = target.arguments
    for g in range(len(target.latent)):
        factor = target.factors[side, g]
        centre = target.centres[side, g]
        for a in range(len(root)):
            site = math.sqrt(target.curvature[g, a])
            for b in range(a + 1):
                factor[a, b] = site * root[a, b]
        square_factor(factor, arguments)
        for a in range(len(root)):
            factor[a, a] += 1.0
        if not factorise(factor, arguments):
            return False
        copy(target.pull[g], centre)
        multiply_by_factor(root, centre, True, arguments)
        solve_with_factor(factor, centre, False, arguments)
    return True


@entry_point
def prepare(target: ClassTarget) -> bool:
    """Call this after setting the hyperparameters from Python."""
    return _factorise_covariance(target) and _factorise_precisions(target)


@implements(try_covariance, ClassTarget)
def _try_covariance(target: ClassTarget, log_precisions: Floats) -> bool:
    copy(target.tree.log_precisions, target.last_logs)
    copy(log_precisions, target.tree.log_precisions)
    target.side[0] = 1 - target.side[0]
    is_possible = log_hyperprior(target.tree, log_precisions) > -math.inf
    return is_possible and _factorise_covariance(target) and _factorise_precisions(target)


@implements(keep_covariance, ClassTarget)
def _keep_covariance(target: ClassTarget, is_kept: bool) -> None:
    if not is_kept:
        copy(target.last_logs, target.tree.log_precisions)
        target.side[0] = 1 - target.side[0]


@outlined
def _fill_logits(target: ClassTarget, xi: Floats) -> float:
    """Returns the log-likelihood at full weight."""
    side = target.side[0]
    rows = len(target.signal.values)
    for g in range(len(target.latent)):
        white = target.white[g]
        latent = target.latent[g]
        for a in range(rows):
            white[a] = xi[g * rows + a] + target.centres[side, g, a]
        solve_with_factor(target.factors[side, g], white, True, target.arguments)
        copy(white, latent)
        multiply_by_factor(target.roots[side], latent, False, target.arguments)
    combine(target.contrasts, target.latent, target.logits)
    return output_log_likelihood(target.softmax, target.logits)


@implements(log_likelihood, ClassTarget)
def _log_likelihood(target: ClassTarget, xi: Floats) -> float:
    return target.weight * _fill_logits(target, xi)


@implements(log_prior, ClassTarget)
def _log_prior(target: ClassTarget, xi: Floats) -> float:
    """With the hyperparameters' own, and the Jacobian of ξ."""
    result = log_hyperprior(target.tree, target.tree.log_precisions)
    for g in range(len(target.latent)):
        result -= 0.5 * squared_length(target.white[g])
        result -= log_diagonal(target.factors[target.side[0], g], len(target.signal.values))
    return result


@kernel
def _fill_scores(target: ClassTarget) -> None:
    output_score(target.softmax, target.logits, target.weight, target.to_logits)
    combine(target.contrasts.T, target.to_logits, target.to_latent)


@implements(posterior_gradient, ClassTarget)
def _posterior_gradient(target: ClassTarget, xi: Floats, gradient: Floats) -> None:
    side = target.side[0]
    rows = len(target.signal.values)
    _fill_scores(target)
    for g in range(len(target.latent)):
        own = gradient[g * rows : (g + 1) * rows]
        copy(target.to_latent[g, :rows], own)
        multiply_by_factor(target.roots[side], own, True, target.arguments)
        for a in range(rows):
            own[a] -= target.white[g, a]
        solve_with_factor(target.factors[side, g], own, False, target.arguments)


@implements(learn_sites, ClassTarget)
def _learn_sites(target: ClassTarget, xi: Floats, rate: float) -> None:
    """A row's curvature along a contrast is that contrast's variance over the classes."""
    softmax = target.softmax
    side = target.side[0]
    rows = len(target.signal.values)
    _fill_scores(target)
    for g in range(len(target.latent)):
        for a in range(rows):
            mean = square = 0.0
            for c in range(len(target.contrasts)):
                term = softmax.probabilities[c, a] * target.contrasts[c, g]
                mean += term
                square += term * target.contrasts[c, g]
            bend = target.weight * softmax.totals[0, a] * max(square - mean * mean, 0.0)
            slope = target.to_latent[g, a] + bend * target.latent[g, a]
            target.curvature[g, a] += rate * (bend - target.curvature[g, a])
            target.pull[g, a] += rate * (slope - target.pull[g, a])
    if not _factorise_precisions(target):  # at an enormous scale. Without sites, it cannot fail.
        clear(target.curvature)
        _factorise_precisions(target)
    for g in range(len(target.latent)):
        own = xi[g * rows : (g + 1) * rows]
        copy(target.white[g, :rows], own)
        multiply_by_factor(target.factors[side, g], own, True, target.arguments)
        for a in range(rows):
            own[a] -= target.centres[side, g, a]


@implements(update_hyperparameters, ClassTarget)
def _update_hyperparameters(target: ClassTarget, xi: Floats, rng: Generator) -> None:
    """The relevances' common level, on which K does not depend."""
    update_node(target.tree, FIRST_RELEVANCE - 1, 0.0, 0.0, rng)


@implements(draw_from_prior, ClassTarget)
def _draw_from_prior(target: ClassTarget, xi: Floats, rng: Generator) -> None:
    """No sites have been learnt, so R stays the identity."""
    draw_hierarchy(target.tree, rng)
    _factorise_covariance(target)
    for index in range(len(xi)):
        xi[index] = rng.standard_normal()


@implements(record, ClassTarget)
def _record(target: ClassTarget, xi: Floats, draw: Floats) -> float:
    """The logits at each row, then the hyperparameters."""
    result = _fill_logits(target, xi)
    count = len(target.logits)
    for a in range(len(target.signal.values)):
        for c in range(count):
            draw[a * count + c] = target.logits[c, a]
    copy(target.tree.log_precisions, draw[len(target.signal.values) * count :])
    return result

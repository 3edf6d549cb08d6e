"""Precisions with Gamma priors, whose means are fixed or are other precisions.

This is FBM's two-level prior. Weight groups, noise levels and the Gaussian process all use it.
With u = log τ, shape a = ν/2 and mean e^μ, a node's log density is a (u − μ) − a e^(u − μ).
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import implements, kernel
from priorscope._hierarchy.slicing import log_conditional, slice_step

# Widths stay within about 1e±35, so that the heaviest tails cannot overflow.
LOG_PRECISION_LIMIT = 160.0


class Hierarchy(NamedTuple):
    log_precisions: Floats  # (nodes,): the state, with parents before their children
    parents: Ints  # −1 for a node whose mean is fixed
    log_means: Floats
    shapes: Floats  # infinite for a node that never moves, and zero for one flat in u
    low: float  # limits of every u
    high: float


class Evidence(NamedTuple):
    """log p(u) = power u − rate e^u − inverse_rate e^−u − tail Σ log(1 + squares e^u / dof)."""

    power: float
    rate: float
    inverse_rate: float
    tail: float
    dof: float


@kernel
def log_mean(tree: Hierarchy, logs: Floats, node: int) -> float:
    return logs[tree.parents[node]] if tree.parents[node] >= 0 else tree.log_means[node]


@kernel
def log_hyperprior(tree: Hierarchy, logs: Floats) -> float:
    result = 0.0
    for node in range(len(logs)):
        if not tree.low <= logs[node] <= tree.high:
            return -math.inf
        if tree.shapes[node] < math.inf:
            gap = logs[node] - log_mean(tree, logs, node)
            result += tree.shapes[node] * (gap - math.exp(gap))
    return result


@kernel
def add_hyperprior_gradient(tree: Hierarchy, logs: Floats, gradient: Floats) -> None:
    for node in range(len(logs)):
        if tree.shapes[node] < math.inf:
            slope = tree.shapes[node] * (1.0 - math.exp(logs[node] - log_mean(tree, logs, node)))
            gradient[node] += slope
            if tree.parents[node] >= 0:
                gradient[tree.parents[node]] -= slope


@kernel
def draw_hierarchy(tree: Hierarchy, rng: Generator) -> None:
    """An exact draw from the prior."""
    logs = tree.log_precisions
    while True:
        for node, shape in enumerate(tree.shapes):
            if shape < math.inf:
                # Gamma(a) is Gamma(a + 1) U^(1/a), whose logarithm cannot underflow.
                log_gamma = math.log(rng.standard_gamma(shape + 1.0))
                log_gamma += math.log(1.0 - rng.random()) / shape
                logs[node] = log_mean(tree, logs, node) + log_gamma - math.log(shape)
        if log_hyperprior(tree, logs) > -math.inf:
            return


@kernel
def log1p_sum(squares: Floats, factor: float) -> float:
    """Σ log(1 + factor × squares), with as few logarithms as overflow allows."""
    result, product = 0.0, 1.0
    for square in squares:
        product *= 1.0 + factor * square
        if product > 1e50:
            result, product = result + math.log(product), 1.0
    return result + math.log(product)


class _Conditional(NamedTuple):
    form: Evidence
    squares: Floats


@implements(log_conditional, _Conditional)
def _log_conditional(given: _Conditional, u: float) -> float:
    form, squares = given
    precision = math.exp(u)
    result = form.power * u - form.rate * precision - form.inverse_rate / precision
    if form.tail > 0.0:
        result -= form.tail * log1p_sum(squares, precision / form.dof)
    return result


@kernel
def update_node(
    tree: Hierarchy, node: int, evidence: Evidence, squares: Floats, rng: Generator
) -> None:
    """A Gibbs step for one precision, given its parent, its children and `evidence`.

    A conjugate conditional is drawn directly. The others, such as the generalised inverse
    Gaussian at the top of an ARD prior, are slice sampled.
    """
    logs, shape = tree.log_precisions, tree.shapes[node]
    if shape == math.inf:
        return
    power = evidence.power + shape
    rate = evidence.rate + shape * math.exp(-log_mean(tree, logs, node))
    inverse_rate = 0.0
    for child in range(node + 1, len(logs)):
        if tree.parents[child] == node:
            power -= tree.shapes[child]
            inverse_rate += tree.shapes[child] * math.exp(logs[child])
    if shape > 0.0 and inverse_rate == 0.0 and evidence.tail == 0.0:
        u = math.log(rng.standard_gamma(power) / rate)
        logs[node] = u if tree.low <= u <= tree.high else logs[node]
        return
    form = Evidence(power, rate, inverse_rate, evidence.tail, evidence.dof)
    logs[node] = slice_step(_Conditional(form, squares), logs[node], tree.low, tree.high, rng)


@kernel
def gaussian_evidence(count: float, sum_of_squares: float) -> Evidence:
    return Evidence(0.5 * count, 0.5 * sum_of_squares, 0.0, 0.0, 1.0)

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


class NodeDensity(NamedTuple):
    """The conditional density of one node: log p(u) = power u − rate e^u − inverse_rate e^−u."""

    power: float
    rate: float
    inverse_rate: float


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


@implements(log_conditional, NodeDensity)
def _log_conditional(density: NodeDensity, u: float) -> float:
    precision = math.exp(u)
    return density.power * u - density.rate * precision - density.inverse_rate / precision


@kernel
def node_density(tree: Hierarchy, node: int, count: float, sum_of_squares: float) -> NodeDensity:
    """Given its parent, its children, and so many Gaussian values that have its precision."""
    logs = tree.log_precisions
    power = 0.5 * count + tree.shapes[node]
    rate = 0.5 * sum_of_squares + tree.shapes[node] * math.exp(-log_mean(tree, logs, node))
    inverse_rate = 0.0
    for child in range(node + 1, len(logs)):
        if tree.parents[child] == node:
            power -= tree.shapes[child]
            inverse_rate += tree.shapes[child] * math.exp(logs[child])
    return NodeDensity(power, rate, inverse_rate)


@kernel
def update_node(
    tree: Hierarchy, node: int, count: float, sum_of_squares: float, rng: Generator
) -> None:
    """A Gibbs step for one precision, from its `node_density`.

    A conjugate conditional is drawn directly. The others, such as the generalised inverse
    Gaussian at the top of an ARD prior, are slice sampled.
    """
    logs = tree.log_precisions
    if tree.shapes[node] == math.inf:
        return
    density = node_density(tree, node, count, sum_of_squares)
    if tree.shapes[node] > 0.0 and density.inverse_rate == 0.0:
        u = math.log(rng.standard_gamma(density.power) / density.rate)
        logs[node] = u if tree.low <= u <= tree.high else logs[node]
    else:
        logs[node] = slice_step(density, logs[node], tree.low, tree.high, rng)

"""The regularised horseshoe, on the weights out of each input and out of each unit.

Those are Gaussian with sd s/√(1 + (s/5)²), which is a precision of 1/s² + 1/25. Here s is the width
times a half-Cauchy for the layer times one for the source. The tree holds u = −2 log s, so a node's
log density is −log cosh(½ (u − its parent's)).
"""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from priorscope._arrays import Floats, Ints
from priorscope._compiled import implements, kernel
from priorscope._functions.network import Network
from priorscope._hierarchy import Hierarchy, log_conditional, log_mean, slice_step
from priorscope._priors import interface
from priorscope._priors.base import Gauged
from priorscope._priors.gaussian import (
    Gaussian,
    add_gaussian_gradient,
    draw_gaussian,
    gaussian_log_density,
    place_gaussian,
    take_log_precisions,
    write_force,
)
from priorscope._settings import SLOTS, Width

_SLAB_PRECISION = 1 / 5**2


class Horseshoe(Gaussian):
    title = "Horseshoe"
    group = "Priors that learn their scale from the data"
    colour = "#1FA8A0"
    formula = "w ~ N(0, s²/(1 + s²/25)), s = scale × half-Cauchy × half-Cauchy"
    meaning = "Switches off needless inputs and units, and leaves the rest free."
    caveat = "Nothing is ever exactly zero, so judge an input by how small its relevance is."
    may_lack_biases = False
    widths: ClassVar = {
        **Gaussian.widths,
        "input_weights": "x1",
        "hidden_weights": "x1",
        "output_weights": "x1",
    }

    def width(self, slot: str, sources: int) -> Width:
        """A node for the layer, and one for each source. Their ν only marks them as sampled."""
        width = super().width(slot, sources)
        return Width(width.for_sources(sources), 1, 1) if SLOTS[slot].has_sources else width

    def log_hyperprior(self, state: Floats) -> Floats:
        halves = self.tree.top_gaps(state) / 2
        return -np.logaddexp(halves, -halves).sum(axis=1)

    def fit_scales(self, kernel: "HorseshoeKernel", weights: Gauged) -> None:
        """Near the present state, a half-Cauchy is a Gamma and the slab takes a fixed share."""
        state = kernel.tree.log_precisions
        own_shares = 1 - kernel.floors / kernel.precisions
        counts = self._by_node(own_shares * weights.determined).clip(0)
        rates = expit(-self.tree.gaps(state))
        self.tree.fit(state, counts, self._by_node(weights.mode**2), rates)
        self._follow(kernel)

    def _follow(self, kernel: "HorseshoeKernel") -> None:
        super()._follow(kernel)
        kernel.precisions[:] += kernel.floors

    def log_scale_density(self, kernel: "HorseshoeKernel") -> float:
        halves = self.tree.gaps(kernel.tree.log_precisions)[self.tree.free_nodes] / 2
        return float(0.5 * np.log(kernel.precisions).sum() - np.logaddexp(halves, -halves).sum())

    def kernel(self, network: Network, state: Floats, rng: Generator) -> "HorseshoeKernel":
        base, is_source = super().kernel(network, state, rng), np.array(self.tree.parents) >= 0
        floors = np.where(is_source[self.nodes], _SLAB_PRECISION / self.gains**2, 0.0)
        precisions = base.precisions + floors
        return HorseshoeKernel(
            precisions,
            base.tree,
            self.nodes,
            base.free_nodes,
            base.directions,
            floors,
            base.node_forces,
        )


class HorseshoeKernel(NamedTuple):
    precisions: Floats  # (d,)
    tree: Hierarchy
    nodes: Ints  # (d,): each weight's node
    free_nodes: Ints
    directions: Floats
    floors: Floats  # (d,): the slab's precision, or zero for a bias
    node_forces: Floats


class _Given(NamedTuple):
    tree: Hierarchy
    node: int
    weights: float  # how many the node governs
    squares: float  # the sum of their squares


@kernel
def _log_half_cauchy(gap: float) -> float:
    return -0.5 * abs(gap) - math.log1p(math.exp(-abs(gap)))


@kernel
def _log_hyperprior(prior: HorseshoeKernel) -> float:
    tree, logs, result = prior.tree, prior.tree.log_precisions, 0.0
    for node in prior.free_nodes:
        if not tree.low <= logs[node] <= tree.high:
            return -math.inf
        result += _log_half_cauchy(logs[node] - log_mean(tree, logs, node))
    return result


@kernel
def _spread_precisions(prior: HorseshoeKernel) -> None:
    for index, node in enumerate(prior.nodes):
        prior.precisions[index] = math.exp(prior.tree.log_precisions[node]) + prior.floors[index]


@implements(log_conditional, _Given)
def _log_conditional(given: _Given, u: float) -> float:
    tree, logs = given.tree, given.tree.log_precisions
    result = _log_half_cauchy(u - log_mean(tree, logs, given.node))
    if given.weights:
        precision = math.exp(u) + _SLAB_PRECISION
        return result + 0.5 * (given.weights * math.log(precision) - precision * given.squares)
    for child, parent in enumerate(tree.parents):
        if parent == given.node:
            result += _log_half_cauchy(logs[child] - u)
    return result


@implements(interface.weights_log_prior, HorseshoeKernel)
def _log_prior(prior: HorseshoeKernel, likelihood: Any, theta: Floats) -> float:
    return gaussian_log_density(prior.precisions, theta)


@implements(interface.prior_backward, HorseshoeKernel)
def _backward(prior: HorseshoeKernel, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    add_gaussian_gradient(prior.precisions, theta, gradient)


@implements(interface.update_widths, HorseshoeKernel)
def _update_widths(prior: HorseshoeKernel, theta: Floats, rng: Generator) -> None:
    tree, logs = prior.tree, prior.tree.log_precisions
    for node in prior.free_nodes:
        count = squares = 0.0
        for index in range(len(theta)):
            if prior.nodes[index] == node:
                count, squares = count + 1.0, squares + theta[index] ** 2
        given = _Given(tree, node, count, squares)
        logs[node] = slice_step(given, logs[node], tree.low, tree.high, rng)
    _spread_precisions(prior)


@implements(interface.stretch_widths, HorseshoeKernel)
def _stretch_widths(prior: HorseshoeKernel, direction: int, step: float) -> float:
    before = _log_hyperprior(prior)
    for node in prior.free_nodes:
        prior.tree.log_precisions[node] -= 2.0 * step * prior.directions[direction, node]
    _spread_precisions(prior)
    return _log_hyperprior(prior) - before


@implements(interface.draw_weights, HorseshoeKernel)
def _draw(prior: HorseshoeKernel, theta: Floats, rng: Generator) -> None:
    """In double precision no half-Cauchy draw reaches the tree's limits."""
    tree, logs = prior.tree, prior.tree.log_precisions
    for node in prior.free_nodes:
        half_cauchy = math.tan(0.5 * math.pi * (1.0 - rng.random()))
        logs[node] = log_mean(tree, logs, node) - 2.0 * math.log(half_cauchy)
    _spread_precisions(prior)
    draw_gaussian(prior.precisions, theta, rng)


@implements(interface.place_weights, HorseshoeKernel)
def _place(
    prior: HorseshoeKernel, likelihood: Any, coordinates: Floats, spreads: Floats, theta: Floats
) -> float:
    take_log_precisions(prior, coordinates)
    _spread_precisions(prior)
    return place_gaussian(prior.precisions, coordinates, spreads, theta) + _log_hyperprior(prior)


@implements(interface.coordinates_backward, HorseshoeKernel)
def _coordinates_backward(
    prior: HorseshoeKernel,
    likelihood: Any,
    spreads: Floats,
    theta: Floats,
    pulls: Floats,
    force: Floats,
) -> None:
    tree = prior.tree
    logs = tree.log_precisions
    for node in prior.free_nodes:
        slope = -0.5 * math.tanh(0.5 * (logs[node] - log_mean(tree, logs, node)))
        prior.node_forces[node] += slope
        if tree.parents[node] >= 0:
            prior.node_forces[tree.parents[node]] -= slope
    for index, node in enumerate(prior.nodes):
        own_share = 1.0 - prior.floors[index] / prior.precisions[index]
        prior.node_forces[node] -= 0.5 * own_share * pulls[index] * theta[index]
    write_force(prior, spreads, theta, pulls, force)

"""Weight decay: zero-mean Gaussian weights, whose precisions are nodes of a hierarchy."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import copy, implements, kernel
from priorscope._hierarchy import (
    Hierarchy,
    Kind,
    draw_hierarchy,
    gaussian_evidence,
    log_hyperprior,
    update_node,
)
from priorscope._likelihoods import Likelihood
from priorscope._network import Layout, Network
from priorscope._priors.base import WeightPrior
from priorscope._priors.interface import (
    accept_stretch,
    draw_weights,
    prior_backward,
    propose_stretch,
    update_widths,
    weights_log_prior,
)
from priorscope._settings import ModelSettings


class Gaussian(WeightPrior):
    title = "Gaussian"
    group = "Fixed widths"
    colour = "#E69F00"
    formula = "w ~ N(0, width²), with fixed widths"
    meaning = "Textbook weight decay: small weights, and so smooth curves, are more likely."
    caveat = "The widths decide how smooth the curves are, and the data cannot correct them."
    widths: ClassVar[Mapping[str, str]] = {
        "input_weights": "x2",
        "hidden_biases": "2",
        "output_weights": "x2",
        "output_biases": "2",
        "noise": "0.05:0.5",
    }
    fixed_widths: ClassVar[tuple[str, ...]] = (
        "input_weights",
        "hidden_biases",
        "output_weights",
        "output_biases",
    )

    def __init__(
        self, settings: ModelSettings, layout: Layout, likelihood: Likelihood, inputs: Floats
    ) -> None:
        super().__init__(settings, layout, likelihood, inputs)
        tree, width, names = self.tree, settings.width, likelihood.data.input_names
        units = [f"weights from unit {j + 1}" for j in range(layout.hidden)]
        by_input = tree.add_group("input weights", width("input_weights"), names, Kind.RELEVANCE)
        hidden_bias = tree.add_group("hidden biases", width("hidden_biases"))
        by_unit = tree.add_group("output weights", width("output_weights"), units)
        output_bias = tree.add_group("output biases", width("output_biases"))
        gamma = np.tile(hidden_bias + by_input, layout.hidden)
        beta = np.repeat(output_bias + by_unit, layout.outputs)
        self.nodes = np.concatenate([gamma, beta]).astype(np.int64)

    def kernel(self, network: Network, state: Floats, rng: Generator) -> Any:
        hierarchy = self.tree.hierarchy(state, rng.uniform(-1, 1, len(state)))
        free_nodes = np.array(self.tree.free_nodes, dtype=np.int64)
        precisions = np.exp(state[self.nodes])
        return GaussianKernel(precisions, hierarchy, self.nodes, free_nodes, state.copy())


class GaussianKernel(NamedTuple):
    precisions: Floats  # (d,): each weight's, copied from its node
    tree: Hierarchy
    nodes: Ints  # (d,): each weight's node
    free_nodes: Ints
    proposed_logs: Floats


@kernel
def _spread_precisions(prior: GaussianKernel) -> None:
    for index, node in enumerate(prior.nodes):
        prior.precisions[index] = math.exp(prior.tree.log_precisions[node])


@implements(weights_log_prior, GaussianKernel)
def _log_prior(prior: GaussianKernel, likelihood: Any, theta: Floats) -> float:
    result = 0.0
    for index, precision in enumerate(prior.precisions):
        result -= 0.5 * precision * theta[index] * theta[index]
    return result


@implements(prior_backward, GaussianKernel)
def _backward(prior: GaussianKernel, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    for index, precision in enumerate(prior.precisions):
        gradient[index] -= precision * theta[index]


@implements(update_widths, GaussianKernel)
def _update_widths(prior: GaussianKernel, theta: Floats, rng: Generator) -> None:
    for node in prior.free_nodes:
        count = squares = 0.0
        for index in range(len(theta)):
            if prior.nodes[index] == node:
                count, squares = count + 1.0, squares + theta[index] * theta[index]
        update_node(prior.tree, node, gaussian_evidence(count, squares), theta, rng)
    _spread_precisions(prior)


@implements(propose_stretch, GaussianKernel)
def _propose_stretch(prior: GaussianKernel, theta: Floats, rng: Generator, size: float) -> float:
    """Weights over their width stay fixed, so only the likelihood and hyperprior have a say."""
    tree, logs = prior.tree, prior.proposed_logs
    chosen = prior.free_nodes[int(rng.random() * len(prior.free_nodes))]
    step = size * rng.standard_normal()
    copy(tree.log_precisions, logs)
    for node in range(len(logs)):
        if node == chosen or tree.parents[node] == chosen:
            logs[node] -= 2.0 * step
    factor = math.exp(step)
    for index, node in enumerate(prior.nodes):
        if node == chosen or tree.parents[node] == chosen:
            theta[index] *= factor
    return log_hyperprior(tree, logs) - log_hyperprior(tree, tree.log_precisions)


@implements(accept_stretch, GaussianKernel)
def _accept_stretch(prior: GaussianKernel) -> None:
    copy(prior.proposed_logs, prior.tree.log_precisions)
    _spread_precisions(prior)


@implements(draw_weights, GaussianKernel)
def _draw(prior: GaussianKernel, theta: Floats, rng: Generator) -> None:
    draw_hierarchy(prior.tree, rng)
    _spread_precisions(prior)
    for index, precision in enumerate(prior.precisions):
        theta[index] = rng.standard_normal() / math.sqrt(precision)

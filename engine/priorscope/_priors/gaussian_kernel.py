"""Zero-mean Gaussian weights, whose precisions are nodes of a hierarchy."""

import math
from typing import Any, NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled.jit import implements, kernel
from priorscope._compiled.linalg import copy
from priorscope._hierarchy.kernel import (
    Hierarchy,
    draw_hierarchy,
    gaussian_evidence,
    log_hyperprior,
    update_node,
)
from priorscope._network.kernel import Network
from priorscope._priors import interface
from priorscope._samplers.target import log_likelihood
from priorscope._samplers.walker import PRIOR, Walker, decide


class GaussianPrior(NamedTuple):
    precisions: Floats  # (d,): each weight's, copied from its node
    tree: Hierarchy
    nodes: Ints  # (d,): each weight's node
    free_nodes: Ints
    proposed_logs: Floats


@kernel
def _spread_precisions(prior: GaussianPrior) -> None:
    for index, node in enumerate(prior.nodes):
        prior.precisions[index] = math.exp(prior.tree.log_precisions[node])


@implements(interface.weights_log_prior, GaussianPrior)
def _log_prior(prior: GaussianPrior, network: Network, likelihood: Any, theta: Floats) -> float:
    result = 0.0
    for index, precision in enumerate(prior.precisions):
        result -= 0.5 * precision * theta[index] * theta[index]
    return result


@implements(interface.prior_backward, GaussianPrior)
def _backward(
    prior: GaussianPrior, network: Network, likelihood: Any, theta: Floats, gradient: Floats
) -> None:
    for index, precision in enumerate(prior.precisions):
        gradient[index] -= precision * theta[index]


@implements(interface.update_widths, GaussianPrior)
def _update_widths(prior: GaussianPrior, theta: Floats, rng: Generator) -> None:
    for node in prior.free_nodes:
        count = squares = 0.0
        for index in range(len(theta)):
            if prior.nodes[index] == node:
                count, squares = count + 1.0, squares + theta[index] * theta[index]
        update_node(prior.tree, node, gaussian_evidence(count, squares), theta, rng)
    _spread_precisions(prior)


@implements(interface.rescale_group, GaussianPrior)
def _rescale_group(
    prior: GaussianPrior, target: Any, walker: Walker, rng: Generator, size: float
) -> bool:
    """Weights over their width stay fixed, so only the likelihood and hyperprior have a say."""
    if len(prior.free_nodes) == 0:
        return False
    tree, logs = prior.tree, prior.proposed_logs
    chosen = prior.free_nodes[int(rng.random() * len(prior.free_nodes))]
    step = size * rng.standard_normal()
    copy(tree.log_precisions, logs)
    for node in range(len(logs)):
        if node == chosen or tree.parents[node] == chosen:
            logs[node] -= 2.0 * step
    factor = math.exp(step)
    for index, node in enumerate(prior.nodes):
        stretched = node == chosen or tree.parents[node] == chosen
        walker.proposal[index] = walker.position[index] * (factor if stretched else 1.0)
    change = log_hyperprior(tree, logs) - log_hyperprior(tree, tree.log_precisions)
    likelihood = log_likelihood(target, walker.proposal)
    if not decide(walker, rng, likelihood, walker.terms[PRIOR], change):
        return False
    copy(logs, tree.log_precisions)
    _spread_precisions(prior)
    return True


@implements(interface.draw_weights, GaussianPrior)
def _draw(prior: GaussianPrior, theta: Floats, rng: Generator) -> None:
    draw_hierarchy(prior.tree, rng)
    _spread_precisions(prior)
    for index, precision in enumerate(prior.precisions):
        theta[index] = rng.standard_normal() / math.sqrt(precision)

"""Lee's flat and Jeffreys priors: products of Fisher determinants, with the independence limit."""

import math
from typing import Any, NamedTuple

from priorscope._arrays import Floats
from priorscope._compiled.jit import implements, kernel
from priorscope._compiled.lanes import LANES, fill, load, total
from priorscope._compiled.linalg import cholesky, log_diagonal
from priorscope._likelihoods.interface import information_root, root_backward
from priorscope._network.kernel import Network
from priorscope._priors import interface
from priorscope._priors.fisher import (
    Fisher,
    determinant_backward,
    fill_jacobian,
    half_log_determinant,
)


class DefaultPrior(NamedTuple):
    precisions: Floats
    fisher: Fisher
    independence_limit: float  # the least det(ΓᵀΓ/n); zero switches the limit off
    shares: Floats  # (1, rows): each row's share of the n cases
    products: Floats  # (k + 1, k + 1)


@kernel
def basis_products(basis: Floats, shares: Floats, products: Floats) -> None:
    """The lower triangle of ΓᵀΓ/n."""
    for a in range(len(basis)):
        for b in range(a + 1):
            entry = fill(0.0)
            for i in range(0, basis.shape[1], LANES):
                entry += load(shares, 0, i) * load(basis, a, i) * load(basis, b, i)
            products[a, b] = total(entry)


@kernel
def fisher_log_prior(fisher: Fisher, network: Network, likelihood: Any, theta: Floats) -> float:
    information_root(likelihood, fisher.root)
    fill_jacobian(network, fisher.root, theta, fisher.jacobian)
    return half_log_determinant(fisher)


@implements(interface.weights_log_prior, DefaultPrior)
def _log_prior(prior: DefaultPrior, network: Network, likelihood: Any, theta: Floats) -> float:
    if prior.independence_limit > 0.0:
        size = len(network.basis)
        basis_products(network.basis, prior.shares, prior.products)
        if not cholesky(prior.products, size, 0.0):
            return -math.inf
        if 2.0 * log_diagonal(prior.products, size) < math.log(prior.independence_limit):
            return -math.inf
    if len(prior.fisher.blocks) == 0:
        return 0.0
    return fisher_log_prior(prior.fisher, network, likelihood, theta)


@implements(interface.prior_backward, DefaultPrior)
def _backward(
    prior: DefaultPrior, network: Network, likelihood: Any, theta: Floats, gradient: Floats
) -> None:
    if len(prior.fisher.blocks) > 0:
        determinant_backward(prior.fisher, network, theta, gradient)
        root_backward(likelihood, prior.fisher.elasticity, network.output_gradient)

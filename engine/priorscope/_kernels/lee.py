"""The posterior of Lee's classification network under a prior made of Fisher determinants."""

import math
from typing import NamedTuple

from priorscope._arrays import Floats
from priorscope._kernels import target as interface
from priorscope._kernels.fisher import (
    Fisher,
    determinant_backward,
    fill_jacobian,
    half_log_determinant,
)
from priorscope._kernels.jit import implements, kernel
from priorscope._kernels.lanes import LANES, fill, load, total
from priorscope._kernels.linalg import cholesky, dot, log_diagonal
from priorscope._kernels.network import Network, backward, clear_gradient, forward
from priorscope._kernels.refit import StandIn, learn_stand_in
from priorscope._kernels.region import Region, bounce, extent
from priorscope._kernels.softmax import (
    Softmax,
    softmax_expansion,
    softmax_log_likelihood,
    softmax_root,
    softmax_root_backward,
    softmax_score,
)


class LeeTarget(NamedTuple):
    network: Network
    softmax: Softmax
    fisher: Fisher
    region: Region
    independence_limit: float  # the least det(ΓᵀΓ/n); zero switches the limit off
    basis_products: Floats  # (k + 1, k + 1)


@kernel
def log_basis_determinant(basis: Floats, totals: Floats, products: Floats) -> float:
    """log det(ΓᵀΓ/n), counting each merged row as often as it occurs."""
    cases = dot(totals, 0, basis, 0)
    for a in range(len(basis)):
        for b in range(a + 1):
            entry = fill(0.0)
            for i in range(0, basis.shape[1], LANES):
                entry += load(totals, 0, i) * load(basis, a, i) * load(basis, b, i)
            products[a, b] = total(entry) / cases
    if not cholesky(products, len(basis), 0.0):
        return -math.inf
    return 2.0 * log_diagonal(products, len(basis))


@implements(interface.log_likelihood, LeeTarget)
def _log_likelihood(target: LeeTarget, theta: Floats) -> float:
    if not extent(target.region, theta) < target.region.bound:
        return -math.inf
    forward(target.network, theta)
    return softmax_log_likelihood(target.softmax, target.network.outputs)


@implements(interface.log_prior, LeeTarget)
def _log_prior(target: LeeTarget, theta: Floats) -> float:
    network, softmax, fisher, _, limit, products = target
    if limit > 0 and log_basis_determinant(network.basis, softmax.totals, products) < math.log(
        limit
    ):
        return -math.inf
    if len(fisher.blocks) == 0:
        return 0.0
    softmax_root(softmax, fisher.root)
    fill_jacobian(network, fisher.root, theta, fisher.jacobian)
    return half_log_determinant(fisher)


@implements(interface.posterior_gradient, LeeTarget)
def _posterior_gradient(target: LeeTarget, theta: Floats, gradient: Floats) -> None:
    network, softmax, fisher = target.network, target.softmax, target.fisher
    clear_gradient(network, gradient)
    softmax_score(softmax, network.output_gradient)
    if len(fisher.blocks) > 0:
        determinant_backward(fisher, network, theta, gradient)
        softmax_root_backward(softmax, fisher.elasticity, network.output_gradient)
    backward(network, theta, gradient)


@implements(interface.drift, LeeTarget)
def _drift(target: LeeTarget, theta: Floats, velocity: Floats, time: float) -> bool:
    return bounce(target.region, theta, velocity, time)


@implements(learn_stand_in, LeeTarget)
def _learn_stand_in(target: LeeTarget, stand_in: StandIn, rate: float) -> None:
    logits = target.network.outputs
    softmax_expansion(target.softmax, logits, stand_in.curvature, stand_in.pull, rate)

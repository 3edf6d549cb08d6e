"""The Berger-Bernardo prior: ½ log det I_ββ − log Z(γ) + ½ E(γ).

Z(γ) = ∫ √det I_ββ dβ over the region, and E(γ) is the mean, under that density, of the log
determinant of the Schur complement I_γγ − I_γβ I_ββ⁻¹ I_βγ, which is log det I − log det I_ββ.

Both come from importance sampling at fixed quasi-random points, so the density is a deterministic
function. The integrand's mass is spread over all scales of the logits, so the proposal is an equal
mixture of Gaussians. Level l has precision (ΓᵀΓ/n)/s_l² + ridge between units, and treats all
classes alike.
"""

import math
from typing import Any, NamedTuple

from priorscope._arrays import Floats, Ints
from priorscope._compiled import cholesky, copy, entry_point, implements, kernel, log_diagonal
from priorscope._functions.network import Network, Region, extent, forward, update_basis
from priorscope._likelihoods import Softmax, output_log_likelihood
from priorscope._priors.fisher import Fisher
from priorscope._priors.interface import prior_backward, set_accuracy, weights_log_prior
from priorscope._priors.truncated import TruncatedKernel, basis_products, fisher_log_prior

LOG_Z, EXPECTATION = 0, 1
_ROUGH_POINTS = 32


class Integral(NamedTuple):
    network: Network
    softmax: Softmax
    outputs_block: Fisher
    whole: Fisher
    region: Region
    shares: Floats  # (1, rows)
    normals: Floats  # (points, k + 1, m), correlated across classes; point i has level i mod L
    logit_scales: Floats  # (L,): s_l
    factors: Floats  # (L + 1, k + 1, k + 1): each level's Cholesky factor, then ΓᵀΓ/n
    log_heights: Floats  # (L,): each level's log density at zero
    theta: Floats
    result: Floats  # log Z and E


class ReferenceKernel(NamedTuple):
    precisions: Floats
    base: TruncatedKernel  # ½ log det I_ββ
    integral: Integral
    points: Ints  # (1,): how many points are in use; zero leaves the integrals out
    remembered: Floats  # (2, γ + 2): the last two γ integrated, with their points and values


@kernel
def _fit_levels(integral: Integral) -> None:
    factors, size = integral.factors, len(integral.network.basis)
    outputs = len(integral.network.outputs)
    basis_products(integral.network.basis, integral.shares, factors[-1])
    ridge = 4.0 / integral.region.bound**2
    # Classes have covariance (I + 11ᵀ)/2, whose determinant is (m + 1)/2^m.
    class_term = math.log(outputs + 1.0) + outputs * math.log(math.pi)
    for level, scale in enumerate(integral.logit_scales):
        for a in range(size):
            for b in range(a + 1):
                factors[level, a, b] = factors[-1, a, b] / scale**2 + (ridge if a == b else 0.0)
        cholesky(factors[level], size, 0.0)
        height = outputs * log_diagonal(factors[level], size) - 0.5 * size * class_term
        integral.log_heights[level] = height


@kernel
def _place_point(integral: Integral, point: int, beta: Floats) -> None:
    _, size, outputs = integral.normals.shape
    factor = integral.factors[point % len(integral.logit_scales)]
    for a in range(size - 1, -1, -1):
        for g in range(outputs):
            entry = integral.normals[point, a, g]
            for b in range(a + 1, size):
                entry -= factor[b, a] * beta[b * outputs + g]
            beta[a * outputs + g] = entry / factor[a, a]


@kernel
def _log_proposal(integral: Integral, beta: Floats) -> float:
    _, size, outputs = integral.normals.shape
    density = 0.0
    for level, log_height in enumerate(integral.log_heights):
        exponent = 0.0
        for a in range(size):
            squares = summed = 0.0
            for g in range(outputs):
                whitened = 0.0
                for b in range(a, size):
                    whitened += integral.factors[level, b, a] * beta[b * outputs + g]
                squares, summed = squares + whitened * whitened, summed + whitened
            exponent += squares - summed * summed / (outputs + 1.0)
        density += math.exp(log_height - exponent)
    return math.log(density / len(integral.log_heights))


@kernel
def _integrate(integral: Integral, weights: Floats, points: int) -> None:
    network, softmax, theta = integral.network, integral.softmax, integral.theta
    beta = theta[integral.region.beta_start :]
    copy(weights, theta)
    update_basis(network, theta)
    _fit_levels(integral)
    shift, mass, weighted = -math.inf, 0.0, 0.0
    for point in range(points):
        _place_point(integral, point, beta)
        if not extent(integral.region, theta) < integral.region.bound:
            continue
        forward(network, theta)
        output_log_likelihood(softmax, network.outputs)
        half_outputs = fisher_log_prior(integral.outputs_block, network, softmax, theta)
        log_weight = half_outputs - _log_proposal(integral, beta)
        if not log_weight > shift - 12.0:  # too light to matter, so spare its larger determinant
            continue
        half_whole = fisher_log_prior(integral.whole, network, softmax, theta)
        if half_whole == -math.inf:
            continue
        if log_weight > shift:
            shrink, shift = math.exp(shift - log_weight), log_weight
            mass, weighted = mass * shrink, weighted * shrink
        mass += math.exp(log_weight - shift)
        weighted += math.exp(log_weight - shift) * 2.0 * (half_whole - half_outputs)
    integral.result[LOG_Z] = shift + math.log(mass / points)
    integral.result[EXPECTATION] = weighted / mass


@entry_point
def integrate(integral: Integral, draws: Floats, results: Floats) -> None:
    """log Z and E at each draw's γ. E is NaN where the information is singular throughout."""
    for index in range(len(draws)):
        _integrate(integral, draws[index], len(integral.normals))
        copy(integral.result, results[index])


@kernel
def _integral_term(prior: ReferenceKernel, theta: Floats) -> float:
    """½ E − log Z. Moves of β find it remembered, even after a rejected move of γ."""
    size, memory = prior.integral.region.beta_start, prior.remembered
    for _ in range(2):
        matches = memory[0, size] == prior.points[0]
        for index in range(size):
            matches &= memory[0, index] == theta[index]
        if matches:
            return memory[0, size + 1]
        for index in range(size + 2):
            memory[0, index], memory[1, index] = memory[1, index], memory[0, index]
    _integrate(prior.integral, theta, prior.points[0])
    term = 0.5 * prior.integral.result[EXPECTATION] - prior.integral.result[LOG_Z]
    copy(theta[:size], memory[1])
    memory[1, size], memory[1, size + 1] = prior.points[0], -math.inf if math.isnan(term) else term
    return memory[1, size + 1]


@implements(weights_log_prior, ReferenceKernel)
def _log_prior(prior: ReferenceKernel, likelihood: Any, theta: Floats) -> float:
    result = weights_log_prior(prior.base, likelihood, theta)
    if prior.points[0] == 0 or result == -math.inf:
        return result
    return result + _integral_term(prior, theta)


@implements(prior_backward, ReferenceKernel)
def _backward(prior: ReferenceKernel, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    """The integrals are left out. HMC stays exact with any force that depends on θ alone."""
    prior_backward(prior.base, likelihood, theta, gradient)


@implements(set_accuracy, ReferenceKernel)
def _set_accuracy(prior: ReferenceKernel, accuracy: int) -> None:
    prior.points[0] = (0, _ROUGH_POINTS, len(prior.integral.normals))[accuracy]

"""Laplace input and output weights, the Bayesian counterpart of the lasso, with Gaussian biases."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._compiled import implements
from priorscope._functions.network import Network
from priorscope._priors.gaussian import Gaussian
from priorscope._priors.interface import draw_weights, prior_backward, weights_log_prior

_NEAR_ZERO = 1e-8  # as a share of a weight's scale


class Laplace(Gaussian):
    """It has the Gaussian prior's slots, and each width is still a standard deviation."""

    title = "Laplace"
    colour = "#E0566B"
    formula = "π(w) ∝ exp(−√2 |w| / scale), with fixed scales"
    meaning = "The lasso's prior: many weights are near zero, and a few may be large."
    caveat = "Unlike the lasso's estimate, no draw has a weight of exactly zero."
    has_kinks = True

    def curvature(self, kernel: "LaplaceKernel", weights: Floats) -> Floats:
        """That of the Gaussian which touches the density at these weights."""
        touching = kernel.rates / np.maximum(abs(weights), _NEAR_ZERO / kernel.rates)
        return np.diag(np.where(kernel.is_bias, kernel.precisions, touching))

    def kernel(self, network: Network, state: Floats, rng: Generator) -> "LaplaceKernel":
        precisions = super().kernel(network, state, rng).precisions
        return LaplaceKernel(precisions, np.sqrt(2 * precisions), self.layout.is_bias)


class LaplaceKernel(NamedTuple):
    precisions: Floats  # (d,): 1/width²
    rates: Floats  # (d,): √2/width
    is_bias: Flags  # (d,)


@implements(weights_log_prior, LaplaceKernel)
def _log_prior(prior: LaplaceKernel, likelihood: Any, theta: Floats) -> float:
    result = 0.0
    for index, weight in enumerate(theta):
        if prior.is_bias[index]:
            result -= 0.5 * prior.precisions[index] * weight * weight
        else:
            result -= prior.rates[index] * abs(weight)
    return result


@implements(prior_backward, LaplaceKernel)
def _backward(prior: LaplaceKernel, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    for index, weight in enumerate(theta):
        if prior.is_bias[index]:
            gradient[index] -= prior.precisions[index] * weight
        else:
            gradient[index] -= math.copysign(prior.rates[index], weight)


@implements(draw_weights, LaplaceKernel)
def _draw(prior: LaplaceKernel, theta: Floats, rng: Generator) -> None:
    for index in range(len(theta)):
        if prior.is_bias[index]:
            theta[index] = rng.standard_normal() / math.sqrt(prior.precisions[index])
        else:
            size = rng.standard_exponential() / prior.rates[index]
            theta[index] = size if rng.random() < 0.5 else -size

"""Student-t input and output weights, with Gaussian biases."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._compiled import implements
from priorscope._functions.network import Network
from priorscope._priors.gaussian import Gaussian
from priorscope._priors.interface import draw_weights, prior_backward, weights_log_prior
from priorscope._settings import Width


class StudentT(Gaussian):
    title = "Student-t"
    colour = "#A0785A"
    formula = "w / scale ~ t with ν degrees of freedom"
    meaning = "Heavy tails: most weights are small, and a few can be very large."
    caveat = (
        "With ν under 2, a few units carry the curve however many there are, so a wide network "
        "does not become a Gaussian process."
    )
    settings_used = (*Gaussian.settings_used, "weight_dof")

    def width(self, slot: str, sources: int) -> Width:
        """Weights without a variance must shrink faster, or their sum would have no limit."""
        width, dof = super().width(slot, sources), self.settings.weight_dof
        return width if dof > 2 else Width(replace(width, subgroup_dof=dof).for_sources(sources))

    def curvature(self, kernel: "StudentKernel", weights: Floats) -> Floats:
        """That of the Gaussian which touches the density at these weights."""
        shares = (kernel.dof + 1) / (kernel.dof + kernel.precisions * weights**2)
        return np.diag(kernel.precisions * np.where(kernel.is_bias, 1.0, shares))

    def kernel(self, network: Network, state: Floats, rng: Generator) -> "StudentKernel":
        precisions = super().kernel(network, state, rng).precisions
        return StudentKernel(precisions, self.settings.weight_dof, self.layout.is_bias)


class StudentKernel(NamedTuple):
    precisions: Floats  # (d,): 1/width²
    dof: float
    is_bias: Flags  # (d,)


@implements(weights_log_prior, StudentKernel)
def _log_prior(prior: StudentKernel, likelihood: Any, theta: Floats) -> float:
    result = 0.0
    for index, weight in enumerate(theta):
        square = prior.precisions[index] * weight * weight
        if not prior.is_bias[index]:
            square = (prior.dof + 1.0) * math.log1p(square / prior.dof)
        result -= 0.5 * square
    return result


@implements(prior_backward, StudentKernel)
def _backward(prior: StudentKernel, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    for index, weight in enumerate(theta):
        pull = prior.precisions[index] * weight
        if not prior.is_bias[index]:
            pull *= (prior.dof + 1.0) / (prior.dof + pull * weight)
        gradient[index] -= pull


@implements(draw_weights, StudentKernel)
def _draw(prior: StudentKernel, theta: Floats, rng: Generator) -> None:
    for index, precision in enumerate(prior.precisions):
        standard = rng.standard_normal() if prior.is_bias[index] else rng.standard_t(prior.dof)
        theta[index] = standard / math.sqrt(precision)

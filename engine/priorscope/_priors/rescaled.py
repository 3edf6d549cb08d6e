"""A prior with no hyperparameters, whose weights are each multiplied by a gain."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import Indirect, implements, indirect
from priorscope._priors.interface import draw_weights, prior_backward, weights_log_prior


class Rescaled(NamedTuple):
    precisions: Floats  # (d,)
    plain: Indirect  # the prior of the weights before their gains
    gains: Floats  # (d,)
    weights: Floats  # (d,): the θ last evaluated, before its gains
    gradient: Floats  # (d,)


def rescaled(plain: Any, gains: Floats) -> Rescaled:
    weights, gradient = np.zeros((2, len(gains)))
    return Rescaled(plain.precisions / gains**2, indirect(plain), gains, weights, gradient)


@implements(weights_log_prior, Rescaled)
def _log_prior(prior: Rescaled, likelihood: Any, theta: Floats) -> float:
    for index, gain in enumerate(prior.gains):
        prior.weights[index] = theta[index] / gain
        prior.gradient[index] = 0.0
    return weights_log_prior(prior.plain, likelihood, prior.weights)


@implements(prior_backward, Rescaled)
def _backward(prior: Rescaled, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    prior_backward(prior.plain, likelihood, prior.weights, prior.gradient)
    for index, gain in enumerate(prior.gains):
        gradient[index] += prior.gradient[index] / gain
        prior.gradient[index] = 0.0


@implements(draw_weights, Rescaled)
def _draw(prior: Rescaled, theta: Floats, rng: Generator) -> None:
    draw_weights(prior.plain, theta, rng)
    for index, gain in enumerate(prior.gains):
        theta[index] *= gain

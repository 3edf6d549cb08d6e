"""Densities and predictions for Python to call, many points at a time."""

import math
from typing import Any

from priorscope._arrays import Floats
from priorscope._compiled.jit import entry_point
from priorscope._likelihoods.classification import Softmax
from priorscope._likelihoods.interface import output_log_likelihood
from priorscope._network.kernel import Network, forward
from priorscope._samplers.target import log_likelihood, log_prior, posterior_gradient


@entry_point
def evaluate(target: Any, points: Floats, terms: Floats, gradients: Floats) -> None:
    """Write each point's (log-likelihood, log prior), and its gradient where both are finite."""
    for index in range(len(points)):
        theta = points[index]
        terms[index, 0] = log_likelihood(target, theta)
        terms[index, 1] = log_prior(target, theta) if terms[index, 0] > -math.inf else -math.inf
        if terms[index, 1] > -math.inf:
            posterior_gradient(target, theta, gradients[index])


@entry_point
def class_probabilities(network: Network, softmax: Softmax, draws: Floats, result: Floats) -> None:
    """Fill result, of shape (rows, classes, draws)."""
    rows, classes, _ = result.shape
    for draw in range(len(draws)):
        forward(network, draws[draw])
        output_log_likelihood(softmax, network.outputs)
        for row in range(rows):
            for g in range(classes):
                result[row, g, draw] = softmax.probabilities[g, row]


@entry_point
def network_outputs(network: Network, draws: Floats, result: Floats) -> None:
    """Fill result, of shape (rows, outputs, draws)."""
    rows, outputs, _ = result.shape
    for draw in range(len(draws)):
        forward(network, draws[draw])
        for row in range(rows):
            for g in range(outputs):
                result[row, g, draw] = network.outputs[g, row]

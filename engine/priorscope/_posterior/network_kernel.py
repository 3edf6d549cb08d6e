"""The posterior of a network: any likelihood, raised to a power, under any prior on its weights."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import Indirect, copy, entry_point, implements, indirect, kernel
from priorscope._functions.network import (
    Network,
    Region,
    backward,
    body_size,
    bounce,
    extent,
    forward,
    layer_count,
    unit_count,
    unit_span,
)
from priorscope._likelihoods import (
    draw_likelihood,
    output_log_likelihood,
    output_score,
    typical_curvature,
    update_likelihood,
)
from priorscope._posterior.network_beliefs import (
    NoBeliefs,
    add_interval_gradient,
    add_wall_gradient,
    depth_in_walls,
    log_belief,
    tighten_walls,
)
from priorscope._posterior.target import (
    draw_from_prior,
    drift,
    heuristic_scales,
    log_likelihood,
    log_prior,
    note_visit,
    posterior_gradient,
    record,
    tighten,
    update_hyperparameters,
    wall_depth,
    wall_gradient,
)
from priorscope._posterior.trail import Trail, keep_point, keep_push, keep_visit, new_trail
from priorscope._priors import draw_weights, prior_backward, update_widths, weights_log_prior


class NetworkTarget(NamedTuple):
    network: Network
    likelihood: Indirect
    prior: Indirect
    precisions: Floats  # the prior's, which shape proposals
    region: Region
    weight: float  # of the data: the power of the likelihood
    hyperparameters: Floats  # the prior's and the likelihood's state are views of this
    beliefs: Indirect
    sees_rows: bool  # False spares a prior alone every pass over the training rows
    held: Ints  # the weights that stay at zero
    trail: Trail


def link_target(
    network: Network, likelihood: Any, prior: Any, region: Region, weight: float, state: Floats
) -> NetworkTarget:
    return NetworkTarget(
        network=network,
        likelihood=indirect(likelihood),
        prior=indirect(prior),
        precisions=prior.precisions,
        region=region,
        weight=weight,
        hyperparameters=state,
        beliefs=indirect(NoBeliefs()),
        sees_rows=True,
        held=np.zeros(0, dtype=np.int64),
        trail=new_trail(0, 0),
    )


@kernel
def hold(target: NetworkTarget, vector: Floats) -> None:
    """Clear the entries of the weights that stay at zero."""
    for index in target.held:
        vector[index] = 0.0


@implements(log_likelihood, NetworkTarget)
def _log_likelihood(target: NetworkTarget, theta: Floats) -> float:
    keep_point(target.trail, theta)
    if not extent(target.region, theta) < target.region.bound:
        return -math.inf
    if not target.sees_rows:
        return 0.0
    forward(target.network, theta)
    return target.weight * output_log_likelihood(target.likelihood, target.network.outputs)


@implements(log_prior, NetworkTarget)
def _log_prior(target: NetworkTarget, theta: Floats) -> float:
    of_weights = weights_log_prior(target.prior, target.likelihood, theta)
    return of_weights + log_belief(target.beliefs, theta) if of_weights > -math.inf else -math.inf


@implements(posterior_gradient, NetworkTarget)
def _posterior_gradient(target: NetworkTarget, theta: Floats, gradient: Floats) -> None:
    network = target.network
    for index in range(len(gradient)):
        gradient[index] = 0.0
    if target.sees_rows:
        output_score(target.likelihood, network.outputs, target.weight, network.output_gradient)
    prior_backward(target.prior, target.likelihood, theta, gradient)
    if target.sees_rows:
        backward(network, gradient)
    add_interval_gradient(target.beliefs, gradient)
    hold(target, gradient)


@implements(wall_depth, NetworkTarget)
def _wall_depth(target: NetworkTarget) -> float:
    return depth_in_walls(target.beliefs)


@implements(wall_gradient, NetworkTarget)
def _wall_gradient(target: NetworkTarget, theta: Floats, gradient: Floats) -> None:
    for index in range(len(gradient)):
        gradient[index] = 0.0
    add_wall_gradient(target.beliefs, gradient)
    hold(target, gradient)


@implements(tighten, NetworkTarget)
def _tighten(target: NetworkTarget, age: int) -> bool:
    return tighten_walls(target.beliefs, age)


@implements(drift, NetworkTarget)
def _drift(target: NetworkTarget, theta: Floats, velocity: Floats, time: float) -> bool:
    keep_push(target.trail, velocity, time)
    return bounce(target.region, theta, velocity, time)


@implements(note_visit, NetworkTarget)
def _note_visit(target: NetworkTarget, visit: int) -> None:
    keep_visit(target.trail, visit)


@implements(update_hyperparameters, NetworkTarget)
def _update_hyperparameters(target: NetworkTarget, theta: Floats, rng: Generator) -> None:
    forward(target.network, theta)
    update_widths(target.prior, theta, rng)
    update_likelihood(target.likelihood, target.network.outputs, target.weight, rng)


@implements(draw_from_prior, NetworkTarget)
def _draw_from_prior(target: NetworkTarget, theta: Floats, rng: Generator) -> float:
    draw_weights(target.prior, theta, rng)
    hold(target, theta)
    draw_likelihood(target.likelihood, rng)
    return log_belief(target.beliefs, theta)


@entry_point
def exact_parameters(
    target: NetworkTarget, weights: int, draws: Floats, log_factors: Floats, rng: Generator
) -> None:
    """Fill each draw's parameters from the prior alone, and note the beliefs' factor for it."""
    for place in range(len(draws)):
        draw = draws[place]
        log_factors[place] = draw_from_prior(target, draw[:weights], rng)
        copy(target.hyperparameters, draw[weights:])


@implements(record, NetworkTarget)
def _record(target: NetworkTarget, theta: Floats, draw: Floats) -> float:
    copy(theta, draw)
    copy(target.hyperparameters, draw[len(theta) :])
    forward(target.network, theta)
    return output_log_likelihood(target.likelihood, target.network.outputs)


@kernel
def _fill_reaches(network: Network, precisions: Floats, reaches: Floats) -> None:
    """For each of the body's weights, the outputs' summed prior variance for a unit change in z."""
    outputs = len(network.outputs)
    last = layer_count(network) - 1
    for layer in range(last, -1, -1):
        for j in range(unit_count(network)):
            reach = 0.0
            if layer == last:
                reach = outputs / precisions[body_size(network) + (j + 1) * outputs]
            else:
                for fed in range(unit_count(network)):
                    bias = unit_span(network, layer + 1, fed).start
                    reach += reaches[bias] / precisions[bias + j + 1]
            span = unit_span(network, layer, j)
            for index in range(span.start, span.stop):
                reaches[index] = reach


@implements(heuristic_scales, NetworkTarget)
def _heuristic_scales(target: NetworkTarget, scales: Floats) -> None:
    """Neal's 1/√curvature. It takes hidden units as 1 and weights at their prior widths."""
    network = target.network
    precisions = target.precisions
    hidden, width = network.gamma.shape
    outputs, rows = network.outputs.shape
    _fill_reaches(network, precisions, scales)
    for index in range(body_size(network), len(scales)):
        scales[index] = 1.0
    for h in range(width):
        curvature = 0.0
        for row in range(rows):
            curvature += typical_curvature(target.likelihood, row) * network.inputs[h, row] ** 2
        curvature *= target.weight
        for index in range(h, hidden * width, width):
            scales[index] *= curvature
        # Input 0 is the constant 1, which stands for every unit.
        after_gamma = range(hidden * width, len(scales) if h == 0 else 0)
        for index in after_gamma if hidden else range(h * outputs, (h + 1) * outputs):
            scales[index] *= curvature
    for index, precision in enumerate(precisions):
        scales[index] = 1.0 / math.sqrt(scales[index] + precision)

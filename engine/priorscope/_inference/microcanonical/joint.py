"""The density on which the dynamics move: one network, or two if the noise varies.

Its coordinates are non-centred: each weight over its prior's scale, and then the scales themselves.
So a layer's weights can grow or shrink together, without passing through the neck of a funnel.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import kernel, outlined
from priorscope._functions.network import (
    SingleNetwork,
    new_single_network,
    single_backward,
    single_forward,
)
from priorscope._likelihoods import output_log_likelihood, output_score, update_likelihood
from priorscope._posterior import (
    NetworkTarget,
    add_interval_gradient,
    log_belief,
    wall_depth,
    wall_gradient,
)
from priorscope._priors import WeightPrior, coordinates_backward, place_weights


class Part(NamedTuple):
    """One network. Of its target's own network, only the outputs and their gradient are used."""

    target: NetworkTarget
    network: SingleNetwork
    theta: Floats
    spreads: Floats  # each weight over its coordinate
    pulls: Floats  # the gradient in θ
    size: int  # of its coordinates


class Joint(NamedTuple):
    curve: Part
    noise: Part  # the curve again, if the noise has no network, so that one compilation serves
    has_noise: bool


def new_part(target: NetworkTarget, prior: WeightPrior, theta: Floats) -> Part:
    network = new_single_network(prior.inputs, prior.layout, prior.activation)
    spreads = target.precisions**-0.5
    return Part(target, network, theta, spreads, np.zeros(len(theta)), prior.coordinate_count)


@outlined
def _place(part: Part, coordinates: Floats) -> float:
    target = part.target
    return place_weights(target.prior, target.likelihood, coordinates, part.spreads, part.theta)


@outlined
def _forward(part: Part, coordinates: Floats) -> float:
    log_prior = _place(part, coordinates)
    single_forward(part.network, part.theta, part.target.network.outputs)
    return log_prior


@outlined
def _backward(part: Part, force: Floats) -> None:
    target = part.target
    to_outputs = target.network.output_gradient
    output_score(target.likelihood, target.network.outputs, target.weight, to_outputs)
    single_backward(part.network, to_outputs, part.pulls)
    add_interval_gradient(target.beliefs, part.pulls)
    coordinates_backward(
        target.prior, target.likelihood, part.spreads, part.theta, part.pulls, force
    )


@outlined
def _update_likelihood(part: Part, rng: Generator) -> None:
    target = part.target
    update_likelihood(target.likelihood, target.network.outputs, target.weight, rng)


@outlined
def evaluate_joint(joint: Joint, position: Floats, force: Floats, rng: Generator) -> float:
    """Return the log density and write its gradient, both without the walls of any beliefs."""
    curve = joint.curve
    target = curve.target
    density = _forward(curve, position)
    density += log_belief(target.beliefs, curve.theta) + wall_depth(target)
    if joint.has_noise:  # whose updates draw nothing: each tells the other where its network stands
        density += _forward(joint.noise, position[curve.size :])
        _update_likelihood(curve, rng)
        _update_likelihood(joint.noise, rng)
        _backward(joint.noise, force[curve.size :])
    density += target.weight * output_log_likelihood(target.likelihood, target.network.outputs)
    _backward(curve, force)
    return density


@outlined
def gibbs_steps(joint: Joint, rng: Generator) -> None:
    """For what has no coordinates, such as σ, at the position last evaluated."""
    if not joint.has_noise:
        _update_likelihood(joint.curve, rng)


@kernel
def depth_at(joint: Joint, position: Floats) -> float:
    """How deep in the walls of any beliefs a position lies."""
    curve = joint.curve
    _place(curve, position)
    log_belief(curve.target.beliefs, curve.theta)
    return wall_depth(curve.target)


@outlined
def wall_normal(joint: Joint, scales: Floats, normal: Floats) -> float:
    """Write the gradient of minus the last depth, and return its squared length under `scales`.

    The walls push the weights alone, and leave the prior's scales.
    """
    curve = joint.curve
    wall_gradient(curve.target, curve.theta, curve.pulls)
    steepness = 0.0
    for index, pull in enumerate(curve.pulls):
        normal[index] = pull * curve.spreads[index]
        steepness += (normal[index] * scales[index]) ** 2
    return steepness

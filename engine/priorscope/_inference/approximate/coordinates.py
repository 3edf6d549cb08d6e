"""The density of all a model's parameters, in the coordinates to which a Gaussian is fitted.

They are unbounded and non-centred. First come the network's, with its prior's scales. Then come the
likelihood's own parameters or, if the noise varies, the coordinates of the network for log σ.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import copy, entry_point, outlined
from priorscope._functions.network import backward, forward
from priorscope._inference.approximate.confinement import (
    Confinement,
    confine,
    confined_backward,
    new_confinement,
    unconfined,
)
from priorscope._likelihoods import (
    output_log_likelihood,
    output_score,
    place_likelihood,
    update_likelihood,
)
from priorscope._posterior import (
    NetworkTarget,
    add_interval_gradient,
    add_wall_gradient,
    log_belief,
    wall_depth,
)
from priorscope._priors import (
    WeightPrior,
    coordinates_backward,
    place_weights,
    prior_backward,
    weights_log_prior,
)

_MARGIN = 0.02  # of its range, by which a weight starts inside any edge


class Part(NamedTuple):
    """One network."""

    target: NetworkTarget
    confinement: Confinement  # which serves only if the prior has no scales to learn
    theta: Floats
    spreads: Floats  # each weight over its coordinate
    pulls: Floats  # the gradient in θ
    size: int  # of its coordinates


class Joint(NamedTuple):
    curve: Part
    noise: Part  # the curve again, if the noise has no network, so that one compilation serves
    has_noise: bool


def new_part(target: NetworkTarget, prior: WeightPrior, theta: Floats) -> Part:
    spreads = target.precisions**-0.5
    confinement = new_confinement(prior, spreads)
    return Part(target, confinement, theta, spreads, np.zeros(len(theta)), prior.coordinate_count)


def coordinates_of(part: Part, prior: WeightPrior) -> Floats:
    """Those of its present weights and scales."""
    if prior.has_hyperparameters:
        return prior.coordinates_of(part.target.prior.kernel, part.theta)
    return unconfined(part.confinement, part.theta, _MARGIN)


@outlined
def _forward(part: Part, coordinates: Floats) -> float:
    target = part.target
    if part.size > len(part.theta):
        result = place_weights(
            target.prior, target.likelihood, coordinates, part.spreads, part.theta
        )
    else:
        result = confine(part.confinement, coordinates, part.theta)
    forward(target.network, part.theta)
    return result


@outlined
def _backward(part: Part, force: Floats) -> float:
    """After the likelihood. Returns the terms that `_forward` left: a fixed prior, and beliefs."""
    target = part.target
    network = target.network
    has_scales = part.size > len(part.theta)
    result = 0.0 if has_scales else weights_log_prior(target.prior, target.likelihood, part.theta)
    if not result > -math.inf:
        return -math.inf
    for index in range(len(part.pulls)):
        part.pulls[index] = 0.0
    output_score(target.likelihood, network.outputs, target.weight, network.output_gradient)
    if not has_scales:
        prior_backward(target.prior, target.likelihood, part.theta, part.pulls)
    backward(network, part.pulls)
    result += log_belief(target.beliefs, part.theta)
    add_interval_gradient(target.beliefs, part.pulls)
    if wall_depth(target) > 0.0:
        add_wall_gradient(target.beliefs, part.pulls)
    if has_scales:
        coordinates_backward(
            target.prior, target.likelihood, part.spreads, part.theta, part.pulls, force
        )
    else:
        confined_backward(part.confinement, part.theta, part.pulls, force)
    return result


@outlined
def joint_density(joint: Joint, point: Floats, force: Floats, rng: Generator) -> float:
    """Return the log density and write its gradient. Both are of no use unless it is finite."""
    curve = joint.curve
    target = curve.target
    outputs = target.network.outputs
    result = _forward(curve, point)
    rest = point[curve.size :]
    if joint.has_noise:  # whose updates draw nothing: each tells the other where its network stands
        of_noise = joint.noise.target
        result += _forward(joint.noise, rest)
        update_likelihood(target.likelihood, outputs, target.weight, rng)
        update_likelihood(of_noise.likelihood, of_noise.network.outputs, target.weight, rng)
        result += target.weight * output_log_likelihood(target.likelihood, outputs)
        result += _backward(joint.noise, force[curve.size :])
    else:
        result += place_likelihood(
            target.likelihood, rest, outputs, target.weight, force[curve.size :], rng
        )
    return result + _backward(curve, force)


@entry_point
def evaluate_points(
    joint: Joint, points: Floats, densities: Floats, forces: Floats, draws: Floats, rng: Generator
) -> None:
    """Write each point's log density and gradient, and the parameters of as many `draws` as fit."""
    theta = joint.curve.theta
    for index in range(len(points)):
        densities[index] = joint_density(joint, points[index], forces[index], rng)
        if index < len(draws):
            copy(theta, draws[index])
            copy(joint.curve.target.hyperparameters, draws[index, len(theta) :])

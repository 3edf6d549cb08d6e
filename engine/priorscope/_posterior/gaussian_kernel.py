"""Standard normal weights under beliefs, whose outputs are linear in them."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._beliefs import Term
from priorscope._compiled import clear, copy, implements, kernel, squared_length
from priorscope._posterior.believing import tighten_for
from priorscope._posterior.gathered_beliefs import (
    GatheredBeliefs,
    add_gathered_intervals,
    add_gathered_walls,
    gathered_beliefs,
    gathered_log_factor,
)
from priorscope._posterior.target import (
    log_likelihood,
    log_prior,
    posterior_gradient,
    record,
    tighten,
    update_hyperparameters,
    wall_depth,
    wall_gradient,
)


class GaussianTarget(NamedTuple):
    means: Floats  # (m, points)
    slopes: Floats  # (m, d, points)
    outputs: Floats  # (m, points)
    to_outputs: Floats  # (m, points)
    beliefs: GatheredBeliefs


def gaussian_target(
    terms: list[Term], places: Ints, means: Floats, slopes: Floats, classes: int
) -> GaussianTarget:
    """`means` is (points, m) and `slopes` (points, m, d), at the terms' `distinct_points`."""
    means = np.ascontiguousarray(means.T)
    beliefs = gathered_beliefs(terms, places, len(means), classes)
    slopes = np.ascontiguousarray(slopes.transpose(1, 2, 0))
    return GaussianTarget(means, slopes, np.zeros_like(means), np.zeros_like(means), beliefs)


@implements(log_likelihood, GaussianTarget)
def _log_likelihood(target: GaussianTarget, normals: Floats) -> float:
    return -0.5 * squared_length(normals)


@implements(log_prior, GaussianTarget)
def _log_prior(target: GaussianTarget, normals: Floats) -> float:
    for g in range(len(target.means)):
        outputs = target.outputs[g]
        copy(target.means[g], outputs)
        for index, normal in enumerate(normals):
            slopes = target.slopes[g, index]
            for point in range(len(outputs)):
                outputs[point] += slopes[point] * normal
    return gathered_log_factor(target.beliefs, target.outputs)


@kernel
def _carry_back(target: GaussianTarget, gradient: Floats) -> None:
    """Add `to_outputs` to a gradient in the weights, and clear it."""
    for g in range(len(target.means)):
        for point, pull in enumerate(target.to_outputs[g]):
            for index in range(len(gradient) if pull else 0):
                gradient[index] += pull * target.slopes[g, index, point]
    clear(target.to_outputs)


@implements(posterior_gradient, GaussianTarget)
def _posterior_gradient(target: GaussianTarget, normals: Floats, gradient: Floats) -> None:
    for index in range(len(gradient)):
        gradient[index] = -normals[index]
    add_gathered_intervals(target.beliefs, target.to_outputs)
    _carry_back(target, gradient)


@implements(wall_depth, GaussianTarget)
def _wall_depth(target: GaussianTarget) -> float:
    return float(target.beliefs.believing.depth[0])


@implements(wall_gradient, GaussianTarget)
def _wall_gradient(target: GaussianTarget, normals: Floats, gradient: Floats) -> None:
    for index in range(len(gradient)):
        gradient[index] = 0.0
    add_gathered_walls(target.beliefs, target.to_outputs)
    _carry_back(target, gradient)


@implements(tighten, GaussianTarget)
def _tighten(target: GaussianTarget, age: int) -> bool:
    return tighten_for(target.beliefs.believing, age)


@implements(update_hyperparameters, GaussianTarget)
def _update_nothing(target: GaussianTarget, normals: Floats, rng: Generator) -> None:
    pass


@implements(record, GaussianTarget)
def _record(target: GaussianTarget, normals: Floats, draw: Floats) -> float:
    copy(normals, draw)
    return 0.0

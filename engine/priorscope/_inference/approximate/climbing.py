"""L-BFGS up a network's log posterior, with its scales and noise held still.

SciPy's takes twenty times as long for each step as a small network's gradient does, and cannot
start from a guess at the Hessian. See Nocedal and Wright (2006), algorithm 7.4.
"""

import math
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled import copy, entry_point, kernel, outlined
from priorscope._inference.approximate.fences import Fences, add_barrier
from priorscope._posterior import (
    NetworkTarget,
    log_likelihood,
    log_prior,
    posterior_gradient,
    wall_depth,
    wall_gradient,
)

_MEMORY = 20  # steps
_MOST_TRIES = 30  # along one direction
_LEAST_SHARE = 1e-4  # of the gain that the slope promises
_LEAST_GAIN = 1e-9


class Climber(NamedTuple):
    theta: Floats
    gradient: Floats
    tried: Floats
    tried_gradient: Floats
    direction: Floats
    spare: Floats
    moves: Floats  # (memory, d): the last changes of θ
    falls: Floats  # (memory, d): what each took from the gradient
    bends: Floats  # (memory,): move · fall
    shares: Floats  # (memory,)


def new_climber(theta: Floats) -> Climber:
    """It moves `theta` itself."""
    vectors = np.zeros((5, len(theta)))
    return Climber(theta, *vectors, *np.zeros((2, _MEMORY, len(theta))), *np.zeros((2, _MEMORY)))


@outlined
def log_posterior(target: NetworkTarget, theta: Floats, gradient: Floats, spare: Floats) -> float:
    """With any beliefs' walls. It writes the gradient too, unless it returns −∞."""
    result = log_likelihood(target, theta)
    if result > -math.inf:
        result += log_prior(target, theta)
    if not result > -math.inf:
        return -math.inf
    posterior_gradient(target, theta, gradient)
    if wall_depth(target) > 0.0:
        wall_gradient(target, theta, spare)
        _add_multiple(gradient, 1.0, spare)
    return result


@entry_point
def log_posteriors(
    target: NetworkTarget, points: Floats, heights: Floats, gradients: Floats
) -> None:
    """`log_posterior` at each point. `gradients` needs one more row, to work in."""
    for index in range(len(points)):
        heights[index] = log_posterior(target, points[index], gradients[index], gradients[-1])


@kernel
def _dot(left: Floats, right: Floats) -> float:
    result = 0.0
    for index in range(len(left)):
        result += left[index] * right[index]
    return result


@kernel
def _add_multiple(vector: Floats, factor: float, other: Floats) -> None:
    for index in range(len(vector)):
        vector[index] += factor * other[index]


@outlined
def _choose_direction(climber: Climber, covariance: Floats, scale: float, known: int) -> None:
    """The inverse Hessian times the gradient. It is scale × `covariance`, mended by known moves."""
    remembered = range(max(known - _MEMORY, 0), known)
    copy(climber.gradient, climber.spare)
    for move in range(remembered.stop - 1, remembered.start - 1, -1):
        at = move % _MEMORY
        climber.shares[at] = _dot(climber.moves[at], climber.spare) / climber.bends[at]
        _add_multiple(climber.spare, -climber.shares[at], climber.falls[at])
    for index in range(len(covariance)):
        climber.direction[index] = 0.0
    for index in range(len(covariance)):
        _add_multiple(climber.direction, scale * climber.spare[index], covariance[index])
    for move in remembered:
        at = move % _MEMORY
        share = _dot(climber.falls[at], climber.direction) / climber.bends[at]
        _add_multiple(climber.direction, climber.shares[at] - share, climber.moves[at])


@kernel
def _try(climber: Climber, target: NetworkTarget, fences: Fences, length: float) -> float:
    copy(climber.theta, climber.tried)
    _add_multiple(climber.tried, length, climber.direction)
    height = log_posterior(target, climber.tried, climber.tried_gradient, climber.spare)
    return height + add_barrier(fences, climber.tried, climber.tried_gradient)


@kernel
def _take(climber: Climber, at: int) -> bool:
    """Move to the point last tried. Returns whether the move is worth remembering."""
    bend = 0.0
    for index in range(len(climber.theta)):
        move = climber.tried[index] - climber.theta[index]
        bend += move * (climber.gradient[index] - climber.tried_gradient[index])
    if bend > 0.0:
        climber.bends[at] = bend
        for index in range(len(climber.theta)):
            climber.moves[at, index] = climber.tried[index] - climber.theta[index]
            climber.falls[at, index] = climber.gradient[index] - climber.tried_gradient[index]
    copy(climber.tried, climber.theta)
    copy(climber.tried_gradient, climber.gradient)
    return bend > 0.0


@entry_point
def climb(
    climber: Climber, target: NetworkTarget, fences: Fences, covariance: Floats, steps: int
) -> float:
    """Take up to so many steps, and return the log posterior, without the barrier.

    `covariance` is a guess at the inverse of minus the Hessian. The target ends evaluated at θ.
    """
    height = log_posterior(target, climber.theta, climber.gradient, climber.spare)
    height += add_barrier(fences, climber.theta, climber.gradient)
    known = 0
    scale = 1.0
    for _ in range(steps):
        _choose_direction(climber, covariance, scale, known)
        slope = _dot(climber.gradient, climber.direction)
        if not slope > _LEAST_GAIN:
            break
        length = 1.0
        gain = 0.0
        for _ in range(_MOST_TRIES):
            gain = _try(climber, target, fences, length) - height
            if gain >= _LEAST_SHARE * length * slope:
                break
            # The top of the parabola through what is known, within reason.
            share = 0.5 * length * slope / (length * slope - gain)
            length *= share if share > 0.2 else 0.2
        if not gain > 0.0:
            break
        height += gain
        scale = scale if known else scale * length
        known += _take(climber, known % _MEMORY)
    return log_posterior(target, climber.theta, climber.gradient, climber.spare)

"""What a method of inference may ask of a posterior's kernel, which is called its target.

The first three evaluations share a workspace, so call them in this order and at one θ. A move that
needs no gradient, or rejects on the likelihood alone, stops early and saves the rest.
"""

import math
from typing import Any

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import entry_point, method


@method
def log_likelihood(target: Any, theta: Floats) -> float:
    """The log-likelihood times the weight of the data, or −∞ outside the support."""
    raise NotImplementedError


@method
def log_prior(target: Any, theta: Floats) -> float:
    """The log prior density, with the factor of any beliefs, up to a constant."""
    raise NotImplementedError


@method
def posterior_gradient(target: Any, theta: Floats, gradient: Floats) -> None:
    """Write the gradient of log-likelihood plus log prior, apart from the beliefs' walls."""
    raise NotImplementedError


@method
def wall_depth(target: Any) -> float:
    """What the walls of one-sided beliefs took from the log prior last evaluated."""
    return 0.0


@method
def wall_gradient(target: Any, theta: Floats, gradient: Floats) -> None:
    """Write the gradient of minus that depth, which is far steeper than the rest."""


@method
def tighten(target: Any, age: int) -> bool:
    """Make the walls as tight as is due at this age of warm-up. True if densities went stale."""
    return False


@method
def drift(target: Any, theta: Floats, velocity: Floats, time: float) -> bool:
    """Move θ along its velocity, bouncing off any walls. False abandons the path."""
    for index in range(len(theta)):
        theta[index] += time * velocity[index]
    return True


@method
def note_visit(target: Any, visit: int) -> None:
    """Say what the point last evaluated is to the sampler, as a `Visit`, for any who watch."""


@method
def update_hyperparameters(target: Any, theta: Floats, rng: Generator) -> None:
    """Gibbs steps for all that is sampled besides θ. Densities computed earlier go stale."""
    raise NotImplementedError


@method
def draw_from_prior(target: Any, theta: Floats, rng: Generator) -> float:
    """An exact draw of θ and the hyperparameters, for priors that allow one.

    The draw ignores any beliefs. Returns the logarithm of their factor, which is at most 0.
    """
    raise NotImplementedError


@method
def heuristic_scales(target: Any, scales: Floats) -> None:
    """Write a step size for each parameter, from the hyperparameters alone."""
    raise NotImplementedError


@method
def record(target: Any, theta: Floats, draw: Floats) -> float:
    """Write the parameters to keep, and return the log-likelihood at full weight."""
    raise NotImplementedError


@entry_point
def evaluate(target: Any, points: Floats, terms: Floats, gradients: Floats) -> None:
    """Write each point's (log-likelihood, log prior), and its gradient where both are finite.

    The gradients leave out any walls.
    """
    for index in range(len(points)):
        theta = points[index]
        terms[index, 0] = log_likelihood(target, theta)
        terms[index, 1] = log_prior(target, theta) if terms[index, 0] > -math.inf else -math.inf
        if terms[index, 1] > -math.inf:
            posterior_gradient(target, theta, gradients[index])


@entry_point
def draw_exactly(target: Any, theta: Floats, rng: Generator) -> float:
    return draw_from_prior(target, theta, rng)


@method
def try_covariance(target: Any, log_precisions: Floats) -> bool:
    """Change to these hyperparameters, unless they are impossible, keeping the last ones too."""
    raise NotImplementedError


@method
def keep_covariance(target: Any, is_kept: bool) -> None:
    """After every try: stay with the new hyperparameters, or go back."""
    raise NotImplementedError


@method
def learn_sites(target: Any, position: Floats, rate: float) -> None:
    """Adapt the whitening to the point last evaluated, and give that its new position."""
    raise NotImplementedError

"""What a sampler asks of a prior's kernel. A method that does not raise has a default.

Every kernel has a field `precisions`, its rough precision for each weight, which shapes proposals.
"""

import math
from typing import Any

from numpy.random import Generator

from priorscope._arrays import Vector
from priorscope._compiled import Indirect, indirect_method

# How much of a costly density to compute.
BARE, ROUGH, EXACT = range(3)


@indirect_method
def weights_log_prior(prior: Any, likelihood: Indirect, theta: Vector) -> float:
    """The log density at the θ just evaluated, up to a term in the hyperparameters."""
    raise NotImplementedError


@indirect_method
def prior_backward(prior: Any, likelihood: Indirect, theta: Vector, gradient: Vector) -> None:
    """Add its gradient to `gradient` directly, or to the network's tables of gradients."""
    raise NotImplementedError


@indirect_method
def draw_weights(prior: Any, theta: Vector, rng: Generator) -> None:
    """An exact draw of the hyperparameters and the weights, if the prior `draws_exactly`."""
    raise NotImplementedError


@indirect_method
def update_widths(prior: Any, theta: Vector, rng: Generator) -> None:
    """Gibbs steps for the prior's hyperparameters."""


@indirect_method
def stretch_widths(prior: Any, direction: int, step: float) -> float:
    """Move the log widths along one of the prior's `directions`, and update `precisions`.

    Returns the change in the log hyperprior. The opposite step undoes it.
    """
    return -math.inf


@indirect_method
def set_accuracy(prior: Any, accuracy: int) -> None:
    """For a prior that `is_costly`: BARE, ROUGH or EXACT."""


@indirect_method
def place_weights(
    prior: Any, likelihood: Indirect, coordinates: Vector, spreads: Vector, theta: Vector
) -> float:
    """Write θ from non-centred coordinates, and return the log prior density of those.

    They are each weight over its spread, and then the hyperparameters: as a rule, the log precision
    of each of the tree's free nodes. A prior that has any takes them as its state, and writes the
    spreads too.
    """
    for index in range(len(theta)):
        theta[index] = coordinates[index] * spreads[index]
    return weights_log_prior(prior, likelihood, theta)


@indirect_method
def coordinates_backward(
    prior: Any, likelihood: Indirect, spreads: Vector, theta: Vector, pulls: Vector, force: Vector
) -> None:
    """Write the gradient in the coordinates last placed, given the `pulls` on θ of all else."""
    prior_backward(prior, likelihood, theta, pulls)
    for index in range(len(theta)):
        force[index] = pulls[index] * spreads[index]

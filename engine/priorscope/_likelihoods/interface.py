"""What a sampler asks of a likelihood's kernel. A method that does not raise has a default.

Outputs, and gradients with respect to them, are (outputs, padded rows).
"""

from typing import Any

from numpy.random import Generator

from priorscope._arrays import Matrix, Vector
from priorscope._compiled import indirect_method


@indirect_method
def output_log_likelihood(likelihood: Any, outputs: Matrix) -> float:
    """Summed over the rows. The other methods may use what this leaves in the workspace."""
    raise NotImplementedError


@indirect_method
def output_score(likelihood: Any, outputs: Matrix, weight: float, gradient: Matrix) -> None:
    """Write `weight` times the gradient with respect to the outputs last evaluated."""
    raise NotImplementedError


@indirect_method
def information_root(likelihood: Any, root: Matrix) -> None:
    """Write the upper triangular C_i, as (m · m, rows), with C_iᵀ C_i the outputs' information."""
    raise NotImplementedError


@indirect_method
def root_backward(likelihood: Any, elasticity: Matrix, gradient: Matrix) -> None:
    """Add Σ_gh elasticity_gh ∂ log|C_gh| / ∂w_c to the gradient of each output w_c."""


@indirect_method
def learn_quadratic(
    likelihood: Any, outputs: Matrix, weight: float, curvature: Matrix, pull: Matrix, rate: float
) -> None:
    """Move W and b, by `rate`, so that b·w − ½ wᵀWw follows the log-likelihood at these outputs."""
    raise NotImplementedError


@indirect_method
def adjust_quadratic(likelihood: Any, weight: float, curvature: Matrix, pull: Matrix) -> None:
    """Let W and b follow a change in the likelihood's own parameters."""


@indirect_method
def stiffness(likelihood: Any) -> float:
    """A factor of the likelihood's curvature that depends on its own parameters alone."""
    return 1.0


@indirect_method
def typical_curvature(likelihood: Any, row: int) -> float:
    """Neal's guess at −∂² log-likelihood / ∂w² for one output of one row."""
    raise NotImplementedError


@indirect_method
def update_likelihood(likelihood: Any, outputs: Matrix, weight: float, rng: Generator) -> None:
    """Gibbs steps for the likelihood's own parameters."""


@indirect_method
def place_likelihood(
    likelihood: Any,
    coordinates: Vector,
    outputs: Matrix,
    weight: float,
    force: Vector,
    rng: Generator,
) -> float:
    """Take its parameters from unbounded coordinates, and write the gradient in those.

    Returns their log prior plus the weighted log-likelihood. `output_score` may follow.
    """
    return weight * output_log_likelihood(likelihood, outputs)


@indirect_method
def draw_likelihood(likelihood: Any, rng: Generator) -> None:
    """Draw the likelihood's own parameters from their prior."""

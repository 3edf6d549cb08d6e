"""What a network asks of its likelihood. A method with a body is a default."""

from typing import Any

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled.jit import method
from priorscope._samplers.refit import Quadratic


@method
def output_log_likelihood(likelihood: Any, outputs: Floats) -> float:
    raise NotImplementedError


@method
def output_score(likelihood: Any, outputs: Floats, weight: float, gradient: Floats) -> None:
    """Write `weight` times the gradient with respect to the outputs last evaluated."""
    raise NotImplementedError


@method
def information_root(likelihood: Any, root: Floats) -> None:
    """Write the upper triangular C_i, as (m · m, rows), with C_iᵀ C_i the outputs' information."""
    raise NotImplementedError


@method
def root_backward(likelihood: Any, elasticity: Floats, gradient: Floats) -> None:
    """Add Σ_gh elasticity_gh ∂ log|C_gh| / ∂w_c to the gradient of each output w_c."""


@method
def learn_quadratic(
    likelihood: Any, outputs: Floats, weight: float, quadratic: Quadratic, rate: float
) -> None:
    """Move the quadratic approximation, by `rate`, towards the outputs last evaluated."""
    raise NotImplementedError


@method
def adjust_quadratic(likelihood: Any, weight: float, quadratic: Quadratic) -> None:
    """Follow a change in the likelihood's own parameters."""


@method
def stiffness(likelihood: Any) -> float:
    """A factor of the likelihood's curvature that depends on its own parameters alone."""
    return 1.0


@method
def typical_curvature(likelihood: Any, row: int) -> float:
    """Neal's guess at −∂² log-likelihood / ∂w² for one output of one row."""
    raise NotImplementedError


@method
def update_likelihood(likelihood: Any, outputs: Floats, weight: float, rng: Generator) -> None:
    """Gibbs steps for the likelihood's own parameters."""


@method
def draw_likelihood(likelihood: Any, rng: Generator) -> None:
    """Draw the likelihood's own parameters from their prior."""

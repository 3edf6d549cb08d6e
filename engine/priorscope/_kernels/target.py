"""What a sampler may ask of a target density.

The three evaluations share a workspace, so call them in this order and at one θ. A move that
needs no gradient, or rejects on the likelihood alone, stops early and saves the rest.
"""

from typing import Any

from priorscope._arrays import Floats
from priorscope._kernels.jit import method


@method
def log_likelihood(target: Any, theta: Floats) -> float:
    """The log-likelihood, or −∞ outside the support."""
    raise NotImplementedError


@method
def log_prior(target: Any, theta: Floats) -> float:
    """The log prior density, up to a constant."""
    raise NotImplementedError


@method
def posterior_gradient(target: Any, theta: Floats, gradient: Floats) -> None:
    """Write the gradient of log-likelihood plus log prior."""
    raise NotImplementedError


@method
def drift(target: Any, theta: Floats, velocity: Floats, time: float) -> bool:
    """Move θ along its velocity, bouncing off the support's walls. False abandons the path."""
    raise NotImplementedError

"""What a network asks of the prior on its weights. A method with a body is a default.

Every prior has a field `precisions`, its rough precision for each weight, which shapes proposals.
"""

from typing import Any

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled.jit import method
from priorscope._network.kernel import Network
from priorscope._samplers.walker import Walker


@method
def weights_log_prior(prior: Any, network: Network, likelihood: Any, theta: Floats) -> float:
    """The log density at the θ just evaluated, up to a term in the hyperparameters."""
    raise NotImplementedError


@method
def prior_backward(
    prior: Any, network: Network, likelihood: Any, theta: Floats, gradient: Floats
) -> None:
    """Add to `gradient` directly, or to the network's output and unit gradients."""
    raise NotImplementedError


@method
def update_widths(prior: Any, theta: Floats, rng: Generator) -> None:
    """Gibbs steps for the prior's hyperparameters."""


@method
def rescale_group(prior: Any, target: Any, walker: Walker, rng: Generator, size: float) -> bool:
    """Propose to stretch one width together with the weights under it."""
    return False


@method
def draw_weights(prior: Any, theta: Floats, rng: Generator) -> None:
    """An exact draw of the hyperparameters and the weights."""
    raise NotImplementedError

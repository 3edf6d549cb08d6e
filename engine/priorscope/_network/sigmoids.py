"""The logistic function and tanh, which differ only in their floor: tanh z = 2 logistic(2z) − 1."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from priorscope._compiled import Lanes, exp, if_less, implements, magnitude
from priorscope._network.activation import Activation, activate


class Sigmoid(NamedTuple):
    floor: float


@implements(activate, Sigmoid)
def _activate(sigmoid: Sigmoid, z: Lanes) -> tuple[Lanes, Lanes]:
    """Working from the nearer asymptote keeps Ψ′ accurate in both tails."""
    gain = 1.0 - sigmoid.floor
    decay = exp(-gain * magnitude(z))
    upper = gain / (1.0 + decay)
    lower = decay * upper
    return sigmoid.floor + if_less(z, 0.0, lower, upper), lower * upper


LOGISTIC = Activation("logistic", "1 / (1 + exp(−z))", expit, 0.0, Sigmoid(0.0))
TANH = Activation("tanh", "tanh z", np.tanh, -1.0, Sigmoid(-1.0))

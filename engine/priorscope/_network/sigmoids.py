"""The logistic function and tanh, which differ only in their floor: tanh z = 2 logistic(2z) − 1."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from priorscope._compiled import Lanes, exp_as_fraction, implements
from priorscope._network.activation import Activation, activate, slope_at


class Sigmoid(NamedTuple):
    floor: float


@implements(activate, Sigmoid)
def _activate(sigmoid: Sigmoid, z: Lanes) -> Lanes:
    gain = 1.0 - sigmoid.floor
    numerator, denominator = exp_as_fraction(z, -gain)
    return sigmoid.floor + gain * (denominator / (numerator + denominator))


@implements(slope_at, Sigmoid)
def _slope_at(sigmoid: Sigmoid, value: Lanes) -> Lanes:
    return (value - sigmoid.floor) * (1.0 - value)


LOGISTIC = Activation("logistic", "1 / (1 + exp(−z))", expit, 0.0, Sigmoid(0.0))
TANH = Activation("tanh", "tanh z", np.tanh, -1.0, Sigmoid(-1.0))

"""The rectified linear unit, max(z, 0)."""

import math
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled import Lanes, fill, if_less, implements, larger
from priorscope._functions.network.activation import (
    Activation,
    activate,
    activate_roughly,
    slope_and_bend,
    slope_at,
)


class Rectifier(NamedTuple):
    floor: float


@implements(activate, Rectifier)
@implements(activate_roughly, Rectifier)
def _activate(rectifier: Rectifier, z: Lanes) -> Lanes:
    return larger(z, rectifier.floor)


@implements(slope_at, Rectifier)
def _slope_at(rectifier: Rectifier, value: Lanes) -> Lanes:
    return if_less(0.0 - value, 0.0, 1.0, 0.0)


@implements(slope_and_bend, Rectifier)
def _slope_and_bend(rectifier: Rectifier, z: Lanes) -> tuple[Lanes, Lanes]:
    return if_less(0.0 - z, 0.0, 1.0, 0.0), fill(0.0)


def _product_mean(first: Floats, second: Floats, covariance: Floats) -> Floats:
    """The arc-cosine form, in the angle between z and z′."""
    lengths = np.sqrt(first * second)
    angle = np.arccos((covariance / lengths).clip(-1, 1))
    return np.asarray(lengths * (np.sin(angle) + (np.pi - angle) * np.cos(angle)) / (2 * np.pi))


RELU = Activation(
    "ReLU",
    function=lambda z: np.maximum(z, 0.0),
    slope=lambda z: np.heaviside(z, 0.0),
    product_mean=_product_mean,
    floor=0.0,
    ceiling=math.inf,
    kernel=Rectifier(0.0),
    is_homogeneous=True,
)

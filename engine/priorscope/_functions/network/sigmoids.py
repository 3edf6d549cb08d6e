"""The logistic function and tanh, which differ only in their floor: tanh z = 2 logistic(2z) − 1."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from priorscope._arrays import Floats
from priorscope._compiled import (
    Lanes,
    Singles,
    exp,
    exp_as_fraction,
    if_less,
    implements,
    larger,
    magnitude,
    smaller,
)
from priorscope._functions.network.activation import (
    Activation,
    activate,
    activate_roughly,
    slope_and_bend,
    slope_at,
)


class Sigmoid(NamedTuple):
    floor: float


@implements(activate, Sigmoid)
def _activate(sigmoid: Sigmoid, z: Lanes) -> Lanes:
    gain = 1.0 - sigmoid.floor
    numerator, denominator = exp_as_fraction(z, -gain)
    return sigmoid.floor + gain * (denominator / (numerator + denominator))


@implements(activate_roughly, Sigmoid)
def _activate_roughly(sigmoid: Sigmoid, z: Singles) -> Singles:
    """From a minimax fraction for tanh on ±7, whose error is 1e-6."""
    half = 0.5 * (1.0 - sigmoid.floor)
    x = smaller(larger(half * z, -7.0), 7.0)
    s = x * x
    above = 0.999995687 + s * (0.123021658 + s * (0.00227697335 + s * 3.92993789e-06))
    below = 1.0 + s * (0.456340141 + s * (0.0210721079 + s * 0.000142349137))
    return (1.0 - half) + half * (x * above / below)


@implements(slope_at, Sigmoid)
def _slope_at(sigmoid: Sigmoid, value: Lanes) -> Lanes:
    return (value - sigmoid.floor) * (1.0 - value)


@implements(slope_and_bend, Sigmoid)
def _slope_and_bend(sigmoid: Sigmoid, z: Lanes) -> tuple[Lanes, Lanes]:
    gain = 1.0 - sigmoid.floor
    odds = exp(-gain * magnitude(z))
    upper = 1.0 / (1.0 + odds)
    bend = gain * (1.0 - odds) * upper
    return gain * gain * odds * upper * upper, if_less(z, 0.0, bend, 0.0 - bend)


@functools.cache
def _normal_mixture() -> tuple[Floats, Floats]:
    """Scales and shares: a logistic variable is a normal one times twice a Kolmogorov one.

    The trapezoid rule in the logarithm of the scale gives the logistic function to about 1e-6.
    """
    kolmogorov = np.geomspace(0.3, 2.6, 9)
    terms = np.arange(1, 20)[:, None]
    series = (-1.0) ** (terms + 1) * terms**2 * np.exp(-2 * (terms * kolmogorov) ** 2)
    shares = kolmogorov**2 * series.sum(axis=0)
    return 2 * kolmogorov, shares / shares.sum()


def _product_mean(floor: float, first: Floats, second: Floats, covariance: Floats) -> Floats:
    """A sigmoid is a mixture of error functions, and each pair of those has the arcsine form."""
    scales, shares = _normal_mixture()
    gain = 1 - floor
    left, right = (
        [(variance + (scale / gain) ** 2) ** -0.5 for scale in scales]
        for variance in (first, second)
    )
    arcsines = np.zeros_like(covariance)
    for a, b in np.ndindex(len(scales), len(scales)):
        arcsines += shares[a] * shares[b] * np.arcsin((covariance * left[a] * right[b]).clip(-1, 1))
    return ((1 + floor) / 2) ** 2 + gain**2 / (2 * np.pi) * arcsines


def _slope(floor: float, z: Floats) -> Floats:
    gain = 1 - floor
    return gain**2 * expit(gain * z) * expit(-gain * z)


def _sigmoid(title: str, function: Callable[[Floats], Floats], floor: float) -> Activation:
    slope = functools.partial(_slope, floor)
    product_mean = functools.partial(_product_mean, floor)
    return Activation(title, function, slope, product_mean, floor, 1.0, Sigmoid(floor))


LOGISTIC = _sigmoid("Logistic", expit, 0.0)
TANH = _sigmoid("tanh", np.tanh, -1.0)

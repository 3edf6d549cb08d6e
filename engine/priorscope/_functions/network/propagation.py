"""What each further layer does to a wide network's curves, by Poole and others' mean-field theory.

After many layers, a unit's z has the variance q that solves q = σ_b² + σ_w² E[Ψ(z)²]. A layer then
multiplies a curve's slope by √(σ_w² E[Ψ′(z)²]). Below 1 the curves flatten with depth, and above
it they turn to noise. Here σ_w² is the summed variance of the weights into one unit.
"""

import functools
from typing import NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._functions.network.activation import Activation

_BISECTIONS = 24
_LOG_VARIANCES = (-30.0, 20.0)  # ReLU units may have no q, but their factor needs none
# Standard normal values. They crowd near zero, where a saturating unit with a wide z has its slope.
_PLACES = np.linspace(-1, 1, 160)
_NODES = 8 * np.sinh(12 * _PLACES) / np.sinh(12)
_DENSITIES = np.exp(-0.5 * _NODES**2) * np.cosh(12 * _PLACES)
_SHARES = _DENSITIES / _DENSITIES.sum()
_WEIGHT_SCALES = np.geomspace(0.01, 1000, 201)


class Propagation(NamedTuple):
    """The factor on slopes for each σ_w, at one σ_b."""

    weight_scales: Floats
    factors: Floats

    def factor_at(self, weight_scale: float) -> float:
        logs = np.log([self.weight_scales, self.factors])
        within = np.clip(weight_scale, *self.weight_scales[[0, -1]])
        beyond = min(weight_scale / within, 1.0)  # tiny weights have a factor in proportion
        return float(beyond * np.exp(np.interp(np.log(within), *logs)))

    @property
    def edge(self) -> float:
        """The σ_w at which the factor is 1: the edge of chaos."""
        return float(np.exp(np.interp(0.0, np.log(self.factors), np.log(self.weight_scales))))


@functools.lru_cache(64)
def propagation(activation: Activation, bias_scale: float) -> Propagation:
    low, high = (np.full_like(_WEIGHT_SCALES, end) for end in _LOG_VARIANCES)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        sums = np.exp(middle / 2)[:, None] * _NODES
        passed_on = bias_scale**2 + _WEIGHT_SCALES**2 * (activation.function(sums) ** 2 @ _SHARES)
        low, high = np.where(passed_on > np.exp(middle), [middle, high], [low, middle])
    return Propagation(
        _WEIGHT_SCALES, _WEIGHT_SCALES * np.sqrt(activation.slope(sums) ** 2 @ _SHARES)
    )

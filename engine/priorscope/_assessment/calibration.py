"""Compare predicted probabilities with how often the class then occurred."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from priorscope._arrays import Floats

_BINS = 8


@dataclass(frozen=True, eq=False)
class Calibration:
    predicted: Floats  # the mean in each bin that has any rows
    observed: Floats
    lower: Floats  # a 95% Jeffreys interval for the observed share
    upper: Floats


def calibration(probabilities: Floats, occurred: Floats) -> Calibration:
    bins = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    _, place, cases = np.unique(bins, return_inverse=True, return_counts=True)
    hits = np.bincount(place, occurred).astype(float)
    lower, upper = (betaincinv(hits + 0.5, cases - hits + 0.5, tail) for tail in (0.025, 0.975))
    observed = hits / cases
    return Calibration(
        np.bincount(place, probabilities) / cases,
        observed,
        np.minimum(lower, observed),
        np.maximum(upper, observed),
    )

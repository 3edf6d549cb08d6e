"""Compare predicted probabilities with how often the class then occurred."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from priorscope._arrays import Floats

_MOST_BINS, _ROWS_PER_BIN = 10, 20


@dataclass(frozen=True, eq=False)
class Calibration:
    predicted: Floats  # the mean in each bin that has any rows
    observed: Floats
    lower: Floats  # a 95% Jeffreys interval for the observed share
    upper: Floats


def calibration(probabilities: Floats, occurred: Floats) -> Calibration:
    """Bins hold equal numbers of rows, so that no point rests on one or two."""
    count = int(np.clip(len(probabilities) // _ROWS_PER_BIN, 2, _MOST_BINS))
    edges = np.quantile(probabilities, np.arange(1, count) / count)
    bins = np.searchsorted(edges, probabilities)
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

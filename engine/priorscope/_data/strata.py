"""Deal rows out evenly over classes, or over ranges of the target."""

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints

_RANGES = 5


def strata(outputs: Floats, is_regression: bool) -> Ints:
    """Each row's class, or the fifth of the first target's values in which it lies."""
    if not is_regression:
        return np.asarray(outputs.argmax(axis=1))
    edges = np.quantile(outputs[:, 0], np.arange(1, _RANGES) / _RANGES)
    return np.searchsorted(edges, outputs[:, 0])


def dealing_order(stratum_of: Ints, rng: Generator) -> Ints:
    """The rows by stratum, shuffled within each, so that every k-th makes a stratified sample."""
    return np.lexsort((rng.random(len(stratum_of)), stratum_of))

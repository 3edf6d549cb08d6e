"""Deal rows out evenly over classes, or over ranges of the target."""

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Ints


def dealing_order(stratum_of: Ints, rng: Generator) -> Ints:
    """The rows by stratum, shuffled within each, so that every k-th makes a stratified sample."""
    return np.lexsort((rng.random(len(stratum_of)), stratum_of))

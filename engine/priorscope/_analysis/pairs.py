"""How a curve's values at different inputs go together."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from priorscope._arrays import Floats

_SMALL = 0.1  # a change, against the one that nine curves in ten stay within
# The share of a Gaussian's changes that are so small, about their median.
GAUSSIAN_SHARE = float(2 * ndtr(_SMALL * ndtri(0.95)) - 1)
_TELLING_ERRORS = 4.0


def correlations(values: Floats) -> Floats:
    """Between the rows of (inputs, draws), by their normal scores.

    For a Gaussian that is the usual correlation, and it exists for heavy tails too.
    """
    from scipy.stats import rankdata  # slow to import

    scores = ndtri((rankdata(values, axis=1) - 0.5) / values.shape[1])
    scores -= scores.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(scores, axis=1).clip(1e-12)
    return np.asarray(scores @ scores.T / np.outer(lengths, lengths))


class Pair(NamedTuple):
    """Of a curve's values at two inputs."""

    correlation: float
    small_share: float  # of the curves whose change between them is close to the median one
    is_gaussian: bool  # as far as that share can tell

    @classmethod
    def of(cls, first: Floats, second: Floats, worth: float) -> "Pair":
        """The draws are `worth` so many independent ones."""
        changes = second - first
        sizes = np.abs(changes - np.median(changes))
        share = float(np.mean(sizes <= _SMALL * np.quantile(sizes, 0.9)))
        error = (GAUSSIAN_SHARE * (1 - GAUSSIAN_SHARE) / worth) ** 0.5
        correlation = float(correlations(np.array([first, second]))[0, 1])
        return cls(correlation, share, abs(share - GAUSSIAN_SHARE) < _TELLING_ERRORS * error)

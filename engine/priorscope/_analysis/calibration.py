"""Compare predicted probabilities with how often the class then occurred."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from priorscope._arrays import Floats, Ints

_MOST_BINS, _ROWS_PER_BIN = 10, 20


@dataclass(frozen=True, eq=False)
class Calibration:
    predicted: Floats  # the mean in each bin that has any rows
    observed: Floats
    lower: Floats  # a 95% Jeffreys interval for the observed share
    upper: Floats


def calibration(
    probabilities: Floats, occurred: Floats, clusters: Ints | None = None
) -> Calibration:
    """Bins hold equal numbers of rows, so that no point rests on one or two.

    Rows with the same value of `clusters` may err together, which widens the intervals.
    """
    count = int(np.clip(len(probabilities) // _ROWS_PER_BIN, 2, _MOST_BINS))
    edges = np.quantile(probabilities, np.arange(1, count) / count)
    bins = np.searchsorted(edges, probabilities)
    _, bin_of, cases = np.unique(bins, return_inverse=True, return_counts=True)
    observed = np.bincount(bin_of, occurred) / cases
    worth = cases.astype(float)
    if clusters is not None:
        members = (bin_of == place for place in range(len(cases)))
        worth = np.array([_independent_cases(occurred[rows], clusters[rows]) for rows in members])
    shapes = observed * worth + 0.5, (1 - observed) * worth + 0.5
    return Calibration(
        np.bincount(bin_of, probabilities) / cases,
        observed,
        np.minimum(betaincinv(*shapes, 0.025), observed),
        np.maximum(betaincinv(*shapes, 0.975), observed),
    )


def _independent_cases(occurred: Floats, clusters: Ints) -> float:
    """How many independent rows would give the observed share as precisely as these rows do."""
    _, cluster_of, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    deviations = occurred - occurred.mean()
    between_clusters = np.sum(np.bincount(cluster_of, deviations) ** 2)
    if len(sizes) == 1 or not deviations.any():  # nothing shows that a cluster's rows can differ
        return float(len(occurred) ** 2 / np.sum(sizes**2))
    between_rows = np.sum(deviations**2)
    return float(len(occurred) * between_rows / max(between_clusters, between_rows))

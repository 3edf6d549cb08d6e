"""The Bayesian bootstrap over clusters of rows, with each run's Monte Carlo error mixed in."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints

_DRAWS = 4000
_DRAWS_AT_ONCE = 200


class Units:
    """The independent units of which some scored rows consist.

    A unit is a cluster of rows. If the rows are tallied, it is each case of a row.
    """

    def __init__(self, clusters: Ints, cases: Floats, repeats: Floats) -> None:
        """`cases` are the rows' weights, and `repeats` how many separate cases make up each."""
        self.cases = cases
        _, first_rows, self._cluster_of = np.unique(
            clusters, return_index=True, return_inverse=True
        )
        self._sizes = cases / repeats  # each row's weight within one unit
        self._repeats = repeats[first_rows]  # of each cluster

    @property
    def count(self) -> int:
        return int(self._repeats.sum())

    def total(self, values: Floats) -> float:
        return float(values @ self.cases)

    def mean(self, values: Floats) -> float:
        return self.total(values) / float(self.cases.sum())

    def error_of_total(self, values: Floats) -> float:
        """How much the total would vary with other units. A lone unit gives 0."""
        deviations = np.bincount(self._cluster_of, self._sizes * (values - self.mean(values)))
        variance = self._repeats @ deviations**2 / max(self.count - 1, 1)
        return float(np.sqrt(self.count * variance))

    def random_shares(self, count: int, rng: Generator) -> Floats:
        """So many sets of the Bayesian bootstrap's weights for the rows."""
        weights = rng.dirichlet(self._repeats, count)[:, self._cluster_of] * self._sizes
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def expected_utilities(models: Sequence[Floats], units: Units) -> Floats:
    """Draws of each model's mean utility for a case, as (models, draws).

    Each model gives (1 + replicates, rows). Models share the bootstrap's weights, which pairs them.
    Each model picks its own replicate, since runs err independently.
    """
    rng = np.random.default_rng(0)
    centred = [values[1:] - values[1:].mean(axis=0) + values[0] for values in models]
    parts = []
    for _ in range(_DRAWS // _DRAWS_AT_ONCE):
        weights = units.random_shares(_DRAWS_AT_ONCE, rng)
        picks = (values[rng.integers(len(values), size=_DRAWS_AT_ONCE)] for values in centred)
        parts.append([np.einsum("dr,dr->d", weights, picked) for picked in picks])
    return np.concatenate(parts, axis=1)


def beat_probabilities(draws: Floats) -> Floats:
    """How often the row's model is above the column's. A tie counts a half."""
    return np.asarray((1 + np.sign(draws[:, None] - draws[None]).mean(axis=-1)) / 2)


def density(draws: Floats, points: int = 80) -> tuple[Floats, Floats]:
    """A Gaussian kernel estimate, which thins the draws to a curve for plotting."""
    width = 0.25 * draws.std() or 1e-9
    low, high = np.quantile(draws, [0.001, 0.999])
    x = np.linspace(low - 2 * width, high + 2 * width, points)
    kernels = np.exp(-0.5 * ((x[:, None] - draws) / width) ** 2)
    return x, kernels.mean(axis=1) / (width * np.sqrt(2 * np.pi))

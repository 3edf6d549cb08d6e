"""The Bayesian bootstrap over clusters of rows, with each run's Monte Carlo error mixed in."""

from collections.abc import Sequence

import numpy as np

from priorscope._arrays import Floats, Ints

_DRAWS = 4000
_DRAWS_AT_ONCE = 200


def expected_utilities(models: Sequence[Floats], clusters: Ints) -> Floats:
    """Draws of each model's mean utility for a row, as (models, draws).

    Each model gives (1 + replicates, rows). Rows with the same value of `clusters` share one
    weight. Models share the weights, which pairs them. Each model picks its own replicate, since
    runs err independently.
    """
    rng = np.random.default_rng(0)
    _, cluster_of, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    centred = [values[1:] - values[1:].mean(axis=0) + values[0] for values in models]
    parts = []
    for _ in range(_DRAWS // _DRAWS_AT_ONCE):
        cluster_weights = rng.dirichlet(np.ones(len(sizes)), _DRAWS_AT_ONCE)
        weights = cluster_weights[:, cluster_of] / (cluster_weights @ sizes)[:, None]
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

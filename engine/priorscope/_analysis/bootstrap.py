"""The Bayesian bootstrap over rows, with each run's Monte Carlo error mixed in."""

from collections.abc import Sequence

import numpy as np

from priorscope._arrays import Floats

_DRAWS, _DRAWS_AT_ONCE = 4000, 200


def expected_utilities(models: Sequence[Floats]) -> Floats:
    """Draws of each model's mean utility for a row, as (models, draws).

    Each model gives (1 + replicates, rows). Models share the weights on rows, which pairs them.
    Each picks its own replicate, since runs err independently.
    """
    rng, rows = np.random.default_rng(0), models[0].shape[1]
    centred = [each[1:] - each[1:].mean(axis=0) + each[0] for each in models]
    parts = []
    for _ in range(_DRAWS // _DRAWS_AT_ONCE):
        weights = rng.dirichlet(np.ones(rows), _DRAWS_AT_ONCE)
        picks = (each[rng.integers(len(each), size=_DRAWS_AT_ONCE)] for each in centred)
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

"""The most probable σ and ν of a residual model, given the residuals."""

import numpy as np
from scipy.special import gammaln

from priorscope._arrays import Floats
from priorscope._likelihoods.noise import NoiseModel
from priorscope._likelihoods.noise_kernel import Noise

_LEAST_SPARE = 1e-9  # degrees of freedom


def fit_noise(
    model: NoiseModel, noise: Noise, squares: Floats, weight: float, leverages: Floats
) -> None:
    """One update of every cell. For normal residuals it is MacKay's σ² = Σ r² / (n − γ).

    `squares` and `leverages` are (rows, outputs). Under a t it is one step of EM.
    """
    state = noise.tree.log_precisions
    counts, sums = np.zeros((2, len(state)))
    groups = len(model.names)
    lines = squares.shape[1] // len(model.owners)
    for cell in range(model.cell_count):
        node = len(state) - model.cell_count + cell
        sigma, group = divmod(cell, groups)
        rows = slice(*noise.edges[group : group + 2])
        entries = rows, slice(sigma * lines, (sigma + 1) * lines)
        own = squares[entries].ravel()
        cases = weight * model.cases[rows].repeat(lines)
        spent = float(leverages[entries].sum())
        counts[node] = 2 * noise.prior_power + max(cases.sum() - spent, _LEAST_SPARE)
        if len(model.grid):
            dof, precision = _best_dof(model.grid, noise.dofs[cell], state[node], own, cases, spent)
            noise.dofs[cell] = dof
            cases = cases * (dof + 1) / (dof + precision * own)
        sums[node] = cases @ own
    model.tree.fit(state, counts, sums)


def _best_dof(
    grid: Floats, dof: float, log_precision: float, squares: Floats, cases: Floats, spent: float
) -> tuple[float, float]:
    """The likeliest ν, with the precision that goes with it.

    Each is tried at the present σ (ν + 1)/ν, which is orthogonal to ν, so that neither holds the
    other back.
    """
    precisions = np.exp(log_precision) * ((1 + 1 / grid) / (1 + 1 / dof)) ** 2
    normalisers = gammaln((grid + 1) / 2) - gammaln(grid / 2) + np.log(precisions / grid) / 2
    tails = (grid + 1) / 2 * (np.log1p(np.outer(precisions / grid, squares)) @ cases)
    informations = precisions * (grid + 1) / (grid + 3)
    best = np.argmax(cases.sum() * normalisers - tails - spent / 2 * np.log(informations))
    return float(grid[best]), float(precisions[best])

"""Predictions averaged over models, whose weights come from stacking or from their evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from priorscope._analysis.bands import Band, summarise
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._models import Model

_VALUES, _VALUES_AT_ONCE = 4000, 4_000_000


def stacking_weights(log_densities: Floats) -> Floats:
    """The mixture that best predicts held-out rows (Yao and others, 2018). Give (models, rows)."""
    from scipy.optimize import minimize  # slow to import

    densities, count = np.exp(log_densities - log_densities.max(axis=0)), len(log_densities)

    def loss(weights: Floats) -> tuple[float, Floats]:
        """Its minimum over positive weights has them sum to one, so it needs no constraint."""
        mixed = weights @ densities
        return weights.sum() - np.log(mixed).mean(), 1 - (densities / mixed).mean(axis=1)

    bounds, start = [(1e-12, 1.0)] * count, np.full(count, 1 / count)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x
    return np.asarray(best / best.sum())


class Member(NamedTuple):
    model: Model
    draws: Floats
    inputs: Floats  # the rows to predict for, as this model codes them
    weight: float


def averaged_band(members: Sequence[Member], level: float, noisy: bool = False) -> Band:
    """The mean and the band of the mixture, in which each member has its share of the values."""
    members = [each for each in members if round(each.weight * _VALUES)]
    rows, outputs = len(members[0].inputs), len(members[0].model.data.output_names)
    step, total = _VALUES_AT_ONCE // (_VALUES * outputs) + 1, sum(each.weight for each in members)
    parts = []
    for start in range(0, max(rows, 1), step):
        mean, mixture, rng = np.array(0.0), [], np.random.default_rng(0)
        for model, draws, all_inputs, weight in members:
            stop_if_cancelled()
            values = model.pointwise(draws, inputs := all_inputs[start : start + step])
            mean = mean + weight / total * values.mean(axis=-1)
            values = np.tile(values, -(-_VALUES // values.shape[-1]))
            new = (
                model.likelihood.simulate(model.likelihood_state(draws), inputs, values, rng)
                if noisy
                else None
            )
            values = values if new is None else new
            mixture.append(
                values[..., rng.choice(values.shape[-1], round(weight * _VALUES), replace=False)]
            )
        summary = summarise(np.concatenate(mixture, axis=-1), level)
        parts.append([mean, summary.lower, summary.upper])
    return Band(*np.concatenate(parts, axis=1))

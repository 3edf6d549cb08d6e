"""Predictions averaged over models, whose weights come from stacking or from their evidence."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from priorscope._analysis.bands import Band, summarise
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import for_exposures
from priorscope._posterior import Predictor
from priorscope._settings import SamplerSettings

_VALUES = 4000
_VALUES_AT_ONCE = 4_000_000


def stacking_weights(log_densities: Floats, cases: Floats) -> Floats:
    """The mixture that best predicts held-out rows (Yao and others, 2018). Give (models, rows)."""
    from scipy.optimize import minimize  # slow to import

    densities = np.exp(log_densities - log_densities.max(axis=0))
    count = len(log_densities)
    shares = cases / cases.sum()

    def loss(weights: Floats) -> tuple[float, Floats]:
        """Its minimum over positive weights has them sum to one, so it needs no constraint."""
        mixed = weights @ densities
        return float(weights.sum() - np.log(mixed) @ shares), 1 - densities / mixed @ shares

    bounds = [(1e-12, 1.0)] * count
    start = np.full(count, 1 / count)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x
    return np.asarray(best / best.sum())


class Member(NamedTuple):
    model: Predictor
    draws: Floats
    inputs: Floats  # the rows to predict for, as this model codes them
    weight: float
    exposures: Floats | None = None  # of those rows
    sampler: SamplerSettings = SamplerSettings()  # that made the draws


def averaged_band(members: Sequence[Member], level: float, noisy: bool = False) -> Band:
    """The line and the band of the mixture, in which each member has its share of the values."""
    members = [member for member in members if round(member.weight * _VALUES)]
    rows = len(members[0].inputs)
    step = _VALUES_AT_ONCE // (_VALUES * len(members[0].model.data.output_names)) + 1
    blocks = [slice(start, start + step) for start in range(0, max(rows, 1), step)]
    parts = [[*vars(_mixture(members, block, level, noisy)).values()] for block in blocks]
    return Band(*np.concatenate(parts, axis=1))


def _mixture(members: Sequence[Member], block: slice, level: float, noisy: bool) -> Band:
    rng = np.random.default_rng(0)
    means = []
    curves = []
    outcomes = []
    for model, draws, inputs, weight, exposures, _ in members:
        stop_if_cancelled()
        values = model.pointwise(draws, inputs[block])
        if exposures is not None:
            values = for_exposures(values, exposures[block])
        means.append(values.mean(axis=-1))
        values = np.tile(values, -(-_VALUES // values.shape[-1]))
        new = None
        if noisy:
            state = model.likelihood_state(draws)
            new = model.likelihood.simulate(state, inputs[block], values, rng)
        chosen = rng.choice(values.shape[-1], round(weight * _VALUES), replace=False)
        curves.append(values[..., chosen])
        outcomes.append(curves[-1] if new is None else new[..., chosen])
    if all(member.model.has_mean for member in members):
        line = np.average(means, axis=0, weights=[member.weight for member in members])
    else:
        line = np.median(np.concatenate(curves, axis=-1), axis=-1)
    return replace(summarise(np.concatenate(outcomes, axis=-1), level), mean=line)

"""Statistics that compare chains. Values come as (chains, draws)."""

from dataclasses import dataclass

import numpy as np

from priorscope._analysis.arviz import array_stats
from priorscope._analysis.bands import mean_prediction
from priorscope._arrays import Floats
from priorscope._posterior import Model, Predictor


@dataclass(frozen=True)
class LogLikelihood:
    def values(self, model: Model, draws: Floats) -> Floats | None:
        return model.log_likelihoods(draws)


@dataclass(frozen=True)
class Prediction:
    output: int
    point: tuple[float, ...]

    def values(self, model: Model, draws: Floats) -> Floats | None:
        chains, count, width = draws.shape
        predicted = model.predict(draws.reshape(-1, width), np.array([self.point]))
        return np.reshape(predicted[0, self.output], (chains, count))


@dataclass(frozen=True)
class Parameter:
    name: str

    def values(self, model: Model, draws: Floats) -> Floats | None:
        """None if this model has no such parameter."""
        variable = model.variables.get(self.name)
        return variable.traced(draws) if variable else None


Quantity = LogLikelihood | Prediction | Parameter


def rank_histograms(values: Floats, bins: int) -> Floats:
    """Where each chain's draws rank among all, as (chains, bins). Mixed chains give ones."""
    ranks = (array_stats().compute_ranks(values.ravel()).reshape(values.shape) - 0.5) / values.size
    return np.array([np.histogram(chain, bins, (0, 1), density=True)[0] for chain in ranks])


def autocorrelations(values: Floats, lags: int) -> Floats:
    """(chains, lags). A chain that never moved is perfectly correlated."""
    with np.errstate(divide="ignore", invalid="ignore"):
        correlations = array_stats().autocorr(values, axis=1)[:, :lags]
    return np.asarray(np.nan_to_num(correlations, nan=1.0))


def chain_means(model: Predictor, draws: Floats, inputs: Floats) -> Floats:
    """Each chain's own fitted curve, as (chains, rows, outputs)."""
    return np.array([mean_prediction(model, chain, inputs) for chain in draws])

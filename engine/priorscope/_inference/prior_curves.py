"""A fixed sample of a prior's curves, with no belief's factor, which can be rescaled at will.

The same random numbers serve every scale, so that a figure is a smooth function of the scales.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import chdtri

from priorscope._arrays import Floats
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._functions.network import new_network, outputs_under
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.starting import new_chain
from priorscope._likelihoods import LIKELIHOODS, Likelihood
from priorscope._posterior import (
    NetworkModel,
    VaryingNoiseModel,
    covariance_function,
    covariance_tree,
    exact_hyperparameters,
    exact_parameters,
)
from priorscope._settings import RESIDUALS, Gains, ModelSettings, SamplerSettings

_MOST_DRAWS = 4096
_FEWEST_DRAWS = 64
_MOST_WEIGHTS = 2_000_000  # in all the draws
_MICROSECONDS_FOR_A_CHAIN = 300_000
_MOST_FROM_A_CHAIN = 2048
_CHAIN_WARMUP = 64
_PROCESS_DRAWS = 1024
_PROCESS_WORK = 1.2e7  # points² × factorisations
_UNITS_FOR_INFINITY = 100


class PriorCurves(ABC):
    likelihood: Likelihood
    states: Floats  # (draws, size): the likelihood's parameters
    rows = 64  # that its figures can afford to visit

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.data = data
        self.settings = settings
        self.gains = settings.gains or Gains()  # under which it was drawn

    @abstractmethod
    def outputs(self, inputs: Floats, gains: Gains) -> tuple[Floats, Floats]:
        """Two parts, as (rows, outputs, draws). The outputs are the first + a height × the second.

        That height is in place of the one in `gains`.
        """

    def predict(self, inputs: Floats) -> Floats:
        """As (rows, outputs, draws)."""
        level, varying = self.outputs(inputs, self.gains)
        return self.likelihood.expected(level + self.gains.height * varying)


def _chain_draws(model: NetworkModel, rng: np.random.Generator) -> Floats:
    affordable = _MICROSECONDS_FOR_A_CHAIN / model.iteration_cost
    count = int(np.clip(affordable, _FEWEST_DRAWS, _MOST_FROM_A_CHAIN))
    chain = new_chain(model, SamplerSettings(), rng)
    draws = np.zeros((count, model.blocks.width))
    never = np.zeros(1, dtype=np.bool_)
    for length, is_warmup in (_CHAIN_WARMUP, True), (count, False):
        for start in range(0, length, 16):
            stop_if_cancelled()
            chain.advance(Stretch(start, min(start + 16, length), 1, is_warmup), draws, never)
    return draws


def _typical_size(weights: Floats) -> float:
    """Of (draws, weights). For Gaussian weights it is their standard deviation, however few."""
    count = weights.shape[1]
    return float(np.sqrt(np.median((weights**2).sum(axis=1)) / chdtri(count, 0.5)))


class NetworkCurves(PriorCurves):
    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        """A wide network stands in for an infinite one."""
        super().__init__(data, settings)
        if settings.is_infinite:
            settings = replace(settings, hidden=_UNITS_FOR_INFINITY)
        varies = RESIDUALS[settings.residual].varies
        self._model = model = (VaryingNoiseModel if varies else NetworkModel)(data, settings)
        self.likelihood = model.likelihood
        self.activation = model.activation
        rng = np.random.default_rng(0)
        if model.draws_exactly and not varies:
            count = int(np.clip(_MOST_WEIGHTS / model.layout.size, _FEWEST_DRAWS, _MOST_DRAWS))
            draws = np.zeros((count, model.blocks.width))
            exact_parameters(model.new_target(rng), model.layout.size, draws, np.zeros(count), rng)
        else:
            model.prior.require_workable()
            draws = _chain_draws(model, rng)
        self._weights = model.layout.weights(draws)
        self.states = model.likelihood_state(draws)

    def outputs(self, inputs: Floats, gains: Gains) -> tuple[Floats, Floats]:
        model = self._model
        layout = model.layout
        weights = self._weights.copy()
        layout.body(weights)[:] *= gains.steepness / self.gains.steepness
        beta = layout.beta(weights)
        level = np.zeros_like(beta[:, 0].T)
        if not self.settings.uses("bound"):  # which holds the output biases too
            level = beta[:, 0].T.copy()
            beta[:, 0] = 0.0
        scale = self.data.input_scale_for(replace(self.settings, gains=gains))
        network = new_network(scale.apply(inputs), layout, model.activation)
        return level[None], outputs_under(network, weights, len(inputs)) / self.gains.height

    def cut_short(self, layers: int, inputs: Floats, count: int) -> Floats:
        """Predictions of the first so many draws, with the head joined to an earlier layer."""
        whole = self._model.layout
        layout = replace(whole, layers=layers)
        draws = self._weights[:count]
        weights = np.hstack([layout.body(draws), draws[:, whole.beta_start :]])
        network = new_network(self._model.input_scale.apply(inputs), layout, self.activation)
        return self.likelihood.means(network, weights, len(inputs))

    @cached_property
    def later_scales(self) -> tuple[float, float]:
        """In a typical draw: the length of the weights into a later layer's unit, and its bias."""
        omega = self._model.layout.omega(self._weights)
        weights = omega[..., 1:].reshape(len(omega), -1)
        biases = omega[..., 0].reshape(len(omega), -1)
        return _typical_size(weights) * omega.shape[2] ** 0.5, _typical_size(biases)


class _ProcessCurves(PriorCurves):
    rows = 32

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.likelihood = LIKELIHOODS[data.task](data, settings)
        tree = covariance_tree(data, replace(settings, gains=None))
        self._logs, self.states = exact_hyperparameters(
            tree, self.likelihood, _PROCESS_DRAWS, np.random.default_rng(0)
        )

    def outputs(self, inputs: Floats, gains: Gains) -> tuple[Floats, Floats]:
        """At many points, several curves share each draw of the covariance."""
        covariance = covariance_function(self.data, replace(self.settings, gains=gains))
        features = gains.steepness * covariance.features(inputs)
        count = int(np.clip(_PROCESS_WORK / len(inputs) ** 2, _FEWEST_DRAWS, _PROCESS_DRAWS))
        outputs = self.likelihood.network_outputs(is_identified=False)
        curves = np.random.default_rng(0).standard_normal((_PROCESS_DRAWS, len(inputs), outputs))
        with single_threaded_blas():
            for logs, normals in zip(self._logs, np.array_split(curves, count), strict=False):
                stop_if_cancelled()
                matrix = covariance.between(logs, features, features)
                matrix[np.diag_indices_from(matrix)] += covariance.nugget(logs, np.zeros(1))
                normals[:] = np.linalg.cholesky(matrix) @ normals
        return np.zeros((1, 1, 1)), curves.transpose(1, 2, 0)


def prior_curves(data: Dataset, settings: ModelSettings) -> PriorCurves:
    """Under any gains that the settings have. For MacKay's prior, give its Gaussian's settings."""
    plain = replace(settings, data_weight=0, beliefs=(), inference=None)
    return (NetworkCurves if plain.uses("hidden") else _ProcessCurves)(data, plain)

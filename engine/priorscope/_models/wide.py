"""Exact prior draws of a network with more units than a posterior may have."""

from typing import Any

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._hierarchy import Variable
from priorscope._models.base import Advancing, IndependentDraws, Model
from priorscope._models.first_layer import FirstLayer
from priorscope._models.network import NetworkModel
from priorscope._models.network_kernel import NetworkTarget
from priorscope._network import Network, new_network
from priorscope._samplers import draw_exactly
from priorscope._settings import ModelSettings, SamplerSettings

_SEEDS = 2**53  # all of which a float holds exactly
_WEIGHTS_PREDICTED, _DRAWS_PREDICTED = 8_000_000, (256, 4096)


class WideNetwork(Model):
    """The weights are too many to keep, so a draw holds the seed that makes them again.

    Then come the likelihood's parameters, and the predictions at the probes.
    """

    likelihood_start = 1

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.network = NetworkModel(data, settings)
        self.likelihood, self.layout = self.network.likelihood, self.network.layout
        self._first_probe = 1 + self.likelihood.size
        self.draw_size = self._first_probe + len(data.probes) * len(data.output_names)
        self.most_draws = int(np.clip(_WEIGHTS_PREDICTED / self.layout.size, *_DRAWS_PREDICTED))

    def list_variables(self) -> list[Variable]:
        return self.likelihood.variables(self.likelihood_start)

    def log_prior(self, draws: Floats) -> Floats:
        raise PriorscopeError("So wide a network keeps no weights, and so no log prior.")

    def new_workspace(self, rng: Generator) -> Any:
        return self.network.new_workspace(rng)

    def _network_at(self, inputs: Floats) -> Network:
        scaled = self.network.input_scale.apply(inputs)
        return new_network(scaled, self.layout, self.network.activation)

    def _means(self, target: NetworkTarget, seed: float, network: Network, rows: int) -> Floats:
        weights = np.empty((1, self.layout.size))
        draw_exactly(target, weights[0], np.random.default_rng(int(seed)))
        return self.likelihood.means(network, weights, rows)

    def new_chain(self, sampler: SamplerSettings, rng: Generator) -> Advancing:
        target, train, probes = self.network.new_target(rng), self.data.train, self.data.probes
        inputs = np.vstack([probes, train.inputs])
        network = self._network_at(inputs)

        def make(rng: Generator) -> Floats:
            seed = float(rng.integers(_SEEDS))
            at_probes, means = np.split(
                self._means(target, seed, network, len(inputs)), [len(probes)]
            )
            state = target.hyperparameters[self.network.prior.size :]
            fit = self.likelihood.log_densities(state[None], train, means).sum()
            return np.hstack([seed, state, at_probes.ravel(), fit - self.change_of_units])

        make(np.random.default_rng(0))  # which may have to compile
        return IndependentDraws(make, rng)

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        target, network = (
            self.network.new_target(np.random.default_rng(0)),
            self._network_at(inputs),
        )
        result = np.empty((len(inputs), len(self.data.output_names), len(draws)))
        for place, seed in enumerate(draws[:, 0]):
            stop_if_cancelled()
            result[..., [place]] = self._means(target, seed, network, len(inputs))
        return result

    def first_layer(self, draws: Floats) -> FirstLayer:
        target = self.network.new_target(np.random.default_rng(0))
        weights = np.empty((len(draws), self.layout.size))
        for place, seed in enumerate(draws[:, 0]):
            draw_exactly(target, weights[place], np.random.default_rng(int(seed)))
        return self.network.first_layer(weights)

    def at_probes(self, draws: Floats) -> Floats:
        shape = len(self.data.probes), len(self.data.output_names), len(draws)
        return draws[:, self._first_probe : self.draw_size].T.reshape(shape)

    @property
    def iteration_cost(self) -> float:
        return self.layout.size * (0.01 + 0.0004 * len(self.data.train))

"""Exact prior draws of a network with more units than a posterior may have."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._functions.network import FirstLayer
from priorscope._posterior.base import Model
from priorscope._posterior.blocks import Blocks
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.network_kernel import NetworkTarget
from priorscope._posterior.target import draw_exactly
from priorscope._settings import ModelSettings

_SEEDS = 2**53  # all of which a float holds exactly
_WEIGHTS_PREDICTED = 8_000_000
_DRAWS_PREDICTED = (256, 4096)


class WideNetwork(Model):
    """The weights are too many to keep, so a draw holds the seed that makes them again."""

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        self.network = NetworkModel(data, settings)
        self.likelihood = self.network.likelihood
        self.layout = self.network.layout
        at_probes = len(data.probes), len(data.output_names)
        self.blocks = Blocks(seed=(), likelihood=(self.likelihood.size,), at_probes=at_probes)
        self.most_draws = int(np.clip(_WEIGHTS_PREDICTED / self.layout.size, *_DRAWS_PREDICTED))

    def log_prior(self, draws: Floats) -> Floats:
        raise PriorscopeError("So wide a network keeps no weights, and so no log prior.")

    def new_workspace(self, rng: Generator) -> Any:
        return self.network.new_workspace(rng)

    def _weights(self, target: NetworkTarget, seed: float) -> Floats:
        """As (1, weights). This also leaves the seed's hyperparameters in the target."""
        weights = np.empty((1, self.layout.size))
        draw_exactly(target, weights[0], np.random.default_rng(int(seed)))
        return weights

    def new_drawer(self, rng: Generator) -> Callable[[], Floats]:
        """A function for one thread, which makes a new draw at each call."""
        target = self.network.new_target(rng)
        inputs = np.vstack([self.data.probes, self.data.train.inputs])
        network = self.network.network_at(inputs)

        def draw_from(seed: float) -> Floats:
            means = self.likelihood.means(network, self._weights(target, seed), len(inputs))
            at_probes, at_rows = np.split(means, [len(self.data.probes)])
            state = target.hyperparameters[self.network.prior.size :]
            return self.as_draw(np.hstack([seed, state, at_probes.ravel()]), at_rows)

        draw_from(0)  # which may have to compile
        return lambda: draw_from(float(rng.integers(_SEEDS)))

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        target = self.network.new_target(np.random.default_rng(0))
        network = self.network.network_at(inputs)
        means = np.empty((len(inputs), len(self.data.output_names), len(draws)))
        for place, seed in enumerate(self.blocks.of(draws, "seed")):
            stop_if_cancelled()
            weights = self._weights(target, seed)
            means[..., [place]] = self.likelihood.means(network, weights, len(inputs))
        return means

    def first_layer(self, draws: Floats) -> FirstLayer:
        target = self.network.new_target(np.random.default_rng(0))
        weights = [self._weights(target, seed) for seed in self.blocks.of(draws, "seed")]
        return self.network.first_layer(np.concatenate(weights))

    def at_probes(self, draws: Floats) -> Floats:
        return np.moveaxis(self.blocks.of(draws, "at_probes"), 0, -1)

    @property
    def iteration_cost(self) -> float:
        return self.layout.size * (0.01 + 0.0004 * len(self.data.train))

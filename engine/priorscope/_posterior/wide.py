"""Exact prior draws of a network with more units or weights than a posterior may have."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._errors import PriorscopeError, TooWide
from priorscope._functions.network import FirstLayer
from priorscope._posterior.base import Model
from priorscope._posterior.blocks import Blocks
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.network_kernel import NetworkTarget
from priorscope._posterior.target import draw_exactly

_TRIAL_DRAWS = 1000
_LEAST_SHARE_KEPT = 0.005
_SEEDS = 2**53  # all of which a float holds exactly
_WEIGHTS_PREDICTED = 8_000_000
_DRAWS_PREDICTED = (256, 4096)


class WideNetwork(Model):
    """The weights are too many to keep, so a draw holds the seed that makes them again."""

    def __init__(self, network: NetworkModel) -> None:
        data = network.data
        super().__init__(data, network.settings)
        self.network = network
        self.likelihood = self.network.likelihood
        self.layout = self.network.layout
        at_probes = len(data.probes), len(data.output_names)
        self.blocks = Blocks(seed=(), likelihood=(self.likelihood.size,), at_probes=at_probes)
        self.most_draws = int(np.clip(_WEIGHTS_PREDICTED / self.layout.size, *_DRAWS_PREDICTED))

    def log_prior(self, draws: Floats) -> Floats:
        raise PriorscopeError("So wide a network keeps no weights, and so no log prior.")

    @property
    def draws_exactly(self) -> bool:
        """Under beliefs too, by rejection."""
        return True

    def require_workable(self) -> None:
        super().require_workable()
        if not self.terms:
            return
        if self.network.share_kept(_TRIAL_DRAWS, np.random.default_rng(0)) < _LEAST_SHARE_KEPT:
            raise TooWide(
                "In so large a network, only draws that happen to keep the beliefs can be shown, "
                "and here under 1 in 200 do. Use fewer units, or infinitely many."
            )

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

        def draw_until_kept() -> Floats:
            weights = np.empty(self.layout.size)
            while True:
                stop_if_cancelled()
                seed = int(rng.integers(_SEEDS))
                if not self.terms:
                    return draw_from(seed)
                if rng.random() < math.exp(
                    draw_exactly(target, weights, np.random.default_rng(seed))
                ):
                    return draw_from(seed)

        draw_from(0)  # which may have to compile
        return draw_until_kept

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        target = self.network.new_target(np.random.default_rng(0), is_plain=True)
        network = self.network.network_at(inputs)
        means = np.empty((len(inputs), len(self.data.output_names), len(draws)))
        for place, seed in enumerate(self.blocks.of(draws, "seed")):
            stop_if_cancelled()
            weights = self._weights(target, seed)
            means[..., [place]] = self.likelihood.means(network, weights, len(inputs))
        return means

    def first_layer(self, draws: Floats) -> FirstLayer:
        target = self.network.new_target(np.random.default_rng(0), is_plain=True)
        weights = [self._weights(target, seed) for seed in self.blocks.of(draws, "seed")]
        return self.network.first_layer(np.concatenate(weights))

    def at_probes(self, draws: Floats) -> Floats:
        return np.moveaxis(self.blocks.of(draws, "at_probes"), 0, -1)

    @property
    def iteration_cost(self) -> float:
        return self.layout.size * (0.01 + 0.0004 * len(self.data.train))

"""Replica exchange within one chain, for a small network whose modes are far apart.

The chain keeps replicas of itself that give the data ever less weight, and so cross between modes
more easily. Neighbours swap states by the Metropolis rule. Only the replica at full weight is
recorded, and nothing passes between chains.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from priorscope._arrays import Flags, Floats
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.plans import SAMPLERS
from priorscope._inference.mcmc.starting import chain_on
from priorscope._inference.mcmc.walker import LIKELIHOOD
from priorscope._posterior import LOG_LIKELIHOOD, Model, NetworkModel
from priorscope._settings import SamplerSettings

_MOST_WEIGHTS = 40
_MOST_ROWS = 2000
_LOWEST_SHARE = 0.25  # of the data's weight, up to 1, which the last replica reaches
_TURN = 2  # iterations that a replica makes at once
_TUNING_TURNS = 128  # of each new replica, before any swaps


def ladder(weights: int, rows: int, data_weight: float) -> list[float]:
    """Each replica's share of the data's weight, or none where the modes are too far apart.

    The log-likelihood's sd is about √(d/2), which sets the spacing.
    """
    if weights > _MOST_WEIGHTS or rows > _MOST_ROWS:
        return []
    spacing = 1.5 / math.sqrt(weights)
    steps = math.ceil(math.log(max(data_weight, 1) / _LOWEST_SHARE) / spacing)
    return [math.exp(-spacing * place) for place in range(steps + 1)]


def _weights_of_replicas(model: NetworkModel) -> list[float]:
    weight = model.settings.data_weight
    return [weight * share for share in ladder(model.layout.size, len(model.data.train), weight)]


def can_temper(model: Model, sampler: SamplerSettings) -> bool:
    """A replica's tuning assumes its own prior widths, so those must be fixed."""
    if type(model) is not NetworkModel or model.prior.has_hyperparameters or model.prior.is_costly:
        return False
    plan = SAMPLERS[sampler.method]
    is_tuned = plan.learns_shape and not (plan.method or sampler.step_size)
    return is_tuned and model.settings.data_weight > 0 and bool(_weights_of_replicas(model))


def tempered(chain: Chain, model: NetworkModel, sampler: SamplerSettings) -> "TemperedChain":
    """The same chain, made better at crossing between modes and slower within one."""

    def start(weight: float) -> Chain:
        target = model.new_target(chain.rng)._replace(weight=weight)
        return chain_on(model, target, sampler, chain.rng)

    return TemperedChain(chain, _weights_of_replicas(model), start)


class TemperedChain:
    """The replicas take turns, so an iteration costs what it did, and samples one of them."""

    def __init__(self, chain: Chain, weights: list[float], start: Callable[[float], Chain]) -> None:
        """`start` makes a replica with one of the `weights` of the data. `chain` has the first."""
        self._replicas = [chain]
        self._weights = weights
        self._start = start
        self._latest: list[Floats] = []  # each replica's last draw
        self._iterations = 0

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        for count in range(stretch.start + 1, stretch.stop + 1):
            if self._iterations % _TURN == 0:
                self._take_turn(draws.shape[1], abandon)
            if abandon[0]:
                return
            self._iterations += 1
            if count % stretch.stride == 0:
                draws[count // stretch.stride - 1] = self._latest[0]

    def _take_turn(self, width: int, abandon: Flags) -> None:
        turns, place = divmod(self._iterations // _TURN, len(self._weights))
        if place == len(self._replicas):
            self._replicas.append(self._start(self._weights[place]))
        if place == len(self._latest):
            self._latest.append(np.zeros(width))
        if place == 0 and turns > _TUNING_TURNS:
            for first in range(turns % 2, len(self._replicas) - 1, 2):
                if self._accepts(first, first + 1):
                    self._swap(first, first + 1)
        stop = (turns + 1) * _TURN
        is_tuning = place > 0 and turns < _TUNING_TURNS
        stretch = Stretch(stop - _TURN, stop, stop, is_tuning)
        self._replicas[place].advance(stretch, self._latest[place][None], abandon)

    def _accepts(self, first: int, second: int) -> bool:
        gain = self._latest[second][LOG_LIKELIHOOD] - self._latest[first][LOG_LIKELIHOOD]
        log_ratio = (self._weights[first] - self._weights[second]) * gain
        return bool(-self._replicas[0].rng.standard_exponential() < log_ratio)

    def _swap(self, first: int, second: int) -> None:
        """A state is its weights and its target, which holds the noise. The tuning stays behind."""
        walkers = [self._replicas[place].transition.walker for place in (first, second)]
        states = [
            (walker.position.copy(), walker.terms.copy(), self._replicas[place].target)
            for walker, place in zip(walkers, (first, second), strict=True)
        ]
        self._latest[first], self._latest[second] = self._latest[second], self._latest[first]
        for place, walker, state in zip((first, second), walkers, states[::-1], strict=True):
            weight = self._weights[place]
            walker.position[:], walker.terms[:], target = state
            walker.terms[LIKELIHOOD] = weight * self._latest[place][LOG_LIKELIHOOD]
            target = target._replace(weight=weight)
            self._replicas[place] = replace(self._replicas[place], target=target)

"""Monte Carlo dropout (Gal and Ghahramani, 2016): hidden units are dropped at random, in training
and in every draw.

Training maximises the mean log posterior of the thinned networks, so the prior acts as weight
decay. Its scales, and the noise, are those of the best mode.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._functions.network import Layout
from priorscope._inference.approximate.ascent import Adam, Ascent, networks_in_a_step
from priorscope._inference.approximate.base import Approximation, Progress
from priorscope._inference.approximate.climbing import log_posteriors
from priorscope._inference.approximate.modes import STARTS, new_search, starts_like
from priorscope._inference.approximate.start import Start
from priorscope._posterior import NetworkModel
from priorscope._priors import PRIORS
from priorscope._settings import ModelSettings

_STEP = 0.2  # times the geometric mean of a weight's sd at the mode and under the prior
_FEWEST_NETWORKS = 8
_DRAWS_SHOWN = 32


def _source_units(layout: Layout) -> Ints:
    """For each weight, the hidden unit that it leads from, counted from 1, or else 0."""
    sources = np.zeros(layout.size, dtype=np.int64)
    units = 1 + np.arange(layout.layers * layout.hidden).reshape(layout.layers, layout.hidden)
    layout.omega(sources)[..., 1:] = units[:-1, None]
    layout.beta(sources)[1:] = units[-1, :, None]
    return sources


class _Training(Ascent):
    def __init__(self, mode: Start, rng: Generator) -> None:
        model = mode.model
        self._networks = networks_in_a_step(model, _FEWEST_NETWORKS)
        starts = starts_like(mode, min(STARTS, self._networks // 4), rng)
        super().__init__(len(starts))
        self._mode = mode
        self._rng = rng
        self._weights = np.array([start.curve.weights for start in starts])
        self._sources = _source_units(model.layout)
        self._steps = _STEP * np.sqrt(mode.curve.conditional_sds / mode.target.precisions**0.5)
        self._adam = Adam(self._weights.shape)

    def _masks(self, *shape: int) -> Floats:
        """1 for each weight that is kept."""
        rate = self._mode.model.settings.dropout_rate
        is_kept = self._rng.random((*shape, self._sources.max() + 1)) >= rate
        is_kept[..., 0] = True
        return is_kept[..., self._sources].astype(float)

    def step(self, rate: float) -> Floats:
        model = self._mode.model
        starts, size = self._weights.shape
        masks = self._masks(starts, self._networks // starts)
        points = np.ascontiguousarray((self._weights[:, None] * masks).reshape(-1, size))
        heights = np.zeros(len(points))
        gradients = np.zeros((len(points) + 1, size))
        log_posteriors(self._mode.target, points, heights, gradients)
        gradient = np.nan_to_num((gradients[:-1].reshape(masks.shape) * masks).mean(axis=1))
        self._weights += rate * self._steps * self._adam.direction(gradient)
        units = model.settings.data_weight * model.change_of_units
        return np.asarray(heights.reshape(starts, -1).mean(axis=1) + units)

    def keep(self, starts: Ints) -> None:
        self._weights = self._weights[starts]
        self._adam.keep(starts)

    def sample(self, count: int) -> Floats:
        state = np.tile(self._mode.target.hyperparameters, (count, 1))
        return np.hstack([self._weights[0] * self._masks(count), state])


class Dropout(Approximation):
    title = "Dropout"
    meaning = "One network, with units dropped at random in training and in prediction."
    caution = "Dropout is approximate: the rate of dropping sets its band, more than the data do."
    objective = "Loss"
    objective_meaning = "Minus the mean log posterior of the thinned networks, up to a constant."
    is_a_loss = True
    settings_used = ("dropout_rate",)
    optimises_scales = True

    @classmethod
    def draws_while_searching(cls, settings: ModelSettings) -> int:
        return _DRAWS_SHOWN

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        if reason := super().refusal(data, settings, sampler):
            return reason
        if not settings.hidden:
            return "Dropout drops hidden units, and there are none. Add some, or use MCMC."
        if settings.uses("bound"):
            return (
                f"Dropout takes its prior as weight decay. {PRIORS[settings.prior].named()} has "
                "only a bound. Use a prior with scales, such as the Gaussian."
            )
        return None

    @classmethod
    def require_suitable(cls, model: NetworkModel) -> None:
        super().require_suitable(model)
        if np.isfinite(model.prior.support).any():
            raise PriorscopeError(
                f"Dropout takes its prior as weight decay. {model.prior.named()} limits some "
                "weights instead. Use a prior with no limits, or MCMC."
            )

    def compile_kernels(self, rng: Generator) -> None:
        start = new_search(self.model, rng, count=1).best
        start.curve.compile_kernels()
        log_posteriors(start.target, np.zeros((0, 0)), np.zeros(0), np.zeros((0, 0)))

    def search(self, rng: Generator) -> Iterator[Progress]:
        scales = new_search(self.model)
        for best in scales.rounds():
            yield Progress(best.parameters)
        self._training = training = _Training(scales.best, rng)
        for _ in training.rounds():
            yield Progress(training.sample(1)[0], training.objectives)
        self.is_settled = training.is_settled

    def sample(self, count: int, rng: Generator) -> Floats:
        return self._training.sample(count)

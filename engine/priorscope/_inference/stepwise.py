"""Methods of inference that are written in Python, as a generator of draws."""

from abc import abstractmethod
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import cancelled_by, stop_if_cancelled
from priorscope._data import Dataset
from priorscope._inference.base import Inference, Stream, Stretch
from priorscope._posterior import Density, NetworkModel
from priorscope._priors import PRIORS, WeightPrior
from priorscope._settings import ModelSettings


class _Abandonment(NamedTuple):
    """A run's flag, as `cancelled_by` reads it."""

    flag: Flags

    def is_set(self) -> bool:
        return bool(self.flag[0])


class IteratedStream:
    """A stream that takes one draw from an iterator for each iteration.

    Given a `search`, the warm-up takes its draws from that, and ends when that does.
    """

    def __init__(self, draws: Iterator[Floats], search: Iterator[Floats] | None = None) -> None:
        self._draws = draws
        self._search = search

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> int | None:
        source = self._search if self._search and stretch.warming_up else self._draws
        # Threads in BLAS would change the rounding, and so the mode that a search finds.
        with single_threaded_blas(), cancelled_by(_Abandonment(abandon)), suppress(CancelledError):
            for count in range(stretch.start + 1, stretch.stop + 1):
                stop_if_cancelled()
                draw = next(source, None)
                if draw is None:
                    return count - 1
                if count % stretch.stride == 0:
                    draws[count // stretch.stride - 1] = draw
        return None


class Stepwise(Inference):
    """A method for networks with one set of weights in each draw."""

    model: NetworkModel

    @abstractmethod
    def draws(self, rng: Generator) -> Iterator[Floats]:
        """Yield a draw for each iteration of one stream, warm-up included, without end."""

    def start(self, rng: Generator) -> Stream:
        Density(self.model, rng.spawn(1)[0])  # which compiles, while no clock is running
        return IteratedStream(self.draws(rng))

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        prior = PRIORS[settings.prior]
        if not issubclass(prior, WeightPrior) or settings.hidden > prior.most_hidden:
            most = prior.most_hidden
            return f"{cls.title} is for networks of up to {most} hidden units. Use fewer, or MCMC."
        if settings.residual != ModelSettings.residual:
            return f"{cls.title} takes only the default residual model. For others, use MCMC."
        return super().refusal(data, settings, sampler)

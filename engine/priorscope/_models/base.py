"""What runs and views need from any model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._data.dataset import Dataset
from priorscope._kernels.chain import Stretch, advance
from priorscope._priors import PRIORS
from priorscope._settings import ModelSettings, SamplerSettings


@dataclass(frozen=True)
class Chain:
    """All the state of one chain. Only one thread may advance it at a time."""

    mover: Any
    target: Any
    rng: Generator

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        advance(self.mover, self.target, self.rng, stretch, draws, abandon)


class Model(ABC):
    """A posterior distribution. It holds no mutable state, so threads may share it."""

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.data = data
        self.settings = settings
        self.prior = PRIORS[settings.prior]

    @property
    @abstractmethod
    def parameter_names(self) -> list[str]:
        """One name for each parameter of a draw."""

    @abstractmethod
    def describe(self) -> str:
        """The prior and the size, in a line."""

    @abstractmethod
    def new_chain(self, sampler: SamplerSettings, rng: Generator) -> Chain:
        """Start a chain at a random point."""

    @abstractmethod
    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        """From (draws, parameters) and (rows, r) in the data's units, to (rows, outputs, draws)."""

    @abstractmethod
    def wall_share(self, draws: Floats) -> float:
        """The share of draws within 10% of the truncation bound."""

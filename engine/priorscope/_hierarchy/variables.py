"""The named parts of a draw."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from priorscope._arrays import Floats


class Kind(StrEnum):
    WEIGHT = "Weights"
    RELEVANCE = "Input relevance"
    WIDTH = "Widths"
    MEAN = "Units' means"
    NOISE = "Noise σ"
    DISPERSION = "Overdispersion"
    DOF = "Degrees of freedom ν"

    @property
    def heading(self) -> str:
        """Its name for a reader. The JSON and `Result.hyperparameters` give its value."""
        return "Prior scales" if self is Kind.WIDTH else self.value


_TRACE_PREFIXES = {
    Kind.WEIGHT: "",
    Kind.RELEVANCE: "log₁₀ relevance: ",
    Kind.WIDTH: "log₁₀ width: ",
    Kind.MEAN: "mean: ",
    Kind.DISPERSION: "log₁₀ overdispersion: ",
    Kind.NOISE: "log₁₀ σ: ",
    Kind.DOF: "ν: ",
}


def title_of(name: str) -> str:
    """A variable's name as a reader sees it. Links and `traced` take the name itself."""
    return name.replace(_TRACE_PREFIXES[Kind.WIDTH], "log₁₀ scale: ", 1)


@dataclass(frozen=True)
class Variable:
    kind: Kind
    label: str
    column: int
    unit: float = 1.0  # of the data, for each unit of the fitted scale
    grid: tuple[float, ...] = ()  # the values that it can take, if they are few

    @property
    def name(self) -> str:
        return _TRACE_PREFIXES[self.kind] + self.label

    @property
    def is_scale(self) -> bool:
        """Scales are stored as log precisions, and traced as logarithms."""
        return self.kind not in (Kind.WEIGHT, Kind.MEAN, Kind.DOF)

    def values(self, draws: Floats) -> Floats:
        stored = draws[..., self.column]
        return np.asarray(self.unit * np.exp(-0.5 * stored) if self.is_scale else stored)

    def traced(self, draws: Floats) -> Floats:
        return np.log10(self.values(draws)) if self.is_scale else self.values(draws)

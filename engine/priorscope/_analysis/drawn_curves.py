"""Any sample of curves, whether a run drew it or a plain prior did."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._likelihoods import Likelihood
from priorscope._posterior import Predictor


class Curves(Protocol):
    @property
    def data(self) -> Dataset: ...

    @property
    def likelihood(self) -> Likelihood: ...

    @property
    def states(self) -> Floats:
        """The likelihood's parameters, as (draws, size)."""

    @property
    def rows(self) -> int:
        """How many training rows its figures can afford to visit."""

    def predict(self, inputs: Floats) -> Floats:
        """As (rows, outputs, draws)."""


@dataclass(frozen=True, eq=False)
class DrawnCurves:
    model: Predictor
    draws: Floats

    @property
    def data(self) -> Dataset:
        return self.model.data

    @property
    def likelihood(self) -> Likelihood:
        return self.model.likelihood

    @property
    def states(self) -> Floats:
        return self.model.likelihood_state(self.draws)

    @property
    def rows(self) -> int:
        return min(64, self.model.most_joint_rows // 6)

    def predict(self, inputs: Floats) -> Floats:
        return self.model.predict(self.draws, inputs)

    def along(self, lines: Floats) -> Floats:
        """From (steps, lines, inputs) to (steps, lines, outputs, draws). Each line is one curve."""
        steps, count, width = lines.shape
        parts = np.array_split(lines, -(-steps * count // self.model.most_joint_rows), axis=1)
        found = [self.predict(part.reshape(-1, width)) for part in parts]
        return np.concatenate([part.reshape(steps, -1, *part.shape[1:]) for part in found], axis=1)

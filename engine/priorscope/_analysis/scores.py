"""How well the posterior mean predicts the training and the test rows."""

from dataclasses import dataclass

import numpy as np

from priorscope._analysis.bands import mean_prediction
from priorscope._arrays import Floats, Ints
from priorscope._data.dataset import Rows
from priorscope._models.base import Model


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Ints  # (observed class, predicted class)

    @property
    def wrong(self) -> int:
        return int(self.counts.sum() - self.counts.trace())

    @property
    def error_rate(self) -> float:
        return self.wrong / int(self.counts.sum())

    def brief(self) -> str:
        return f"{self.error_rate:.1%}"

    def describe(self) -> str:
        return f"{self.brief()} wrong ({self.wrong:,} of {self.counts.sum():,})"


@dataclass(frozen=True, eq=False)
class Misfit:
    mean_squares: Floats  # for each target

    @property
    def squared_error(self) -> float:
        """Summed over the targets."""
        return float(self.mean_squares.sum())

    def describe(self) -> str:
        return f"squared error {self.brief()}"

    def brief(self) -> str:
        return f"{self.squared_error:,.4g}"


Score = Confusion | Misfit


def score(model: Model, draws: Floats, rows: Rows) -> Score:
    """Predict by the posterior mean. For classes, choose the most probable."""
    if model.data.is_regression:
        errors = rows.outputs - mean_prediction(model, draws, rows.inputs)
        return Misfit(np.mean(errors**2, axis=0))
    inputs, counts = rows.merged()
    chosen = np.eye(counts.shape[1])[mean_prediction(model, draws, inputs).argmax(axis=1)]
    return Confusion((counts.T @ chosen).astype(np.int64))


def scores(model: Model, draws: Floats) -> dict[str, Score]:
    parts = {"Training": model.data.train, "Test": model.data.test}
    return {name: score(model, draws, rows) for name, rows in parts.items() if len(rows)}

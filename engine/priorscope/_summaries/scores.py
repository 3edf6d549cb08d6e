"""How well the posterior mean predicts the training and the test rows."""

from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._data.dataset import Rows
from priorscope._models.base import Model
from priorscope._summaries.bands import mean_prediction


@dataclass(frozen=True, eq=False)
class Confusion:
    counts: Ints  # (observed class, predicted class)

    @property
    def wrong(self) -> int:
        return int(self.counts.sum() - self.counts.trace())

    @property
    def error_rate(self) -> float:
        return self.wrong / int(self.counts.sum())

    def describe(self) -> str:
        return f"{self.error_rate:.1%} wrong ({self.wrong:,} of {self.counts.sum():,})"


def confusion(model: Model, draws: Floats, rows: Rows) -> Confusion:
    """Assign each row to the class with the highest posterior mean probability."""
    merged = rows.merged()
    predicted = mean_prediction(model, draws, merged.inputs).argmax(axis=1)
    chosen = np.eye(merged.outputs.shape[1])[predicted]
    return Confusion((merged.outputs.T @ chosen).astype(np.int64))


def scores(model: Model, draws: Floats) -> dict[str, Confusion]:
    parts = {"Training": model.data.train, "Test": model.data.test}
    return {name: confusion(model, draws, rows) for name, rows in parts.items() if len(rows)}

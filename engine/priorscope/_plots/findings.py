"""Tables, and all that a view or a study has to show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priorscope._plots.chart import Chart
from priorscope._studies import Ruling
from priorscope._tables import looks_numeric


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of its file
    title: str
    frame: pd.DataFrame
    note: str = ""  # without which it would mislead

    def numbers(self) -> pd.DataFrame:
        return self.frame.assign(note=self.note) if self.note else self.frame.copy()

    @property
    def holds_words(self) -> list[bool]:
        """For each column, since words are set to the left and figures to the right."""
        columns = (column for _, column in self.frame.items())
        return [
            any(isinstance(c, str) and not looks_numeric(c, True) for c in each) for each in columns
        ]

    def spelled(self) -> list[list[str]]:
        """The cells as people read them."""
        return [[_spell(cell) for cell in row] for row in self.frame.itertuples(index=False)]


def _spell(cell: object) -> str:
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if cell is None or (isinstance(cell, float) and np.isnan(cell)):
        return "–"
    if not isinstance(cell, float):
        return str(cell)
    size = abs(cell)
    digits = ",.0f" if size >= 1e4 or cell.is_integer() else ",.1f" if size >= 10 else "#.3g"
    return format(cell + 0.0, digits).replace("-", "−")


@dataclass(frozen=True, eq=False)
class Findings:
    """All that a study or a view has to show."""

    title: str
    headline: str = ""
    notes: Sequence[str] = ()
    tables: Sequence[Table] = ()
    charts: Sequence[Chart] = ()
    warnings: Sequence[str] = ()
    ruling: Ruling | None = None  # of a comparison
    needs_k_fold: bool = False

    def __post_init__(self) -> None:
        """Tables and charts that have nothing to show are left out."""
        charts = [each for each in self.charts if any(plot.marks for plot in each.plots)]
        object.__setattr__(self, "tables", [each for each in self.tables if len(each.frame)])
        object.__setattr__(self, "charts", charts)

    def numbers(self) -> dict[str, pd.DataFrame]:
        parts: list[Table | Chart] = [*self.tables, *self.charts]
        return {each.name: each.numbers() for each in parts}

    def as_partial(self, done: int, total: int) -> "Findings":
        """Every figure and table says so itself, since each may be passed on alone."""
        note = f"Partial: {done} of {total} jobs."
        return replace(
            self,
            tables=[replace(each, note=note) for each in self.tables],
            charts=[replace(each, note=f"{note} {each.note}".strip()) for each in self.charts],
            warnings=[
                f"These results are partial. Only {done} of {total} jobs ended.",
                *self.warnings,
            ],
        )

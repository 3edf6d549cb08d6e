"""Tables, and all that a view or a study has to show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from priorscope._errors import so_many
from priorscope._plots.chart import Chart
from priorscope._studies import NO_VERDICT_YET, Ruling
from priorscope._tables import looks_numeric


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of its file
    title: str
    frame: pd.DataFrame
    note: str = ""  # without which it would mislead

    def numbers(self) -> pd.DataFrame:
        frame = self.frame.copy()
        if self.note:  # a user's own column may have this name too
            frame.insert(frame.shape[1], "note", self.note, allow_duplicates=True)
        return frame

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


def with_note[Part: Chart | Table](part: Part, note: str) -> Part:
    """The note comes before any that the part has."""
    return replace(part, note=f"{note} {part.note}".strip())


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

    @property
    def parts(self) -> list[Table | Chart]:
        return [*self.tables, *self.charts]

    def numbers(self) -> dict[str, pd.DataFrame]:
        return {part.name: part.numbers() for part in self.parts}

    def with_note(self, note: str) -> "Findings":
        """Every figure and table carries the note, since each may be passed on alone."""
        return replace(
            self,
            tables=[with_note(table, note) for table in self.tables],
            charts=[with_note(chart, note) for chart in self.charts],
        )

    def undecided(self, reason: str) -> "Findings":
        """While some runs are still to come, the figures stand but no verdict does."""
        found = self.with_note(reason)
        if self.ruling is None:
            return replace(found, warnings=[reason, *self.warnings])
        return replace(
            found,
            headline=NO_VERDICT_YET,
            notes=[reason],
            ruling=Ruling.INCOMPLETE,
            needs_k_fold=False,
        )

    def as_partial(self, done: int, total: int) -> "Findings":
        return self.undecided(f"Partial: {done} of {so_many(total, 'job')} done.")

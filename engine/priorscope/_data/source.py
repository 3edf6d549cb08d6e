"""A table together with what is known about its columns."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from priorscope._arrays import Floats
from priorscope._settings import FileSettings
from priorscope._tables import Reading, read_frame

OWN_FRAME = "your data"  # stands in for a name or a path


@dataclass(frozen=True)
class Truth:
    """The function that generated simulated data: (rows, inputs) to (rows, outputs)."""

    inputs: tuple[str, ...]
    function: Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Source:
    title: str
    reading: Reading
    target: tuple[str, ...] | None = None
    inputs: tuple[str, ...] | None = None
    truth: Truth | None = None
    groups: tuple[str, ...] = ()
    is_bundled: bool = False
    is_blank: bool = False  # its rows only mark the corners of an empty plot

    @property
    def table(self) -> pd.DataFrame:
        """Each column holds floats or text."""
        return self.reading.table

    def declared_labels(self, settings: FileSettings) -> tuple[str, ...]:
        """The columns that hold labels whatever their cells look like."""
        declared = (*self.reading.categories, *(settings.categorical or ()))
        return tuple(name for name in declared if name not in (settings.numeric or ()))

    def retyped(self, settings: FileSettings) -> "Source":
        """Apply the overrides that make sense for a table that is no longer a file."""
        if not (settings.categorical or settings.numeric or settings.missing):
            return self
        declared = tuple(dict.fromkeys(self.declared_labels(settings)))
        again = read_frame(self.table, replace(settings, categorical=declared))
        notes = tuple(dict.fromkeys([*self.reading.notes, *again.notes]))
        return replace(self, reading=replace(self.reading, table=again.table, notes=notes))

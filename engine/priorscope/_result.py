"""The public view of a run's draws."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from priorscope._arrays import Floats
from priorscope._data.new_rows import new_inputs
from priorscope._errors import PriorscopeError
from priorscope._fields import Number
from priorscope._files import write_atomically
from priorscope._runs.advice import describe
from priorscope._runs.snapshot import Snapshot
from priorscope._saved.source import source_of
from priorscope._summaries.bands import band
from priorscope._summaries.hyperparameters import summarise_hyperparameters

Table: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Mapping[str, Any]
_LEVEL = Number("The level", "The probability inside the band.", 0.01, 0.9999)


def as_frame(table: pd.DataFrame | Mapping[str, Any]) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if not isinstance(table, Mapping):
        raise PriorscopeError(
            f"Give a path, a DataFrame or a dict of columns, not a {type(table).__name__}."
        )
    try:
        return pd.DataFrame({name: np.atleast_1d(column) for name, column in table.items()})
    except ValueError:
        raise PriorscopeError("Give every column as a flat list of the same length.") from None


class Result:
    """The posterior as a run had it at one moment. It never changes.

    `fit`, `load`, `Run.wait` and `Run.snapshot` make results; the constructor is not public.
    """

    __module__ = "priorscope"

    def __init__(self, _snapshot: Snapshot) -> None:
        self._snapshot = _snapshot

    @property
    def converged(self) -> bool:
        """Whether a scheduled check found R-hat ≤ 1.01 and the ESS target met."""
        return self._snapshot.converged

    @property
    def finished(self) -> bool:
        """Whether the run had ended, for whatever reason."""
        return self._snapshot.state.is_final

    @property
    def message(self) -> str:
        """How the run stands and what to try, in words meant for people."""
        return describe(self._snapshot)

    @property
    def rhat(self) -> float | None:
        """The highest R-hat of the predictions and the log-likelihood; None before any check."""
        return self._snapshot.check.rhat if self._snapshot.check else None

    @property
    def ess(self) -> float | None:
        """Their lowest bulk effective sample size; None before any check."""
        return self._snapshot.check.ess if self._snapshot.check else None

    @property
    def iterations(self) -> int:
        """Iterations of each chain, warm-up included."""
        return self._snapshot.iteration

    @property
    def cpu_seconds(self) -> float:
        """Processor time of warm-up and sampling, summed over chains."""
        return self._snapshot.cpu_seconds

    @property
    def rows_used(self) -> int:
        return len(self._snapshot.model.data.train)

    @property
    def rows_dropped(self) -> int:
        """Rows left out for a missing value in a column in use."""
        return self._snapshot.model.data.rows_dropped

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the data, and which columns and rows were left out."""
        return list(self._snapshot.model.data.notes)

    @property
    def data(self) -> pd.DataFrame:
        """The training and test rows that were in use, with any groups and split as columns."""
        return source_of(self._snapshot.model.data, "data")[0].table

    def predict(self, rows: Table, *, level: float = 0.95, noise: bool = False) -> pd.DataFrame:
        """The posterior mean and equal-tailed band at each row. Other columns are ignored.

        Columns of the result are (class or target, statistic), with statistics mean, lower and
        upper. A regression's band is the function's, or with `noise` a new observation's.
        """
        _LEVEL.checked(level)
        snapshot, data = self._drawn, self._snapshot.model.data
        inputs, index = self._inputs(rows)
        summary = band(snapshot.model, snapshot.pooled(), inputs, level, noise)
        columns = {
            (name, statistic): getattr(summary, statistic)[:, output]
            for output, name in enumerate(data.output_names)
            for statistic in ("mean", "lower", "upper")
        }
        return pd.DataFrame(columns, index=index)

    def hyperparameters(self, *, level: float = 0.95) -> pd.DataFrame:
        """The median and band of each sampled width, relevance, σ and ν, by kind and label."""
        _LEVEL.checked(level)
        rows = {
            (str(each.variable.kind), each.variable.label): (each.median, each.lower, each.upper)
            for each in summarise_hyperparameters(self._drawn, level)
        }
        index = pd.MultiIndex.from_tuples(list(rows), names=["kind", "label"])
        return pd.DataFrame(list(rows.values()), index, ["median", "lower", "upper"])

    def save(self, path: str | os.PathLike[str], *, predict: Table | None = None) -> None:
        """Write NetCDF that ArviZ and `load` open, with draws at the rows `predict` if given."""
        from priorscope._saved.writing import run_as_netcdf  # xarray is slow to import

        inputs = None if predict is None else self._inputs(predict)[0]
        write_atomically(Path(path).expanduser(), run_as_netcdf(self._drawn, inputs))

    def _inputs(self, rows: Table) -> tuple[Floats, "pd.Index[Any] | None"]:
        data = self._snapshot.model.data
        if isinstance(rows, str | os.PathLike):
            return new_inputs(data, Path(rows)), None
        frame = as_frame(rows)
        return new_inputs(data, frame), frame.index

    @property
    def _drawn(self) -> Snapshot:
        if not self._snapshot.has_draws:
            raise PriorscopeError("The run has no draws yet. Wait for it first.")
        return self._snapshot

    def __repr__(self) -> str:
        model = self._snapshot.model
        return f"<{model.settings.title} on {model.data.title}. {self.message}>"

"""The public view of a run's draws."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from priorscope._analysis.bands import LEVEL, band
from priorscope._analysis.hyperparameters import hyperparameter_records
from priorscope._data.new_rows import read_new_rows
from priorscope._errors import PriorscopeError, PriorscopeWarning
from priorscope._files import write_atomically
from priorscope._runs.advice import describe, prediction_notes
from priorscope._runs.snapshot import Snapshot
from priorscope._storage.source import source_of
from priorscope._tables.frames import as_frame

TableLike: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Mapping[str, Any]


def _path_or_frame(rows: TableLike) -> Path | pd.DataFrame:
    return Path(rows) if isinstance(rows, str | os.PathLike) else as_frame(rows)


def _warn(notes: Sequence[str]) -> None:
    for note in notes:
        warnings.warn(note, PriorscopeWarning, stacklevel=3)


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

    def predict(self, rows: TableLike, *, level: float = 0.95, noise: bool = False) -> pd.DataFrame:
        """The posterior mean and equal-tailed band at each row. Other columns are ignored.

        Columns of the result are (class or target, statistic), with statistics mean, lower and
        upper. A regression's band is the function's, or with `noise` a new observation's.
        Each note on them is a PriorscopeWarning, and is also in the result's `attrs["notes"]`.
        """
        LEVEL.checked(level)
        snapshot, data = self._drawn, self._snapshot.model.data
        given = _path_or_frame(rows)
        new_rows = read_new_rows(data, given)
        summary = band(snapshot.model, snapshot.pooled(), new_rows.inputs, level, noise)
        columns = {
            (name, statistic): getattr(summary, statistic)[:, output]
            for output, name in enumerate(data.output_names)
            for statistic in ("mean", "lower", "upper")
        }
        table = pd.DataFrame(columns, index=None if isinstance(given, Path) else given.index)
        table.attrs["notes"] = [*new_rows.notes, *prediction_notes(snapshot)]
        _warn(table.attrs["notes"])
        return table

    def hyperparameters(self, *, level: float = 0.95) -> pd.DataFrame:
        """The median, band, R-hat and ESS of each sampled width, relevance, σ and ν.

        It is indexed by kind and label. `converged` does not cover these, so check R-hat.
        """
        LEVEL.checked(level)
        records = hyperparameter_records(self._drawn, level)
        columns = ["kind", "label", "median", "lower", "upper", "rhat", "ess"]
        return pd.DataFrame(records, columns=columns).set_index(columns[:2]).astype(float)

    def save(self, path: str | os.PathLike[str], *, predict: TableLike | None = None) -> None:
        """Write NetCDF that ArviZ and `load` open, with draws at the rows `predict` if given."""
        from priorscope._storage.writing import run_as_netcdf  # xarray is slow to import

        inputs = None
        if predict is not None:
            new_rows = read_new_rows(self._snapshot.model.data, _path_or_frame(predict))
            inputs = new_rows.inputs
            _warn(new_rows.notes)
        write_atomically(Path(path).expanduser(), run_as_netcdf(self._drawn, inputs))

    @property
    def _drawn(self) -> Snapshot:
        if not self._snapshot.has_draws:
            raise PriorscopeError("The run has no draws yet. Wait for it first.")
        return self._snapshot

    def __repr__(self) -> str:
        model = self._snapshot.model
        return f"<{model.settings.title} on {model.data.title}. {self.message}>"

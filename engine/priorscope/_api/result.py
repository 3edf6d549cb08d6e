"""The public view of a run's draws."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from priorscope._analysis import band, hyperparameter_records
from priorscope._api.reports import Report
from priorscope._data import NewRows, read_new_rows
from priorscope._errors import PriorscopeError, PriorscopeWarning
from priorscope._files import write_atomically
from priorscope._plots import Chart, Fit, PlotContext, as_holoviews, report_findings, run_summary
from priorscope._registry import VIEWS
from priorscope._runs import Snapshot, describe, prediction_notes, start_run
from priorscope._settings import (
    LEVEL,
    PLOT_OPTIONS,
    Choice,
    PlotSettings,
    by_field_name,
    documenting,
)
from priorscope._storage import run_as_netcdf, source_of
from priorscope._studies import runs_script
from priorscope._tables import as_frame

_JSON_FORMAT = 1
TableLike: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Mapping[str, Any]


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
    def progress(self) -> float:
        """From 0 to 1, by the stopping criterion that is farthest from being met."""
        return self._snapshot.progress

    @property
    def task(self) -> str:
        """What the target was taken to hold, such as "classification"."""
        return self._snapshot.model.data.task

    @property
    def rhat(self) -> float | None:
        """The highest R-hat of the predictions and the log-likelihood; None before any check."""
        return self._snapshot.check.rhat if self._snapshot.check else None

    @property
    def ess(self) -> float | None:
        """Their lowest bulk effective sample size; None before any check."""
        return self._snapshot.check.ess if self._snapshot.check else None

    @property
    def stalled(self) -> bool:
        """Whether the chains disagree, and more iterations have not brought them closer."""
        return self._snapshot.is_stalled

    @property
    def disagreement(self) -> dict[str, Any] | None:
        """How far apart the chains' mean curves are, if they stalled or ended in disagreement.

        `largest` and `typical` are in the units of `output`. `share_of_band` and
        `typical_share_of_band` set them against the width of the 95% band.
        """
        found = self._snapshot.disagreement
        return asdict(found) if found else None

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
        """Training rows."""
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

    def read(self, rows: TableLike | NewRows) -> NewRows:
        """Read rows to predict for as the training table was read, to find any mistake early.

        It needs no draws. `predict` and `save` take what it returns, whose `notes` they repeat.

        Args:
            rows: A table's path, a DataFrame or a dict of columns. Other columns are ignored.
        """
        data = self._snapshot.model.data
        if not isinstance(rows, NewRows):
            return read_new_rows(
                data, Path(rows) if isinstance(rows, str | os.PathLike) else as_frame(rows)
            )
        if rows.coding != data.coding:
            raise PriorscopeError("These rows were read for other inputs. Give their table again.")
        return rows

    def predict(
        self, rows: TableLike | NewRows, *, level: float = 0.95, noise: bool = False
    ) -> pd.DataFrame:
        """The posterior mean and equal-tailed band at each row.

        Columns of the result are (class or target, statistic), with statistics mean, lower and
        upper. Each note on them is a PriorscopeWarning, and is also in its `attrs["notes"]`.

        Args:
            rows: As for `read`.
            level: The probability inside the band.
            noise: Give the band of a new number or count, and not that of its mean.
        """
        LEVEL.checked(level)
        run, new_rows = self._drawn, self.read(rows)
        summary = band(run.model, run.pooled(), new_rows.inputs, level, noise)
        columns = {
            (name, statistic): values[:, output]
            for output, name in enumerate(run.model.data.output_names)
            for statistic, values in vars(summary).items()
        }
        table = pd.DataFrame(columns, index=new_rows.index)
        notes = [*new_rows.notes, *prediction_notes(run)]
        table.attrs = {"notes": notes, "level": level, "noise": noise}
        _warn(notes)
        return table

    def hyperparameters(self, *, level: float = 0.95) -> pd.DataFrame:
        """The median, band, R-hat and ESS of each sampled width, relevance, σ and ν.

        It is indexed by kind and label. `converged` does not cover these, so check R-hat.

        Args:
            level: The probability inside the band.
        """
        records = hyperparameter_records(
            self._drawn.model, self._drawn.draws, LEVEL.checked(level) or 0
        )
        columns = ["kind", "label", "median", "lower", "upper", "rhat", "ess"]
        return pd.DataFrame(records, columns=columns).set_index(columns[:2]).astype(float)

    def summary(self, predictions: pd.DataFrame | None = None, *, level: float = 0.95) -> Report:
        """The tables that `priorscope fit` prints. Show them with `.print()`.

        Args:
            predictions: What `predict` returned, to list as well.
            level: The probability inside the hyperparameters' intervals.
        """
        LEVEL.checked(level)
        return Report("summary", run_summary(self._drawn, level, predictions))

    def report(self) -> Report:
        """The main views' figures and numbers, and a script that repeats the run."""
        found = report_findings(self._fits, PlotContext(self._drawn.model.data, PlotSettings()))
        return Report("report", found, _script=runs_script([self._drawn]))

    @documenting(PLOT_OPTIONS)
    def plot(self, view: str = "fit", **options: Any) -> Any:
        """One of the page's views of this run, as a HoloViews layout.

        Args:
            view: "fit", "units", "hyperparameters" or "diagnostics". Or "prior", which samples it.
            **options: Any of those below.
        """
        Choice("View", VIEWS).checked(view)
        settings = PlotSettings.picked_from(by_field_name(options, PLOT_OPTIONS))
        run, (fit,) = self._drawn, self._fits
        context = PlotContext(run.model.data, settings)
        traceable = [*context.output_labels, *run.model.variables]
        for problem in context.unknown_names(traceable).values():
            raise PriorscopeError(problem)
        if VIEWS[view].needs_priors(settings):
            alone = replace(run.model.settings, data_weight=0)
            fit = replace(
                fit, prior=fit.showing(start_run(run.model.data, alone, run.sampler).wait())
            )
        parts = VIEWS[view].make(VIEWS[view].shown([fit], settings), context)
        return as_holoviews([each for each in parts if isinstance(each, Chart)])

    def to_dict(
        self, predictions: pd.DataFrame | None = None, *, level: float = 0.95
    ) -> dict[str, Any]:
        """Plain values, which are the JSON of `priorscope fit --json`.

        Args:
            predictions: What `predict` returned, to include.
            level: The probability inside the hyperparameters' intervals.
        """
        LEVEL.checked(level)
        run, data = self._drawn, self._drawn.model.data
        about, by_output = {}, {}
        if predictions is not None:
            about = predictions.attrs
            by_output = {
                name: predictions.loc[:, [name]].droplevel(0, axis=1).to_dict("list")
                for name in data.output_names
            }
        return {
            "format": _JSON_FORMAT,
            "task": data.task,
            "target": list(data.target),
            "inputs": list(data.coding.sources),
            "encoded_inputs": list(data.input_names),
            "notes": [*data.notes, *about.get("notes", ())],
            "rows_used": self.rows_used,
            "rows_dropped": self.rows_dropped,
            "rows_held_out": len(data.test),
            "converged": self.converged,
            "approximate": bool(run.model.caution),
            "message": self.message,
            "rhat": self.rhat if self.rhat != math.inf else None,
            "ess": self.ess,
            "stalled": self.stalled,
            "disagreement": self.disagreement,
            "cpu_seconds": self.cpu_seconds,
            "integration_error": run.integration_error,
            "hyperparameters": hyperparameter_records(run.model, run.draws, level),
            "predictions": by_output,
            "level": about.get("level", level),
            "noise": about.get("noise", False),
        }

    def save(
        self, path: str | os.PathLike[str], *, predict: TableLike | NewRows | None = None
    ) -> None:
        """Write NetCDF that ArviZ and `load` open.

        Args:
            path: The file, which is written whole or not at all.
            predict: Rows, as for `read`, at which to store each draw's prediction too.
        """
        new_rows = None if predict is None else self.read(predict)
        _warn(new_rows.notes if new_rows else ())
        content = run_as_netcdf(self._drawn, new_rows.inputs if new_rows else None)
        write_atomically(Path(path).expanduser(), content)

    @property
    def _fits(self) -> list[Fit]:
        return [Fit.of(self._drawn.model.settings).showing(self._drawn)]

    @property
    def _drawn(self) -> Snapshot:
        if not self._snapshot.has_draws:
            raise PriorscopeError("The run has no draws yet. Wait for it first.")
        return self._snapshot

    def __repr__(self) -> str:
        model = self._snapshot.model
        return f"<{model.settings.title} on {model.data.title}. {self.message}>"

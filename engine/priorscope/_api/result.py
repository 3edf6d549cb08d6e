"""The public view of a run's draws."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from priorscope._analysis import band, followed_in, hyperparameter_records, is_linear
from priorscope._api.answers import ASKED, Answers
from priorscope._api.frames import TableLike, as_lists, as_records, by_output, rows_for, warn
from priorscope._api.questions import Questions
from priorscope._api.reports import Report
from priorscope._api.run_reports import needs_priors, of_runs, plot_context, report_on
from priorscope._data import NewRows
from priorscope._files import require_no_input, write_atomically
from priorscope._inference import Snapshot, curve_meaning, describe, prediction_notes
from priorscope._plots import (
    VIEWS,
    Chart,
    Fit,
    PlotContext,
    Table,
    as_holoviews,
    notebook_html,
    run_summary,
    view_findings,
    view_parts,
)
from priorscope._settings import (
    LEVEL,
    PLOT_OPTIONS,
    Choice,
    EvidenceSettings,
    Number,
    PlotSettings,
    by_field_name,
    documenting,
)
from priorscope._storage import prediction_draws, run_as_netcdf, run_for_arviz, source_of
from priorscope._studies import doubts_about

if TYPE_CHECKING:
    import xarray as xr

_JSON_FORMAT = 1
_MOST_DRAWS = Number("most_draws", 1, 1e12, whole=True, optional=True)


class Result(Questions):
    """The posterior as a run had it at one moment. It never changes.

    `fit`, `load`, `Run.wait` and `Run.snapshot` make results; the constructor is not public.
    """

    __module__ = "priorscope"

    def __init__(self, _snapshot: Snapshot) -> None:
        self._snapshot = _snapshot

    @property
    def converged(self) -> bool:
        """Whether R-hat ≤ 1.01, both ESS meet the target, and further starts found no other mode.

        For a method without chains, it is whether the search settled.
        """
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
    def inference(self) -> str:
        """The method of inference, such as "mcmc"."""
        return self._snapshot.model.settings.method_name

    @property
    def approximate(self) -> bool:
        """Whether the draws only stand in for the posterior's."""
        return self._snapshot.method.is_approximate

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
        """The highest R-hat of the predictions and the log-likelihood.

        It is None before any check, and for a method without chains.
        """
        return self._snapshot.check.rhat if self._snapshot.check else None

    @property
    def ess(self) -> float | None:
        """Their lowest bulk effective sample size, or likewise None."""
        return self._snapshot.check.ess if self._snapshot.check else None

    @property
    def tail_ess(self) -> float | None:
        """The predictions' lowest tail effective sample size, on which the bands rest, or None."""
        return self._snapshot.check.tail_ess if self._snapshot.check else None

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
        """Rows left out for a missing value in a column in use, or for a weight of 0."""
        return self._snapshot.model.data.rows_dropped

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the data, and which columns and rows were left out."""
        return list(self._snapshot.model.data.notes)

    @property
    def data(self) -> pd.DataFrame:
        """The training and test rows that were in use, with any clusters, groups and split."""
        return source_of(self._snapshot.model.data, "data")[0].table

    def read(self, rows: TableLike | NewRows) -> NewRows:
        """Read rows to predict for as the training table was read, to find any mistake early.

        It needs no draws. `predict` and `save` take what it returns, whose `notes` they repeat.

        Args:
            rows: A table's path, a DataFrame or a dict of columns. Other columns are ignored.
        """
        return rows_for(self._dataset, rows, self._snapshot.model.periods)

    def predict(
        self, rows: TableLike | NewRows, *, level: float = 0.95, noise: bool = False
    ) -> pd.DataFrame:
        """The posterior mean and equal-tailed band at each row.

        Columns of the result are (class or target, statistic), with statistics mean, lower and
        upper. For counts and logarithmic targets, "mean" holds the median of the draws. MAP and
        maximum likelihood have no band for their curves, so lower and upper are NaN. Each note
        on them is a PriorscopeWarning, and is also in its `attrs["notes"]`.

        Args:
            rows: As for `read`.
            level: The probability inside the band.
            noise: Give the band of a new number or count, and not that of its mean.
        """
        LEVEL.checked(level)
        run = self._drawn
        new_rows = self.read(rows)
        summary = band(run.model, run.pooled(), new_rows.inputs, level, noise, new_rows.exposures)
        notes = [*new_rows.notes, *prediction_notes(run)]
        if noise and run.method.is_point_estimate:
            notes.append("This band holds the noise alone, and no uncertainty about the curve.")
        table = by_output(
            run.model.data, summary, new_rows.index, notes=notes, level=level, noise=noise
        )
        if new_rows.exposures is not None:
            table.attrs["has_exposures"] = True
        warn(notes)
        return table

    def draws(
        self, rows: TableLike | NewRows, *, noise: bool = False, most_draws: int | None = None
    ) -> "xr.DataArray":
        """Each draw's prediction at each row, with the dimensions (chain, draw, row, output).

        A draw is one curve, so rows may be combined. For a Gaussian process that holds up to 500.
        Raises PriorscopeError if the array would take over half the machine's memory.

        Args:
            rows: As for `read`.
            noise: Give a new outcome at each row, and not its mean.
            most_draws: Thin the draws evenly to at most so many, with at least one for each chain.
        """
        most = _MOST_DRAWS.checked(most_draws)
        run = self._drawn
        new_rows = self.read(rows)
        drawn, notes = prediction_draws(run, new_rows, noise, int(most) if most else None)
        notes = [*new_rows.notes, *notes, *prediction_notes(run)]
        warn(notes)
        drawn.attrs["note"] = " ".join(notes)  # NetCDF 3 cannot store a list of texts
        if new_rows.index is None:
            return drawn
        return drawn.assign_coords(row=new_rows.index.to_flat_index().to_numpy())

    def to_arviz(self) -> Any:
        """A saved run's groups: InferenceData for ArviZ before 1.0, and otherwise a DataTree."""
        return run_for_arviz(self._drawn)

    def hyperparameters(self, *, level: float = 0.95) -> pd.DataFrame:
        """The median, band, R-hat and ESS of each sampled width, relevance, σ and ν.

        It is indexed by kind and label. `converged` does not cover these, so each has a verdict of
        its own in the column `reliable`: R-hat ≤ 1.01 and an ESS of at least 100. One that was
        optimised has only a value, under `median`.

        Args:
            level: The probability inside the band.
        """
        records = hyperparameter_records(
            self._drawn.model, self._drawn.draws, LEVEL.checked(level) or 0
        )
        kinds = dict.fromkeys(("median", "lower", "upper", "rhat", "ess"), "float")
        kinds["reliable"] = "bool"
        table = pd.DataFrame(records, columns=["kind", "label", *kinds])
        table = table.set_index(["kind", "label"]).astype(kinds)
        table.attrs["notes"] = doubts_about(self._drawn)
        return table

    def summary(self, predictions: pd.DataFrame | None = None, *, level: float = 0.95) -> Report:
        """The tables that `priorscope fit` prints. Show them with `.print()`.

        Args:
            predictions: What `predict` returned, to list as well.
            level: The probability inside the hyperparameters' intervals.
        """
        LEVEL.checked(level)
        found = run_summary(self._drawn, level, predictions)
        if records := self._belief_records():
            rows = [{"Belief": row["belief"], "Account": row["sentence"]} for row in records]
            table = Table("beliefs", "Beliefs", pd.DataFrame(rows))
            found = replace(found, tables=[found.tables[0], table, *found.tables[1:]])
        return Report("summary", found)

    def _belief_records(self) -> list[dict[str, Any]]:
        """With the texts alone, while the run has too few draws for more."""
        run = self._drawn
        if run.model.settings.beliefs and run.has_findings:
            return as_records(self.beliefs().replace([math.inf, -math.inf], math.nan))
        waiting = "It cannot be judged until the warm-up has ended."
        return [{"belief": text, "sentence": waiting} for text in run.model.settings.beliefs]

    def answers(
        self, *questions: str, follow: str | None = None, level: float = 0.95, effort: float = 1.0
    ) -> Answers:
        """Ask several questions at once, for tables to print and for JSON.

        Args:
            *questions: Any of "effects", "checks", "prior_checks", "sensitivity", "evidence",
                "gap", and "followed" for the value of `follow`.
            follow: A prediction such as "a=1, b=2", a contrast such as "a=1 vs a=0", or the name
                of an input for its effect.
            level: The probability inside the intervals.
            effort: For the evidence.
        """
        options = {
            "follow": follow,
            "level": LEVEL.checked(level),
            "effort": EvidenceSettings(effort).effort,
        }
        if follow or "followed" in questions:
            followed_in(self._dataset, follow or "")
        names = [Choice("Question", ASKED).checked(name) or "" for name in questions]
        return Answers({name: ASKED[name](self, **options) for name in names})

    def _context(self, views: Sequence[str], options: Mapping[str, Any]) -> tuple[Fit, PlotContext]:
        settings = PlotSettings.picked_from(by_field_name(options, PLOT_OPTIONS))
        with_prior = needs_priors(views, settings)
        context = plot_context(self._dataset, settings, [self._drawn])
        with_plain = any(VIEWS[name].weighs_beliefs for name in views)
        return self._fit(with_prior, with_plain), context

    @documenting(PLOT_OPTIONS)
    def report(self, *views: str, **options: Any) -> Report:
        """The main views' figures and numbers, and a script that repeats the run.

        Args:
            *views: Further views to include, as for `plot`.
            **options: Any of those below.
        """
        fit, context = self._context(["fit", *of_runs(views)], options)
        return report_on([fit], context, views)

    @documenting(PLOT_OPTIONS)
    def plot(self, view: str = "fit", **options: Any) -> Any:
        """One of the page's views of this run, as a HoloViews layout.

        Args:
            view: "fit", "effects", "sensitivity", "coefficients", "units", "sampler",
                "hyperparameters", "diagnostics" or "checks". Or "prior", "correlations" or
                "beliefs", which make further runs.
            **options: Any of those below.
        """
        beliefs = self._drawn.model.beliefs
        if view == "beliefs" and beliefs:
            options = self._context([], options)[1].facing(beliefs[0]) | options
        fit, context = self._context([view], options)
        parts = view_parts(VIEWS[view], [fit], context)
        return as_holoviews([part for part in parts if isinstance(part, Chart)])

    def to_dict(
        self, predictions: pd.DataFrame | None = None, *, level: float = 0.95
    ) -> dict[str, Any]:
        """Plain values, which are the JSON of `priorscope fit --json`.

        Args:
            predictions: What `predict` returned, to include.
            level: The probability inside the hyperparameters' intervals.
        """
        LEVEL.checked(level)
        run = self._drawn
        data = self._drawn.model.data
        about = {} if predictions is None else predictions.attrs
        return {
            "format": _JSON_FORMAT,
            "task": data.task,
            "target": list(data.target),
            "inputs": list(data.coding.table_columns),
            "encoded_inputs": list(data.input_names),
            "notes": [*data.notes, *about.get("notes", ())],
            "rows_used": self.rows_used,
            "rows_dropped": self.rows_dropped,
            "row_weights": data.weight_column,
            "exposure": data.settings.exposure,
            "rows_held_out": len(data.test),
            "converged": self.converged,
            "inference": self.inference,
            "approximate": self.approximate,
            "objective": run.best_objective,
            "message": self.message,
            "curve": curve_meaning(run.model),
            "rhat": self.rhat if self.rhat != math.inf else None,
            "ess": self.ess,
            "tail_ess": self.tail_ess,
            "stalled": self.stalled,
            "disagreement": self.disagreement,
            "cpu_seconds": self.cpu_seconds,
            "integration_error": run.standing.integration_error,
            "hyperparameters": hyperparameter_records(run.model, run.draws, level),
            "beliefs": self._belief_records(),
            "coefficients": self._coefficient_lists(level),
            "predictions": {} if predictions is None else as_lists(predictions),
            "level": about.get("level", level),
            "noise": about.get("noise", False),
        }

    def _coefficient_lists(self, level: float) -> dict[str, Any]:
        if not is_linear(self._drawn.model.settings) or self._drawn.is_provisional:
            return {}
        table = self._coefficient_table(level)
        return {"terms": list(table.index), "values": as_lists(table)}

    def save(
        self, path: str | os.PathLike[str], *, predict: TableLike | NewRows | None = None
    ) -> None:
        """Write NetCDF that ArviZ and `load` open.

        Args:
            path: The file, which is written whole or not at all.
            predict: Rows, as for `read`, at which to store each draw's prediction too. They may
                take up to half the machine's memory.
        """
        path = Path(path).expanduser()
        require_no_input(path, [self._dataset.settings.source, predict])
        new_rows = None if predict is None else self.read(predict)
        warn(new_rows.notes if new_rows else ())
        content = run_as_netcdf(self._drawn, new_rows)
        write_atomically(path, content)

    def _repr_html_(self) -> str | None:
        if not self._snapshot.has_draws:
            return None
        view = "effects" if len(self._dataset.coding.sources) > 1 else "fit"
        if self._snapshot.method.is_point_estimate:
            view = "fit"
        charts = view_findings(
            [view], [self._fit()], PlotContext(self._dataset, PlotSettings())
        ).charts
        found = run_summary(self._drawn, 0.95, None)
        return notebook_html(
            replace(found, charts=[chart for chart in charts if chart.name == view])
        )

    def __repr__(self) -> str:
        model = self._snapshot.model
        return f"<{model.settings.title} on {model.data.title}. {self.message}>"

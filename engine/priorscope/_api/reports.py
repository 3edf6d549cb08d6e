"""The public views of a study's results."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priorscope._analysis import Axis, Curve, Estimate, difference
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._likelihoods import require_utility
from priorscope._plots import (
    SWEPT,
    Findings,
    Table,
    as_holoviews,
    comparison_findings,
    print_findings,
    sweep_charts,
    write_findings,
)
from priorscope._settings import LOG_DENSITY
from priorscope._studies import Assessment, Assessments, BatchResults, error_of_sum, verdict
from priorscope._tables import TimeKind, as_moments

_JSON_FORMAT = 1


class Report:
    """Tables, figures and notes. `reproduce`, `Result.report` and `Result.summary` make one."""

    __module__ = "priorscope"

    def __init__(
        self,
        _name: str,
        _findings: Findings,
        _results: BatchResults | None = None,
        _script: str = "",
    ) -> None:
        self._name, self._script = _name, _script
        self._is_complete = _results is None or len(_results.outcomes) == _results.total
        if _results and _results.done < _results.total:
            _findings = _findings.as_partial(_results.done, _results.total)
        self._findings = _findings

    @property
    def complete(self) -> bool:
        """Whether every job had finished without an error."""
        return self._is_complete

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables, and the numbers of every plot, under the names of their files."""
        return self._findings.numbers()

    @property
    def notes(self) -> list[str]:
        """Explanations and warnings, in words meant for people."""
        found = self._findings
        return [text for text in (found.headline, *found.notes, *found.warnings) if text]

    def print(self) -> None:
        """Print the tables and the notes, as the command line does."""
        print_findings(self._findings)

    def plot(self, name: str | None = None) -> Any:
        """A figure as a HoloViews layout.

        Args:
            name: Its name in `tables`. By default, the first figure.
        """
        charts = {chart.name: chart for chart in self._findings.charts}
        if (chosen := name or next(iter(charts), "")) not in charts:
            raise unknown("figure", chosen, charts)
        return as_holoviews([charts[chosen]])

    def save(
        self, folder: str | os.PathLike[str], formats: str | Sequence[str] = "png"
    ) -> list[Path]:
        """Write the figures, their numbers as CSV, and an HTML report. Returns the files.

        Args:
            folder: Where to write. It is made if need be.
            formats: "png", "svg", or a list of both.
        """
        forms = [formats] if isinstance(formats, str) else formats
        return write_findings(
            self._findings, self._name, Path(folder).expanduser(), forms, self._script
        )


class Comparison(Report):
    """Several models' predictive scores. `compare` makes one."""

    __module__ = "priorscope"

    def __init__(self, _compared: Assessments, _axis: Axis, _results: BatchResults) -> None:
        self._compared, self._axis = _compared, _axis
        found = comparison_findings(_compared, _axis)
        for swept in SWEPT:
            charts, notes = sweep_charts(_compared, _axis, swept)
            found = replace(found, charts=[*found.charts, *charts], notes=[*found.notes, *notes])
        super().__init__("comparison", found, _results)

    @property
    def verdict(self) -> str:
        """Which model predicts best, or why that cannot be said, in words meant for people."""
        return verdict(self._compared).text

    @property
    def ruling(self) -> str:
        """One of winner, no-difference, unreliable, not-converged and incomplete."""
        return str(verdict(self._compared).ruling)

    @property
    def winner(self) -> str | None:
        """The best model's name, if the ruling is "winner"."""
        return verdict(self._compared).winner

    @property
    def provisional_winner(self) -> str | None:
        """If runs have not converged, any whose lead clearly survives the error between chains."""
        return verdict(self._compared).provisional_winner

    @property
    def models(self) -> pd.DataFrame:
        """A row for each model, in the order given, indexed by name."""
        return pd.DataFrame([model_record(each) for each in self._compared.models]).set_index(
            "name"
        )

    def probabilities(self, utility: str = LOG_DENSITY) -> pd.DataFrame:
        """That the row's model predicts better than the column's.

        Args:
            utility: "log-density", or another of the task's utilities, such as "brier".
        """
        names = self._ranked_names(utility)
        return pd.DataFrame(self._compared.probabilities(utility), names, names)

    def expected_utilities(self, utility: str = LOG_DENSITY) -> pd.DataFrame:
        """Paired bootstrap draws of each model's mean utility for a row.

        Args:
            utility: "log-density", or another of the task's utilities, such as "brier".
        """
        names = self._ranked_names(utility)
        return pd.DataFrame(dict(zip(names, self._compared.bootstrap(utility), strict=True)))

    def pointwise(self, name: str) -> pd.DataFrame:
        """One model's utilities and Pareto k at each row, indexed by its place in the table.

        Args:
            name: The model's name, as in `models`.
        """
        model = self._model(name)
        if model.scores is None:
            raise PriorscopeError(
                f"{quoted(name)} has no scores. {model.problem or 'Wait for it.'}"
            )
        columns = {each: model.values(each)[0] for each in model.job.data.likelihood.utilities}
        index = pd.Index(self._compared.rows.numbers, name="row")
        return pd.DataFrame(columns | {"pareto_k": model.scores.pareto_k}, index)

    def curve(self, name: str) -> pd.DataFrame:
        """One model's mean, 95% band and Monte Carlo error along the `across` input.

        Args:
            name: The model's name, as in `models`.
        """
        return self._along_axis(self._curve(name))

    def difference(self, first: str, second: str) -> pd.DataFrame:
        """The first model's mean curve minus the second's, with its Monte Carlo error.

        Args:
            first: A model's name, as in `models`.
            second: The name of the model to subtract.
        """
        return self._along_axis(difference(self._curve(first), self._curve(second)))

    def to_dict(self) -> dict[str, Any]:
        """Plain values, which are the JSON of `priorscope compare --json`."""
        compared, chances = self._compared, self.probabilities().to_dict("index")
        names = [each.name for each in compared.models]
        return {
            "format": _JSON_FORMAT,
            "task": compared.data.task,
            "cv": compared.method,
            "folds": compared.folds if compared.method == "kfold" else None,
            "rows_scored": len(compared.rows),
            "rows_dropped": compared.data.rows_dropped,
            "notes": list(compared.data.notes),
            "models": [
                model_record(each) | {"refitted_rows": each.refitted_rows.tolist()}
                for each in compared.models
            ],
            "probabilities": [[chances.get(row, {}).get(to) for to in names] for row in names],
            "ruling": self.ruling,
            "winner": self.winner,
            "provisional_winner": self.provisional_winner,
            "verdict": self.verdict,
        }

    def print(self) -> None:
        """Print the ranking, who beats whom, and the verdict, as the command line does."""
        found = self._findings
        rows = [
            {"Model": f"{rank}. {name}"}
            | {str(to): None if to == rank else f"{p:.0%}" for to, p in enumerate(row, start=1)}
            for rank, (name, row) in enumerate(self.probabilities().iterrows(), start=1)
        ]
        beats = Table("beats", "Probability that the row beats the column", pd.DataFrame(rows))
        gaps = [f"Curves: {each.caption}" for each in found.charts if each.name == "differences"]
        tables = [*found.tables, beats] if len(rows) > 1 else found.tables
        print_findings(replace(found, tables=tables, notes=[*found.notes, *gaps]))

    def _ranked_names(self, utility: str) -> list[str]:
        require_utility(utility, self._compared.data)
        return [each.name for each in self._compared.ranked]

    def _model(self, name: str) -> Assessment:
        models = {each.name: each for each in self._compared.models}
        if name not in models:
            raise unknown("model", name, models)
        return models[name]

    def _curve(self, name: str) -> Curve:
        model = self._model(name)
        if not (model.outcome and model.outcome.curve):
            reason = "It has other inputs." if model.outcome else model.problem or "Wait for it."
            raise PriorscopeError(f"{quoted(name)} has no curve. {reason}")
        return model.outcome.curve

    def _along_axis(self, statistics: Curve | Estimate) -> pd.DataFrame:
        columns = {
            (name, statistic): values[:, output]
            for output, name in enumerate(self._compared.data.output_names)
            for statistic, values in vars(statistics).items()
        }
        axis = self._axis
        is_dated = self._compared.data.coding.time_kind(axis.name) in (TimeKind.DATE, TimeKind.UTC)
        return pd.DataFrame(
            columns, pd.Index(as_moments(axis.x) if is_dated else axis.x, name=axis.name)
        )

    def __repr__(self) -> str:
        return f"<Comparison of {len(self._compared.models)} models. {self.verdict}>"


def model_record(assessed: Assessment) -> dict[str, object]:
    """Plain values, with None for what is unknown or does not apply."""
    model, outcome, scores = assessed.job.model, assessed.outcome, assessed.scores
    reweighted = scores and not np.isnan(scores.pareto_k).all()
    return {
        "name": assessed.name,
        "prior": model.prior,
        "residual": model.residual,
        "hidden": ("inf" if model.is_infinite else model.hidden) if model.uses("hidden") else None,
        "bound": model.bound if model.uses("bound") else None,
        "elpd": assessed.elpd if scores else None,
        "se": error_of_sum(assessed.values()[0]) if scores else None,
        "monte_carlo_error": assessed.monte_carlo_error if scores else None,
        **{
            name.replace("-", "_"): float(assessed.values(name)[0].mean()) if scores else None
            for name in assessed.job.data.likelihood.utilities[1:]
        },
        "converged": assessed.converged,
        "rhat": outcome.rhat if outcome else None,
        "ess": outcome.ess if outcome else None,
        "wall_share": outcome.wall_share if outcome else None,
        "unreliable_rows": assessed.unreliable_rows.tolist() if reweighted else None,
        "error": assessed.problem,
    }

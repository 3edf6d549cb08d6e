"""The public views of a study's results."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from priorscope._analysis.curves import Curve, Estimate, difference
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._likelihoods.utilities import require_utility
from priorscope._plots.chart import Findings
from priorscope._plots.comparison import comparison_findings
from priorscope._plots.differences import Axis
from priorscope._plots.files import write_findings
from priorscope._plots.sweeps import SWEPT, sweep_charts
from priorscope._settings.studies import LOG_DENSITY
from priorscope._studies.batch import BatchResults
from priorscope._studies.standings import Standing, Standings, error_of_sum
from priorscope._studies.verdict import verdict
from priorscope._tables.dates import TimeKind, as_moments


class Report:
    """What a study had found at one moment. `reproduce` makes one."""

    __module__ = "priorscope"

    def __init__(self, _name: str, _findings: Findings, _results: BatchResults) -> None:
        self._name, self._findings, self._results = _name, _findings, _results

    @property
    def complete(self) -> bool:
        """Whether every job had finished without an error."""
        return len(self._results.outcomes) == self._results.total

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables, and the numbers of every plot, under the names of their files."""
        found = self._findings
        frames = {table.name: table.frame.copy() for table in found.tables}
        return frames | {chart.name: chart.numbers() for chart in found.charts}

    @property
    def notes(self) -> list[str]:
        """Explanations and warnings, in words meant for people."""
        found = self._findings
        return [text for text in (found.headline, *found.notes, *found.warnings) if text]

    def save(
        self, folder: str | os.PathLike[str], formats: str | Sequence[str] = "png"
    ) -> list[Path]:
        """Write the figures as "png" or "svg", their numbers as CSV, and an HTML report."""
        forms = [formats] if isinstance(formats, str) else formats
        return write_findings(self._findings, self._name, Path(folder).expanduser(), forms)


class Comparison(Report):
    """Several models' predictive scores. `compare` makes one."""

    __module__ = "priorscope"

    def __init__(self, _standings: Standings, _axis: Axis, _results: BatchResults) -> None:
        self._standings, self._axis = _standings, _axis
        found = comparison_findings(_standings, _axis)
        for swept in SWEPT:
            charts, notes = sweep_charts(_standings, _axis, swept)
            found = replace(found, charts=[*found.charts, *charts], notes=[*found.notes, *notes])
        super().__init__("comparison", found, _results)

    @property
    def verdict(self) -> str:
        return verdict(self._standings).text

    @property
    def ruling(self) -> str:
        """One of winner, no-difference, unreliable, not-converged and incomplete."""
        return str(verdict(self._standings).ruling)

    @property
    def winner(self) -> str | None:
        return verdict(self._standings).winner

    @property
    def models(self) -> pd.DataFrame:
        """A row for each model, in the order given, indexed by name."""
        return pd.DataFrame([model_record(each) for each in self._standings.models]).set_index(
            "name"
        )

    def probabilities(self, utility: str = LOG_DENSITY) -> pd.DataFrame:
        """That the row's model predicts better than the column's."""
        names = self._ranked_names(utility)
        return pd.DataFrame(self._standings.probabilities(utility), names, names)

    def expected_utilities(self, utility: str = LOG_DENSITY) -> pd.DataFrame:
        """Paired bootstrap draws of each model's mean utility for a row."""
        names = self._ranked_names(utility)
        return pd.DataFrame(dict(zip(names, self._standings.bootstrap(utility), strict=True)))

    def pointwise(self, name: str) -> pd.DataFrame:
        """One model's utilities and Pareto k at each row, indexed by its place in the table."""
        model = self._model(name)
        if model.scores is None:
            raise PriorscopeError(
                f"{quoted(name)} has no scores. {model.problem or 'Wait for it.'}"
            )
        columns = {each: model.values(each)[0] for each in model.job.data.likelihood.utilities}
        index = pd.Index(self._standings.rows.numbers, name="row")
        return pd.DataFrame(columns | {"pareto_k": model.scores.pareto_k}, index)

    def curve(self, name: str) -> pd.DataFrame:
        """One model's mean, 95% band and Monte Carlo error along the `across` input."""
        return self._along_axis(self._curve(name))

    def difference(self, first: str, second: str) -> pd.DataFrame:
        """The first model's mean curve minus the second's, with its Monte Carlo error."""
        return self._along_axis(difference(self._curve(first), self._curve(second)))

    def _ranked_names(self, utility: str) -> list[str]:
        require_utility(utility, self._standings.data)
        return [each.name for each in self._standings.ranked]

    def _model(self, name: str) -> Standing:
        models = {each.name: each for each in self._standings.models}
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
            for output, name in enumerate(self._standings.data.output_names)
            for statistic, values in vars(statistics).items()
        }
        axis = self._axis
        is_dated = self._standings.data.coding.time_kind(axis.name) in (
            TimeKind.DATE,
            TimeKind.UTC,
        )
        return pd.DataFrame(
            columns, pd.Index(as_moments(axis.x) if is_dated else axis.x, name=axis.name)
        )

    def __repr__(self) -> str:
        return f"<Comparison of {len(self._standings.models)} models. {self.verdict}>"


def model_record(standing: Standing) -> dict[str, object]:
    """Plain values, with None for what is unknown or does not apply."""
    model, outcome, scores = standing.job.model, standing.outcome, standing.scores
    reweighted = scores and not np.isnan(scores.pareto_k).all()
    return {
        "name": standing.name,
        "prior": model.prior,
        "residual": model.residual,
        "hidden": model.hidden if model.uses("hidden") else None,
        "bound": model.bound if model.uses("bound") else None,
        "elpd": standing.elpd if scores else None,
        "se": error_of_sum(standing.values()[0]) if scores else None,
        "monte_carlo_error": standing.monte_carlo_error if scores else None,
        **{
            name.replace("-", "_"): float(standing.values(name)[0].mean()) if scores else None
            for name in standing.job.data.likelihood.utilities[1:]
        },
        "converged": standing.converged,
        "rhat": outcome.rhat if outcome else None,
        "ess": outcome.ess if outcome else None,
        "wall_share": outcome.wall_share if outcome else None,
        "unreliable_rows": standing.unreliable_rows.tolist() if reweighted else None,
        "error": standing.problem,
    }

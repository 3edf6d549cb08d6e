"""The public view of a run's checks."""

from dataclasses import replace
from typing import Any

import pandas as pd

from priorscope._analysis import COVERAGE_LEVELS, coverage
from priorscope._api.frames import as_records
from priorscope._api.reports import Report
from priorscope._errors import PriorscopeError
from priorscope._plots import (
    Fit,
    PlotContext,
    Table,
    checks_of,
    figures_of,
    remembered,
    view_findings,
)
from priorscope._settings import PlotSettings
from priorscope._studies import doubts_about


class Checks(Report):
    """Whether a model fits its data. `Result.checks` makes them."""

    __module__ = "priorscope"

    def __init__(self, _fit: Fit, _settings: PlotSettings) -> None:
        shown = _fit.before_the_data if _settings.before else _fit
        if not (shown.snapshot and shown.snapshot.has_draws):
            raise PriorscopeError(shown.problem or "The prior gave no draws.")
        self._data = data = shown.snapshot.model.data
        self._checks = remembered(checks_of, shown.snapshot)
        self._doubts = doubts_about(shown.snapshot)
        rows = [
            {"Of": data.output_names[output]} | row
            for output in data.distinct_outputs
            for row in figures_of(self._checks, data, output)
        ]
        table = Table(
            "check-figures", "Against what the model expects 95% of the time", pd.DataFrame(rows)
        )
        found = view_findings(["checks"], [_fit], PlotContext(data, _settings))
        title = f"Does the {'prior' if self._checks.is_prior else 'model'} fit? {_fit.title}"
        super().__init__(
            "checks", replace(found, title=title, headline=self.verdict, tables=[table])
        )

    @property
    def verdict(self) -> str:
        """Each way in which the model misses the data, in words meant for people."""
        return self._checks.sentence(self._data, self._doubts)

    @property
    def flags(self) -> list[str]:
        """The same as keywords, such as "below-zero" and "uneven-noise". Empty if it fits."""
        return list(dict.fromkeys(each.name for each in self._checks.flags))

    @property
    def pit(self) -> pd.DataFrame:
        """Where each outcome falls among its held-out predictions. A true model's is uniform."""
        held, names = self._checks.held_out, self._data.target
        return pd.DataFrame(
            held.pit[:, : len(names)], pd.Index(held.rows.numbers, name="row"), names, copy=True
        )

    @property
    def coverage(self) -> pd.DataFrame:
        """The share of rows within their held-out 50%, 80% and 95% intervals. Classes have none."""
        targets = () if self._data.likelihood.is_categorical else self.pit.items()
        rows = [
            (name, *coverage(pit.to_numpy(), level))
            for name, pit in targets
            for level in COVERAGE_LEVELS
        ]
        columns = ["target", "level", "share", "lower", "upper"]
        return pd.DataFrame(rows, columns=columns).set_index(columns[:2])

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as in the JSON of `priorscope fit --checks --json`."""
        names = {
            "Of": "output",
            "Figure": "name",
            "Real data": "observed",
            "Expected from": "lower",
            "To": "upper",
        }
        figures = self.tables["check-figures"].rename(columns=names).set_index("output")
        return {
            "sentence": self.verdict,
            "flags": self.flags,
            "figures": as_records(figures),
            "coverage": as_records(self.coverage),
            "pit": self.pit.to_dict("list"),
        }

    def __repr__(self) -> str:
        return f"<Checks. {self.verdict}>"

"""The public view of a comparison."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope._analysis import Axis, Curve, Estimate, averaged_band, difference
from priorscope._api.answers import band_table
from priorscope._api.frames import TableLike, along, as_lists, as_records, by_output, rows_for, warn
from priorscope._api.reports import Report
from priorscope._errors import PriorscopeError, quoted, so_many, unknown
from priorscope._inference import model_notes
from priorscope._likelihoods import require_utility
from priorscope._plots import (
    Table,
    comparison_findings,
    describe_weights,
    print_findings,
    sweep_charts,
    with_note,
)
from priorscope._scripts import Script
from priorscope._settings import AVERAGE, LEVEL, LOG_DENSITY, SWEPT
from priorscope._studies import Assessment, Assessments, BatchResults, verdict

_JSON_FORMAT = 1
_NOTED_WEIGHT = 0.01  # in an average


class Comparison(Report):
    """Several models' predictive scores. `compare` makes one."""

    __module__ = "priorscope"

    def __init__(
        self,
        _compared: Assessments,
        _axis: Axis,
        _results: BatchResults,
        _against: str,
        _script: Callable[[], Script],
    ) -> None:
        self._compared = _compared
        self._axis = _axis
        found = comparison_findings(_compared, _axis, _against)
        for swept in SWEPT:
            charts, notes = sweep_charts(_compared, _axis, swept)
            charts = [with_note(chart, _compared.note) for chart in charts]
            found = replace(found, charts=[*found.charts, *charts], notes=[*found.notes, *notes])
        if _compared.has_evidence or _compared.models[0].job.follow:  # what was asked for leads
            leading = ("followed-", "sweep-")
            found = replace(
                found,
                charts=sorted(found.charts, key=lambda model: not model.name.startswith(leading)),
            )
        super().__init__("comparison", found, _results, _script, _compared.data.settings.source)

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
        records = [model_record(model, self._compared) for model in self._compared.models]
        return pd.DataFrame(records).set_index("name")

    @property
    def evidence(self) -> pd.DataFrame:
        """Each model's log evidence, its error, whether its replicates agree, BIC and NIC.

        Higher is better for all. It needs `evidence=True`.
        """
        self._require_evidence()
        rows = []
        for model in self._compared.models:
            assert model.weighed
            found = {
                name: getattr(model.evidence, name, None)
                for name in ("log", "error", "agree", "approximate")
            }
            criteria = {name: getattr(model.weighed, name) for name in ("bic", "nic", "problem")}
            rows.append({"name": model.name} | found | criteria)
        return (
            pd.DataFrame(rows)
            .set_index("name")
            .astype(dict.fromkeys(["log", "error", "bic", "nic"], float))
        )

    @property
    def followed(self) -> pd.DataFrame:
        """What `follow` asked for, with a row for each model and `predict`'s columns, at 95%."""
        if not self._compared.models[0].job.follow:
            raise PriorscopeError('Nothing was followed. Compare with, say, follow="a=1 vs a=0".')
        found = {
            model.name: band
            for model in self._compared.models
            if (band := model.outcome and model.outcome.followed)
        }
        parts = [by_output(self._compared.data, band, [name]) for name, band in found.items()]
        return pd.concat(parts).rename_axis("name") if parts else pd.DataFrame()

    @property
    def gaps(self) -> pd.DataFrame:
        """Each approximation's `Result.gap` to MCMC, where both fitted one model, by name."""
        rows = [
            {"name": model.name, "region": region, **figures, "sentence": sentence}
            for model, (gap, sentence) in self._compared.gaps.items()
            for region, figures in gap.to_dict()["regions"].items()
        ]
        kinds = {"width_ratio": "float", "shift": "float"}
        table = pd.DataFrame(rows, columns=["name", "region", *kinds, "sentence"])
        return table.astype(kinds).set_index(["name", "region"])

    def weights(self, average: str = "stacking") -> "pd.Series[float]":
        """Each model's share in an average. One without scores or evidence has none.

        Args:
            average: "stacking", for the mixture that predicts held-out rows best, or "evidence".
        """
        weights = self._weights(average)
        shares = {model.name: weights.get(model, 0.0) for model in self._compared.models}
        return pd.Series(shares, name=average).rename_axis("name")

    def predict(
        self,
        rows: TableLike,
        *,
        average: str = "stacking",
        level: float = 0.95,
        noise: bool = False,
    ) -> pd.DataFrame:
        """The mean and band at each row, averaged over the models, as `Result.predict` gives them.

        Args:
            rows: A table's path, a DataFrame or a dict of columns.
            average: As for `weights`.
            level: The probability inside the band.
            noise: Give the band of a new number or count, and not that of its mean.
        """
        LEVEL.checked(level)
        compared = self._compared
        weights = self._weights(average)
        read = {
            data: rows_for(data, rows)
            for data in dict.fromkeys(model.job.data for model in weights)
        }
        if not (members := compared.members(weights, lambda data: read[data].inputs)):
            raise PriorscopeError(f"No model has a weight by {average} yet. Wait for the jobs.")
        members = [
            member._replace(exposures=read[member.model.data].exposures) for member in members
        ]
        notes = [*dict.fromkeys(note for new_rows in read.values() for note in new_rows.notes)]
        for model in (model for model, weight in weights.items() if weight >= _NOTED_WEIGHT):
            notes += [] if model.converged else [f"{model.name} has not converged."]
            if average == "evidence" and model.evidence and not model.evidence.agree:
                notes.append(f"{model.name}: {model.evidence.message}")
        noted = (
            note
            for member in members
            if member.weight >= _NOTED_WEIGHT
            for note in model_notes(member.model, member.sampler)
        )
        notes += [f"For part of the average: {note}" for note in dict.fromkeys(noted)]
        warn(notes)
        band = averaged_band(members, level, noise)
        index = next(iter(read.values())).index
        return by_output(
            compared.data, band, index, notes=notes, level=level, noise=noise, average=average
        )

    def _require_evidence(self) -> None:
        if not self._compared.has_evidence:
            raise PriorscopeError("The evidence was not estimated. Compare with evidence=True.")

    def _weights(self, average: str) -> dict[Assessment, float]:
        if AVERAGE.checked(average) == "stacking":
            return self._compared.stacking_weights
        self._require_evidence()
        return self._compared.evidence_weights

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
        columns = {
            utility: model.values(utility)[0] for utility in model.job.data.likelihood.utilities
        }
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

    def to_dict(self, predictions: pd.DataFrame | None = None) -> dict[str, Any]:
        """Plain values, which are the JSON of `priorscope compare --json`.

        Args:
            predictions: What `predict` returned, to include.
        """
        compared = self._compared
        chances = self.probabilities().to_dict("index")
        names = [model.name for model in compared.models]
        gaps = {
            model: {"sentence": sentence} | gap.to_dict()
            for model, (gap, sentence) in compared.gaps.items()
        }
        return {
            "format": _JSON_FORMAT,
            "task": compared.data.task,
            "cv": compared.method,
            "folds": compared.folds if compared.method == "kfold" else None,
            "rows_scored": len(compared.rows),
            "rows_dropped": compared.data.rows_dropped,
            "notes": list(compared.data.notes),
            "models": [
                model_record(model, compared)
                | {"refitted_rows": model.refitted_rows.tolist(), "gap": gaps.get(model)}
                for model in compared.models
            ],
            "probabilities": [[chances.get(row, {}).get(to) for to in names] for row in names],
            "ruling": self.ruling,
            "winner": self.winner,
            "provisional_winner": self.provisional_winner,
            "verdict": self.verdict,
            "weights": {
                way: self.weights(way).tolist()
                for way in [*AVERAGE.options][: 1 + compared.has_evidence]
            },
            "evidence": as_records(self.evidence) if compared.has_evidence else None,
            "followed": {"models": list(self.followed.index), "values": as_lists(self.followed)}
            if compared.models[0].job.follow
            else None,
            "predictions": {} if predictions is None else as_lists(predictions),
        }

    def print(self, predictions: pd.DataFrame | None = None) -> None:
        """Print the ranking, who beats whom, and the verdict, as the command line does.

        Args:
            predictions: What `predict` returned, to list as well.
        """
        found = self._findings
        compared = self._compared
        rows = [
            {"Model": f"{rank}. {name}"}
            | {str(to): None if to == rank else f"{p:.0%}" for to, p in enumerate(row, start=1)}
            for rank, (name, row) in enumerate(self.probabilities().iterrows(), start=1)
        ]
        beats = Table("beats", "Probability that the row beats the column", pd.DataFrame(rows))
        gaps = [f"Curves: {chart.caption}" for chart in found.charts if chart.name == "differences"]
        tables = [*found.tables, beats] if len(rows) > 1 else found.tables
        if predictions is not None:
            numbered = predictions.set_axis(pd.RangeIndex(1, len(predictions) + 1, name="row"))
            title = f"Predictions, averaged by {predictions.attrs['average']}"
            tables = [*tables, band_table("predictions", title, numbered)]
            shares = describe_weights(self._weights(predictions.attrs["average"]))
            gaps.append(f"The average gives {shares}.")
        warnings = [*found.warnings, compared.note] if compared.note else found.warnings
        print_findings(
            replace(found, tables=tables, notes=[*found.notes, *gaps], warnings=warnings)
        )

    def _ranked_names(self, utility: str) -> list[str]:
        require_utility(utility, self._compared.data)
        return [model.name for model in self._compared.ranked]

    def _model(self, name: str) -> Assessment:
        models = {model.name: model for model in self._compared.models}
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
        data = self._compared.data
        return by_output(data, statistics, along(data, self._axis.name, self._axis.x))

    def __repr__(self) -> str:
        return f"<Comparison of {so_many(len(self._compared.models), 'model')}. {self.verdict}>"


def model_record(assessed: Assessment, compared: Assessments) -> dict[str, object]:
    """Plain values, with None for what is unknown or does not apply."""
    model = assessed.job.model
    outcome = assessed.outcome
    scores = assessed.scores
    reweighted = scores and not np.isnan(scores.pareto_k).all()
    return {
        "name": assessed.name,
        "prior": model.prior,
        "residual": model.residual,
        "hidden": ("inf" if model.is_infinite else model.hidden) if model.uses("hidden") else None,
        "layers": model.depth if model.uses("hidden") else None,
        "covariance": model.covariance if model.uses("covariance") else None,
        "inference": model.method_name,
        "approximate": assessed.job.is_approximate,
        "bound": model.bound if model.uses("bound") else None,
        "elpd": assessed.elpd if scores else None,
        "se": compared.units.error_of_total(assessed.values()[0]) if scores else None,
        "monte_carlo_error": assessed.monte_carlo_error if scores else None,
        **{
            name.replace("-", "_"): compared.units.mean(assessed.values(name)[0])
            if scores
            else None
            for name in assessed.job.data.likelihood.utilities[1:]
        },
        "converged": assessed.converged,
        "rhat": outcome.rhat if outcome else None,
        "ess": outcome.ess if outcome else None,
        "wall_share": outcome.wall_share if outcome else None,
        "unreliable_rows": assessed.unreliable_rows.tolist() if reweighted else None,
        "error": assessed.problem,
    }

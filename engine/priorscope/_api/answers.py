"""Several questions at once, as tables to print and as JSON."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import pandas as pd

from priorscope._analysis import hedged, interval
from priorscope._api.frames import as_lists, as_records
from priorscope._api.questions import Questions
from priorscope._api.reports import Report
from priorscope._plots import (
    Findings,
    Table,
    answer_to,
    effects_of,
    gap_table,
    remembered,
    sensitivities_of,
    sensitivity_row,
)
from priorscope._studies import doubts_about


class _Part(NamedTuple):
    sentence: str
    tables: Sequence[Table]
    plain: dict[str, Any]


def band_table(name: str, title: str, bands: pd.DataFrame) -> Table:
    """A table with `predict`'s columns, as people read it."""
    columns = {
        output: [interval(*row) for row in bands[output].to_numpy().tolist()]
        for output in bands.columns.get_level_values(0).unique()
    }
    return Table(name, title, pd.DataFrame(columns, bands.index).reset_index(allow_duplicates=True))


def _effects(result: Questions, level: float, **_: Any) -> _Part:
    importance = result.importance(level=level)
    curves = remembered(effects_of, result._drawn, level).curves
    effects = {name: result._effect_table(name, curves[name], level) for name in importance.index}
    plain = {
        "importance": {
            "inputs": list(importance.index),
            "values": as_lists(importance),
            "told_from_noise": importance.attrs["told_from_noise"],
        },
        "curves": {
            name: {
                "x": [at if isinstance(at, float) else str(at) for at in effect.index],
                "values": as_lists(effect),
                "sentence": effect.attrs["sentence"],
            }
            for name, effect in effects.items()
        },
    }
    sentences = pd.DataFrame({"": [effect.attrs["sentence"] for effect in effects.values()]})
    tables = [
        band_table("importance", f"Importance, with {100 * level:g}% intervals", importance),
        Table("effects", "Effects", sentences),
    ]
    return _Part(importance.attrs["sentence"], tables, plain)


def _followed(result: Questions, level: float, follow: str, **_: Any) -> _Part:
    data = result._dataset
    answer = remembered(answer_to, result._drawn, follow, level)
    values = {
        name: {key: float(part[0, output]) for key, part in vars(answer.summary).items()}
        | {"probability_positive": float(answer.positive[output])}
        for output, name in enumerate(data.output_names)
    }
    doubts = doubts_about(result._drawn)
    sentences = [hedged(answer.sentence(data, output), doubts) for output in data.distinct_outputs]
    return _Part(
        " ".join([*sentences, *answer.followed.notes]),
        [],
        {"quantity": answer.followed.label, "values": values},
    )


def _checks(result: Questions, before: bool = False, **_: Any) -> _Part:
    checks = result.checks(before=before)
    title = f"Against what the {'prior' if before else 'model'} expects 95% of the time"
    name = "prior-check-figures" if before else "check-figures"
    return _Part(
        checks.verdict, [Table(name, title, checks.tables["check-figures"])], checks.to_dict()
    )


def _sensitivity(result: Questions, follow: str | None, **_: Any) -> _Part:
    table, names = result.sensitivity(follow), result._dataset.output_names
    found = remembered(sensitivities_of, result._drawn, follow)
    rows = pd.DataFrame([{"Of": names[each.output]} | sensitivity_row(each) for each in found])
    shown = Table("sensitivities", "Sensitivity to the prior's power", rows)
    return _Part(table.attrs["sentence"], [shown], {"quantities": as_records(table)})


def _evidence(result: Questions, effort: float, **_: Any) -> _Part:
    evidence = result.evidence(effort=effort)
    return _Part(evidence.message, [], asdict(evidence) | {"replicates": list(evidence.replicates)})


def _gap(result: Questions, **_: Any) -> _Part:
    gap, sentence, _is_sure = result._gap()
    table = gap_table([(result._drawn.model.settings.title, gap, sentence)])
    return _Part(
        sentence, [replace(table, frame=table.frame.drop(columns="Finding"))], gap.to_dict()
    )


ASKED: dict[str, Callable[..., _Part]] = {
    "effects": _effects,
    "followed": _followed,
    "checks": _checks,
    "prior_checks": lambda result, **_: _checks(result, before=True),
    "sensitivity": _sensitivity,
    "evidence": _evidence,
    "gap": _gap,
}


class Answers(Report):
    """The answers to several questions about one run. `Result.answers` makes them."""

    __module__ = "priorscope"

    def __init__(self, _parts: dict[str, _Part]) -> None:
        self._parts = _parts
        tables = [table for each in _parts.values() for table in each.tables]
        notes = [each.sentence for each in _parts.values()]
        super().__init__(
            "answers",
            Findings(", ".join(_parts).replace("_", " ").capitalize(), notes=notes, tables=tables),
        )

    def print(self) -> None:
        """Print the tables and the sentences, as the command line does."""
        print()
        super().print()

    def to_dict(self) -> dict[str, Any]:
        """Plain values, which `priorscope fit --json` adds to the run's own."""
        return {
            name: {"sentence": each.sentence} | each.plain for name, each in self._parts.items()
        }

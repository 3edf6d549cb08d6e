"""The three cases of Vehtari and Lampinen's appendix, which itself gives no results."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from priorscope._analysis import hyperparameter_row
from priorscope._data import load_dataset
from priorscope._hierarchy import Kind
from priorscope._papers.base import Effort, Plan, with_troubles
from priorscope._plots import Findings, Table, comparison_findings
from priorscope._settings import (
    NO_TIME_LIMIT,
    PRESETS,
    ComparisonSettings,
    DataSettings,
    ModelSettings,
    SamplerSettings,
    with_preset,
)
from priorscope._studies import BatchResults, CrossValidation, grid_candidates

_FOLDS = 5
# Networks on the two large tables cannot converge, and many short chains serve a verdict best.
_ENSEMBLE = {"chains": 20}
# An iteration of the process costs the cube of the rows, so it gets few. The appendix kept 100.
_PROCESS = {"prior": "gp", "warmup": 60, "max_iterations": 128}
_PROCESS_WITH_T = {"prior": "gp", "warmup": 50, "max_iterations": 50, "path_length": 3}
# Wider and deeper than the appendix's networks, and so marked as ours. Their chains differ less.
_OURS = {
    **{"hidden": 32, "layers": 2, "method": "microcanonical"},
    **{"chains": 12, "warmup": 400, "max_iterations": 768},
}


def _sampler(given: dict[str, Any], effort: Effort) -> SamplerSettings:
    limit = effort.max_iterations or given.get("max_iterations")
    return SamplerSettings.picked_from(
        given | {"seed": effort.seed, "max_seconds": NO_TIME_LIMIT, "max_iterations": limit}
    )


@dataclass(frozen=True)
class Case:
    title: str
    preset: str
    models: tuple[dict[str, Any], ...]  # each one's departures from the preset
    cv: str
    note: str

    def plan(self, effort: Effort) -> Plan:
        given = [with_preset({"preset": self.preset, **model}) for model in self.models]
        data = load_dataset(
            DataSettings.picked_from(given[0] | {"source": PRESETS[self.preset].source})
        )
        models = [ModelSettings.picked_from(options) for options in given]
        candidates = []
        for options, (job, colour) in zip(
            given, grid_candidates(data, models, effort.sampler, None), strict=True
        ):
            name = f"{job.name} (ours)" if job.model.layers > 1 else job.name
            candidates.append((replace(job, name=name, sampler=_sampler(options, effort)), colour))
        validation = CrossValidation(
            candidates, ComparisonSettings(self.cv, effort.repeats or _FOLDS), effort.seed
        )

        def report(results: BatchResults) -> Findings:
            compared = validation.assess(results)
            found = comparison_findings(compared, None)
            medians = [
                {"Model": each.name} | hyperparameter_row(record)
                for each in compared.ranked
                for record in (each.outcome.hyperparameters if each.outcome else ())
                if record["kind"] in (Kind.NOISE, Kind.DOF)
            ]
            noise = Table(
                "noise",
                "The noise, with 95% intervals, from all training rows",
                pd.DataFrame(medians),
            )
            found = replace(
                found,
                title=self.title,
                notes=[*found.notes, self.note],
                tables=[*found.tables, noise],
            )
            return with_troubles(found, validation.jobs, results)

        return Plan(validation.jobs, report)


ROBOT_ARM = Case(
    "Robot arm: network against Gaussian process",
    "robot-arm",
    ({"prior": "ard"}, {"prior": "gp"}),
    "test",
    "The paper gives no results. Noise alone makes a squared error of 0.005. On another sample "
    "of the same size, Neal's FBM reaches 0.00562 with the network and 0.00536 with the process.",
)
CONCRETE = Case(
    "Concrete (stand-in data): network and Gaussian process, with four residual models",
    "concrete",
    (
        *({"residual": name, **_ENSEMBLE} for name in ("normal", "t", "group-normal", "group-t")),
        *({"residual": name, **_PROCESS} for name in ("normal", "group-normal")),
        *({"residual": name, **_PROCESS_WITH_T} for name in ("t", "group-t")),
        *({"residual": name, **_OURS} for name in ("normal", "group-t", "varying")),
    ),
    "kfold",
    "The paper's concrete data are private, and Yeh's stand in for them, so nothing here can be "
    "set against that report. The appendix's network has eight units, and those with two layers "
    "are ours. Three additives make the groups. For the process, Student-t means a variance "
    "for each case.",
)
FOLIAGE = Case(
    "Foliage (stand-in data): ARD against one common scale",
    "forest",
    tuple(
        {**prior, **network}
        for network in (_ENSEMBLE, _OURS)
        for prior in ({}, {"prior": "hierarchical", "widths": {"input_weights": "x0.2:0.5"}})
    ),
    "kfold",
    "The paper's forest scenes are private, and UCI's image segments stand in for them, so "
    "nothing here can be set against that report. It specifies the ARD network alone. The "
    "rival is our choice, and so are the networks with two layers.",
)

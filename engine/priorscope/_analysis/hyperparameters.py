"""Posterior summaries of the widths, relevances and noise parameters."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from priorscope._analysis.convergence import FEWEST_DRAWS, rhat_and_ess
from priorscope._arrays import Floats
from priorscope._hierarchy.variables import Kind, Variable
from priorscope._runs.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Hyperparameter:
    """Medians, because with heavy-tailed priors these quantities need have no mean."""

    variable: Variable
    median: float
    lower: float
    upper: float
    shares: Floats | None  # for ν: the probability of each value on its grid


def summarise_hyperparameters(snapshot: Snapshot, level: float) -> list[Hyperparameter]:
    model, summaries = snapshot.model, []
    for kind in (Kind.RELEVANCE, Kind.NOISE, Kind.DOF, Kind.WIDTH):
        for variable in (each for each in model.variables.values() if each.kind is kind):
            values = variable.values(snapshot.draws).ravel()
            probabilities = [0.5, (1 - level) / 2, (1 + level) / 2]
            median, lower, upper = np.quantile(values, probabilities, method="inverted_cdf")
            shares = None
            if variable.grid:
                shares = np.mean(values[:, None] == np.array(variable.grid), axis=0)
            summaries.append(Hyperparameter(variable, median, lower, upper, shares))
    return summaries


def mixing(snapshot: Snapshot, variable: Variable) -> tuple[float | None, float | None]:
    """Its own R-hat and ESS, which a network's verdict does not cover. None if they are unknown."""
    if snapshot.draws.shape[1] < FEWEST_DRAWS:
        return None, None
    rhat, ess = rhat_and_ess(variable.traced(snapshot.draws)[None])
    return float(rhat[0]) if np.isfinite(rhat[0]) else None, float(ess[0])


def hyperparameter_records(snapshot: Snapshot, level: float) -> list[dict[str, Any]]:
    return [
        {"kind": str(each.variable.kind), "label": each.variable.label}
        | {"median": each.median, "lower": each.lower, "upper": each.upper}
        | dict(zip(("rhat", "ess"), mixing(snapshot, each.variable), strict=True))
        for each in summarise_hyperparameters(snapshot, level)
    ]


def hyperparameter_row(record: dict[str, Any]) -> dict[str, Any]:
    """A record as a line of a table for people."""
    return {
        "Hyperparameter": f"{record['kind']}: {record['label']}",
        "Median": float(record["median"]),
        "R-hat": None if record["rhat"] is None else f"{record['rhat']:.3f}",
        "ESS": None if record["ess"] is None else float(round(record["ess"])),
    }

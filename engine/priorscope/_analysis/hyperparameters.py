"""Posterior summaries of the widths, relevances and noise parameters."""

from typing import Any

import numpy as np

from priorscope._analysis.convergence import FEWEST_DRAWS, rhat_and_ess
from priorscope._arrays import Floats
from priorscope._hierarchy import Kind, Variable
from priorscope._models import Model

_KINDS = (Kind.RELEVANCE, Kind.NOISE, Kind.DISPERSION, Kind.DOF, Kind.WIDTH, Kind.MEAN)


def hyperparameters_of(model: Model) -> list[Variable]:
    return [each for kind in _KINDS for each in model.variables.values() if each.kind is kind]


def hyperparameter_records(
    model: Model, draws: Floats, level: float, with_mixing: bool = True
) -> list[dict[str, Any]]:
    """Medians, because with heavy tails there may be no mean. An unknown R-hat or ESS is None."""
    records, probabilities = [], [0.5, (1 - level) / 2, (1 + level) / 2]
    for each in hyperparameters_of(model):
        quantiles = np.quantile(each.values(draws), probabilities, method="inverted_cdf")
        record = {"kind": str(each.kind), "label": each.label}
        record |= zip(("median", "lower", "upper"), quantiles.tolist(), strict=True)
        mixing: dict[str, float | None] = {"rhat": None, "ess": None}
        if with_mixing and draws.shape[1] >= FEWEST_DRAWS:
            (rhat,), (ess,) = rhat_and_ess(each.traced(draws)[None])
            mixing = {"rhat": float(rhat) if np.isfinite(rhat) else None, "ess": float(ess)}
        records.append(record | mixing)
    return records


def hyperparameter_row(record: dict[str, Any]) -> dict[str, Any]:
    """A record as a line of a table for people."""
    return {
        "Hyperparameter": f"{record['kind']}: {record['label']}",
        "Median": record["median"],
        "From": record["lower"],
        "To": record["upper"],
        "R-hat": None if record["rhat"] is None else f"{record['rhat']:.3f}",
        "ESS": None if record["ess"] is None else float(round(record["ess"])),
    }

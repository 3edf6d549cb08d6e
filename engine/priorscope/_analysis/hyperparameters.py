"""Posterior summaries of the widths, relevances and noise parameters."""

from typing import Any

import numpy as np

from priorscope._analysis.convergence import (
    FEWEST_DRAWS,
    FEWEST_TRUSTED_DRAWS,
    RHAT_LIMIT,
    rhat_and_ess,
)
from priorscope._arrays import Floats
from priorscope._hierarchy import Kind, Variable
from priorscope._posterior import Model

_KINDS = (Kind.RELEVANCE, Kind.NOISE, Kind.DISPERSION, Kind.DOF, Kind.WIDTH, Kind.MEAN)
_LEAST_ESS = 100  # which fixes a median to an eighth of a standard deviation
_NOT_JUDGED: dict[str, Any] = {"rhat": None, "ess": None, "reliable": None}
_OPTIMISED = {"lower": None, "upper": None}
_DOUBTS = {True: "", False: "not reliable", None: "not judged yet"}


def hyperparameters_of(model: Model) -> list[Variable]:
    variables = model.variables.values()
    return [variable for kind in _KINDS for variable in variables if variable.kind is kind]


def hyperparameter_records(
    model: Model, draws: Floats, level: float, with_mixing: bool = True
) -> list[dict[str, Any]]:
    """Each hyperparameter's median and interval, and whether its own chains have mixed.

    The median is given because heavy tails can leave no mean. One that was optimised has only its
    value.
    """
    probabilities = [0.5, (1 - level) / 2, (1 + level) / 2]
    is_optimised = model.settings.method.optimises_scales
    is_judged = (
        with_mixing and not is_optimised and len(draws) > 1 and draws.shape[1] >= FEWEST_DRAWS
    )
    records = []
    for variable in hyperparameters_of(model):
        quantiles = np.quantile(variable.values(draws), probabilities, method="inverted_cdf")
        record: dict[str, Any] = {"kind": str(variable.kind), "label": variable.label}
        record |= zip(("median", "lower", "upper"), quantiles.tolist(), strict=True)
        if is_optimised:
            record |= _OPTIMISED
        records.append(record | (_mixing(variable.traced(draws)) if is_judged else _NOT_JUDGED))
    return records


def _mixing(trace: Floats) -> dict[str, Any]:
    """Judge one quantity's (chains, draws). A chain that never moved gives an R-hat of None."""
    (rhat,), (ess,) = rhat_and_ess(trace[None])
    has_enough = trace.shape[1] >= FEWEST_TRUSTED_DRAWS and ess >= _LEAST_ESS
    return {
        "rhat": float(rhat) if np.isfinite(rhat) else None,
        "ess": float(ess),
        "reliable": bool(has_enough and rhat <= RHAT_LIMIT),
    }


def doubt_about(record: dict[str, Any], has_chains: bool) -> str:
    """A few words on why not to take it as the posterior's, or none."""
    if record["lower"] is None:
        return "optimised"
    return _DOUBTS[record["reliable"]] if has_chains else "approximate"


def hyperparameter_row(record: dict[str, Any], has_chains: bool = True) -> dict[str, Any]:
    """A record as a line of a table for people."""
    doubt = doubt_about(record, has_chains)
    return {
        "Hyperparameter": f"{Kind(record['kind']).heading}: {record['label']}",
        "Median": record["median"],
        "From": record["lower"],
        "To": record["upper"],
        "R-hat": None if record["rhat"] is None else f"{record['rhat']:.3f}",
        "ESS": None if record["ess"] is None else float(round(record["ess"])),
        "Reliable": "no" if record["reliable"] is False else doubt or "yes",
    }

"""The model that a table gets when no prior is named. benchmarks/default_model.py measures it."""

from typing import Any

import numpy as np

from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset
from priorscope._data.scales import WILD_SDS, Scale, wild_values
from priorscope._settings import ModelSettings

DEFAULT_PRIOR = "moderate-ard"
DEFAULT_HIDDEN = 8
_FEWEST_ROWS_FOR_LOGS = 20
_LONG_TAIL = 1.5  # the way from the median up to the 90th percentile, over that down to the 10th
_LEAST_GAIN = 0.05  # in log density a row, of a straight line through the logarithms
_MOST_ROWS = 2000  # to which that line is fitted


def default_model(data: Dataset) -> dict[str, Any]:
    """Its settings, by name. The residual model and the transform depend on the training rows."""
    return {
        "prior": DEFAULT_PRIOR,
        "hidden": DEFAULT_HIDDEN,
        "residual": _residual(data),
        "transform": "log" if _suits_logarithm(data) else "none",
    }


def _residual(data: Dataset) -> str:
    """One that forgives outliers, if the task has any."""
    offered = data.likelihood.residuals
    if "negative-binomial" in offered:
        return "negative-binomial"
    # A t would take the one value for the curve, and all other rows for outliers.
    rows = data.outline
    is_one_value = any(_is_mostly_one_value(target, rows.cases) for target in rows.outputs.T)
    return "t" if "t" in offered and not is_one_value else "normal"


def _is_mostly_one_value(target: Floats, cases: Floats) -> bool:
    counts = np.bincount(np.unique(target, return_inverse=True)[1], cases)
    return bool(2 * counts.max() > cases.sum())


def _suits_logarithm(data: Dataset) -> bool:
    """Whether every target is positive, has a long upper tail, and is more regular in logs."""
    rows = data.typical_rows
    if len(rows) < _FEWEST_ROWS_FOR_LOGS:
        return False
    if data.likelihood.refusal(data, ModelSettings(transform="log")):
        return False
    low, median, high = np.quantile(rows.outputs, [0.1, 0.5, 0.9], axis=0)
    if not ((high - median > _LONG_TAIL * (median - low)) & (median > low)).all():
        return False
    ordered = rows[np.lexsort((*rows.inputs.T, *rows.outputs.T))]  # whatever the rows' order
    sample = ordered[:: -(-len(rows) // _MOST_ROWS)]
    return all(_gain_in_logs(sample.inputs, target) > _LEAST_GAIN for target in sample.outputs.T)


def _gain_in_logs(inputs: Floats, target: Floats) -> float:
    """Box and Cox's comparison of a line through the logarithms with a plain one, for a row."""
    is_tame = ~wild_values(target)
    target = target[is_tame]
    scaled = Scale.without_wild_values(inputs).apply(inputs[is_tame]).clip(-WILD_SDS, WILD_SDS)
    design = np.column_stack([np.ones(len(target)), scaled])
    if len(target) < 2 * design.shape[1]:  # a line would pass close to every row in either case
        design = design[:, :1]
    both = np.column_stack([target, np.log(target)])
    residuals = both - design @ np.linalg.lstsq(design, both)[0]
    plain_error, log_error = np.abs(residuals).mean(axis=0).clip(1e-300)
    return float(np.log(plain_error) - np.log(log_error) - np.log(target).mean())

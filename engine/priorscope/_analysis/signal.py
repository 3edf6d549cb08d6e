"""Whether an input can be told from noise: does the posterior of its effect keep clear of zero?

The draws are too few to count chances as small as those that many inputs call for, so each tail
probability treats the posterior as normal.
"""

import numpy as np
from scipy.special import chdtrc, ndtr

from priorscope._analysis.steps import Steps
from priorscope._arrays import Floats
from priorscope._data import Dataset

_FALSE_FINDINGS = 0.05  # the most often that any of a table's useless inputs may be named


def z_scores(values: Floats) -> Floats:
    """Each mean over the last axis, in standard deviations. What never varies gets zero."""
    deviations = values.std(axis=-1)
    return np.asarray(values.mean(axis=-1) / np.where(deviations > 0, deviations, np.inf))


def _tail_of_the_largest(values: Floats) -> float:
    """For quantities of shape (quantities, draws), by Bonferroni's bound.

    Where few rows decide, a posterior is skewed. So the draws beyond zero are counted too.
    """
    scores = z_scores(values)
    beyond_zero = np.mean(values * scores[:, None] < 0, axis=1)
    return float(2 * len(values) * np.maximum(ndtr(-np.abs(scores)), beyond_zero).min())


def _tail_of_the_squares(values: Floats) -> float:
    """The chance that a draw lies as far from the mean as zero does, in summed squared z-scores.

    That sum is a weighted one of χ² variables, matched here by three moments (Imhof, 1961).
    """
    varying = values[values.std(axis=1) > 0]
    if not len(varying):
        return 1.0
    correlations = np.atleast_2d(np.corrcoef(varying))
    second = (correlations**2).sum()
    third = (correlations @ correlations * correlations).sum()
    dof = second**3 / third**2
    excess = (z_scores(varying) ** 2).sum() - len(varying)
    return float(chdtrc(dof, max(dof + excess * np.sqrt(dof / second), 0)))


def stands_out(
    data: Dataset, steps: Steps, curve: Floats, witnesses: Floats, groups: int = 1
) -> bool:
    """Whether one input's effect on one output is more than noise would give.

    `curve` is (points, draws), and `witnesses` is (rows, draws): the change at some fixed rows.
    Three tests share the allowance: for a trend or a single level, for a curve of any shape, and
    for changes that cancel out in the curve because they depend on other inputs. If the effect is
    found within each of several `groups` of rows, those share it too.
    """
    allowance = _FALSE_FINDINGS / (len(data.coding.columns) * len(data.distinct_outputs) * groups)
    simplest = curve
    if steps.has_slope:
        simplest = (steps.shares * (steps.points - steps.points[0]) @ curve)[None]
    elif len(curve) == 2:
        simplest = curve[:1]
    return (
        _tail_of_the_largest(simplest) < allowance / 2
        or _tail_of_the_squares(curve) < allowance / 4
        or _tail_of_the_squares(witnesses) < allowance / 4
    )


def varies_between_rows(data: Dataset, predictions: Floats) -> bool:
    """Whether the inputs together matter to one output, from its (rows, draws) at some rows."""
    allowance = _FALSE_FINDINGS / 5 / len(data.distinct_outputs)
    return _tail_of_the_squares(predictions - predictions.mean(axis=0)) < allowance

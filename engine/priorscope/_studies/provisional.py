"""Whether a lead means anything when the runs behind it have not converged."""

import numpy as np
from scipy.special import stdtrit

from priorscope._arrays import Flags
from priorscope._studies.assessments import Assessment

# One-sided. Either of two equal models may lead, so one in 200 such pairs gets this far.
_CONFIDENCE = 0.9975
_CONVERGED_DOF = 15
_MOST_UNRELIABLE = 0.2  # of the rows


def _survives(leader: Assessment, other: Assessment, rows: Flags) -> bool:
    """Welch's t test, on the Monte Carlo errors of the two scores."""
    totals = np.array([model.values() @ (rows * model.cases) for model in (leader, other)])
    variances = totals[:, 1:].var(axis=1, ddof=1) + np.finfo(float).eps
    dofs = np.array([model.error_dof or _CONVERGED_DOF for model in (leader, other)])
    dof = variances.sum() ** 2 / (variances**2 / dofs).sum()
    return bool(totals[0, 0] - totals[1, 0] > stdtrit(dof, _CONFIDENCE) * np.sqrt(variances.sum()))


def lead_survives_chains(leader: Assessment, other: Assessment) -> bool:
    """It must do so both with and without the rows that leave-one-out got wrong."""
    is_sound = ~(leader.is_unreliable | other.is_unreliable)
    return all(_survives(leader, other, rows) for rows in (np.ones_like(is_sound), is_sound))


def can_be_ranked(model: Assessment) -> bool:
    """Chains need an R-hat, since an error between whole chains means nothing if one is stuck."""
    has_rhat = model.outcome is not None and model.outcome.rhat is not None
    is_sound = has_rhat or model.job.model.method.searches
    return is_sound and bool(model.is_unreliable.mean() <= _MOST_UNRELIABLE)

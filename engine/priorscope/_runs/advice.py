"""Say in plain words how a run stands, and what to try if it is in trouble."""

import math

from priorscope._analysis import FEWEST_TRUSTED_DRAWS, RHAT_LIMIT, Check
from priorscope._compiled import compile_progress
from priorscope._errors import PriorscopeError
from priorscope._models import Model
from priorscope._runs.remedies import going_on, remedy
from priorscope._runs.snapshot import Snapshot, State
from priorscope._settings import RESIDUALS


def explain_error(error: BaseException) -> str:
    if isinstance(error, PriorscopeError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Use fewer rows, hidden units or chains."
    return f"Priorscope hit a fault of its own ({type(error).__name__}: {error}). Please report it."


def describe(snapshot: Snapshot) -> str:
    check, state = snapshot.check, snapshot.state
    if snapshot.error is not None:
        return explain_error(snapshot.error)
    if state is State.PREPARING:
        if compile_progress() is not None:
            return "Compiling the sampler for this machine. This happens once."
        return "Starting the chains."
    if state is State.CONVERGED:
        return snapshot.model.caution or "The chains agree, with enough draws."
    limit = "iterations" if snapshot.is_out_of_iterations else "time"
    opening = {
        State.TIMED_OUT: f"Not converged: {limit} ran out. ",
        State.CANCELLED: "Not converged: cancelled. ",
    }.get(state, "")
    if snapshot.is_provisional or check is None:
        if state is State.TIMED_OUT:
            return f"{opening}Sampling had hardly begun. {going_on(snapshot)}"
        return f"{opening}The curves are provisional until warm-up ends."
    return opening + _diagnose(snapshot, check)


def curve_meaning(model: Model) -> str:
    """What the fitted curve estimates, in a sentence."""
    target = " and ".join(model.data.target)
    if model.likelihood.is_categorical:
        return f"The curves estimate the probability of each class of {target}."
    if model.settings.transform == "log":
        return (
            f"The curve is fitted to the logarithm of {target}, and carried back. So it estimates "
            "the median at these inputs, which lies below the mean."
        )
    if RESIDUALS[model.settings.residual].heavy_tailed:
        return (
            f"The curve estimates the typical {target} at these inputs, and discounts outliers. "
            "If the scatter is skewed, that is nearer the median than the mean."
        )
    return f"The curve estimates the mean {target} at these inputs."


def model_notes(model: Model) -> list[str]:
    """On its predictions, however its run went."""
    notes = [model.caution] if model.caution else []
    if model.settings.transform == "log":
        notes.append(curve_meaning(model))
    if not model.fits_data:
        notes.append(
            "With the data at weight 0, the mean given is the prior's median, since heavy tails "
            "can leave it without a mean."
        )
    return notes


def prediction_notes(snapshot: Snapshot) -> list[str]:
    notes = model_notes(snapshot.model)
    if snapshot.chains_disagree:
        notes.append(
            "These predictions come from a run that has not converged. They pool chains that "
            "disagree, so they are an ensemble's and not the posterior's."
        )
    elif not snapshot.converged:
        notes.append("These predictions come from a run that has not converged, and may be wrong.")
    return notes


def _diagnose(snapshot: Snapshot, check: Check) -> str:
    sampler = snapshot.sampler
    more = going_on(snapshot)
    if (snapshot.acceptance or 0.0) < 0.02 or math.isinf(check.rhat):
        advice = "Lower the step size" if sampler.step_size else "Lengthen the warm-up"
        return f"A chain is stuck, rejecting nearly every move. {advice}."
    if check.draws < FEWEST_TRUSTED_DRAWS:
        return f"There are too few draws to judge yet. {more}"
    if check.rhat > RHAT_LIMIT:
        return f"The chains disagree about {check.worst}. {remedy(snapshot, check).sentence}"
    if check.has_missed_mode:
        return f"The chains agreed, but a further start found another mode. {more}"
    if check.ess < sampler.ess:
        return (
            f"The chains agree, but are worth only {check.ess:,.0f} of the {sampler.ess:,} "
            f"independent draws wanted. {more}"
        )
    return f"The chains seem to agree, but that has yet to be confirmed. {more}"

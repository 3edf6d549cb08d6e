"""Say in plain words how a run stands, and what to try if it is in trouble."""

from priorscope._compiled import compile_progress
from priorscope._errors import PriorscopeError
from priorscope._inference.snapshot import Snapshot, State
from priorscope._posterior import Predictor
from priorscope._settings import RESIDUALS


def explain_error(error: BaseException) -> str:
    if isinstance(error, PriorscopeError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Use fewer rows, hidden units or chains."
    return f"Priorscope hit a fault of its own ({type(error).__name__}: {error}). Please report it."


def describe(run: Snapshot) -> str:
    if run.error is not None:
        return explain_error(run.error)
    if run.state is State.PREPARING:
        if compile_progress() is not None:
            return "Compiling the sampler for this machine. This happens once."
        return "Starting."
    words = run.method.describe(run)
    return f"{words} {run.method.caution}".strip() if run.state.is_result else words


def curve_meaning(model: Predictor) -> str:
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


def model_notes(model: Predictor) -> list[str]:
    """What a reader of the model's predictions must know, however its run went."""
    caution = model.settings.method.caution
    notes = [caution] if caution else []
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

"""Say in plain words how a run stands, and what to try if it is in trouble."""

from priorscope._compiled import compile_progress
from priorscope._errors import PriorscopeError, quoted
from priorscope._inference.snapshot import Snapshot, State
from priorscope._posterior import Predictor
from priorscope._settings import SamplerSettings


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
    return f"{words} {run.method.caution}".strip() if run.state.is_final else words


def curve_meaning(model: Predictor) -> str:
    """What the fitted curve estimates, in a sentence."""
    return model.data.likelihood.curve_meaning(model.data, model.settings)


def model_notes(model: Predictor, sampler: SamplerSettings) -> list[str]:
    """What a reader of the model's predictions must know, however its run went."""
    caution = model.settings.method_under(sampler.method).caution
    notes = [caution] if caution else []
    shares_sigma = model.likelihood.sigma_count == 1 < len(model.data.target)
    if model.settings.transform == "log" or (shares_sigma and not model.settings.shared_sigma):
        notes.append(curve_meaning(model))
    notes += [
        f"{quoted(name)} is counted in days, so its curve repeats every {period:g} days."
        for name, period in model.periods.items()
        if name in model.data.coding.dates
    ]
    if not model.fits_data:
        notes.append(
            "With the data at weight 0, the mean given is the prior's median, since heavy tails "
            "can leave it without a mean."
        )
    return notes


def prediction_notes(snapshot: Snapshot) -> list[str]:
    notes = [*model_notes(snapshot.model, snapshot.sampler), *snapshot.method.doubts(snapshot)]
    if snapshot.chains_disagree:
        notes.append(
            "These predictions come from a run that has not converged. They pool chains that "
            "disagree, so they are an ensemble's and not the posterior's."
        )
    elif not snapshot.converged:
        notes.append("These predictions come from a run that has not converged, and may be wrong.")
    return notes

"""What is wrong with chains, and the change most likely to help. See benchmarks/advice.py."""

import math
from enum import Enum, auto
from typing import NamedTuple

from priorscope._analysis import FAR_APART_RHAT, FEWEST_TRUSTED_DRAWS, RHAT_LIMIT, Check
from priorscope._data import DEFAULT_HIDDEN, DEFAULT_PRIOR
from priorscope._inference.base import going_on
from priorscope._inference.snapshot import Snapshot
from priorscope._priors import PRIORS
from priorscope._settings import MANY_CHAINS

FAIR_TRIAL = 1024  # iterations after warm-up
_CLOSE_RHAT = 1.1
_MOST_EASY_ROWS = 500  # up to which the default model's chains usually agree
_FOR_PREDICTIONS = "If predictions are all that you need, use the preset “prediction”."


class Change(Enum):
    """One that the page can make at the press of a button."""

    DEFAULT_MODEL = auto()
    MANY_CHAINS = auto()
    PREDICTION = auto()


class Remedy(NamedTuple):
    sentence: str
    change: Change | None = None


def diagnosis(run: Snapshot, check: Check) -> str:
    """Why the chains have not converged, and what to try."""
    sampler = run.sampler
    more = going_on(run)
    if (run.acceptance or 0.0) < 0.02 or math.isinf(check.rhat):
        advice = "Lower the step size" if sampler.step_size else "Lengthen the warm-up"
        return f"A chain is stuck, rejecting nearly every move. {advice}."
    if check.draws < FEWEST_TRUSTED_DRAWS:
        return f"There are too few draws to judge yet. {more}"
    if check.rhat > RHAT_LIMIT:
        return f"The chains disagree about {check.worst}. {remedy(run, check).sentence}"
    if check.has_missed_mode:
        return f"The chains agreed, but a further start found another mode. {more}"
    if check.worth < sampler.ess:
        where = " in the tails, on which the bands rest" if check.ess >= sampler.ess else ""
        return (
            f"The chains agree, but are worth only {check.worth:,.0f} of the {sampler.ess:,} "
            f"independent draws wanted{where}. {more}"
        )
    return f"The chains seem to agree, but that has yet to be confirmed. {more}"


def remedy(run: Snapshot, check: Check) -> Remedy:
    sampler = run.sampler
    if check.rhat < _CLOSE_RHAT:
        return Remedy(f"They are close. {going_on(run)}")
    if run.method.is_approximate:
        return Remedy("Their average can still predict well, which rows held out would show.")
    if sampler.step_size and (run.acceptance or 0.0) > 0.9:
        return Remedy("The steps are so small that nearly all are accepted. Raise the step size.")
    if sampler.method != "tuned":
        return Remedy("Try the tuned sampler, which can jump between modes.")
    if run.has_many_chains:
        return Remedy("Together they are an ensemble, and not the posterior.")
    is_unpromising = check.rhat > FAR_APART_RHAT or run.sampled_iterations >= FAIR_TRIAL
    if run.is_stalled or (run.state.is_final and is_unpromising):
        sentence, change = _other_than_waiting(run)
        return Remedy(f"{sentence} {_FOR_PREDICTIONS}", change)
    return Remedy(f"They may yet come together. {going_on(run)}")


def _other_than_waiting(run: Snapshot) -> Remedy:
    settings = run.model.settings
    is_small = len(run.model.data.train) <= _MOST_EASY_ROWS
    if settings.prior != DEFAULT_PRIOR and is_small:
        model = f"the {PRIORS[DEFAULT_PRIOR].title} prior with {DEFAULT_HIDDEN} units"
        return Remedy(
            f"Try the default model, {model}, whose chains agree more easily.", Change.DEFAULT_MODEL
        )
    if settings.uses("bound"):
        return Remedy(
            "Try the default model, which usually predicts a table of this size better.",
            Change.DEFAULT_MODEL,
        )
    if settings.prior == DEFAULT_PRIOR:
        return Remedy("They seem to be in different modes.", Change.PREDICTION)
    return Remedy(
        f"They seem to be in different modes. Use {MANY_CHAINS} chains, whose average usually "
        "predicts better.",
        Change.MANY_CHAINS,
    )

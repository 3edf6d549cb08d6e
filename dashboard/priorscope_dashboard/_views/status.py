"""How a run stands, in a word or two. Any trouble gets one line and one action."""

from collections.abc import Sequence
from typing import NamedTuple

from priorscope._compiled import compile_progress
from priorscope._errors import two_figures
from priorscope._inference import (
    Change,
    Figure,
    Snapshot,
    State,
    describe,
    is_diverging,
    largest_weight,
    remedy,
)
from priorscope._plots import Fit
from priorscope._settings import MANY_CHAINS

_PLAIN_STATES = {
    State.CONVERGED: "Ready",
    State.TIMED_OUT: "Not reliable yet",
    State.AT_LIMIT: "Not settled",
}


class Offer(NamedTuple):
    """A button that may help."""

    label: str
    action: str


_CONTINUE = Offer("Continue", "continue")
_SEE_WHY = Offer("See why", "diagnose")
_OFFERS = {
    Change.DEFAULT_MODEL: Offer("Use the default model", "default-model"),
    Change.MANY_CHAINS: Offer(f"Use {MANY_CHAINS} chains", "many-chains"),
    Change.PREDICTION: Offer("Fit for prediction", "prediction-preset"),
}


class Status(NamedTuple):
    state: str
    line: str = ""  # what the user must know without asking for the details
    offer: Offer | None = None
    is_troubled: bool = False
    disagrees: bool = False
    is_conflicted: bool = False  # by a belief, which is no trouble of the sampler's
    progress: float = 0.0
    sentence: str = ""  # the whole story, among the details
    figures: Sequence[Figure] = ()
    iteration: int | None = None


def status_of(fit: Fit) -> Status:
    run = fit.snapshot
    if fit.problem:
        state = fit.calm_state or "Not available"
        return Status(state, fit.problem, is_troubled=not fit.calm_state, sentence=fit.problem)
    if run is None or run.state is State.PREPARING:
        if (compiled := compile_progress()) is None:
            return Status("Starting")
        return Status("Compiling", "This happens once on this machine.", progress=compiled)
    status = _of_search(run) if run.method.searches else _of_chains(run)
    if fit.pin and fit.key == fit.pin and status.offer:  # which no setting changes any more
        status = status._replace(offer=_SEE_WHY if status.disagrees else None)
    return status._replace(
        progress=run.progress,
        sentence=describe(run),
        figures=run.method.figures(run),
        iteration=None if run.method.searches else run.iteration,
    )


def _plain_state(run: Snapshot) -> str:
    return _PLAIN_STATES.get(run.state, run.state.capitalize())


def _ran_out(run: Snapshot) -> Status:
    spent = "Iterations" if run.is_out_of_iterations else "Time"
    return Status(_plain_state(run), f"{spent} ran out before it converged.", _CONTINUE, True)


def _of_search(run: Snapshot) -> Status:
    if run.state is State.WARMING_UP:
        return Status("Searching")
    if run.state is State.TIMED_OUT:
        return _ran_out(run)
    if not run.method.uses_prior and run.has_draws and is_diverging(run):
        largest = two_figures(largest_weight(run))
        line = f"With no prior to hold them, its weights keep growing. The largest is {largest}."
        return Status("Diverges", line)
    if run.state is State.AT_LIMIT:
        return Status(_plain_state(run), "The search was still improving when it had to stop.")
    return Status(
        "Approximate" if run.converged and run.method.is_approximate else _plain_state(run)
    )


def _of_approximate_chains(run: Snapshot) -> Status:
    """Such a run is meant to use up its time, so that its end is no trouble in itself."""
    if not run.state.is_result:
        return Status(_plain_state(run), "An approximate sampler.")
    if not run.has_findings:
        return _ran_out(run)
    if run.chains_disagree:
        line = "An average of chains that disagree. It can still predict well."
        return Status("Approximate", line, _SEE_WHY, disagrees=True)
    if run.converged:
        return Status("Approximate", "Its chains agree, but the sampler is not exact.")
    return Status("Approximate", "The sampler is not exact, and its draws are few.", _CONTINUE)


def _of_chains(run: Snapshot) -> Status:
    if run.method.is_approximate:
        return _of_approximate_chains(run)
    if run.state is not State.TIMED_OUT and not run.is_stalled:
        return Status(_plain_state(run))
    if not (run.check and run.chains_disagree):
        return _ran_out(run)
    state = "Chains disagree" if run.is_stalled else _plain_state(run)
    line = "Its chains disagree, so the curve may be wrong."
    change = remedy(run, run.check).change
    if run.sampler.method != "tuned":
        offer = Offer("Use the tuned sampler", "tuned-sampler")
    elif run.has_many_chains:
        state = "Ensemble"
        line = "It averages chains that disagree, and is not the posterior."
        offer = _SEE_WHY
    elif change:
        offer = _OFFERS[change]
    else:
        offer = _CONTINUE if run.state.is_final else _SEE_WHY
    return Status(state, line, offer, is_troubled=True, disagrees=True)

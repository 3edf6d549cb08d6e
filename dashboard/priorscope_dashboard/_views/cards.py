"""The card at the head of each column: how its run stands, and how well it predicts."""

from collections.abc import Sequence
from typing import NamedTuple

from priorscope._analysis import scores
from priorscope._compiled import compile_progress
from priorscope._data import Score
from priorscope._inference import Change, Figure, State, describe, remedy
from priorscope._plots import Fit, PlotContext
from priorscope._priors import PRIORS
from priorscope._settings import MANY_CHAINS
from priorscope._studies import doubts_about
from priorscope_dashboard._html import render

_ROWS_AT_FULL_SAMPLE = 1500  # with more, fewer draws are scored
_PLAIN_STATES = {
    State.CONVERGED: "Ready",
    State.TIMED_OUT: "Not reliable yet",
    State.AT_LIMIT: "Not settled",
}
_OFFERS = {
    Change.DEFAULT_MODEL: ("Use the default model", "default-model"),
    Change.MANY_CHAINS: (f"Use {MANY_CHAINS} chains", "many-chains"),
}


class Status(NamedTuple):
    state: str  # in a word or two
    sentence: str = ""
    progress: float = 0.0
    figures: Sequence[Figure] = ()
    iteration: int | None = None
    is_troubled: bool = False
    lead: str = ""  # what the user must know without asking for the figures
    disagrees: bool = False
    offer: tuple[str, str] | None = None  # the label and the action of a button that may help


def status_of(fit: Fit) -> Status:
    run = fit.snapshot
    compiled = compile_progress()
    if fit.problem:
        state = fit.calm_state or "Not available"
        return Status(state, is_troubled=not fit.calm_state, lead=fit.problem)
    if run is None or run.state is State.PREPARING:
        if compiled is None:
            return Status("Starting")
        return Status("Compiling", progress=compiled, lead="This happens once on this machine.")
    state = _PLAIN_STATES.get(run.state, run.state.capitalize())
    status = Status(state, describe(run), run.progress, run.method.figures(run), run.iteration)
    if run.method.searches:
        is_searching = run.state is State.WARMING_UP
        status = status._replace(state="Searching" if is_searching else state, iteration=None)
    if run.state is not State.TIMED_OUT and not run.is_stalled:
        return status
    status = status._replace(is_troubled=True, lead=status.sentence.partition(". ")[2])
    if not (run.check and run.chains_disagree):
        return status
    if run.sampler.method != "tuned":  # whose advice is to change the sampler first
        return status._replace(disagrees=True)
    has_many = run.has_many_chains
    advice = remedy(run, run.check)
    return status._replace(
        state="Ensemble" if has_many else "Chains disagree" if run.is_stalled else state,
        lead=advice.sentence if advice.change or has_many else status.lead,
        disagrees=True,
        offer=_OFFERS[advice.change] if advice.change and not fit.pin else None,
    )


def _gap_of(fit: Fit, _: PlotContext) -> str:
    found = fit.snapshot and fit.snapshot.disagreement
    return found.sentence if found else ""


def scores_of(fit: Fit, context: PlotContext) -> dict[str, Score]:
    """Warm-up draws get none."""
    if fit.snapshot and fit.snapshot.is_provisional:
        return {}
    data = fit.snapshot.model.data if fit.snapshot else context.data
    affordable = _ROWS_AT_FULL_SAMPLE / max(len(data.train) + len(data.test), 1)
    sample = fit.sample(min(1 if data.likelihood.limits else 0.3, affordable))
    return scores(*sample) if sample and len(context.data.train) else {}


def _doubts(fit: Fit) -> str:
    """What follows each of a run's scores, if they are not reliable or not exact."""
    return "".join(f". {doubt}" for doubt in doubts_about(fit.snapshot)) if fit.snapshot else ""


def _headline(fit: Fit, context: PlotContext) -> str:
    if fit.snapshot and fit.snapshot.is_provisional:
        return "There is no score until warm-up ends."
    parts = context.once(scores_of, fit, is_rough=True)
    if not parts:
        return ""
    if "Test" not in parts:
        return parts["Training"].sentence.capitalize() + _doubts(fit)
    test = parts["Test"]
    return f"{test.name} {parts['Training'].brief}, test {test.brief}{_doubts(fit)}"


def run_cards(fits: Sequence[Fit], context: PlotContext, is_prior: bool) -> str:
    cards = []
    for fit in fits:
        status = status_of(fit) if fit.is_posterior or not is_prior else Status("No prior")
        score = "" if is_prior else _headline(fit, context)
        gap = context.once(_gap_of, fit, is_rough=True) if status.disagrees else ""
        cards.append((fit, status, score, gap))
    return render("cards", cards=cards, priors=PRIORS, can_pin=not is_prior)


def prior_cards(fits: Sequence[Fit]) -> str:
    return render("prior_cards", fits=fits, priors=PRIORS, status_of=status_of)


def confusion_tables(fits: Sequence[Fit], context: PlotContext) -> str:
    data = context.data
    scored = [
        (fit, context.once(scores_of, fit, is_rough=True), _doubts(fit))
        for fit in fits
        if data.likelihood.is_categorical
    ]
    return render("confusions", scored=scored, classes=data.output_names)

"""The card at the head of each column: how its run stands, and how well it predicts."""

from collections.abc import Sequence
from typing import NamedTuple

from priorscope._analysis import scores
from priorscope._data import Score
from priorscope._errors import named
from priorscope._plots import Fit, PlotContext, conflicts_in, gap_of, traits_in
from priorscope._priors import PRIORS
from priorscope._studies import doubts_about
from priorscope_dashboard._html import render
from priorscope_dashboard._views.status import Offer, Status, status_of

_ROWS_AT_FULL_SAMPLE = 1500  # with more, fewer draws are scored
_SEE_CONFLICT = Offer("See why", "weigh-beliefs")
_CLASSES_IN_A_COLUMN = 4  # that a confusion matrix has room for, in each column of plots


class _Card(NamedTuple):
    fit: Fit
    status: Status
    belief: str  # its one line, while nothing is wrong
    kind: str  # a word after its title
    score: str
    gap: str  # between chains that disagree, or between an approximation and MCMC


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
        phase = "the search" if fit.snapshot.method.searches else "warm-up"
        return f"There is no score until {phase} ends."
    parts = context.once(scores_of, fit, is_rough=True)
    if not parts:
        return ""
    if "Test" not in parts:
        return parts["Training"].sentence.capitalize() + _doubts(fit)
    test = parts["Test"]
    return f"{test.name} {parts['Training'].brief}, test {test.brief}{_doubts(fit)}"


def _with_conflict(status: Status, beliefs: list[str], is_explained: bool) -> Status:
    """Trouble with the chains keeps its line and its remedy, after the conflict."""
    line = f"The data conflict with {named(beliefs)}. {status.line}".strip()
    offer = status.offer or (None if is_explained else _SEE_CONFLICT)
    return status._replace(line=line, offer=offer, is_conflicted=True)


def _card(
    fit: Fit, beside: Sequence[Fit], context: PlotContext, is_prior: bool, is_explained: bool
) -> _Card:
    status = status_of(fit) if fit.has_prior or not is_prior else Status("No prior")
    belief = "No prior: the one network that fits the data best."
    kind = ""
    if fit.has_prior and fit.settings:
        prior = PRIORS[fit.settings.prior]
        belief = fit.settings.method.meaning if fit.settings.inference else prior.meaning
        kind = "prior" if prior.named().endswith(f"{fit.title} prior") else ""
        if fit.title.endswith(", Student-t"):  # which is the name of a prior too
            kind = "noise"
    if not is_prior and (texts := conflicts_in(fit, context)):
        status = _with_conflict(status, texts, is_explained)
    score = "" if is_prior else _headline(fit, context)
    gap = context.once(_gap_of, fit, is_rough=True) if status.disagrees else ""
    if not is_prior and (found := gap_of(fit, beside)):
        gap = f"{gap} {found.sentence}".strip()
        belief = found.gap.headline if found.is_sure else f"So far: {found.gap.headline}"
    return _Card(fit, status, belief, kind, score, gap)


def run_cards(
    fits: Sequence[Fit],
    beside: Sequence[Fit],
    context: PlotContext,
    is_prior: bool,
    explains_conflicts: bool = False,
) -> str:
    """`beside` are all the fits in sight, among which an approximation finds its MCMC run."""
    cards = [_card(fit, beside, context, is_prior, explains_conflicts) for fit in fits]
    return render("cards", cards=cards, can_pin=not is_prior)


def prior_cards(fits: Sequence[Fit], context: PlotContext) -> str:
    fits = [fit for fit in fits if fit.settings]
    found = (traits_in(fit, context) for fit in fits)
    traits = [own.sentence(context.data) if own else "" for own in found]
    return render("prior_cards", fits=fits, traits=traits, priors=PRIORS, status_of=status_of)


def confusion_tables(fits: Sequence[Fit], context: PlotContext, columns: int) -> str:
    """A matrix that would not fit across so many columns becomes a list of each class's errors."""
    classes = context.data.output_names
    scored = [
        (fit, context.once(scores_of, fit, is_rough=True), _doubts(fit))
        for fit in fits
        if context.data.likelihood.is_categorical
    ]
    is_matrix = len(classes) <= _CLASSES_IN_A_COLUMN * columns
    return render("confusions", scored=scored, classes=classes, is_matrix=is_matrix)

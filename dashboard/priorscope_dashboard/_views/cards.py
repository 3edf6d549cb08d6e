"""The card at the head of each column: how its run stands, and how well it predicts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from priorscope._analysis import RHAT_LIMIT, scores
from priorscope._compiled import compile_progress
from priorscope._likelihoods import Score
from priorscope._models import STARTS
from priorscope._plots import Fit, PlotContext
from priorscope._registry import PRIORS
from priorscope._runs import Snapshot, State, describe
from priorscope_dashboard._html import render

_ROWS_AT_FULL_SAMPLE = 1500  # with more, fewer draws are scored
_HELP = {
    "R-hat": "Compares the chains with each other. At most 1.01 counts as agreement.",
    "ESS": "Effective sample size: how many independent draws the chains are worth.",
    "Accepted": "The share of proposed moves that were accepted.",
    "At wall": "The share of draws with a weight within 10% of the truncation bound.",
    "Integrals": "The standard error of the log prior density, from integrating numerically.",
    "Log-likelihood": "The highest found from any start.",
}


class Figure(NamedTuple):
    label: str
    value: str
    is_alarming: bool = False

    @property
    def help(self) -> str:
        return _HELP[self.label]


class Status(NamedTuple):
    state: str  # in a word or two
    sentence: str = ""
    progress: float = 0.0
    figures: Sequence[Figure] = ()
    iteration: int | None = None
    is_troubled: bool = False


def _run_figures(run: Snapshot) -> list[Figure]:
    check = run.check
    rhat = "–" if check is None else f"{check.rhat:.3f}" if math.isfinite(check.rhat) else "∞"
    figures = [
        Figure("R-hat", rhat, check is not None and check.rhat > RHAT_LIMIT),
        Figure("ESS", f"{check.ess:,.0f}" if check else "–"),
        Figure("Accepted", "–" if run.acceptance is None else f"{run.acceptance:.0%}"),
    ]
    if run.wall_share is not None:
        figures.append(Figure("At wall", f"{run.wall_share:.0%}"))
    if run.integration_error is not None:
        figures.append(Figure("Integrals", f"±{run.integration_error:.2f}"))
    return figures


def status_of(fit: Fit) -> Status:
    run, estimate, compiled = fit.snapshot, fit.estimate, compile_progress()
    if fit.problem:
        return Status("Not available", fit.problem, is_troubled=True)
    if estimate:
        figures = [Figure("Log-likelihood", f"{estimate.log_likelihood:,.2f}")]
        state = "Done" if estimate.finished else "Searching"
        return Status(state, estimate.describe(), estimate.starts_done / STARTS, figures)
    if run is None or run.state is State.PREPARING:
        if compiled is None:
            return Status("Starting")
        return Status("Compiling", describe(run) if run else "", compiled)
    state, is_troubled = run.state.capitalize(), run.state is State.TIMED_OUT
    return Status(state, describe(run), run.progress, _run_figures(run), run.iteration, is_troubled)


def scores_of(fit: Fit, context: PlotContext) -> dict[str, Score]:
    data = fit.snapshot.model.data if fit.snapshot else context.data
    affordable = _ROWS_AT_FULL_SAMPLE / max(len(data.train) + len(data.test), 1)
    sample = fit.sample(min(1 if data.likelihood.is_categorical else 0.3, affordable))
    return scores(*sample) if sample else {}


def _headline(parts: dict[str, Score]) -> str:
    if "Test" not in parts:
        return "".join(part.sentence for part in parts.values()).capitalize()
    return f"{parts['Test'].name} {parts['Training'].brief}, test {parts['Test'].brief}"


def run_cards(fits: Sequence[Fit], context: PlotContext) -> str:
    cards = [(fit, status_of(fit), _headline(context.once(scores_of, fit))) for fit in fits]
    return render("cards", cards=cards)


def prior_cards(fits: Sequence[Fit], context: PlotContext) -> str:
    return render("prior_cards", fits=fits, priors=PRIORS, status_of=status_of)


def confusion_tables(fits: Sequence[Fit], context: PlotContext) -> str:
    scored = [(fit, context.once(scores_of, fit)) for fit in fits]
    return render("confusions", scored=scored, classes=context.data.output_names)

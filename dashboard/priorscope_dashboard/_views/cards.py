"""The card at the head of each column: how its run stands, and how well it predicts."""

import math
from html import escape

from priorscope._analysis.convergence import RHAT_LIMIT
from priorscope._compiled.progress import compile_progress
from priorscope._models.maximum_likelihood import STARTS
from priorscope._runs.advice import describe
from priorscope._runs.snapshot import Snapshot, State
from priorscope_dashboard._browser.markup import button
from priorscope_dashboard._session.fit import Fit

_HELP = {
    "R-hat": "Compares the chains with each other. At most 1.01 counts as agreement.",
    "ESS": "Effective sample size: how many independent draws the chains are worth.",
    "Accepted": "The share of proposed moves that were accepted.",
    "At wall": "The share of draws with a weight within 10% of the truncation bound.",
    "Integrals": "The standard error of the log prior density, from integrating numerically.",
    "Log-likelihood": "The highest found from any start.",
}


def _figure(label: str, value: str, alarming: bool = False) -> str:
    style = ' class="warning"' if alarming else ""
    return f'<span title="{_HELP[label]}">{label} <b{style}>{value}</b></span>'


def _run_figures(snapshot: Snapshot) -> list[str]:
    check, acceptance, wall = snapshot.check, snapshot.acceptance, snapshot.wall_share
    rhat = "–" if check is None else f"{check.rhat:.3f}" if math.isfinite(check.rhat) else "∞"
    figures = [
        _figure("R-hat", rhat, check is not None and check.rhat > RHAT_LIMIT),
        _figure("ESS", f"{check.ess:,.0f}" if check else "–"),
        _figure("Accepted", "–" if acceptance is None else f"{acceptance:.0%}"),
    ]
    if wall is not None:
        figures.append(_figure("At wall", f"{wall:.0%}"))
    if snapshot.integration_error is not None:
        figures.append(_figure("Integrals", f"±{snapshot.integration_error:.2f}"))
    return figures


def _standing(fit: Fit) -> tuple[str, float, list[str], str]:
    """The state in a word or two, the progress, the figures, and a sentence."""
    snapshot, estimate, compiled = fit.snapshot, fit.estimate, compile_progress()
    if fit.problem:
        return "Not available", 0.0, [], fit.problem
    if estimate:
        state = "Done" if estimate.finished else "Searching"
        figures = [_figure("Log-likelihood", f"{estimate.log_likelihood:,.2f}")]
        return state, estimate.starts_done / STARTS, figures, estimate.describe()
    if snapshot is None or snapshot.state is State.PREPARING:
        if compiled is None:
            return "Starting", 0.0, [], ""
        return "Compiling", compiled, [], describe(snapshot) if snapshot else ""
    state = f'{snapshot.state.capitalize()}<span class="count"> · {snapshot.iteration:,}</span>'
    return state, snapshot.progress, _run_figures(snapshot), describe(snapshot)


def run_line(fit: Fit) -> str:
    """A run's standing in one line, with its advice if it has stopped short."""
    state, _, figures, sentence = _standing(fit)
    snapshot = fit.snapshot
    if snapshot and snapshot.has_draws and snapshot.model.draws_exactly:
        return "exact draws"
    stopped_short = fit.problem or (snapshot and snapshot.state is State.TIMED_OUT)
    advice = f' <span class="warning">{escape(sentence)}</span>' if stopped_short else ""
    return f'<span class="figures inline"><span>{state}</span>{"".join(figures[:2])}</span>{advice}'


def pin_button(fit: Fit) -> str:
    if fit.pin:
        return button("Unpin", f"unpin {fit.pin.key}", "tiny")
    if fit.snapshot and fit.is_settled and not fit.problem:
        return button(
            "Pin", f"pin {fit.key}", "tiny", tip="Keep this run while the settings change."
        )
    return ""


def card(fit: Fit, score: str) -> str:
    state, progress, figures, sentence = _standing(fit)
    troubled = fit.problem or (fit.snapshot and fit.snapshot.state is State.TIMED_OUT)
    tone = "warning" if troubled else "muted"
    return f"""
    <section class="card card-{fit.key}" style="--colour: {fit.colour}">
      <div class="bar" role="progressbar" aria-valuenow="{progress * 100:.0f}">
        <div style="width: {progress:.1%}"></div>
      </div>
      <header><h2>{escape(fit.title)}</h2><span class="state {tone}">{state}</span></header>
      <p class="figures">{"".join(figures)}<span class="score">{escape(score)}</span></p>
      <p class="advice small {tone}">{pin_button(fit)}{escape(sentence)}</p>
    </section>"""

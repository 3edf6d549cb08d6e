"""The buttons that pause, step and restart the chains. Only those that apply are offered."""

from priorscope_dashboard._html import render
from priorscope_dashboard._session.state import PageState

_RESTART = "reset", "Restart", "Start the chains again, with the same seed."
# By how the runs stand: each button's action, label and help.
_BUTTONS = {
    "none": [],
    "running": [("pause", "Pause", "Pause every chain."), _RESTART],
    "paused": [
        ("run", "Resume", "Run on from where the chains paused."),
        ("step", "Step", "Move each chain on by one draw, and each search by one round."),
        _RESTART,
    ],
    "ran out": [("continue", "Continue", "Give the chains more time."), _RESTART],
    "converged": [("reset", "Run again", "Watch the chains again from their starts.")],
}


def standing_of(state: PageState) -> str:
    runs = state.runs
    if runs.finished:
        return "ran out" if runs.ran_out else "converged"
    if not (runs.handles or runs.is_starting):
        return "none"
    return "paused" if runs.paused else "running"


def running_buttons(standing: str) -> str:
    return render("running", standing=standing, buttons=_BUTTONS[standing])

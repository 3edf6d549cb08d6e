"""The header: lessons, exports, presenting, and the running of the chains."""

from priorscope._plots import posteriors
from priorscope_dashboard._controls.form import Control, Form, Option
from priorscope_dashboard._html import render
from priorscope_dashboard._lessons.catalog import BUILT_IN, LESSONS
from priorscope_dashboard._session.downloads import KINDS, RUN
from priorscope_dashboard._session.runs import SessionRuns
from priorscope_dashboard._session.state import PageState

# By action: the button's label, and its help.
_RUNNING = {
    "pause": ("Pause", "Pause every chain."),
    "run": ("Run", "Run on from where the chains paused."),
    "continue": ("Continue", "Continue with more time, or for twice the precision."),
    "step": ("Step", "Step each chain on by one draw."),
    "reset": ("Reset", "Reset the chains to their starts, with the same seed."),
}


def running_offer(runs: SessionRuns) -> str:
    return "continue" if runs.finished else "run" if runs.paused else "pause"


def header(state: PageState, offer: str) -> str:
    lessons = [
        Option(
            f"lesson {name} 1",
            LESSONS[name].title,
            "Built in" if name in BUILT_IN else "This course",
        )
        for name in sorted(LESSONS, key=BUILT_IN.__contains__)
    ]
    exports = [
        Option("link", "Copy a link to this picture", "Share"),
        Option("copy-step", "Copy it as a lesson's step", "Share"),
        *(Option(f"export {kind}", title, "This view") for kind, title in KINDS.items()),
        *(
            Option(f"export {RUN}{fit.key}", f"Run: {fit.title} (NetCDF)", "Saved runs")
            for fit in posteriors(state.fits())
            if not fit.problem
        ),
    ]
    menus = [
        Control(
            "actions",
            "lessons",
            "",
            "Lessons",
            "Guided tours, which set the controls.",
            "",
            lessons,
        ),
        Control(
            "actions", "export", "", "Export", "Take a link, figures or runs away.", "", exports
        ),
    ]
    buttons = {action: _RUNNING[action] for action in (offer, "step", "reset")}
    speed = Form(state.latest)("speed")
    return render("header", view=state.settings.view, menus=menus, buttons=buttons, speed=speed)

"""The header: a tab for each question, and the menus of lessons and exports."""

from priorscope._plots import with_priors
from priorscope_dashboard._controls.form import Control, Form, Option
from priorscope_dashboard._html import render
from priorscope_dashboard._lessons.catalog import LESSONS, heading_over, in_menu_order
from priorscope_dashboard._session.downloads import KINDS, RUN, kinds_for
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.view_settings import QUESTIONS, TABS


def view_menu(session: Session) -> Control:
    """The views on offer, grouped by their questions."""
    options = [Option(name, TABS[name], QUESTIONS[name]) for name in session.offered.names()]
    return Form(session.state.latest)("tab", options)


def navigation(session: Session) -> str:
    return render("navigation", views=view_menu(session)) if session.player.shows("views") else ""


def _lessons(session: Session) -> Control:
    options = [
        Option(f"lesson {name} 1", LESSONS[name].title, heading_over(name))
        for name in in_menu_order()
    ]
    playing = f"lesson {session.state.settings.view.lesson} 1"
    about = "Guided tours, which set the controls."
    return Control("actions", "lessons", "", "Lessons", about, playing, options)


def _exports(session: Session) -> Control:
    state = session.state
    kinds = kinds_for(state, session.studies)
    options = [
        Option("link", "Copy a link to this picture", "Share"),
        Option("copy-step", "Copy it as a lesson's step", "Share"),
        *(Option(f"export {kind}", KINDS[kind], "This view") for kind in kinds),
        *(
            Option(f"export {RUN}{fit.key}", f"Run: {fit.title} (NetCDF)", "Saved runs")
            for fit in with_priors(state.fits())
            if not fit.problem
        ),
    ]
    return Control(
        "actions", "export", "", "Export", "Take a link, plots or runs away.", "", options
    )


def header(session: Session) -> str:
    view = session.state.settings.view
    menus = [_lessons(session)] if view.presenting else [_lessons(session), _exports(session)]
    return render("header", menus=menus, present=Form(session.state.settings)("presenting"))

"""Walk through a lesson's steps, and look at the runs that they start."""

import numpy as np

from priorscope._analysis.bands import band
from priorscope_dashboard._lessons.catalog import LESSONS
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._views.status import status_of
from support.session import opened, settle


def session_of_lessons():
    """For `pytest.fixture`: a session that, at its end, visits the steps that a test left out."""
    session = opened(PageSettings().changed(priors=()))
    session.visited = set()
    yield session
    for lesson in {name for name, _ in session.visited}:
        for step in range(1, len(LESSONS[lesson].steps) + 1):
            if (lesson, step) not in session.visited:
                at_step(session, lesson, step)
    session.close()


def at_step(session, lesson, step):
    """No step may end on a warning that it does not explain."""
    session.act(f"lesson {lesson} {step}")
    session.visited.add((lesson, step))
    fits, text = settle(session), LESSONS[lesson].steps[step - 1].html.striptags()
    if any(status_of(fit).is_troubled for fit in fits.values()):
        assert "not agree" in text, step
    if (study := session.studies.current) and study.shown.ruling not in ("winner", "no-difference"):
        assert "has a ring" in text, step
    return fits


def curves(session, fit):
    model, draws = fit.sample()
    return model.predict(draws, session.state.context.axis.rows)


def summary(session, fit, rows=None):
    return band(
        *fit.sample(), session.state.context.axis.rows if rows is None else np.array(rows), 0.95
    )


def traced(session, fit):
    return session.state.context.traced.values(fit.snapshot.model, fit.snapshot.draws)

"""A pinned run stays with the data that it was given."""

import pytest

from priorscope._plots.chart import Chart
from priorscope._plots.view import VIEWS
from priorscope_dashboard._session.link import from_query
from support.session import opened, settle


@pytest.fixture
def session():
    session = opened(*from_query("source=motorcycle&priors=gaussian&hidden=0"))
    yield session
    session.close()


def rows_drawn(session, view, key):
    """How many points of each kind a run's column has in a view."""
    fit = settle(session)[key]
    parts = VIEWS[view].make([fit], session.state.context)
    charts = [part for part in parts if isinstance(part, Chart)]
    marks = [mark for chart in charts for plot in chart.plots for mark in plot.marks]
    kinds = "Added", "Left out", session.state.data.likelihood.data_label
    return [sum(len(mark["x"]) for mark in marks if mark.label == kind) for kind in kinds]


@pytest.mark.parametrize("view", ["fit", "prior", "units"])
def test_each_column_draws_the_edits_that_its_run_saw(session, view):
    session.state.change(left_out=[1], tab=view)
    settle(session)
    session.act("pin gaussian")
    session.state.change(left_out=[2, 3, 4], added=[[20, 50]])
    assert rows_drawn(session, view, "pin-1") == [0, 1, 132]
    assert rows_drawn(session, view, "gaussian") == [1, 3, 131]


def test_a_pin_of_an_empty_canvas_has_no_points(session):
    session.state.change(source="canvas-curve")
    settle(session)
    session.act("pin gaussian")
    session.state.change(added=[[2, 3]])
    assert rows_drawn(session, "fit", "pin-1") == [0, 0, 0]


def test_only_a_baseline_on_the_data_in_sight_counts(session):
    state = session.state
    assert state.has_baseline
    state.change(hidden=2, priors=())
    session.act("baseline")
    assert state.has_baseline
    for change in {"left_out": [1]}, {"source": "iris"}:
        state.change(**change)
        assert not state.has_baseline
    session.act("baseline")
    assert state.has_baseline

"""Beliefs on the page, without a browser, and in everything that must carry them."""

import json
from dataclasses import replace

import numpy as np
import pytest

import priorscope
from priorscope._plots import VIEWS, Shape
from priorscope._plots.beliefs_view import curves_chart
from priorscope_dashboard._controls.edits import apply_edit
from priorscope_dashboard._session.link import from_query, to_query
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._views.cards import run_cards
from priorscope_dashboard._views.status import status_of
from support.session import exported, opened, settle
from support.waiting import eventually

CRASH = PageSettings().changed(source="motorcycle", priors=["gaussian"], maximum_likelihood=False)
BELIEFS = ("increasing", "time_ms=50: -1,000 to 40")


@pytest.fixture
def session():
    session = opened(CRASH)
    yield session
    session.close()


def stated(session):
    return list(session.state.settings.stated)


def drag(session, gesture, **reported):
    assert not apply_edit(session, "drag-belief", {"gesture": gesture, "output": 0} | reported)


def test_a_mistake_changes_nothing_and_says_why(session):
    apply_edit(session, "belief", "above -100")
    assert "Did you mean 'increasing'" in apply_edit(session, "belief", "increesing")
    assert "'x' is not a number" in apply_edit(session, "belief 0", "above x")
    assert stated(session) == ["above -100"]


def test_the_plot_turns_to_the_curve_of_a_typed_belief():
    session = opened(CRASH.changed(source="iris", priors=()))
    apply_edit(session, "belief", "setosa petal_width=1: below 10%")
    assert (session.state.context.x_input, session.state.context.output) == ("petal_width", 0)
    session.close()


def test_a_belief_is_switched_off_when_its_input_goes():
    session = opened(
        CRASH.changed(source="ripley", priors=(), beliefs=["rises in x1", "rises in x2"])
    )
    session.state.change(inputs=["x1"])
    assert session.state.settings.stated == {"rises in x1": True, "rises in x2": False}
    assert "'rises in x2'" in session.state.notice
    session.state.change(source="iris")
    assert "set aside" in session.state.notice
    session.close()


def test_each_tool_draws_its_belief_and_each_drag_is_one_step_to_undo(session):
    for high in 10, 20, 30.04:
        drag(session, "first", tool="interval", first=50.012, low=-5, high=high)
    drag(session, "second", tool="floor", low=-150)
    drag(session, "third", tool="ceiling", high=80, first=10, last=20)
    drag(session, "fourth", tool="rising", first=22, last=1e6)
    drawn = [
        "time_ms=50: -5 to 30",
        "above -150",
        "below 80 for time_ms from 10 to 20",
        "increasing in time_ms above 22",
    ]
    assert stated(session) == drawn
    for first in 40, 45:
        drag(session, "fifth", place=0, first=first)
    drag(session, "sixth", place=1, last=30)
    assert stated(session)[:2] == ["time_ms=45: -5 to 30", "above -150 for time_ms below 30"]
    session.act("remove-belief 2")
    for _ in range(3):
        session.act("undo-belief")
    assert stated(session) == drawn
    for _ in range(4):
        session.act("undo-belief")
    assert (stated(session), session.believer.can_undo) == ([], False)


def test_an_interval_is_drawn_on_the_slice_in_sight_and_shows_only_there():
    session = opened(CRASH.changed(source="ripley", held={"x2": 0.25}, drawing="interval"))
    session.act("place-belief")
    (text,) = stated(session)
    assert ", x2=0.25: 0.4 to 0.6" in text

    def grips():
        chart = VIEWS["fit"].make(session.state.fits(), session.state.context)[0]
        return [grip.text for plot in chart.plots for grip in plot.grips]

    assert grips() == [text, text]
    session.state.change(held={"x2": 0.5})
    assert grips() == []
    session.close()


@pytest.mark.parametrize(("text", "sign"), [("increasing", 1), ("decreasing", -1)])
def test_every_stroke_of_a_directions_mark_slopes_that_way(session, text, sign):
    session.state.change(beliefs=[f"{text} from 10 to 30"])
    (plot,) = curves_chart(list(settle(session).values()), session.state.context).plots
    (mark,) = (mark for mark in plot.marks if mark.shape is Shape.BELIEF)
    x = mark.columns["x"]
    slopes = np.diff(mark.columns["y"]) / np.diff(x)
    assert set(np.sign(slopes[np.isfinite(slopes)])) == {sign}
    assert (np.nanmin(x), np.nanmax(x)) == pytest.approx((10, 30))


def test_a_belief_that_is_switched_off_keeps_its_place_and_its_mark(session):
    session.state.change(beliefs=BELIEFS)
    apply_edit(session, "switch-belief 0", False)
    assert [model.beliefs for model in session.state.models] == [BELIEFS[1:]]
    plot = VIEWS["fit"].make(session.state.fits(), session.state.context)[0].plots[0]
    assert [(grip.place, grip.is_on) for grip in plot.grips] == [(0, False), (1, True)]
    assert sum(mark.shape is Shape.BELIEF for mark in plot.marks) == 1
    assert from_query(to_query(session.state.settings)) == (session.state.settings, [])
    settle(session)
    drawn = exported(session, "csv")["fit.csv"].decode()
    assert [f"Belief: {belief}" in drawn for belief in BELIEFS] == [False, True]


def test_beliefs_wait_while_the_tab_shows_another_target(session):
    session.state.change(beliefs=BELIEFS)
    session.act("default-model")
    assert session.state.models[0].beliefs == BELIEFS
    session.act("open ripley")
    assert stated(session) == []
    session.act("open motorcycle")
    assert stated(session) == list(BELIEFS)
    session.act("lesson tour 1")
    assert stated(session) == []
    session.act("leave-lesson")
    assert stated(session) == list(BELIEFS)


def test_a_pin_keeps_its_beliefs_and_one_click_compares_without_one(session):
    session.state.change(beliefs=["above -300", "decreasing"], tab="beliefs")
    (fit,) = settle(session).values()
    assert fit.plain.settings.beliefs == ()
    session.act("compare-without 1")
    settle(session)
    assert [fit.title for fit in session.state.fits()] == [
        "Gaussian, with 'decreasing'",
        "Gaussian, without 'decreasing'",
    ]
    assert "Gaussian, without 'decreasing' " in session.studies.findings.headline
    (pin,) = from_query(to_query(session.state.settings))[0].pins
    assert pin.model.beliefs == ("above -300",)


def test_a_pins_run_without_beliefs_is_still_there_on_a_second_visit(session):
    session.state.change(beliefs=["above -300"], tab="beliefs")
    settle(session)
    session.act("pin gaussian")
    session.state.change(hidden=3)
    settle(session)
    (first,) = (fit.plain for fit in session.state.fits() if fit.pin)
    session.state.change(tab="diagnostics")
    session.state.change(tab="beliefs")
    (second,) = (fit.plain for fit in session.state.fits() if fit.pin)
    assert second.is_settled and second.snapshot.model is first.snapshot.model


def test_a_match_replaces_any_size_and_can_be_pinned_and_linked(session):
    session.state.change(
        priors=["gaussian", "laplace"], hidden=8, beliefs=["varies by 3", "above -900"]
    )
    session.act("match")
    eventually(lambda: session.poll() or not session.is_waiting)
    assert stated(session) == ["above -900", "varies by 48", "changes over time_ms=9.2"]
    settle(session)
    session.act("pin gaussian")
    assert from_query(to_query(session.state.settings)) == (session.state.settings, [])


def test_a_blank_canvas_obeys_beliefs_and_has_no_conflict_to_report():
    beliefs = ["x=2: 1 to 2", "x=8: 7 to 8", "increasing"]
    session = opened(CRASH.changed(source="canvas-curve", beliefs=beliefs, tab="beliefs"))
    (fit,) = settle(session).values()
    model, draws = fit.sample()
    curves = model.predict(draws, np.array([[2.0], [5], [8]]))[:, 0]
    np.testing.assert_allclose(np.median(curves[[0, 2]], axis=1), [1.5, 7.5], atol=0.2)
    assert (np.diff(curves, axis=0) > -0.1).all()
    words = VIEWS["beliefs"].in_words([fit], session.state.context).frame["Finding"]
    assert [finding.startswith("Without beliefs, it holds") for finding in words] == [True] * 3
    session.close()


def test_a_run_that_is_out_of_sight_keeps_the_page_awake_until_it_ends():
    session = opened(CRASH.changed(beliefs=["above -500"], tab="diagnostics"))
    settle(session)
    session.state.runs.paused = True  # so that the run without beliefs cannot end too soon
    session.state.change(tab="fit")
    session.state.change(tab="diagnostics")
    assert session.is_busy and not session.state.runs.finished
    session.state.runs.resume()
    settle(session)
    assert session.state.runs.finished
    session.close()


def test_a_conflict_on_a_card_leaves_room_for_trouble_with_the_chains():
    line = {"prior": "gaussian", "hidden": 0}
    plain = priorscope.fit("motorcycle", **line)._fit()

    def believing(**limits):
        result = priorscope.fit("motorcycle", beliefs=["below -100"], **line, **limits)
        fit, context = result._context(["fit"], {})
        return replace(fit, plain=plain), context

    fit, context = believing()
    assert "See why" in run_cards([fit], [fit], context, False)
    assert "See why" not in run_cards([fit], [fit], context, False, explains_conflicts=True)
    fit, context = believing(ess=50_000, max_iterations=400)
    trouble = status_of(fit)
    card = run_cards([fit], [fit], context, False)
    assert trouble.is_troubled and "The data conflict with" in card
    assert trouble.line in card and f'"{trouble.offer.action}"' in card


def test_the_command_takes_several_and_its_saved_run_keeps_them(command, tmp_path):
    options = "--prior", "gaussian", "--belief", BELIEFS[0], "--belief", BELIEFS[1]
    code, printed, _ = command(
        "fit", "motorcycle", *options, "--json", "--out", tmp_path / "run.nc"
    )
    records = json.loads(printed)["beliefs"]
    assert code == 0
    assert [(own["belief"], own["conflict"]) for own in records] == [
        (BELIEFS[0], True),
        (BELIEFS[1], False),
    ]
    reopened = priorscope.load(tmp_path / "run.nc")
    assert reopened.beliefs()["sentence"].tolist() == [own["sentence"] for own in records]
    code, _, complaint = command("fit", "motorcycle", "--belief", "abuve 0")
    assert (code, "Did you mean 'above 0'" in complaint) == (2, True)


@pytest.mark.long
def test_a_sweep_and_its_script_carry_them(tmp_path):
    options = {"priors": ["gaussian"], "hidden": [0, 1], "beliefs": ["decreasing"], "cv": "kfold"}
    comparison = priorscope.compare("motorcycle", folds=2, **options)
    comparison.save(tmp_path)
    (script,) = tmp_path.glob("*.py")
    assert "beliefs=['decreasing']" in script.read_text()
    curves = comparison.tables["curves-by-hidden"]
    assert curves.groupby("series")["y"].diff().max() < 0.5


@pytest.mark.long
def test_an_estimator_obeys_them():
    from priorscope.estimators import PriorscopeClassifier

    x = np.linspace(-2, 2, 60)[:, None]
    labels = np.where(np.abs(x[:, 0]) < 1, "in", "out")
    estimator = PriorscopeClassifier("gaussian", 2, beliefs=["out increasing in x0"])
    assert np.diff(estimator.fit(x, labels).predict_proba(x)[:, 1]).min() > -1e-3

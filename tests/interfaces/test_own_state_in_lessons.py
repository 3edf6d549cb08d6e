"""A visitor's settings, pins and studies are kept apart from a lesson's."""

import pytest

from priorscope_dashboard._lessons.catalog import LESSONS, parse_lesson
from priorscope_dashboard._session.link import to_query
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._views.banners import banners, strips
from support.session import settle

QUICK = "priors = gaussian\nhidden = 0\nmax_iterations = 16"
PINNING = f'{QUICK}\npins = [{{"slot": 1, "prior": "gaussian", "seed": 7}}]'
SWEEPING = f"{QUICK}\ntab = sweep\nswept = data_weight\nsweep_values = 0.5,1\nstarted = true"
OFFER = "Return to where you were before the lesson?"


@pytest.fixture(autouse=True)
def two_lessons(monkeypatch):
    for name, pictures in ("pins", [QUICK, PINNING]), ("other", [QUICK, SWEEPING]):
        steps = "".join(f"Look.\n```picture\n{picture}\n```\n" for picture in pictures)
        monkeypatch.setitem(LESSONS, name, parse_lesson(f"# {name}\n{steps}"))


@pytest.fixture
def session(browser):
    session = browser.open("priors=flat&bound=2&hidden=1&max_iterations=16")
    settle(session)
    session.act("pin flat")
    session.state.change(priors=(), bound=3)
    return session


def act(session, *actions):
    for action in actions:
        session.act(action)
    return session.state.settings


def test_a_lessons_pins_end_with_it_and_ones_own_wait_with_their_draws(session):
    own = session.state.settings
    draws = settle(session)["pin-1"].snapshot
    assert [pin.sampler.seed for pin in act(session, "lesson pins 2").pins] == [7]
    assert act(session, "close-lesson").pins == own.pins
    assert act(session, "lesson other 1").pins == ()
    assert act(session, "leave-lesson") == own
    assert settle(session)["pin-1"].snapshot is draws
    assert OFFER not in banners(session)


def test_a_pin_made_in_a_lesson_goes_through_its_steps_and_then_home(session):
    session.act("lesson pins 1")
    settle(session)
    assert len(act(session, "pin gaussian", "lesson pins 2").pins) == 2
    pins = act(session, "lesson other 1", "leave-lesson").pins
    assert [(pin.model.prior, pin.sampler.seed) for pin in pins] == [("flat", 1), ("gaussian", 1)]


def test_my_settings_outlive_a_second_lesson_and_a_reload(browser, session):
    own = session.state.settings
    act(session, "lesson pins 1", "close-lesson")
    session.state.change(hidden=1)
    session = browser.reload(session)
    assert OFFER in banners(session)
    act(session, "lesson other 1")
    assert act(browser.reload(session), "leave-lesson") == own


@pytest.mark.parametrize("way", ["stay", "open motorcycle"])
def test_staying_or_turning_to_other_data_makes_the_picture_ones_own(session, way):
    stayed = act(session, "lesson pins 1", "close-lesson", way)
    assert OFFER not in banners(session)
    assert act(session, "lesson other 1", "leave-lesson") == stayed


@pytest.mark.parametrize("is_in_the_same_tab", [True, False])
def test_a_lectures_link_leads_back_to_ones_own_settings(browser, session, is_in_the_same_tab):
    browser.obey(session)
    lecture = browser.open("lesson=pins&lesson_step=2", session if is_in_the_same_tab else None)
    assert "My settings" in strips(lecture)
    assert act(lecture, "leave-lesson") == session.state.settings


def test_a_newcomer_returns_to_the_opening_page_and_is_not_asked_after_finishing(browser):
    assert act(browser.open("lesson=pins"), "leave-lesson") == PageSettings()
    newcomer = browser.open("lesson=pins&lesson_step=2")
    assert act(newcomer, "close-lesson").pins == () and OFFER not in banners(newcomer)


def test_an_unrelated_link_is_not_offered_the_way_back(browser, session):
    act(session, "lesson pins 1", "close-lesson")
    browser.obey(session)
    for tab in None, session:
        assert OFFER not in banners(browser.open("source=motorcycle&priors=", tab))


def test_settings_that_an_earlier_release_set_aside_still_open(browser):
    browser.entries["before-lesson"] = "v=1&source=motorcycle&priors=&hidden=5"
    assert OFFER not in banners(browser.open("priors="))
    returned = act(browser.open(), "leave-lesson")
    assert (returned.data.source, returned.model.hidden) == ("motorcycle", 5)


def test_ones_own_sweep_comes_back_after_a_lessons(browser):
    own = PageSettings().changed(priors=["flat"], hidden=0, max_iterations=16, bounds=[1.5, 3])
    session = browser.open(to_query(own.changed(tab="sweep")))
    rankings = []
    for action in "launch", "lesson other 2", "leave-lesson":
        session.act(action)
        settle(session)
        rankings.append(set(session.studies.findings.tables[0].frame["Model"]))
    assert rankings[0] == rankings[2] != rankings[1]

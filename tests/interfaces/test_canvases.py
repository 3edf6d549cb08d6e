"""A blank canvas answers its first click, however it was opened."""

import pytest

from priorscope_dashboard._lessons.catalog import LESSONS, parse_lesson
from priorscope_dashboard._session.link import from_query, to_query
from priorscope_dashboard._session.settings import PageSettings
from support.session import opened, settle


@pytest.mark.long
@pytest.mark.parametrize("way_in", ["menu", "link", "link that is not editing"])
def test_every_prior_of_a_new_canvas_follows_the_first_click(way_in):
    query = {"menu": "", "link": "source=canvas-curve"}.get(way_in, "source=canvas-curve&edit=")
    session = opened(*from_query(query))
    session.state.change(source="canvas-curve")
    session.editor.click(0, 5, 8)
    fits = [fit for fit in settle(session).values() if fit.is_posterior]
    session.close()
    assert len(fits) == 2
    for fit in fits:
        model, draws = fit.sample()
        # It moves from the prior's 5 towards the point. Its Monte Carlo error is about 0.15.
        assert 5.5 < model.mean(draws, session.state.data.train.inputs)[0, 0] < 8.5


@pytest.mark.parametrize(
    ("canvas", "ticked", "expected"),
    [
        ("canvas-curve", ("flat", "jeffreys"), ("gaussian", "gp")),
        ("canvas-curve", ("mackay",), ("mackay", "gaussian")),
        ("canvas-curve", ("flat", "ard"), ("flat", "ard")),
        ("canvas-curve", (), ()),
        ("canvas-classes", ("flat", "jeffreys"), ("flat", "jeffreys")),
        ("canvas-classes", ("jeffreys",), ("jeffreys", "gaussian")),
    ],
)
def test_a_prior_is_ticked_only_if_none_would_answer(canvas, ticked, expected):
    assert PageSettings(priors=ticked).changed(source=canvas).priors == expected


def test_a_link_keeps_the_priors_that_it_names():
    settings, _ = from_query("source=canvas-curve&priors=flat,jeffreys&edit=")
    assert (settings.priors, settings.view.edit) == (("flat", "jeffreys"), None)
    assert from_query(to_query(settings)) == (settings, [])


def test_what_a_canvas_changed_ends_with_it():
    after = PageSettings().changed(source="canvas-curve").changed(source="motorcycle")
    assert after == PageSettings().changed(source="motorcycle")


def test_only_choosing_a_canvas_turns_to_the_fit_view(monkeypatch):
    lesson = "# Draw\nLook.\n```picture\nsource = canvas-curve\npriors =\ntab = prior\n```"
    monkeypatch.setitem(LESSONS, "draw", parse_lesson(lesson))
    session = opened(PageSettings(priors=()))
    session.act("lesson draw 1")
    assert session.state.settings.view.tab == "prior"
    session.state.change(source="canvas-classes")
    assert session.state.settings.view.tab == "fit"
    session.close()

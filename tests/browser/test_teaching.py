from functools import partial

import pytest

from priorscope import PriorscopeError
from priorscope._registry import VIEWS
from priorscope_dashboard._lessons.catalog import LESSONS
from priorscope_dashboard._lessons.player import lesson_settings
from priorscope_dashboard._server.patches import patch_bokeh
from priorscope_dashboard._session.view_settings import TABS
from support.browser import session_of


def shows_results(tab, view):
    if view in VIEWS:
        return tab.marks(view, "spans" if view == "hyperparameters" else "line")
    return tab.text(".table-ranking")


def controls_show(tab, settings):
    view = tab.text(".control-tab [aria-pressed=true]")
    bound = float(tab.page.locator(".control-bound input").input_value())
    return (view, bound) == (TABS[settings.view.tab], settings.model.bound)


def test_every_lesson_plays_to_its_end(visit):
    tab = visit("?priors=")
    for name, lesson in LESSONS.items():
        tab.pick("Lessons", lesson.title)
        for number, step in enumerate(lesson.steps, start=1):
            settings = lesson_settings(name, number)
            tab.until(lambda step=step: step.text in tab.text(".lesson"))
            tab.until(lambda view=settings.view.tab: shows_results(tab, view))
            tab.until(partial(controls_show, tab, settings))
            assert tab.text(".notice") == ""
            tab.act(
                f"lesson {name} {number + 1}" if step is not lesson.steps[-1] else "close-lesson"
            )
        tab.until(lambda: not tab.text(".lesson"))


def test_a_shared_link_gives_the_same_picture_and_reports_a_bad_field(visit):
    tab = visit("?priors=flat&seed=8&x_input=petal_width&inputs=sepal_length,petal_width")
    tab.type("bound", 4)
    tab.press("Overlay")
    tab.press("Present")
    tab.until(lambda: "presenting=true" in tab.page.url and "Converged" in tab.card("flat"))
    curve, query = tab.curve("flat"), tab.page.url.partition("?")[2]
    tab.page.close()

    other = visit("?" + query.replace("chains=4", "chains=400") + "?utm_source=mail")
    other.until(lambda: len(other.facets("fit")) == 3 and other.curve("flat") == curve)
    assert "chains: Chains must be a whole number from 2 to 16" in other.text(".notice")
    assert other.page.locator(".control-bound input").is_visible()
    assert not any(
        other.page.locator(f".control-{name}").is_visible() for name in ("hidden", "tab")
    )
    other.press("Stop presenting")
    other.until(other.page.locator(".control-hidden").is_visible)


@pytest.mark.quick
def test_a_link_cannot_put_two_visitors_in_one_tab(address):
    first, token = session_of(address)
    for query in f"?bokeh-session-id={first}", f"?bokeh-token={token}":
        assert session_of(address + query)[0] != first


def test_the_page_is_not_served_if_tabs_cannot_be_kept_apart(monkeypatch):
    monkeypatch.setattr("bokeh.__version__", "3.10.0")
    with pytest.raises(PriorscopeError, match="keeps visitors' tabs apart only on Bokeh"):
        patch_bokeh.__wrapped__()

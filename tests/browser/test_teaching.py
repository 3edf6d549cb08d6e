from functools import partial

import pytest

from priorscope import PriorscopeError
from priorscope_dashboard._lessons.catalog import LESSONS
from priorscope_dashboard._lessons.steps import lesson_settings
from priorscope_dashboard._server.patches import patch_bokeh
from support.browser import LAPTOP, PHONE, session_of

PLACES = """parts => parts.filter(part => part.isConnected).map(part => {
    const [own, view] = [part, part.closest("#view")].map(each => each.getBoundingClientRect())
    const seen = Math.min(own.bottom, view.bottom) - Math.max(own.top, view.top)
    const marks = part.chart?.facets.flatMap(each => each.marks) ?? []
    return {
        runs: part.chart?.runs ?? [],
        share: seen / Math.min(own.height, view.height),
        is_filled: marks.some(each => each.shape !== "specks")
            || !!part.querySelector("table, .words-of-runs p"),
    }
})"""


def shows_what_it_talks_about(tab, step):
    """Whether a chart of the run in question lies in the part of the window that scrolls."""
    name, _, run = step.look_at.partition(" ")
    parts = tab.page.locator(f".part-{name}").evaluate_all(PLACES)
    place = next((each for each in parts if not run or run in each["runs"]), None)
    return place and place["is_filled"] and place["share"] > 0.95


def controls_show(tab, settings):
    view = tab.page.locator("#navigation select").input_value()
    bound = float(tab.box("bound").input_value())
    return (view, bound) == (settings.view.tab, settings.model.bound)


@pytest.mark.parametrize("window", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_every_lesson_plays_to_its_end_with_its_plots_in_sight(arrive, window):
    tab = arrive("?priors=", **window)
    # A phone lays their studies out as it does the others, so those are computed only once.
    skipped = ("occam", "baseline") if window is PHONE else ()
    for name, lesson in ((name, each) for name, each in LESSONS.items() if name not in skipped):
        tab.pick("Lessons", lesson.title)
        for number, step in enumerate(lesson.steps, start=1):
            tab.until(lambda step=step: step.html.striptags() in tab.text(".lesson"))
            tab.until(partial(controls_show, tab, lesson_settings(name, number)))
            tab.until(partial(shows_what_it_talks_about, tab, step), 60)
            assert tab.text(".notice") == ""
            tab.press("Next" if step is not lesson.steps[-1] else "Finish")
        tab.until(lambda: not tab.text(".lesson"))


def test_back_and_forward_move_between_views_and_steps(arrive):
    tab = arrive("?lesson=bound&lesson_step=2&seed=3")
    tab.until(lambda: tab.curve("pin-1") and tab.box("bound").input_value() == "100")
    tab.press("Back")
    tab.until(lambda: "1 of 4" in tab.text(".lesson"))
    tab.open_view("diagnostics")
    tab.until(lambda: tab.marks("diagnostics"))
    tab.type("bound", 6)
    tab.until(lambda: "bound=6&" in tab.link)
    tab.page.go_back()
    tab.until(lambda: tab.curve("flat") and "tab=" not in tab.link and "bound=6&" in tab.link)
    tab.page.go_back()
    tab.until(lambda: "2 of 4" in tab.text(".lesson") and tab.curve("pin-1"))
    tab.page.go_forward()
    tab.until(lambda: "1 of 4" in tab.text(".lesson"))
    tab.page.go_forward()
    tab.until(lambda: tab.marks("diagnostics"))


def test_a_shared_link_gives_the_same_picture_and_reports_a_bad_field(arrive):
    tab = arrive("?priors=flat&seed=8&x_input=petal_width&inputs=sepal_length,petal_width")
    tab.type("bound", 4)
    tab.choose("layout", "Overlay")
    tab.press("Present")
    tab.until(lambda: "presenting=true" in tab.page.url and "Converged" in tab.card("flat"))
    curve, query = tab.curve("flat"), tab.page.url.partition("?")[2]
    tab.page.close()

    other = arrive(f"?{query}&chains=400?utm_source=mail")
    other.until(lambda: len(other.facets("fit")) == 3 and other.curve("flat") == curve)
    assert "chains: Chains must be a whole number from 2 to 256" in other.text(".notice")
    assert other.box("bound").is_visible()
    assert not any(
        other.page.locator(f"#control-{name}").is_visible() for name in ("hidden", "tab")
    )
    other.press("Stop presenting")
    other.until(other.page.locator("#control-hidden").is_visible)


@pytest.mark.quick
def test_a_link_cannot_put_two_visitors_in_one_tab(address):
    first, token = session_of(address)
    for query in f"?bokeh-session-id={first}", f"?bokeh-token={token}":
        assert session_of(address + query)[0] != first


def test_the_page_is_not_served_if_tabs_cannot_be_kept_apart(monkeypatch):
    monkeypatch.setattr("bokeh.__version__", "3.11.0")
    with pytest.raises(PriorscopeError, match="keeps visitors' tabs apart only on Bokeh"):
        patch_bokeh.__wrapped__()

"""The first screen: how much it holds, what moves on it, and what must not."""

import re

import numpy as np
import pytest

from priorscope._priors import PRIORS
from support.browser import LAPTOP

CONTROLS_IN_SIGHT = """() => [...document.querySelectorAll(
        "#page :is(button, input, select, textarea, summary, a[href])")]
    .filter(control => control.checkVisibility())
    .filter(control => control.getBoundingClientRect().top < innerHeight)
    .map(control => control.textContent.trim() || control.ariaLabel)"""
MOVING_CANVASES = """() => [...document.querySelectorAll(".motion canvas")]
    .map(canvas => canvas.toDataURL()).join()"""
COUNT_FRAMES = """window.framesAsked = 0
const ask = requestAnimationFrame
window.requestAnimationFrame = then => (framesAsked++, ask(then))"""
WATCH_PLOTS = """() => {
    window.places = new Set()
    new MutationObserver(() => places.add(JSON.stringify(
        [...document.querySelectorAll(".canvas")].map(chart => chart.getBoundingClientRect())
    ))).observe(document.documentElement, { attributeFilter: ["data-painted"] })
}"""


def draws_of(tab, column):
    marks = tab.facet("fit", 0, column)["marks"]
    return np.array([mark["columns"]["y"] for mark in marks if mark["shape"] == "draw"])


def is_moving(tab):
    before = tab.page.evaluate(MOVING_CANVASES)
    tab.page.wait_for_timeout(400)
    return tab.page.evaluate(MOVING_CANVASES) != before


def asks_for_frames(tab):
    before = tab.page.evaluate("framesAsked")
    tab.page.wait_for_timeout(400)
    return tab.page.evaluate("framesAsked") > before


def assert_is_uncluttered(tab):
    controls = tab.page.evaluate(CONTROLS_IN_SIGHT)
    assert len(controls) <= 35, controls
    width, height = LAPTOP["viewport"].values()
    charts = [chart.bounding_box() for chart in tab.page.locator(".canvas:has(.surface)").all()]
    assert all(chart["y"] + chart["height"] <= height for chart in charts)
    assert sum(chart["width"] * chart["height"] for chart in charts) >= width * height / 2


@pytest.mark.quick
def test_the_opening_shows_each_prior_over_its_posterior_and_little_else(arrive):
    tab = arrive()
    tab.until_converged("flat", "jeffreys")
    tab.until(lambda: len(draws_of(tab, 0)) and len(draws_of(tab, 1)))
    tab.until(lambda: tab.text(".card-maximum-likelihood .state") == "Diverges")
    assert_is_uncluttered(tab)
    assert "How does species depend on sepal_length" in tab.text("#question")
    assert not re.search("R-hat|ESS|wall|width", tab.text("main"))
    prior, posterior = (tab.facet("fit", row, 1) for row in (0, 1))
    assert (prior["title"], posterior["title"]) == ("Before the data", "After the data")
    assert [prior[axis]["range"] for axis in "xy"] == [posterior[axis]["range"] for axis in "xy"]
    assert tab.series("flat", what="95% band")["x"] and len(tab.marks("traces", "faint")) == 8

    tab.press("Run again")
    tab.press("Pause")
    tab.until(lambda: "Step" in tab.text(".running"))
    assert_is_uncluttered(tab)


def test_no_change_of_status_moves_a_plot(arrive):
    tab = arrive("?priors=flat,jeffreys&method=metropolis&step_size=0.03&max_iterations=1000")
    tab.until_finished()
    tab.page.evaluate(WATCH_PLOTS)
    tab.type("bound", "no number")
    tab.until(lambda: tab.text(".notice"))
    tab.choose("speed", "30 a second")
    tab.press("Restart")
    tab.until_card_has("flat", "Warming up")
    tab.press("Pause")
    tab.until_card_has("flat", "Paused")
    tab.choose("speed", "Full speed")
    tab.press("Resume")
    tab.until(lambda: "disagree" in tab.text(".card-flat .advice"))
    tab.act("tuned-sampler")
    tab.until(lambda: "method=" not in tab.link and "disagree" not in tab.card("flat"))
    tab.until_finished()
    assert tab.page.evaluate("places.size") == 1


def test_draws_move_only_while_they_are_wanted_and_in_sight(arrive, address):
    tab = arrive("?tab=data&priors=", viewport={"width": 1366, "height": 400})
    tab.page.add_init_script(COUNT_FRAMES)
    tab.go_to(address)
    tab.until_finished()
    tab.until(lambda: len(draws_of(tab, 0)) and is_moving(tab))

    tab.press("Hold still")
    tab.until(lambda: not asks_for_frames(tab) and not is_moving(tab))
    tab.press("Hold still")
    tab.until(lambda: is_moving(tab))
    tab.page.locator("#view").evaluate("view => view.scrollTo(0, view.scrollHeight)")
    tab.until(lambda: not asks_for_frames(tab))
    tab.page.locator("#view").evaluate("view => view.scrollTo(0, 0)")
    tab.until(lambda: is_moving(tab))
    tab.page.emulate_media(reduced_motion="reduce")
    tab.until(lambda: not asks_for_frames(tab) and not tab.text("#still"))


def test_every_prior_and_data_set_has_a_picture_of_its_own(arrive):
    tab = arrive()
    with tab.prior_gallery() as gallery:
        pictures = gallery.locator("svg:has(path)")
        tab.until(lambda: pictures.count() == len(PRIORS))
        assert len(set(pictures.evaluate_all("all => all.map(one => one.innerHTML)"))) == len(
            PRIORS
        )
        assert all(gallery.locator(".gist").all_inner_texts())
        gallery.locator(".choice-gp").click()
        gallery.locator("#control-maximum_likelihood input").click()
    tab.until(lambda: tab.curve("gp") and not tab.card("maximum-likelihood"))
    assert tab.page.url.endswith("?v=1&priors=flat,jeffreys,gp&maximum_likelihood=false")

    tab.page.locator("#control-source button").click()
    without_pictures = tab.page.locator("#menu-source .tile:not(:has(path))")
    tab.until(lambda: without_pictures.count() == 2)
    assert all("Blank canvas" in name for name in without_pictures.all_inner_texts())


def test_a_view_with_nothing_to_show_is_not_offered(arrive):
    def offers(*names):
        return [name in tab.views_on_offer() for name in names]

    tab = arrive("?priors=flat&maximum_likelihood=false")
    tab.until(lambda: offers("units", "hyperparameters", "coefficients") == [True, False, False])
    tab.tick("gp", "flat")
    tab.until(lambda: offers("units", "hyperparameters", "coefficients") == [False, True, False])
    tab.tick("gaussian")
    tab.page.locator("#of-network #slider-hidden").wait_for()  # which leaves its fold
    tab.nudge("hidden", "Home")
    tab.open_view("coefficients")
    tab.until(lambda: "log odds of virginica" in tab.text("#parts"))
    tab.tick("gaussian", "gp")
    tab.open_view("fit")
    tab.until(lambda: tab.views_on_offer() == ["fit", "paper", "data"])
    assert tab.text(".running") == "" and "Numbers" not in tab.page.text_content("#menu-export")

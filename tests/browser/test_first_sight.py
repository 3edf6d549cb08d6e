"""What a newcomer meets: the question, the priors, the network, and a canvas to draw on."""

import re

import numpy as np
import pytest

from support.browser import pixel_of

WATCH_COUNTS = """new MutationObserver(() => {
    const count = document.querySelector(".card-flat .count")?.textContent
    if (count) (window.counts ??= new Set()).add(parseInt(count.replace(",", "")))
}).observe(document, { subtree: true, childList: true, characterData: true })"""


def width(tab, key, output=0):
    band = tab.series(key, output, "95% band")
    if not band["x"]:  # between two fits: no comparison holds at any point of the curve
        return np.full(1000, np.nan)
    return np.subtract(band["upper"], band["lower"])


def test_in_columns_each_prior_is_one_step_away(tab):
    tab.until_converged("flat", "jeffreys")
    posterior = tab.curve("flat")
    tab.press("Before the data")
    tab.until(lambda: width(tab, "flat").mean() > 0.9 and not tab.marks("fit", "specks"))
    tab.press("After")
    tab.until(lambda: tab.curve("flat") == posterior)


def test_a_latecomer_sees_the_opening_take_shape_unless_motion_is_unwanted(visit, address):
    visit().until_converged("flat")
    late = visit("?tab=data&priors=")
    late.page.add_init_script(WATCH_COUNTS)  # so that it sees the very first frame
    late.go_to(address)
    late.until_converged("flat")
    counts = late.page.evaluate("[...counts]")
    assert len(counts) > 2 and counts == sorted(counts) and counts[0] < counts[-1] / 5

    late.page.emulate_media(reduced_motion="reduce")
    late.go_to(address)
    late.until_converged("flat")
    assert late.page.evaluate("[...counts]") == counts[-1:]


def test_only_the_controls_of_ticked_priors_are_prominent(visit):
    tab = visit("?priors=gaussian&beyond=100")
    assert not tab.box("bound").is_visible()
    tab.until_converged("gaussian")
    assert np.ptp(tab.curve("gaussian")) > 0.5
    tab.nudge("gaussian-output_weights", "Home")
    tab.until(lambda: np.ptp(tab.curve("gaussian") or [0, 1]) < 0.02 and "x0.01" in tab.page.url)
    tab.tick("flat", "gaussian")
    tab.until(lambda: tab.box("bound").is_visible() and not tab.text(".scales"))


def test_beyond_the_data_the_band_widens_and_the_ends_are_marked(visit):
    tab = visit("?source=motorcycle&priors=gp")
    tab.until(lambda: tab.curve("gp"))
    low, *_, high = tab.series("gp")["x"]
    for _ in range(5):
        tab.nudge("beyond")
    tab.until(lambda: tab.series("gp")["x"][:1] == [pytest.approx(low - (high - low) / 2)])
    left, right = tab.marks("fit", label="Beyond the data")[:2]
    assert (left["x"][1], right["x"][0]) == (low, high)
    tab.until(lambda: (now := width(tab, "gp"))[0] > 3 * np.median(now[40:-40]))
    assert tab.facet("fit", 0, 1)["y"]["range"][1] > max(tab.series("gp", 0, "95% band")["upper"])


def test_curves_follow_a_slider_before_it_is_let_go(tab):
    tab.until_converged("flat", "jeffreys")
    box, mouse = tab.page.locator("#slider-bound").bounding_box(), tab.page.mouse
    for share, highest in (0.2, 0.8), (0.03, 0.6):
        mouse.move(box["x"] + share * box["width"], box["y"] + 9, steps=4)
        if share == 0.2:
            mouse.down()
        tab.until(lambda highest=highest: (tab.curve("flat", 2) or [1])[-1] < highest)
    mouse.up()
    tab.until(lambda: float(tab.box("bound").input_value()) < 1.5)


def test_the_network_shows_the_weights_of_the_draw_on_show(visit):
    tab = visit("?tab=units&priors=flat&bound=5&source=motorcycle")
    tab.until_converged("flat")

    def edges():
        marks = tab.facet("units", 0, 1)["marks"]
        return {each["label"]: each["columns"] for each in marks if each["shape"] == "edge"}

    before = edges()
    assert len(before) == 4
    edge = next(each for label, each in before.items() if label.endswith("→ unit 2"))
    tab.page.mouse.move(*pixel_of(tab.facet("units", 0, 1), np.mean(edge["x"]), np.mean(edge["y"])))
    assert f"unit 2: {edge['value'][0]:.3g}".replace("-", "−") in tab.text(".tip")
    tab.nudge("draw", "Home")
    tab.until(lambda: edges() != before)


def test_diagnostics_open_on_what_the_card_complains_of(visit):
    tab = visit("?priors=flat&method=metropolis&step_size=0.03&max_iterations=1000")
    tab.until(lambda: tab.text(".card-flat .state") == "Chains disagree")
    complaint = re.search(r"disagree about (.*?)\. [A-Z]", tab.card("flat"))[1]
    assert tab.text(".card-flat .line button") == "Use the tuned sampler"
    tab.page.locator("#details-of-flat").click()
    tab.press("Open the diagnostics")
    tab.until(lambda: tab.marks("diagnostics", "bars"))
    assert tab.facet("diagnostics", 0, 0)["title"].lower() == complaint.lower().removeprefix("the ")


def test_a_canvas_shows_the_prior_and_narrows_from_the_first_click(visit):
    tab = visit("?source=canvas-curve&priors=jeffreys,gaussian&edit=add&hidden=1")
    tab.until_converged("gaussian")
    before = width(tab, "gaussian")[60]
    assert "needs 4 points" in tab.card("jeffreys") and not tab.text(".warning")
    assert "no points" in tab.facet("traces", 0, 1)["note"]
    tab.click_on(tab.facet("fit", 0, 2), 5, 8)
    tab.until(lambda: "add 3 more" in tab.card("jeffreys") and tab.curve("gaussian"))
    tab.until(lambda: width(tab, "gaussian")[60] < before / 2)
    assert tab.curve("gaussian")[60] == pytest.approx(8, abs=1.5)

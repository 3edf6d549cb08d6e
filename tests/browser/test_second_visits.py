"""What the page holds on to, and what it lets go of, as the runs, the data and the view change."""

import numpy as np
import pytest


def is_zoomed(tab, chart, row, column):
    """Whether the lines reach beyond the plot's width."""
    facet = tab.facet(chart, row, column)
    lines = [mark["columns"]["x"] for mark in facet["marks"] if "y" in mark["columns"]]
    return np.ptp(np.concatenate(lines)) > 2 * np.ptp(facet["x"]["range"])


def test_a_zoom_ends_with_its_run_unless_its_axes_are_the_datas(visit):
    tab = visit("?priors=flat&bound=3&hidden=1")
    tab.until_converged("flat")
    curve = tab.curve("flat")
    tab.zoom(tab.facet("fit", 0, 1))
    tab.zoom(tab.facet("traces", 0, 0))
    region = tab.facet("fit", 0, 1)["x"]["range"]
    tab.open_view("diagnostics")
    tab.until(lambda: tab.marks("diagnostics"))
    tab.open_view("fit")
    tab.until(lambda: tab.curve("flat"))
    assert is_zoomed(tab, "traces", 0, 0)

    tab.type("bound", 2)
    tab.until(lambda: tab.curve("flat") not in ([], curve) and "Converged" in tab.card("flat"))
    assert not is_zoomed(tab, "traces", 0, 0)
    assert tab.facet("fit", 0, 1)["x"]["range"] == pytest.approx(region)

    tab.choose("source", "Ripley")
    tab.until(lambda: tab.facet("fit", 1, 1).get("x", {}).get("label") == "x1")
    tab.choose("source", "Iris")
    tab.until(lambda: "of 150" in tab.card("flat") and tab.curve("flat"))
    assert not is_zoomed(tab, "fit", 0, 1)


def test_refused_text_stays_in_its_box_until_it_is_mended(visit):
    tab = visit("?priors=gaussian&tab=sweep")
    box = tab.box("follow")
    tab.type("follow", "sepal_lenth=5")
    tab.until(lambda: "Did you mean 'sepal_length'" in tab.text(".notice"))
    assert box.input_value() == "sepal_lenth=5"
    tab.type("bounds", "1, 2, x")
    tab.until(lambda: "Bounds must list" in tab.text(".notice"))
    tab.open_view("fit")
    box.wait_for(state="detached")
    tab.open_view("sweep")
    tab.until(lambda: tab.page.locator("input:invalid").count() == 2)
    assert (box.input_value(), tab.box("bounds").input_value()) == ("sepal_lenth=5", "1, 2, x")
    box.focus()
    assert "Did you mean 'sepal_length'" in tab.text("#help")

    tab.type("follow", "sepal_length=5")
    tab.until(lambda: "follow=sepal_length%3D5" in tab.page.url)
    tab.box("bounds").press("Escape")
    assert tab.box("bounds").input_value().startswith("2, 5")
    assert tab.page.locator("input:invalid").count() == 0

    tab.type("follow", "nothing=1")
    tab.until(lambda: "no input 'nothing'" in tab.text(".notice"))
    tab.choose("source", "Motorcycle")
    tab.until(lambda: box.input_value() == "")


def test_a_link_to_a_canvas_takes_clicks_and_draws_from_the_first(visit):
    tab = visit("?source=canvas-curve")
    tab.until(lambda: tab.curve("gaussian") and tab.curve("gp"))
    tab.click_on(tab.facet("fit", 0, 1), 5, 8)
    for prior in "gaussian", "gp":
        tab.until(lambda prior=prior: (tab.curve(prior) or [0] * 61)[60] > 6)

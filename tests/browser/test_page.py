import re

import numpy as np
import pytest

import priorscope
from priorscope._data.generators import equation_8_truth
from support.browser import Tab, pixel_of


def changes(tab, read):
    before = tab.until(read)
    return tab.until(lambda: (now := read()) and now != before)


def double_the_draws(tab):
    tab.page.locator("#details-of-flat").click()
    tab.press("Double the draws")
    tab.page.keyboard.press("Escape")


@pytest.mark.quick
def test_the_opening_view_converges_to_the_librarys_answer(tab):
    tab.until_converged("flat", "jeffreys")
    curve, band = tab.series("jeffreys", 2), tab.series("jeffreys", 2, "95% band")
    result = priorscope.fit("iris", inputs="sepal_length", prior="jeffreys")
    expected = result.predict({"sepal_length": curve["x"]})["virginica"]
    np.testing.assert_allclose(expected.T, [curve["y"], band["lower"], band["upper"]], atol=1e-6)
    tab.until(lambda: "38 of 150" in tab.card("maximum-likelihood"))
    assert "virginica" in tab.page.locator("#tables-flat").inner_text()
    trace = tab.facet("traces", 1, 0)
    assert [mark["shape"] for mark in trace["marks"]].count("faint") == 4
    assert trace["box"]["bottom"] <= 768


def test_priors_units_and_the_bound_refit_the_curves(tab):
    tab.until_converged("flat", "jeffreys")
    flat = tab.curve("flat", 2)
    tab.tick("independence-jeffreys", "jeffreys")
    tab.until(lambda: tab.curve("independence-jeffreys") and not tab.card("jeffreys"))
    assert tab.curve("flat", 2) == flat

    def right_edge():
        return (tab.curve("flat", 2) or [1])[-1]

    tab.type("bound", 5)  # the reference posterior has 0.75 at the right edge, down from 0.9
    tab.until(lambda: "Converged" in tab.card("flat") and right_edge() < flat[-1] - 0.1)
    for control in "hidden", "bound":
        tab.until_converged("flat")
        before = tab.curve("flat")
        tab.nudge(control)
        tab.until(lambda before=before: tab.curve("flat") not in ([], before))
    assert tab.box("bound").input_value() == "5.6"


def test_curves_move_pause_step_and_resume(tab):
    tab.until_converged("flat", "jeffreys")
    tab.choose("speed", "30 a second")
    tab.press("Run again")
    tab.until(lambda: "Warming up" in tab.card("flat"))
    changes(tab, lambda: tab.curve("flat"))

    tab.press("Pause")
    tab.until(lambda: "Paused" in tab.card("flat"))
    curve, iteration = tab.curve("flat"), tab.iteration("flat")
    tab.page.wait_for_timeout(700)
    assert (tab.curve("flat"), tab.iteration("flat")) == (curve, iteration)
    tab.press("Step")
    tab.until(lambda: tab.iteration("flat") == iteration + 1)

    tab.press("Resume")
    changes(tab, lambda: tab.curve("flat"))
    tab.choose("speed", "Full speed")
    tab.until_converged("flat", "jeffreys")
    finished = tab.iteration("flat")
    double_the_draws(tab)
    tab.until(lambda: tab.iteration("flat") > finished)


def test_zoom_survives_updates(tab):
    tab.until_converged("flat", "jeffreys")

    def plots():
        return tab.facet("fit", 1, 1), tab.facet("traces", 1, 0)

    def spans():
        return [each["x"]["range"] for each in plots()]

    whole, (_, inside) = spans(), map(tab.zoom, plots())
    zoomed = tab.until(lambda: (now := spans())[0] != whole[0] and now[1] != whole[1] and now)
    assert tab.facet("fit", 2, 2)["x"]["range"] == pytest.approx(zoomed[0])
    before = tab.curve("flat")
    double_the_draws(tab)
    tab.until(lambda: tab.curve("flat") != before and "Converged" in tab.card("flat"))
    np.testing.assert_allclose(spans(), zoomed)
    tab.page.mouse.dblclick(*inside)
    tab.until(lambda: spans()[1][0] < 0 < zoomed[1][0])


def test_overlay_single_draws_diagnostics_and_the_dark_theme(tab):
    tab.until_converged("flat", "jeffreys")
    tab.choose("layout", "Overlay")
    tab.switch("single_draws")
    tab.until(lambda: len(tab.facets("fit")) == 3 and len(tab.marks("fit", "faint")) == 3 * 2 * 24)
    tab.switch("show_warmup")
    tab.until(lambda: any(chain["x"][0] > 500 for chain in tab.marks("traces", "faint")[:1]))
    tab.choose("traced", "γ: bias → unit 1")
    tab.until(lambda: tab.facet("traces", 1, 0)["title"] == "γ: bias → unit 1")

    tab.open_view("diagnostics")
    tab.until(lambda: [len(each["marks"]) for each in tab.facets("diagnostics")] == [4] * 6)
    tab.page.locator("#theme").click()
    colour = "element => getComputedStyle(element).color"
    tab.until(lambda: tab.page.locator(".card h2").first.evaluate(colour) == "rgb(242, 244, 247)")


def test_several_inputs_give_slices_and_maps(tab):
    tab.choose("source", "Pima")
    tab.until(lambda: ", test" in tab.card("flat") and ", test" in tab.card("jeffreys"))
    tab.press("Pause")
    tab.choose("x_input", "glucose")
    tab.until(lambda: (tab.series("flat")["x"] or [0])[-1] == 199)
    before = tab.curve("flat")
    tab.nudge("held-0", "End")
    tab.until(lambda: tab.curve("flat") != before)
    tab.choose("layout", "Map")
    widest = tab.until(lambda: tab.marks("map", "image", "Width of the 95% band"))[0]["value"]
    assert 0.05 < max(widest) <= 1


def test_the_true_curve_is_drawn_for_simulated_data(tab):
    tab.choose("source", "Equation 8")
    tab.until(lambda: (tab.series("flat")["x"] or [9])[-1] <= 1)
    truth = tab.marks("fit", label="True curve", output=1)[0]
    np.testing.assert_allclose(truth["y"], equation_8_truth(np.array([truth["x"]]).T)[:, 1])


def test_mistakes_are_explained_and_lose_nothing(tab):
    tab.until_converged("flat", "jeffreys")
    curve = tab.curve("flat")
    tab.type("bound", "<b>9</b>")
    assert "from 1 to 1,000, not <b>9</b>" in tab.page.locator(".notice").inner_text()
    tab.until(lambda: tab.box("bound").input_value() == "20")
    assert tab.curve("flat") == curve

    tab.choose("source", "Foliage")
    tab.until(lambda: "singular" in tab.card("jeffreys") and tab.curve("flat"))
    assert tab.curve("jeffreys") == []


def test_tabs_are_independent(tab, browser, address):
    other = Tab(browser, address)
    tab.until_converged("flat")
    curve = tab.curve("flat")
    other.until_converged("flat")
    other.type("bound", 3)
    other.until(lambda: other.curve("flat") not in ([], curve))
    other.page.close()
    assert tab.curve("flat") == curve


def test_axes_follow_new_runs_after_a_visit_to_another_view(visit):
    def fills_its_axes(facet):
        """Whether the lines take up most of the plot's width and height."""
        lines = [mark["columns"] for mark in facet["marks"] if "y" in mark["columns"]]
        across, up = (
            np.ptp([line[each] for line in lines]) / np.ptp(facet[each]["range"]) for each in "xy"
        )
        return 0.8 < across < 1.01 and up > 0.5

    def units():
        return tab.facet("units", 1, 1)

    tab = visit("?priors=flat&method=metropolis&max_iterations=20000&bound=1000")
    tab.until_card_has("flat", "Timed out")
    for view in "units", "diagnostics":
        tab.open_view(view)
        tab.until(lambda view=view: tab.marks(view, "line"))
    tab.open_view("fit")
    tab.choose("method", "Tuned")
    tab.type("bound", 2)
    tab.until(lambda: re.search(r"Converged.*Near the bound (98|99|100)%", tab.card("flat")))
    assert fills_its_axes(tab.facet("traces", 0, 0))
    tab.open_view("units")
    tab.until(lambda: "Converged" in tab.card("flat") and units()["marks"])
    tab.until(lambda: np.abs(units()["y"]["range"]).max() < 5 and fills_its_axes(units()), 20)

    whole, lines, inside = np.ptp(units()["y"]["range"]), units()["marks"], tab.zoom(units())
    tab.until(lambda: np.ptp(units()["y"]["range"]) < whole / 2)
    tab.page.mouse.dblclick(*inside)
    tab.until(lambda: fills_its_axes(units()), 20)
    tab.zoom(units())
    tab.type("bound", 9)
    tab.until(lambda: "Converged" in tab.card("flat") and units()["marks"] != lines)
    tab.until(lambda: fills_its_axes(units()), 20)


def test_hovering_gives_the_value_and_the_band(tab):
    tab.until_converged("flat", "jeffreys")
    curve, band = tab.series("flat", 2), tab.series("flat", 2, "95% band")
    tab.page.mouse.move(*pixel_of(tab.facet("fit", 2, 1), curve["x"][70], curve["y"][70]))
    expected = f"{curve['y'][70]:.3g} ({band['lower'][70]:.3g} to {band['upper'][70]:.3g})"
    tab.until(lambda: expected in tab.text(".tip"), 10)

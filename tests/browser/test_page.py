import numpy as np
import pytest

import priorscope
from priorscope._data.generators import equation_8_truth
from support.browser import Tab


def changes(tab, read):
    before = tab.until(read)
    return tab.until(lambda: (now := read()) and now != before)


@pytest.mark.quick
def test_the_opening_view_converges_to_the_librarys_answer(tab):
    tab.until_converged("flat", "jeffreys")
    x = tab.column("curve-jeffreys-2", "x")
    result = priorscope.fit("iris", inputs="sepal_length", prior="jeffreys")
    expected = result.predict({"sepal_length": x})["virginica"]
    for name in "mean", "lower", "upper":
        np.testing.assert_allclose(tab.column("curve-jeffreys-2", name), expected[name], atol=1e-6)
    tab.until(lambda: "38 of 150" in tab.card("maximum-likelihood"))
    assert "virginica" in tab.page.locator("#tables-flat").inner_text()
    assert tab.model("trace-flat", "model.data.y.length") == 4
    bottom = "Bokeh.index.find_one(model).el.getBoundingClientRect().bottom"
    assert tab.model("plot-trace-flat", bottom) <= 768


def test_priors_units_and_the_bound_refit_the_curves(tab):
    tab.until_converged("flat", "jeffreys")
    flat = tab.curve("flat", 2)
    tab.tick("independence-jeffreys")
    tab.tick("jeffreys")
    tab.until(lambda: tab.curve("independence-jeffreys") and not tab.card("jeffreys"))
    assert tab.curve("flat", 2) == flat

    tab.type("bound", 5)  # the reference posterior has 0.75 at the right edge, down from 0.9
    tab.until(lambda: "Converged" in tab.card("flat") and tab.curve("flat", 2)[-1] < flat[-1] - 0.1)
    for control in "hidden", "bound-slider":
        tab.until_converged("flat")
        before = tab.curve("flat")
        tab.nudge(control)
        tab.until(lambda before=before: tab.curve("flat") not in ([], before))
    assert tab.page.locator(".control-bound input").input_value() == "5.6"


def test_curves_move_pause_step_and_resume(tab):
    tab.until_converged("flat", "jeffreys")
    tab.choose("speed", "30 a second")
    tab.press("Reset")
    tab.until(lambda: "Warming up" in tab.card("flat"))
    changes(tab, lambda: tab.curve("flat"))

    tab.press("Pause")
    tab.until(lambda: "Paused" in tab.card("flat"))
    curve, iteration = tab.curve("flat"), tab.iteration("flat")
    tab.page.wait_for_timeout(700)
    assert (tab.curve("flat"), tab.iteration("flat")) == (curve, iteration)
    tab.press("Step")
    tab.until(lambda: tab.iteration("flat") == iteration + 1)

    tab.press("Run")
    changes(tab, lambda: tab.curve("flat"))
    tab.choose("speed", "Full speed")
    tab.until_converged("flat", "jeffreys")
    finished = tab.iteration("flat")
    tab.press("Continue")
    tab.until(lambda: tab.iteration("flat") > finished)


def test_zoom_survives_updates(tab):
    tab.until_converged("flat", "jeffreys")
    plots = "plot-flat-1", "plot-trace-flat"

    def spans():
        return [tab.model(plot, "[model.x_range.start, model.x_range.end]") for plot in plots]

    whole = spans()
    for plot in plots:
        box = tab.model(plot, "Bokeh.index.find_one(model).el.getBoundingClientRect().toJSON()")
        tab.page.mouse.move(box["x"] + 120, box["y"] + 25)
        tab.page.mouse.down()
        tab.page.mouse.move(box["x"] + 240, box["y"] + 60, steps=5)
        tab.page.mouse.up()
    zoomed = tab.until(lambda: (now := spans())[0] != whole[0] and now[1] != whole[1] and now)
    before = tab.curve("flat")
    tab.type("bound", 7)
    tab.until(lambda: tab.curve("flat") != before and "Converged" in tab.card("flat"))
    assert spans() == zoomed
    tab.page.mouse.dblclick(box["x"] + 150, box["y"] + 40)
    tab.until(lambda: spans()[1] != zoomed[1])


def test_overlay_single_draws_diagnostics_and_the_dark_theme(tab):
    tab.until_converged("flat", "jeffreys")
    tab.press("Overlay")
    tab.page.locator(".control-single_draws input").click()
    tab.until(lambda: tab.model("overlay-2", "true"))
    tab.until(lambda: tab.model("draws-jeffreys-2", "model.data.y.length") == 20)
    tab.page.locator(".control-show_warmup input").click()
    tab.until(lambda: tab.model("trace-flat", "model.data.x[0][0]") > 500)
    tab.choose("traced", "γ: bias → unit 1")
    tab.until(lambda: tab.model("plot-trace-flat", "model.title.text") == "γ: bias → unit 1")

    tab.press("Diagnostics")
    rows = "model.renderers[0].data_source.get_length()"
    tab.until(lambda: tab.model("ranks-flat", rows) == 80)
    for plot in "autocorrelation-jeffreys", "chain-means-flat":
        tab.until(lambda plot=plot: tab.model(plot, rows) == 4)
    tab.page.locator("[aria-label*=heme]").click()
    colour = "element => getComputedStyle(element).color"
    tab.until(lambda: tab.page.locator(".card h2").first.evaluate(colour) == "rgb(255, 255, 255)")


def test_several_inputs_give_slices_and_maps(tab):
    tab.choose("source", "Pima")
    tab.until(lambda: ", test" in tab.card("flat") and ", test" in tab.card("jeffreys"))
    tab.press("Pause")
    tab.choose("x_input", "glucose")
    tab.until(lambda: (tab.column("curve-flat-1", "x") or [0])[-1] == 199)
    before = tab.curve("flat")
    tab.nudge("held-value", "End")
    tab.until(lambda: tab.curve("flat") != before)
    tab.press("Map")
    widest = tab.until(lambda: tab.model("map-flat", "Math.max(...(model.data.width[0] ?? [0]))"))
    assert 0.05 < widest <= 1


def test_the_true_curve_is_drawn_for_simulated_data(tab):
    tab.choose("source", "Equation 8")
    tab.until(lambda: (tab.column("curve-flat-1", "x") or [9])[-1] <= 1)
    expected = equation_8_truth(np.array([tab.column("curve-flat-1", "x")]).T)[:, 1]
    np.testing.assert_allclose(tab.column("curve-flat-1", "truth"), expected, atol=1e-6)


def test_mistakes_are_explained_and_lose_nothing(tab):
    tab.until_converged("flat", "jeffreys")
    curve = tab.curve("flat")
    tab.type("bound", "<b>9</b>")
    assert "from 1 to 1,000, not <b>9</b>" in tab.page.locator(".notice").inner_text()
    tab.until(lambda: tab.page.locator(".control-bound input").input_value() == "20")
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
    def fills_its_axes(plot, source):
        """Whether the lines take up most of the plot's width or height."""
        x, y = (tab.model(source, f"model.data.{each}.flatMap(line => [...line])") for each in "xy")
        width, height = (
            tab.model(plot, f"model.{each}_range.end - model.{each}_range.start") for each in "xy"
        )
        return x and 0.8 < np.ptp(x) / width < 1.01 and np.ptp(y) / height > 0.5

    tab = visit("?priors=flat&method=metropolis&max_iterations=20000&bound=1000")
    tab.until_card_has("flat", "Timed out")
    for view in "Units", "Diagnostics":
        tab.press(view)
        tab.until(
            lambda view=view: tab.model(
                f"{'plot-units' if view == 'Units' else 'ranks'}-flat", "true"
            )
        )
    tab.press("Fit")
    tab.unfold("Sampler")
    tab.choose("method", "Tuned")
    tab.type("bound", 2)
    tab.until_card_has("flat", "Converged", "At wall 100%")
    tab.until(lambda: fills_its_axes("plot-likelihood-flat", "likelihood-flat"), 20)
    tab.press("Units")
    tab.until(lambda: tab.model("plot-units-flat", "Bokeh.index.find_one(model)?.has_finished()"))
    tab.until(lambda: fills_its_axes("plot-units-flat", "units-flat"), 20)

    def height():
        return tab.model("plot-units-flat", "model.y_range.end - model.y_range.start")

    whole, box = (
        height(),
        tab.model(
            "plot-units-flat", "Bokeh.index.find_one(model).el.getBoundingClientRect().toJSON()"
        ),
    )
    tab.page.mouse.move(box["x"] + 100, box["y"] + 60)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + 200, box["y"] + 120, steps=4)
    tab.page.mouse.up()
    zoomed = tab.until(lambda: height() < whole / 2 and height())
    lines = tab.column("units-flat", "y")
    tab.type("bound", 9)
    tab.until(lambda: "Converged" in tab.card("flat") and tab.column("units-flat", "y") != lines)
    tab.until(lambda: height() == zoomed, 20)
    tab.page.mouse.dblclick(box["x"] + 150, box["y"] + 90)
    tab.until(lambda: fills_its_axes("plot-units-flat", "units-flat"), 20)

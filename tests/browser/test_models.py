import re
from pathlib import Path

import numpy as np
import pandas as pd

import priorscope
from support.browser import SERVE, Tab, serving
from support.tables import INPUTS


def test_a_regression_shows_both_bands_and_disables_what_does_not_apply(tab):
    assert tab.can_tick("reference")
    tab.choose("source", "Motorcycle")
    tab.until(lambda: "Squared error" in tab.card("flat") and min(tab.curve("flat") or [0]) < -50)
    tab.tick("jeffreys", "hierarchical")
    tab.reveal(".choice-t").click()
    tab.until(lambda: "Squared error" in tab.card("hierarchical-t"))
    tab.until(lambda: "Warming up" not in tab.card("hierarchical-t"))
    tab.press("Pause")
    tab.until(lambda: re.search("Paused|Converged", tab.card("hierarchical-t")))
    new, band, mean = (
        tab.series("hierarchical-t", 0, what) for what in ("new observations", "95% band", "")
    )
    ordered = new["lower"], band["lower"], mean["y"], band["upper"], new["upper"]
    assert (np.diff(ordered, axis=0) > 0).all()
    assert not tab.can_tick("reference")
    assert tab.page.locator(".choice-group-t input").is_disabled()

    tab.open_view("hyperparameters")
    tab.until(lambda: "Degrees of freedom" in tab.text(".table-hyperparameter-summary"))
    tab.open_view("units")
    tab.until(lambda: len(tab.facet("units", 1, 0)["marks"]) == 4)  # with the bias and the sum


def test_a_gaussian_process_from_a_preset_with_its_relevances(tab):
    tab.choose("preset", "Robot arm")
    tab.until(lambda: tab.card("ard"))
    tab.tick("ard")
    tab.until(lambda: "test 0.005" in tab.card("gp") or "test 0.006" in tab.card("gp"))
    curve, truth = tab.curve("gp", 1), tab.marks("fit", label="True curve", output=1)[0]["y"]
    assert np.abs(np.subtract(curve, truth)).max() < 0.15
    tab.open_view("hyperparameters")
    relevances, noise, *_ = tab.until(lambda: tab.facets("hyperparameters"))
    assert (relevances["y"]["ticks"], noise["title"]) == (["x1", "x2"], "Noise σ")
    assert len(relevances["x"]["ticks"]) >= 2 and len(noise["x"]["ticks"]) >= 2

    tab.nudge("gp-relevance")
    tab.until(lambda: tab.box("gp-relevance-notation").input_value() == "0.056:0.5:1")
    tab.type("gp-relevance-notation", "0.05:0.5")
    assert "needs a ν for each input" in tab.page.locator(".notice").inner_text()


def test_the_prior_view_and_the_weight_of_the_data(tab):
    def width(row):
        marks = tab.facet("prior", row, 0)["marks"]
        bands = [mark["columns"] for mark in marks if mark["shape"] == "band"]
        return np.mean(np.subtract(bands[0]["upper"], bands[0]["lower"])) if bands else np.nan

    tab.until_converged("flat", "jeffreys")
    tab.open_view("prior")
    tab.until(lambda: width(0) > 0.9 and width(1) < 0.35)
    about = tab.page.locator(".about-jeffreys")
    tab.until(lambda: about.inner_text().count("ready") == 2)
    assert "√det" in about.inner_text()
    tab.until(lambda: len(tab.marks("prior", label="Jeffreys: draw 20")) == 2)
    assert max(tab.marks("prior", "bars", "Prior")[0]["upper"]) == 1

    tab.type("data_weight", 0)
    tab.until(lambda: width(1) > 0.9)


def test_counts_under_the_laplace_prior_are_fitted_compared_and_saved(visit, tmp_path):
    x = np.linspace(0, 4, 60)
    table = pd.DataFrame({"dose": x, "cases": np.random.default_rng(0).poisson(np.exp(x))})
    tab = visit("?tab=data&priors=gaussian&hidden=1")
    tab.upload("cases.csv", table.to_csv(index=False).encode())
    tab.until(lambda: "Regression of cases" in tab.text(".data-status .strip"))
    tab.choose("draft-task", "counts")
    tab.until(lambda: "Counts of cases" in tab.text(".data-status .strip"))
    tab.act("accept")
    tab.until(lambda: not tab.can_tick("gp") and tab.curve("gaussian"))
    tab.tick("laplace")
    tab.until_converged("gaussian", "laplace")
    new = tab.series("laplace", 0, "new observations")
    expected = priorscope.fit(table, task="counts", prior="laplace", hidden=1)
    rows = {"dose": new["x"]}
    np.testing.assert_allclose(tab.curve("laplace"), expected.predict(rows)["cases", "mean"])
    np.testing.assert_allclose(new["upper"], expected.predict(rows, noise=True)["cases", "upper"])

    tab.download("Run: Laplace").save_as(path := tmp_path / "run.nc")
    assert priorscope.load(path).predict(rows).equals(expected.predict(rows))
    tab.open_view("prior")
    tab.until(lambda: "exact draws" in tab.text(".about-laplace"))
    tab.open_view("compare")
    tab.until(lambda: "Laplace" in tab.text(".table-ranking") and tab.marks("residuals", "specks"))


def test_chains_that_cannot_agree_are_drawn_apart_and_offer_many_more(visit):
    tab = visit("?v=1&source=concrete&priors=ard&hidden=8&warmup=50&max_iterations=256")
    tab.until_card_has("ard", "chains disagree", "differ by up to", "different modes", "ran out")
    lowest, highest = (f"{each} mean of any chain" for each in ("lowest", "highest"))
    tab.until(lambda: tab.series("ard", 0, lowest)["y"])
    ordered = [tab.series("ard", 0, what)["y"] for what in (lowest, "", highest)]
    assert (np.diff(ordered, axis=0) > 0).all()
    tab.press("Use 64 chains")
    tab.until(lambda: "chains=64" in tab.page.url and "chains disagree" not in tab.card("ard"))
    tab.until(lambda: tab.curve("ard") and not tab.series("ard", 0, lowest)["y"])


def test_one_click_fits_for_prediction_and_the_card_says_that_it_is_approximate(visit):
    tab = visit("?v=1&source=ripley&priors=gaussian&tab=predict")
    tab.press("Fit for prediction")
    tab.until_card_has("moderate-ard", "pproximate")
    tab.until(lambda: "sampler is approximate" in tab.text("#page"))
    tab.until(lambda: "layers=3&" in tab.link)
    assert "Fit for prediction" not in tab.text("#lead")
    tab.open_view("prior")
    tab.until(lambda: tab.facet("depth", 3, 0)["marks"])


def test_varying_noise_narrows_the_band_before_the_impact(visit):
    tab = visit("?v=1&source=motorcycle&priors=ard&hidden=5&residuals=varying")
    tab.until_converged("ard-varying")
    band = tab.series("ard-varying", 0, "new observations")
    before, during = np.interp([8, 35], band["x"], np.subtract(band["upper"], band["lower"]))
    assert before < during / 5


def test_the_units_run_from_a_line_to_the_limit_and_back(visit):
    def band_width(key):
        band = tab.series(key, 0, "95% band")
        return np.median(np.subtract(band["upper"], band["lower"])) if band["x"] else np.nan

    tab = visit("?v=1&source=motorcycle&priors=gaussian,student-t&weight_dof=1")
    tab.nudge("hidden", "End")
    tab.until(lambda: "hidden=inf" in tab.page.url and min(tab.curve("gaussian") or [0]) < -90)
    tab.until_card_has("student-t", "cannot have infinitely many")
    assert not tab.can_tick("ard")
    tab.nudge("hidden", "ArrowLeft")
    tab.until_card_has("gaussian", "Too many units")
    tab.press("Before the data")
    tab.until(lambda: band_width("student-t") > 3 * band_width("gaussian"))
    tab.press("After")
    tab.open_view("prior")
    tab.nudge("hidden", "ArrowLeft")
    tab.until(lambda: tab.marks("prior", "draw", "Student-t: draw 20"))
    tab.open_view("fit")
    tab.nudge("hidden", "Home")
    tab.until_converged("gaussian", "student-t")
    tab.until(lambda: np.allclose(np.diff(tab.curve("student-t") or [0, 1, 0], 2), 0))
    assert not tab.can_tick("muller-rios-insua")

    tab.nudge("hidden")
    tab.choose("activation", "ReLU")
    tab.until(lambda: not tab.can_tick("jeffreys"))
    tab.open_view("compare")
    tab.act("baseline")
    tab.until(lambda: "3. Gaussian, linear" in tab.text(".table-ranking"))


def test_a_plug_in_is_on_the_page_beside_mackays_approximation(browser):
    example = Path(__file__).parents[2] / "examples" / "apart.py"
    with serving([*SERVE, "--plugin", example]) as address:
        tab = Tab(browser, address + "?v=1&priors=mackay")
        with tab.prior_gallery() as gallery:
            gallery.locator("[class*=choice-apart]:has(path)").click()
        tab.until(lambda: tab.text(".card-mackay .state") == "Approximate")
        tab.until(lambda: tab.text("[class*=card-apart] .state") == "Ready")
        tab.open_view("prior")
        tab.until(lambda: "no two units are alike" in tab.text("[class*=about-apart]"))
        tab.until(lambda: tab.marks("prior", "draw", "apart: draw 20"))
        assert "Not exact" in tab.text(".about-mackay") and tab.errors == []
        tab.page.close()


def test_a_periodic_covariance_repeats_the_curve_beyond_the_data(visit):
    tab = visit("?source=motorcycle&priors=gp&beyond=100&max_iterations=64&warmup=40")
    tab.until(lambda: tab.curve("gp"))
    tab.choose("covariance", "Periodic")
    tab.type("period", "time_ms=40")
    tab.until(lambda: "period=" in tab.page.url)

    def repeats():
        curve = tab.series("gp")
        times = np.linspace(0, 40, 50)
        first, second = (np.interp(times + shift, curve["x"], curve["y"]) for shift in (0, 40))
        return np.ptp(first) > 50 and np.abs(first - second).max() < 0.05 * np.ptp(first)

    tab.until(lambda: tab.curve("gp") and repeats())


def test_two_targets_have_their_own_sigmas_until_they_are_told_to_share(visit):
    def band_ratio():
        bands = [tab.series("gaussian", output, "new observations") for output in (0, 1)]
        if not all(band["x"] for band in bands):
            return np.nan
        coarse, fine = (np.mean(np.subtract(band["upper"], band["lower"])) for band in bands)
        return coarse / fine

    tab = visit("?tab=data&priors=gaussian&hidden=0")
    tab.upload("two_gauges.csv", (INPUTS / "two_gauges.csv").read_bytes())
    tab.until(lambda: "of coarse" in tab.text(".data-status .strip"))
    tab.choose("draft-further_targets", "fine")
    tab.until(lambda: "of coarse, fine" in tab.text(".data-status .strip"))
    tab.act("accept")
    tab.until(lambda: band_ratio() > 10)
    tab.switch("shared_sigma")
    tab.until(lambda: band_ratio() < 2)

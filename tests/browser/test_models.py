import numpy as np


def test_a_regression_shows_both_bands_and_disables_what_does_not_apply(tab):
    assert tab.page.locator(".choice-gp input").is_disabled()
    tab.choose("source", "Motorcycle")
    tab.until(lambda: "Squared error" in tab.card("flat") and min(tab.curve("flat") or [0]) < -50)
    tab.tick("jeffreys")
    tab.tick("hierarchical")
    tab.unfold("Residuals")
    tab.tick("t")
    tab.until(lambda: "Squared error" in tab.card("hierarchical-t"))
    tab.until(lambda: "provisional" not in tab.card("hierarchical-t"))
    names = "new_lower", "lower", "mean", "upper", "new_upper"
    expression = f"{list(names)}.map(name => Array.from(model.data[name]))"
    assert (np.diff(tab.model("curve-hierarchical-t-0", expression), axis=0) > 0).all()
    for disabled in "reference", "group-t":
        assert tab.page.locator(f".choice-{disabled} input").is_disabled()

    tab.press("Hyperparameters")
    assert "Degrees of freedom" in tab.page.locator(".hyper-hierarchical-t").inner_text()
    tab.press("Units")
    tab.until(lambda: tab.model("units-maximum-likelihood", "model.data.y.length") == 2)


def test_a_gaussian_process_from_a_preset_with_its_relevances(tab):
    tab.unfold("Widths and presets")
    tab.choose("preset", "Robot arm")
    tab.until(lambda: tab.card("ard"))
    tab.tick("ard")
    tab.until(lambda: "test 0.005" in tab.card("gp") or "test 0.006" in tab.card("gp"))
    curve, truth = tab.curve("gp", 1), tab.column("curve-gp-1", "truth")
    assert np.abs(np.subtract(curve, truth)).max() < 0.15
    tab.press("Hyperparameters")
    tab.until(lambda: tab.page.locator(".hyper-gp .relevance").count() == 2)

    tab.choose("prior_widths", "Gaussian process")
    tab.type("width-relevance", "0.05:0.5")
    assert "needs a ν for each input" in tab.page.locator(".notice").inner_text()


def test_the_prior_view_and_the_weight_of_the_data(tab):
    def width(name):
        bounds = tab.model(f"curve-{name}-2", "[[...model.data.upper], [...model.data.lower]]")
        return np.mean(np.subtract(*bounds)) if bounds and bounds[0] else np.nan

    tab.until_converged("flat", "jeffreys")
    tab.press("Prior")
    tab.until(lambda: width("prior-flat") > 0.9 and width("posterior-flat") < 0.35)
    about = tab.page.locator(".about-jeffreys")
    tab.until(lambda: about.inner_text().count("R-hat") == 2)
    assert "√det" in about.inner_text()
    tab.until(lambda: tab.model("draws-prior-jeffreys-2", "model.data.y.length") == 20)
    assert max(tab.column("spread-flat", "prior")) == 1

    tab.type("data_weight", 0)
    tab.until(lambda: width("posterior-flat") > 0.9)

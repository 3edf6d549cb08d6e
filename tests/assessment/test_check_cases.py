"""Checks and sensitivity on awkward tables: ties, small groups, wild values and many rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._analysis import NOTABLE_SHIFT
from priorscope._analysis.checks import checked_rows
from priorscope._plots.chart import Shape

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
LINE = {"prior": "gaussian", "hidden": 0}


@pytest.mark.parametrize("with_useless_input", [False, True])
def test_tied_predictions_are_no_pattern(with_useless_input):
    table = pd.read_csv(INPUTS / "three_doses.csv")
    if with_useless_input:
        table.insert(0, "useless", np.random.default_rng(0).normal(size=len(table)))
    assert priorscope.fit(table, **LINE).checks().flags == []


@pytest.mark.parametrize("name", ["annex", "west"])
def test_a_quiet_level_is_found_whatever_its_name(name):
    table = pd.read_csv(INPUTS / "quiet_site.csv").replace("annex", name)
    found = priorscope.fit(table, **LINE).checks()
    assert "uneven-noise" in found.flags
    assert f"smaller where site is {name} than where site is main" in found.verdict


def test_noise_is_checked_beside_an_input_that_is_mostly_at_its_highest():
    rng = np.random.default_rng(0)
    x = np.minimum(rng.normal(1.2, 1, 300), 0)
    table = {"x": x, "y": rng.normal(size=300) * np.where(x < 0, 0.1, 1)}
    assert "uneven-noise" in priorscope.fit(table, **LINE).checks().flags


def test_both_of_two_alternating_groups_are_checked():
    rng = np.random.default_rng(0)
    is_odd = np.arange(4000) % 2
    table = {"x": rng.normal(size=4000), "group": np.array(["even", "odd"])[is_odd]}
    table["y"] = table["x"] + rng.normal(0, 1 + is_odd)
    found = priorscope.fit(table, **LINE).checks()
    assert np.mean(found.pit.index % 2) == pytest.approx(0.5, abs=4 * 0.5 / np.sqrt(2000))
    assert "smaller where group is even than where group is odd" in found.verdict


def test_a_small_level_of_a_large_table_is_checked_whole():
    rng = np.random.default_rng(0)
    site = np.where(np.arange(20_000) % 1000 == 7, "rare", "usual")
    table = {"site": site, "y": rng.normal(size=20_000)}
    data = priorscope.fit(table, warmup=1, max_iterations=1, **LINE)._dataset
    places = checked_rows(data)
    assert len(set(places)) == 2000 and (site[places] == "rare").sum() == 20


def test_a_prior_that_is_sure_of_every_class_is_flagged():
    def before(**options):
        return priorscope.fit("pima", max_iterations=256, **options).checks(before=True)

    flat = before(prior="flat", hidden=2)
    assert flat.flags == ["wide-prior"] and "all but certain" in flat.verdict
    assert before(prior="gaussian", hidden=8).flags == []


def test_a_wild_value_is_a_misfit_only_without_heavy_tails():
    rng = np.random.default_rng(0)
    x = rng.normal(size=100)
    table = {"x": x, "y": np.append(5000, x[1:] + rng.standard_t(4, 99))}
    robust = priorscope.fit(table, residual="t", target_scale="robust", **LINE).checks()
    assert robust.flags == [] and "The highest value of y, 5,000, lies far out" in robust.verdict
    assert "miscalibrated" in priorscope.fit(table, **LINE).checks().flags


def test_rounding_is_no_misfit_but_two_values_are():
    rng = np.random.default_rng(0)
    x = np.arange(500) % 2
    rounded = {"x": x, "y": np.round(2 * x + rng.normal(size=500))}
    assert priorscope.fit(rounded, task="regression", **LINE).checks().flags == []
    switch = {"x": x, "y": (rng.random(500) < 0.5).astype(float)}
    assert "miscalibrated" in priorscope.fit(switch, task="regression", **LINE).checks().flags


def one_slope(slope, width):
    """The data give the slope a standard error of 1, and the intercept is all but known."""
    x = np.tile([-0.25, 0.25], 8)
    widths = {"input_weights": str(width), "output_biases": "1000", "noise": "1"}
    table = {"x": x, "y": slope * x + np.repeat([-1, 1], 8)}
    return priorscope.fit(
        table, task="regression", standardize=False, widths=widths, ess=2000, **LINE
    )


@pytest.mark.parametrize(
    ("slope", "width", "diagnosis"),
    [
        (1, 30, "none found"),
        (2.5, 1, "sensitive to the prior"),  # 1.8 standard errors from the prior
        (8, 1, "prior-data conflict"),  # 5.7
        (0, 0.2, "strong prior, weak data"),
    ],
)
def test_the_words_on_sensitivity_agree_with_theory_and_with_the_plot(slope, width, diagnosis):
    result = one_slope(slope, width)
    assert result.sensitivity().loc["effect", "diagnosis"].item() == diagnosis
    report = result.report("sensitivity")
    chart = next(chart for chart in report._findings.charts if chart.name == "sensitivity")
    drawn = [
        np.abs(mark["x"]).max()
        for plot in chart.plots
        for mark in plot.marks
        if mark.shape in (Shape.DOTS, Shape.CROSSES)
    ]
    words = report.tables["sensitivity-in-words"]["Finding"].item()
    assert ("hardly moves" in words) == (max(drawn) < NOTABLE_SHIFT) == (diagnosis == "none found")


def test_the_words_on_sensitivity_are_about_the_target_that_is_drawn():
    rng = np.random.default_rng(0)
    x = rng.normal(size=40)
    table = {"x": x, "steep": 30 * x + rng.normal(size=40), "level": rng.normal(size=40)}
    options = {"standardize": False, "widths": {"input_weights": "0.5", "noise": "1"}}
    result = priorscope.fit(table, target=["steep", "level"], **options, **LINE)

    def words(output):
        report = result.report("sensitivity", output=output)
        return report.tables["sensitivity-in-words"]["Finding"].item()

    assert "move steep for" in words("steep") and "steep" not in words("level")

"""The reproductions, against the independent figures quoted in the manual's page on the papers."""

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._data import equation_8_truth
from priorscope._papers.base import REPRODUCTIONS, Effort
from priorscope._studies.batch import Batch, BatchResults

SAMPLES = 20


def test_the_motorcycle_fit_reaches_the_least_squares_infimum(command, tmp_path):
    code, out, _ = command(
        "reproduce", "figure-2", "--out", tmp_path / "new", "--format", "png,svg"
    )
    assert (code, "diverging" in out) == (0, True)
    squares, _, _, bends, ratio = pd.read_csv(tmp_path / "new" / "figure-2-summary.csv")["Value"]
    assert 68_366.5 < squares < 68_400  # nnet stops at 71,663
    assert (bends, ratio > 100) == (3, True)
    assert (tmp_path / "new" / "figure-2.png").read_bytes().startswith(b"\x89PNG")
    assert "Weighted unit 2" in (tmp_path / "new" / "figure-2.svg").read_text()


def test_figure_3_tracks_the_truth():
    report = priorscope.reproduce("figure-3", repeats=2, max_iterations=128)
    summary = report.tables["figure-3-summary"]
    # Ten weights fitted to 500 binary rows err by at most about √(10 × ¼ / 500) = 0.07.
    assert (summary["RMS error of the average"] < 0.07).all()
    assert summary["95% band covers, %"].notna().tolist() == [False, True, True, True]
    assert (report.tables["figure-3"].query("mark == 'faint'").groupby("plot").size() == 202).all()
    assert "iteration limit" in report.notes[-1]


def test_figure_3s_bands_cover_the_truth_and_narrower_ones_are_caught():
    jobs = REPRODUCTIONS["figure-3"].plan(Effort(repeats=SAMPLES, max_iterations=128)).jobs
    flat, jeffreys, independence = jobs[1::4], jobs[2::4][:3], jobs[3::4][:3]
    results = Batch([*flat, *jeffreys, *independence]).wait()
    curves = [results[job].curve for job in flat]
    lowest = 0.95 - 3.5 * 0.084 / np.sqrt(SAMPLES)  # 0.084 is the s.d. of one sample's coverage
    assert coverages(curves).mean() > lowest

    # Bands of 0.626 times the right width cover 78%.
    studies = np.random.default_rng(0).choice(coverages(curves, 0.626), (1000, SAMPLES))
    assert np.mean(studies.mean(axis=1) < lowest) >= 0.9

    # The two slower priors are held to the flat prior's bands, since 500 rows outweigh all three.
    def width(chosen):
        return np.mean([results[job].curve.upper - results[job].curve.lower for job in chosen])

    for chosen in jeffreys, independence:
        assert 1 / 1.25 < width(chosen) / width(flat[:3]) < 1.25


def coverages(curves, factor=1.0):
    """The share of each curve's band that holds the truth, once it is `factor` times as wide."""
    truth = equation_8_truth(np.linspace(0, 1, 101)[:, None])
    return np.array(
        [
            np.mean(
                (factor * (curve.lower - curve.mean) <= truth - curve.mean)
                & (truth - curve.mean <= factor * (curve.upper - curve.mean))
            )
            for curve in curves
        ]
    )


def test_figure_4_has_lees_bump_only_at_the_high_bound():
    report = priorscope.reproduce("figure-4")
    assert report.tables["figure-4-summary"]["Wrong"][0] == 38
    curves = report.tables["figure-4"].query("y_axis == 'P(virginica)'")

    def bump(series):
        curve = curves[(curves["series"] == series) & (curves["mark"] != "band")]
        before, at, after = np.interp([4.5, 4.9, 5.3], curve["x"], curve["y"])
        return at - max(before, after)

    assert bump("Jeffreys") > 0.02
    assert max(bump("Flat"), bump("Jeffreys, B = 20")) < 0.005


def partial_report(name, chosen, **effort):
    plan = REPRODUCTIONS[name].plan(Effort(**effort))
    return plan.report(Batch([plan.jobs[place] for place in chosen]).wait())


def test_four_inputs_make_lees_one_mistake_unless_the_bound_is_tight():
    assert partial_report("iris-four-inputs", [1, 4]).tables[0].frame["Wrong"].tolist() == [1, 3]


def test_table_1_sets_lees_cells_beside_ours():
    (row,) = partial_report("table-1", [4]).tables[0].frame.to_dict("records")
    assert (row["Units"], row["Method"], row["Lee's, %"], row["Lee's"]) == (
        3,
        "Flat",
        27.5,
        "40, 50; 5, 105",
    )
    counts = [
        int(each) for each in row["Group 1 fitted as 1, 2; group 2"].replace(";", ",").split(",")
    ]
    assert (sum(counts), (counts[1] + counts[2]) / 2) == (200, row["Error, %"])
    assert 25 <= row["Error, %"] <= 35
    assert 0 < row["Monte Carlo error"] < 1


def test_the_robot_arm_study_scores_the_test_rows():
    found = partial_report("robot-arm", [1], max_iterations=16)
    assert 0.0046 < found.tables[0].frame["Squared error"].item() < 0.0059  # noise makes 0.005


@pytest.mark.parametrize("name", REPRODUCTIONS)
def test_every_study_reports_before_any_job_is_done_and_on_a_failed_one(name):
    plan = REPRODUCTIONS[name].plan(Effort(repeats=2))
    found = plan.report(BatchResults(len(plan.jobs), {}, {plan.jobs[0].key: "It broke."}))
    assert "It broke." in found.warnings[0]
    assert ("stand-in" in found.title) == (name in ("concrete", "foliage"))

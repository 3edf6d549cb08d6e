"""From awkward files to the right numbers, with the notes that a user needs."""

import json
import warnings

import arviz
import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats

import priorscope
from support.tables import INPUTS


@pytest.fixture
def fitted(command, monkeypatch):
    monkeypatch.chdir(INPUTS)

    def run(line):
        code, out, errors = command("fit", *line.split(), "--json")
        assert code == 0, errors
        report = json.loads(out)
        assert all(note in errors for note in report["notes"])
        return report, next(iter(report["predictions"].values()), None)

    return run


@pytest.mark.parametrize(
    ("line", "truth"),
    [
        ("rent_de.csv --prior gp --predict rent_de_new.csv", [1.5, 3.5]),
        ("line.csv --prior gp --predict line_scenarios.csv", [0, 10, 20]),
        ("code999.csv --prior gp --missing=-999 --predict wave_new.csv", [3, 9]),
        (
            "outlier.csv --prior gp --residual t --target-scale robust --predict wave_new.csv",
            [1, -0.97],
        ),
        ("dates.csv --inputs day --prior gp --predict dates_new.csv", [1.9]),
    ],
)
def test_the_truth_lies_in_a_narrow_band(fitted, line, truth):
    _, band = fitted(f"{line} --level 0.999")
    assert (np.array(band["lower"]) < truth).all()
    assert (np.array(band["upper"]) > truth).all()
    assert np.subtract(band["upper"], band["lower"]).max() < 0.25 * np.abs(truth).max() + 0.2


def test_level_and_noise_agree_with_the_library(fitted, command):
    report, band = fitted("line.csv --prior gp --predict wave_new.csv --level 0.5 --noise")
    result = priorscope.fit("line.csv", prior="gp")
    expected = result.predict("wave_new.csv", level=0.5, noise=True)["y"]
    assert (report["level"], report["noise"], band) == (0.5, True, expected.to_dict("list"))
    assert (expected["upper"] > result.predict("wave_new.csv", level=0.5)["y", "upper"]).all()
    assert "from 0.01 to 0.9999" in command("fit", "line.csv", "--level", 95)[2]
    assert "--noise is for a regression" in command("fit", "iris", "--noise")[2]


def test_a_regressions_prior_gives_its_median(tmp_path):
    result = priorscope.fit(INPUTS / "line.csv", prior="ard", data_weight=0)
    result.save(tmp_path / "run.nc", predict={"x": [1.5]})
    with pytest.warns(priorscope.PriorscopeWarning, match="the prior's median"):
        middle = result.predict({"x": [1.5]})["y", "mean"].item()
    draws = arviz.from_netcdf(tmp_path / "run.nc").predictions["prediction"]
    assert middle == pytest.approx(np.median(draws))


def test_notes_on_predictions_are_warned_and_attached():
    result = priorscope.fit(INPUTS / "line.csv", prior="gp", max_iterations=16)
    with pytest.warns(priorscope.PriorscopeWarning) as caught:
        notes = result.predict({"x": [500]}).attrs["notes"]
    assert [str(each.message) for each in caught] == notes
    assert ["Far outside" in notes[0], "not converged" in notes[1]] == [True, True]
    with warnings.catch_warnings(action="error"):
        assert (
            priorscope.fit(INPUTS / "line.csv", prior="gp").predict({"x": [5]}).attrs["notes"] == []
        )


def test_each_hyperparameter_has_its_own_rhat_and_ess(tmp_path, fitted):
    line = f"line.csv --prior ard --max-iterations 128 --out {tmp_path / 'run.nc'}"
    records = fitted(f"{line} --figures {tmp_path} --format svg")[0]["hyperparameters"]
    reported = pd.read_csv(tmp_path / "hyperparameter-summary.csv")["R-hat"]
    assert reported.tolist() == [round(each["rhat"], 3) for each in records]
    table = priorscope.load(tmp_path / "run.nc").hyperparameters()
    assert list(table) == ["median", "lower", "upper", "rhat", "ess", "reliable"]
    assert [each["rhat"] for each in records] == table["rhat"].tolist()
    widths = np.log10(arviz.from_netcdf(tmp_path / "run.nc").posterior["width"].to_numpy())
    np.testing.assert_allclose(table.loc["Widths", "ess"], array_stats.ess(widths, 0, 1))
    np.testing.assert_allclose(table.loc["Widths", "rhat"], array_stats.rhat(widths, 0, 1))


def test_a_saved_run_reads_new_rows_as_its_table_was_read_and_names_no_folder(tmp_path):
    result = priorscope.fit(INPUTS / "rent_de.csv", prior="gp")
    result.save(tmp_path / "run.nc")
    stored = arviz.from_netcdf(tmp_path / "run.nc").posterior.attrs["settings"]
    assert json.loads(stored)["data"]["source"] == "rent_de.csv"
    assert INPUTS.parent.name.encode() + b"/inputs" not in (tmp_path / "run.nc").read_bytes()
    with pytest.warns(priorscope.PriorscopeWarning, match="'1.500' is read as 1500"):
        again = priorscope.load(tmp_path / "run.nc").predict(INPUTS / "rent_de_new.csv")
    pd.testing.assert_frame_equal(again, result.predict({"rent": [1500, 3500]}))


def test_a_file_of_format_2_predicts_what_it_stored():
    path = INPUTS.parent / "run-2-dates.nc"
    stored = arviz.from_netcdf(path)
    assert stored.posterior.attrs["priorscope_format"] == 2
    found = priorscope.load(path).predict(INPUTS / "dates_new.csv")["y", "mean"]
    np.testing.assert_allclose(found, stored.predictions["prediction"].mean(), rtol=1e-6)


def test_a_statement_of_how_far_two_fits_differ_covers_every_row():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(-2, 2, (60, 2)), columns=["idle", "x"])
    table["y"] = 5 * np.sin(2 * table["x"]) + rng.normal(0, 0.3, 60)
    runs = {
        f"{hidden} units": priorscope.fit(
            table, prior="gaussian", hidden=hidden, max_iterations=128
        )
        for hidden in (1, 4)
    }
    small, large = (run.predict(table)["y", "mean"] for run in runs.values())
    gaps = (small - large).abs()
    sentence = next(note for note in priorscope.compare(runs).notes if "curve moves" in note)
    assert f"by up to {gaps.max():.2g} ±" in sentence
    assert f"at row {gaps.argmax() + 1} " in sentence

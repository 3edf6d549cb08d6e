"""Each view's script, run in an empty folder with its own files, gives that view's numbers."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._data import default_model
from priorscope_dashboard._server.notebook import opening_for
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.view_settings import SWEEP_TABS, TABS
from support.scripts import (
    as_table,
    assert_report_repeats,
    assert_same_numbers,
    assert_view_repeats,
    run_script,
)
from support.session import exported, opened, settle, uploaded
from support.tables import INPUTS

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

RNG = np.random.default_rng(0)
ROWS = 40
COSTS = pd.DataFrame(
    {
        "patient_id": np.arange(ROWS),
        "age": RNG.uniform(20, 80, ROWS),
        "dose": RNG.normal(size=ROWS),
        "ward": ["north", "=south", 'east, "old"', "'t Veld"] * (ROWS // 4),
    }
)
COSTS["cost"] = np.exp(COSTS["age"] / 15 + 0.2 * RNG.normal(size=ROWS))
COSTS.loc[5, "dose"] = np.nan
FEW = {"max_iterations": 32, "warmup": 40}
LINE = {"prior": "gaussian", "hidden": 0, **FEW}
STUDIES = {
    "sweep": {"swept": "data_weight", "sweep_values": [0, 0.1, 1], "follow": "age=30 vs age=60"},
    "evidence": {"sizes": [0, 1], "effort": 0.1},
    "paper": {"study": "figure-1"},
}


@pytest.fixture
def page():
    sessions = []

    def open_with(**settings):
        sessions.append(opened(PageSettings().changed(**FEW | settings)))
        settle(sessions[-1])
        return sessions[-1]

    yield open_with
    for session in sessions:
        session.close()


@pytest.fixture(scope="module")
def upload():
    """A table under the default model, which takes the logarithm of this one's target."""
    session = opened(PageSettings().changed(priors=[], **FEW))
    uploaded(session, "costs.csv", COSTS.to_csv(index=False, sep=";", decimal=",").encode())
    model = default_model(session.state.data)
    assert model == {"prior": "moderate-ard", "hidden": 8, "residual": "t", "transform": "log"}
    session.state.change(priors=["moderate-ard"], hidden=8, residuals=["t"], transforms=["log"])
    yield session
    session.close()


def look_at(session, tab, **view):
    session.state.change(tab=tab, **view)
    settle(session)
    if tab in (*SWEEP_TABS, "paper"):
        session.act("launch")
        settle(session)


@pytest.mark.parametrize("tab", [tab for tab in TABS if tab != "predict"])  # which has no script
def test_every_view_of_an_upload_repeats(upload, tab):
    look_at(upload, tab, hidden=0 if tab == "coefficients" else 8, **STUDIES.get(tab, {}))
    files = assert_view_repeats(upload)
    assert set(files) <= {"reproduce.py", "reproduce-data.csv"}  # so its runs were sampled anew


def test_a_script_runs_in_a_process_of_its_own(upload, tmp_path):
    look_at(upload, "effects", layout="columns", maximum_likelihood=True)
    for name, content in exported(upload, "script").items():
        (tmp_path / name).write_bytes(content)
    subprocess.run([sys.executable, "reproduce.py"], cwd=tmp_path, check=True)
    written = {file.name: file.read_bytes() for file in (tmp_path / "reproduced").iterdir()}
    assert_same_numbers(exported(upload, "csv"), written)
    look_at(upload, "fit")  # with maximum likelihood, which any change of rounding would move
    assert_same_numbers(exported(upload, "csv"), written)
    assert written["effects.png"].startswith(b"\x89PNG")


def test_a_script_carries_only_the_columns_in_use_and_no_formula(upload):
    look_at(upload, "data")
    table = as_table(exported(upload, "script")["reproduce-data.csv"])
    assert list(table) == ["age", "dose", "ward", "cost"]
    assert not table["ward"].str.startswith("=").any()


@pytest.mark.parametrize(
    "view",
    [
        {"tab": "fit", "layout": "map", "x_input": "petal_width", "output": "P(species = setosa)"},
        {"tab": "fit", "layout": "overlay", "level": 80, "beyond": 40, "single_draws": True},
        {"tab": "fit", "held": {"petal_width": 0.5}, "edit": "add", "show_warmup": False},
        {"tab": "fit", "before": True},
        {"tab": "checks", "before": True},
        {"tab": "effects", "before": True},
        {"tab": "effects", "follow": "petal_width=1 vs petal_width=2"},
        {"tab": "sensitivity", "follow": "petal_width"},
        {"tab": "units", "draw": 30},
        {"tab": "prior", "trace_at": 5.5},
        {"tab": "diagnostics", "trace_at": 5.5},
        {"tab": "compare", "against": "Flat", "held": {"petal_width": 0.5}, "beyond": 20},
        {"tab": "compare", "cv": "kfold", "folds": 2, "evidence": True, "effort": 0.1},
        {"tab": "sweep", "bounds": [2, 3], "x_input": "petal_width"},
    ],
    ids=lambda view: "-".join([view["tab"], *view][:4]),
)
def test_a_script_has_the_views_settings_every_run_and_the_edits(page, view):
    session = page(inputs=["sepal_length", "petal_width"], priors=["gaussian"], hidden=1, bound=3)
    session.act("pin gaussian")
    session.state.change(priors=["ard", "flat"], left_out=[14], added=[[5, 1, 2]])
    look_at(session, **view)
    assert_view_repeats(session)


@pytest.mark.parametrize(
    "settings",
    [
        {"source": "canvas-curve", "inputs": None, "priors": ["gaussian", "flat"]},
        {"source": "canvas-curve", "inputs": None, "priors": ["gp"], "added": [[1, 2], [4, 3]]},
        {"source": "motorcycle", "inputs": None, "priors": ["mackay", "gp"], "test_share": 0.2},
        {"source": "motorcycle", "inputs": None, "priors": ["gaussian"], "hidden": "inf"},
        {"source": "robot-arm", "inputs": None, "priors": ["ard"], "replicate": 3},
        {"priors": ["gaussian"], "hidden": 2000, "activation": "relu", "tab": "prior"},
        {"priors": ["gaussian"], "prior_widths": [("gaussian", "input_weights", "3")]},
        {"priors": []},
    ],
    ids=["canvas", "points", "others", "infinite", "sample", "wide", "widths", "estimate"],
)
def test_every_kind_of_data_and_model_repeats(page, settings):
    assert_view_repeats(page(**settings))


@pytest.mark.parametrize("tab", ["fit", "effects", "prior", "compare"])
def test_a_run_that_the_clock_stopped_comes_with_its_draws(page, tab):
    options = {"max_seconds": 0.3, "max_iterations": None, "ess": 100_000}
    session = page(priors=["gaussian"], hidden=1, left_out=[14, 132], tab=tab, **options)
    assert "reproduce-run.nc" in assert_view_repeats(session)


def test_a_run_that_was_continued_repeats(page):
    session = page(priors=["gaussian"], hidden=0, max_iterations=None, ess=50, tab="prior")
    session.state.runs.carry_on()
    settle(session)
    assert_view_repeats(session)


def test_a_pasted_table_repeats(page):
    session = page(priors=["gaussian"], hidden=0)
    uploaded(session, "pasted.txt", COSTS.to_csv(index=False, sep="\t").encode())
    look_at(session, "effects")
    assert_view_repeats(session)


def test_a_notebooks_frame_repeats():
    settings, own = opening_for(COSTS, {"priors": ["gaussian"], "hidden": 0, "inputs": None, **FEW})
    session = opened(settings, (), own)
    look_at(session, "checks")
    assert_view_repeats(session)
    session.close()


@pytest.mark.parametrize("tab", ["fit", "hyperparameters", "compare"])
def test_a_saved_run_on_the_page_repeats(page, tab, tmp_path):
    priorscope.fit(COSTS, groups="ward", test_share=0.2, **LINE).save(tmp_path / "run.nc")
    session = page(priors=["ard"], hidden=1)
    session.uploads.receive("run.nc", (tmp_path / "run.nc").read_bytes())
    settle(session)
    look_at(session, tab, priors=["ard"], maximum_likelihood=True)
    assert len(session.state.fits()) == 3
    assert_view_repeats(session)


def test_the_default_model_of_a_frame_is_written_out():
    files = assert_report_repeats(priorscope.fit(COSTS, **FEW).report("sensitivity", "data"))
    (result,) = run_script(files)[0]["results"].values()
    model = result._snapshot.model.settings
    assert (model.prior, model.hidden) == ("moderate-ard", 8)
    assert (model.residual, model.transform) == ("t", "log")


AWKWARD = pd.DataFrame(
    {
        "day": pd.date_range("2024-01-05", periods=ROWS, freq="11D").strftime("%d/%m/%Y"),
        "code": ["01", "1", "NA", "1.0"] * (ROWS // 4),
        "grade": pd.Categorical(["low", "high"] * (ROWS // 2), ["low", "high"], ordered=True),
        "member": RNG.random(ROWS) < 0.5,
        "größe\n=": RNG.normal(size=ROWS) * 1e-9,
        "split": ["train"] * (ROWS - 8) + ["test"] * 8,
        "y": RNG.poisson(3, ROWS),
    }
)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (AWKWARD, {"inputs": ["day", "code", "größe\n="], "categorical": "code", "task": "counts"}),
        (AWKWARD, {"inputs": ["member"], "groups": "grade", "task": "regression", "missing": "0"}),
        (AWKWARD, {"target": "grade", "inputs": ["y", "member"], "categorical": "y"}),
        (INPUTS / "ordered_labels.sav", {}),
        (INPUTS / "ordered_labels.sav", {"reading_rules": 1}),
        (INPUTS / "nominal.sav", {}),
        (INPUTS / "nominal.sav", {"target": "region", "task": "regression"}),
        (INPUTS / "years.dta", {"inputs": "year", "reading_rules": 1}),
    ],
    ids=["dates", "groups", "classes", "order", "first-rules", "nominal", "amounts", "years"],
)
def test_a_script_reads_its_table_as_the_first_reading_did(table, options):
    result = priorscope.fit(table, **LINE, **options)
    assert_report_repeats(result.report("data"))


@pytest.mark.parametrize("file", sorted(INPUTS.parent.glob("run-*.nc")), ids=lambda file: file.stem)
def test_a_released_runs_report_repeats(file):
    assert_report_repeats(priorscope.load(file).report())


@pytest.mark.parametrize(
    "options",
    [
        {"priors": ["gaussian", "ard"], "hidden": [0, 1], "fold_by": "ward", "folds": 2},
        {"cv": "test", "test_share": 0.3, "held": {"dose": 1}},
    ],
    ids=["grid", "defaults"],
)
def test_a_comparison_of_a_frame_repeats(options):
    assert_report_repeats(priorscope.compare(COSTS, **FEW, **options))


def test_results_side_by_side_repeat():
    results = [priorscope.fit(COSTS, **LINE | {"hidden": hidden}) for hidden in (0, 1)]
    assert_report_repeats(priorscope.compare(results))
    maximum = priorscope.fit(COSTS, inference="maximum-likelihood", hidden=0)
    names = "Maximum likelihood", "Gaussian, linear", "Gaussian, 1 unit"
    report = priorscope.report(dict(zip(names, [maximum, *results], strict=True)), "prior")
    assert_report_repeats(report)
    curves = report.tables["fit"].query("mark == 'line'").groupby("series", sort=False)
    assert list(curves.groups) == list(names)
    alone = results[1].report().tables["fit"].query("mark == 'line'")
    np.testing.assert_array_equal(curves.get_group("Gaussian, 1 unit")["y"], alone["y"])


def test_a_report_on_several_runs_names_what_is_wrong():
    result = priorscope.fit(COSTS, **LINE)
    other = priorscope.fit(COSTS, inputs="age", **LINE)
    for results, options, message in [
        ([], {}, "nothing to report"),
        (result, {}, "Give a list of results"),
        ({"a": result, "b": other}, {}, "'b' has other inputs"),
        ([result], {"before_the_data": {"Gaussian": result}}, "data_weight=0"),
    ]:
        with pytest.raises(priorscope.PriorscopeError, match=message):
            priorscope.report(results, **options)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (INPUTS / "tallies.csv", {"target": "outcome", "row_weights": "beetles", **LINE}),
        (INPUTS / "visits.csv", {"exposure": "days", **LINE}),
        (INPUTS / "two_gauges.csv", {"target": ["fine", "coarse"], "shared_sigma": True, **LINE}),
        (COSTS, {"gaps": "fill", **LINE}),
        (COSTS, {"prior": "gp", "covariance": "periodic", "period": {"age": 25}, **FEW}),
    ],
    ids=["weights", "exposure", "shared-sigma", "gaps", "periodic"],
)
def test_a_script_keeps_the_roles_of_columns_and_the_covariance(table, options):
    assert_report_repeats(priorscope.fit(table, **options).report("effects", "checks"))

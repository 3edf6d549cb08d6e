import json
import re
import socket

import numpy as np
import pytest

import priorscope
from priorscope_dashboard._cli import fit as fit_command
from support.tables import INPUTS


@pytest.fixture
def new_rows(tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("note,sepal_length\nshort,4.6\n,7.3\n")
    return path


def test_json_is_one_object_that_agrees_with_the_library(command, new_rows):
    code, out, _ = command(
        "fit", "iris", "--inputs", "sepal_length", "--predict", new_rows, "--json"
    )
    report = json.loads(out)
    assert code == 0
    assert (report["format"], report["rows_used"], report["rows_dropped"]) == (1, 150, 0)
    assert report["converged"] is True
    assert report["rhat"] <= 1.01
    assert report["ess"] >= 400
    assert report["cpu_seconds"] > 0
    expected = priorscope.fit("iris", inputs="sepal_length").predict(new_rows)
    for (name, statistic), column in expected.items():
        assert report["predictions"][name][statistic] == column.tolist()


def test_json_is_printed_when_time_runs_out(command, new_rows):
    arguments = "--inputs", "sepal_length", "--max-seconds", 0.001, "--predict", new_rows
    code, out, _ = command("fit", "iris", *arguments, "--json")
    report = json.loads(out)
    assert (code, report["converged"]) == (0, False)
    assert len(report["predictions"]["setosa"]["mean"]) == 2


def test_the_summary_shows_the_task_and_keeps_labels_as_text(command, tmp_path):
    path = tmp_path / "own.csv"
    rows = [f"{i},{'[red]a' if i % 3 else 'b' + chr(27) + '[2J'}" for i in range(30)]
    path.write_text("\n".join(["x,kind", *rows, ",b"]))
    code, out, _ = command("fit", path, "--hidden", 1, "--bound", 3)
    assert code == 0
    for expected in (
        "classification of kind",
        "30 used",
        "1 dropped",
        "[red]a",
        "b\\x1b[2J",
        "R-hat",
    ):
        assert expected in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.csv"], "neither a file nor a bundled data set"),
        (["iris", "--target", "specie"], "Did you mean 'species'"),
        (["iris", "--bound", "0"], "from 1 to 1,000"),
        (["iris", "--sampler", "nuts"], "Choose from 'tuned'"),
        (["iris", "--predict", "nowhere.csv"], "Cannot read"),
        (["foliage", "--prior", "jeffreys"], "singular"),
    ],
)
def test_mistakes_get_a_message_and_no_output(command, arguments, message):
    code, out, error = command("fit", *arguments, "--json")
    assert (code, out) == (2, "")
    assert message in error


def test_a_missing_input_in_the_rows_to_predict_is_named(command, new_rows):
    code, _, error = command("fit", "iris", "--predict", new_rows)
    assert code == 2
    assert "no column 'sepal_width'" in error


def test_a_busy_port_gets_a_message(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, error = command("serve", "--no-show", "--port", taken.getsockname()[1])
    assert code == 2
    assert "Choose another --port" in error


def test_regression_with_two_targets_is_keyed_by_target(command, tmp_path):
    rows = tmp_path / "angles.csv"
    rows.write_text("x1,x2\n1,1\n")
    options = "--target y1,y2 --prior gaussian --hidden 6 --width input_weights=x1 --max-seconds 1"
    _, out, _ = command("fit", "robot-arm", *options.split(), "--predict", rows, "--json")
    report = json.loads(out)
    assert (report["task"], report["rows_used"], report["rows_held_out"]) == (
        "regression",
        200,
        2000,
    )
    assert list(report["predictions"]) == ["y1", "y2"]
    assert {each["kind"] for each in report["hyperparameters"]} == {"Noise σ"}


def test_the_task_can_be_overridden(command):
    _, out, _ = command("fit", "liver", "--task", "regression", "--max-iterations", 16)
    assert "regression of selector (as asked)" in out
    assert "squared error" in out


def test_a_run_that_cannot_be_written_is_kept_elsewhere(command, tmp_path, monkeypatch):
    (out := tmp_path / "gone").mkdir()
    sample = fit_command._watch
    monkeypatch.setattr(fit_command, "_watch", lambda live: out.rmdir() or sample(live))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    exports = "--out", out / "run.nc", "--figures", tmp_path / "figures", "--format", "svg"
    code, printed, errors = command("fit", "iris", "--max-iterations", 16, *exports, "--json")
    kept = re.search("Saved the run as (.*) instead", errors)[1]
    assert (code, "Cannot write" in errors, json.loads(printed)["rows_used"]) == (1, True, 150)
    assert priorscope.load(kept).rows_used == 150
    assert (tmp_path / "figures" / "fit.svg").exists()


@pytest.mark.parametrize("flag", ["--out", "--figures", "--predict"])
def test_a_name_that_is_too_long_gets_a_message(command, tmp_path, flag):
    code, _, errors = command("fit", "iris", flag, tmp_path / ("n" * 300))
    assert (code, "too long" in errors) == (2, True)


RELEASED_OPTIONS = {
    "serve": "port address no-show",
    "fit": "target inputs task groups no-standardize categorical test-share split-by replicate "
    "separator decimal header skip encoding sheet prior hidden bound independence-limit "
    "integration-points residual width group-dof dof-grid data-weight preset sampler seed ess "
    "max-seconds max-iterations chains warmup step-size path-length persistence window predict "
    "level noise out figures format json",
    "compare": "priors hidden bound residuals cv folds fold-by utility across out format "
    "scheduler json target inputs width preset sampler seed max-seconds",
    "reproduce": "out format scheduler seed max-iterations repeats",
}


@pytest.mark.parametrize("name", RELEASED_OPTIONS)
def test_every_released_option_remains(command, capsys, name):
    with pytest.raises(SystemExit):
        command(name, "--help")
    offered = re.findall(r"--([\w-]+)", capsys.readouterr().out)
    assert set(RELEASED_OPTIONS[name].split()) <= set(offered)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (INPUTS / "tallies.csv", {"target": "outcome", "row_weights": "beetles", "hidden": 0}),
        (INPUTS / "visits.csv", {"exposure": "days", "gaps": "fill", "hidden": 0}),
        (INPUTS / "two_gauges.csv", {"target": "fine,coarse", "hidden": 0}),
        (INPUTS / "visits.csv", {"inference": "maximum-likelihood", "hidden": 0}),
        (INPUTS / "visits.csv", {"task": "regression", "prior": "mackay", "hidden": 1}),
    ],
    ids=["weights", "exposure", "two-targets", "maximum", "mackay"],
)
def test_options_mean_what_they_do_in_the_library(command, data, options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    code, out, _ = command("fit", data, *flags, "--predict", data, "--json")
    assert code == 0
    if "target" in options:
        options = options | {"target": options["target"].split(",")}
    expected = priorscope.fit(data, **options).predict(data)
    for (name, statistic), column in expected.items():
        found = json.loads(out)["predictions"][name][statistic]
        np.testing.assert_array_equal(np.array(found, dtype=float), column)


def test_covariances_are_compared_by_name(command):
    covariances = "--covariance", "matern32,periodic", "--period", "time_ms=40"
    few = "--max-iterations", 32, "--warmup", 20
    code, out, _ = command("compare", "motorcycle", "--priors", "gp", *covariances, *few)
    assert code == 0
    assert "Matérn 3/2" in out
    assert "periodic" in out

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import priorscope


@pytest.fixture(scope="module")
def result():
    return priorscope.fit("iris", inputs=["sepal_length"], prior="jeffreys")


def test_predictions_are_keyed_by_class_and_keep_the_callers_index(result):
    rows = pd.DataFrame({"sepal_length": [4.5, 7.5], "other": ["a", None]}, index=["small", "big"])
    table = result.predict(rows)
    assert table.loc["small", ("setosa", "mean")] > 0.8
    assert table.loc["big", ("virginica", "mean")] > 0.7
    np.testing.assert_allclose(table.xs("mean", axis=1, level=1).sum(axis=1), 1)
    narrow = result.predict(rows, level=0.5)
    assert (narrow["setosa", "upper"] < table["setosa", "upper"]).all()


def test_the_result_reports_on_the_run(result):
    assert (result.converged, result.finished, result.rows_used) == (True, True, 150)
    assert result.rhat <= 1.01
    assert result.ess >= 400
    assert result.cpu_seconds > 0
    assert "Jeffreys" in repr(result)


def test_a_dict_of_columns_can_be_fitted():
    x = np.linspace(0, 1, 40)
    fitted = priorscope.fit({"x": x, "high": x > 0.5}, hidden=1)
    assert fitted.predict({"x": 0.9})["True", "mean"].item() > 0.9


def test_the_handle_steps_resumes_and_extends():
    run = priorscope.start("iris", inputs="sepal_length", paused=True)
    with pytest.raises(priorscope.PriorscopeError, match="no draws yet"):
        run.wait().predict({"sepal_length": [5]})
    run.step(5)
    assert run.wait().iterations == 5
    run.resume()
    first = run.wait()
    run.extend()
    assert run.wait().ess >= 2 * first.ess


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": "jefreys"}, "Did you mean 'jeffreys'"),
        ({"hidden": -1}, "Hidden units must be a whole number from 0 to 10,000, or inf, not -1"),
        ({"hidden": 2.5}, "whole number"),
        ({"bound": float("nan")}, "Truncation bound must be a number from 1 to 1,000"),
        ({"chains": "four"}, "not four"),
        ({"inputs": []}, "at least one column"),
        ({"units": 3}, "no option 'units'"),
        ({"independence_limit": 0.1}, "stays below 0.0625"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(priorscope.PriorscopeError, match=message):
        priorscope.fit("iris", **options)


def test_nothing_else_is_public():
    assert sorted(name for name in dir(priorscope) if name[0] != "_") == priorscope.__all__


def test_the_engine_imports_no_front_end():
    script = """
import importlib, pkgutil, sys, priorscope
for module in pkgutil.walk_packages(priorscope.__path__, "priorscope."):
    importlib.import_module(module.name)
print(sorted({"panel", "bokeh", "holoviews", "priorscope_dashboard"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_result_gives_what_the_command_line_prints(result, capsys):
    rows = result.read({"sepal_length": [4.5, 70]})
    assert "Far outside" in rows.notes[0]
    predictions = result.predict(rows)
    record = result.to_dict(predictions)
    assert record["predictions"]["setosa"]["mean"] == list(predictions["setosa", "mean"])
    assert (record["task"], result.progress) == ("classification", 1)
    result.summary(predictions).print()
    assert f"{predictions['setosa', 'mean'][0]:.3f}" in capsys.readouterr().out

"""Users' own priors, in a program and as a plug-in."""

import json
import math
import multiprocessing
import subprocess
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numba
import numpy as np
import pytest
from scipy import stats

import priorscope
from priorscope import Prior, PriorscopeError
from priorscope_dashboard._session.link import from_query
from support import plain
from support.browser import SCRIPTS
from support.build import evaluated, sepal_model, target_of
from support.session import opened, settle

EXAMPLE = Path(__file__).parents[2] / "examples" / "apart.py"
IRIS = {"inputs": "sepal_length"}
ROWS = {"sepal_length": [4.5, 5.5, 6.2, 7.0, 9.0]}


def gaussian_density(w):
    units, inputs = w.input_weights.shape
    squares = inputs * np.sum(w.input_weights**2) + units * np.sum(w.output_weights**2)
    return -(squares + np.sum(w.hidden_biases**2) + np.sum(w.output_biases**2)) / 8


gaussian_terms = numba.njit(gaussian_density)


def shrinking(sources):
    return stats.norm(0, 2 / math.sqrt(sources))


GAUSSIAN = {
    "input_weights": shrinking,
    "hidden_biases": stats.norm(0, 2),
    "output_weights": shrinking,
    "output_biases": stats.norm(0, 2),
}


@pytest.mark.parametrize("way", [{"distributions": GAUSSIAN}, {"log_density": gaussian_density}])
def test_a_gaussian_prior_written_either_way_reproduces_the_built_in_one(way):
    def summary(prior):
        result = priorscope.fit("iris", prior=prior, ess=3000, **IRIS)
        assert result.converged
        run = result._snapshot
        curves = run.model.predict(run.pooled(), np.array([ROWS["sepal_length"]]).T)
        values = np.concatenate([curves, curves**2])
        return values.mean(axis=-1), values.var(axis=-1) / min(result.ess, 3000)

    (own, own_variance), (usual, variance) = summary(Prior("mine", **way)), summary("gaussian")
    assert (abs(own - usual) < 4.5 * np.sqrt(own_variance + variance)).all()


def with_coupled_units(w):
    return gaussian_terms(w) - np.sum(w.hidden_biases) ** 2


@pytest.mark.parametrize(
    ("function", "has_tables"), [(gaussian_density, 1), (with_coupled_units, 0)]
)
def test_the_gradient_comes_from_tables_only_if_the_weights_are_independent(function, has_tables):
    model = sepal_model(prior=Prior("mine", log_density=function), data_weight=0)
    theta, target = np.random.default_rng(0).normal(size=model.layout.size), target_of(model)
    expected = plain.numerical_gradient(lambda at: evaluated(target, at)[1][0], theta)
    np.testing.assert_allclose(evaluated(target, theta)[2][0], expected, rtol=1e-3, atol=1e-4)
    assert bool(len(target.prior.kernel.slope_tables)) == has_tables


def test_a_prior_that_is_edited_is_not_taken_for_the_earlier_one():
    def spread(width):
        Prior("edited", distributions={"output_biases": stats.norm(0, width)})
        result = priorscope.fit("motorcycle", prior="edited", data_weight=0)
        with pytest.warns(priorscope.PriorscopeWarning):
            band = result.predict({"time_ms": [20]})["acceleration_g"]
        return (band["upper"] - band["lower"]).item()

    assert spread(100) > 10 * spread(1)


def uses_scipy(w):
    return stats.norm.logpdf(w.input_weights).sum()


def misspelt(w):
    return -np.sum(w.input_weight**2)


def logs_of_negatives(w):
    return gaussian_terms(w) + np.sum(np.log(w.output_weights))


def beyond_the_units(w):
    return gaussian_terms(w) - w.hidden_biases[5] ** 2


def leaves_a_slot_free(w):
    return -np.sum(w.input_weights**2) - np.sum(w.hidden_biases**2) - np.sum(w.output_biases**2)


def undefined_in_one_corner(w):
    return math.nan if 0.3 < w.output_biases[0] < 0.31 else gaussian_terms(w)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"log_density": uses_scipy}, r"cannot be compiled.*at line \d+"),
        ({"log_density": misspelt}, "cannot be compiled.*input_weight"),
        ({"log_density": logs_of_negatives}, "returned nan"),
        ({"log_density": beyond_the_units}, "raised IndexError"),
        ({"log_density": leaves_a_slot_free}, "improper.*output_weights"),
        ({"log_density": undefined_in_one_corner}, "(?i)returned NaN"),
        ({"log_density": "x"}, "must be a function"),
        ({"distributions": {"input_weights": stats.poisson(3)}}, "one continuous distribution"),
        ({"distributions": {"input_weights": stats.norm(0, -1)}}, "check its parameters"),
        ({"distributions": {"inputs": stats.norm()}}, "input_weights"),
        ({}, "either distributions or a log_density"),
        ({"name": "flat", "distributions": {}}, "built-in"),
        ({"name": "My prior", "distributions": {}}, "cannot name a prior"),
    ],
)
def test_a_faulty_prior_names_its_fault(options, message):
    with pytest.raises(PriorscopeError, match=message):
        priorscope.fit("iris", prior=Prior(**{"name": "faulty"} | options), ess=4000, **IRIS)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import priorscope\n\n1 / 0\n", "'mine.py', at line 3. ZeroDivisionError"),
        ("x = 1\n", "defines no prior"),
        ("def (\n", "SyntaxError"),
        (None, "No such file"),
    ],
)
def test_a_faulty_plug_in_names_its_fault(command, tmp_path, code, message):
    if code:
        (tmp_path / "mine.py").write_text(code)
    status, _, errors = command("fit", "iris", "--plugin", tmp_path / "mine.py")
    assert status == 2 and message in errors and "Traceback" not in errors


def test_a_saved_run_reopens_and_predicts_without_its_plug_in(tmp_path):
    (plugin := tmp_path / "far.py").write_text(EXAMPLE.read_text().replace('"apart"', '"far"'))
    (rows := tmp_path / "rows.csv").write_text("sepal_length\n5\n7\n")
    options = "--inputs", "sepal_length", "--predict", rows, "--out", tmp_path / "run.nc", "--json"
    arguments = SCRIPTS / "priorscope", "fit", "iris", "--plugin", plugin, "--prior", "far"
    printed = json.loads(subprocess.check_output([*arguments, *options]))
    result = priorscope.load(tmp_path / "run.nc")
    assert result.predict(rows)["setosa"].to_dict("list") == printed["predictions"]["setosa"]
    assert repr(result).startswith("<far on")
    with pytest.raises(PriorscopeError, match="not defined here"):
        result.plot("prior")


def test_a_prior_goes_along_to_other_processes():
    priorscope.load_plugin(EXAMPLE)
    priors = ["apart", Prior("sent", distributions={"output_weights": lambda n: stats.t(5)})]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        ranked = priorscope.compare("iris", priors=priors, executor=pool, **IRIS)
    assert list(ranked.models.index) == ["apart", "sent"]
    assert ranked.models.equals(priorscope.compare("iris", priors=priors, **IRIS).models)


def test_a_link_can_name_a_prior_but_never_load_one():
    settings, notices, *_ = from_query(f"?v=1&priors=gaussian&plugin={EXAMPLE}")
    assert settings.priors == ("gaussian",) and "plugin" in " ".join(notices)
    session = opened(*from_query("?v=1&priors=gaussian,elsewhere_0123abcd"))
    *_, known, unknown = settle(session).values()
    assert known.snapshot.converged and "not defined here" in unknown.problem
    session.close()

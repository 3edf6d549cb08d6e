"""The model that a table gets when no prior is named, in the library and everywhere else."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._api import recipe
from priorscope._settings import ModelSettings
from priorscope_dashboard._server.notebook import opening_for
from priorscope_dashboard._session.link import from_query, to_query
from priorscope_dashboard._session.settings import PageSettings
from support.session import opened, uploaded
from support.waiting import eventually

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
FEW = {"warmup": 20, "max_iterations": 16}
X = np.linspace(0, 4, 120)
NOISE = np.random.default_rng(0).normal(size=len(X))
TARGETS = {
    "even": 5 + np.sin(X) + 0.2 * NOISE,
    "proportional": np.exp(X + 0.4 * NOISE),
    "skewed_and_negative": np.exp(X + 0.4 * NOISE) - 2,
    "mostly_zero": np.maximum(0, X - 2.6 + 0.3 * NOISE),
    "kind": np.where(X + NOISE > 2, "high", "low"),
}
TABLE = pd.DataFrame({"x": X} | TARGETS)


def model_for(target, **options):
    return recipe(TABLE, {"target": target, "inputs": "x"} | options)[1].essential()


@pytest.mark.parametrize(
    ("target", "residual", "transform"),
    [
        ("even", "t", "none"),
        ("proportional", "t", "log"),
        ("skewed_and_negative", "t", "none"),
        ("mostly_zero", "normal", "none"),
        ("kind", "normal", "none"),
    ],
)
def test_the_residuals_and_the_transform_suit_the_target(target, residual, transform):
    expected = ModelSettings("moderate-ard", hidden=8, residual=residual, transform=transform)
    assert model_for(target) == expected.essential()


def test_what_is_named_is_kept():
    model = model_for("proportional", hidden=3, residual="normal", transform="none")
    assert model == ModelSettings("moderate-ard", hidden=3).essential()


@pytest.mark.parametrize(
    ("options", "prior"),
    [({"bound": 5}, "flat"), ({"prior": "ard"}, "ard"), ({"prior": "flat"}, "flat")],
)
def test_a_prior_or_a_bound_turns_the_default_off(options, prior):
    model = model_for("proportional", **options)
    assert (model.prior, model.hidden, model.residual, model.transform) == (
        prior,
        2,
        "normal",
        "none",
    )


def test_a_slipped_digit_does_not_bend_the_curve_and_is_named():
    result = priorscope.fit(INPUTS / "slipped_digit.csv")
    band = result.predict({"x": [0.5, 3]})["y"]
    assert result.converged
    assert ((band["lower"] < [12.6, 7.0]) & (band["upper"] > [12.6, 7.0])).all()
    assert (band["upper"] - band["lower"]).max() < 1
    wild_line = pd.read_csv(INPUTS / "slipped_digit.csv")["y"].idxmax() + 2
    assert any(f"line {wild_line}" in note for note in result.notes)


@pytest.mark.long
@pytest.mark.parametrize("column", ["x", "even"])
def test_one_wild_value_in_any_column_moves_the_curve_by_less_than_its_band(column):
    clean = TABLE[["x", "even"]]
    slipped = clean.copy()
    slipped.loc[60, column] *= 1000
    at = {"x": [0.5, 1.5, 2, 2.5, 3.5]}
    band = priorscope.fit(clean).predict(at)["even"]
    curve = priorscope.fit(slipped).predict(at)["even"]["mean"]
    assert ((band["lower"] < curve) & (curve < band["upper"])).all()


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("even", "typical even"),
        ("proportional", "estimates the median"),
        ("mostly_zero", "the mean mostly_zero"),
        ("kind", "probability of each class"),
    ],
)
def test_the_output_says_what_the_curve_estimates(target, words):
    result = priorscope.fit(TABLE, target=target, inputs="x", **FEW)
    assert words in result.summary().tables["facts"].to_string()
    assert words in result.to_dict()["curve"]


def test_the_line_of_a_logarithmic_fit_lies_inside_its_band():
    options = {"transform": "log", "prior": "flat", "hidden": 3, "max_iterations": 512}
    result = priorscope.fit(INPUTS / "costs.csv", **options)
    band = result.predict(INPUTS / "costs_new.csv")["cost"]
    assert ((band["lower"] <= band["mean"]) & (band["mean"] <= band["upper"])).all()


def test_a_rate_lies_inside_its_band_far_from_the_data():
    counts = np.random.default_rng(0).poisson(np.exp(np.sin(X)))
    options = {"task": "counts", "prior": "flat", "hidden": 3, "max_iterations": 512}
    band = priorscope.fit({"x": X, "n": counts}, **options).predict({"x": [-3, 2, 9]})["n"]
    assert ((band["lower"] <= band["mean"]) & (band["mean"] <= band["upper"])).all()


def test_counts_beyond_the_bound_are_refused_and_the_default_model_reaches_them():
    options = {"task": "counts", "prior": "flat", "hidden": 0}
    with pytest.raises(priorscope.PriorscopeError, match="Raise the bound to 44 or more"):
        priorscope.fit(INPUTS / "large_counts.csv", **options)
    priorscope.start(INPUTS / "large_counts.csv", **options, bound=44, paused=True).cancel()
    result = priorscope.fit(INPUTS / "large_counts.csv", task="counts")
    assert result.predict({"x": [0]})["reads"]["mean"][0] == pytest.approx(3e9, rel=0.01)


def test_the_command_line_and_a_saved_run_have_the_librarys_model(command, tmp_path):
    table = TABLE[["x", "proportional"]]
    table.to_csv(tmp_path / "table.csv", index=False)
    few = ["--warmup", 20, "--max-iterations", 16]
    _, printed, _ = command(
        "fit", tmp_path / "table.csv", *few, "--json", "--out", tmp_path / "run.nc"
    )
    result = priorscope.fit(tmp_path / "table.csv", **FEW)
    reopened = priorscope.load(tmp_path / "run.nc")
    assert json.loads(printed)["hyperparameters"] == result.to_dict()["hyperparameters"]
    assert reopened._snapshot.model.settings == result._snapshot.model.settings
    pd.testing.assert_frame_equal(reopened.predict(table[:3]), result.predict(table[:3]))


def test_the_estimators_have_the_librarys_model():
    estimators = pytest.importorskip("priorscope.estimators")
    regressor = estimators.PriorscopeRegressor(options=FEW).fit(TABLE[["x"]], TABLE["proportional"])
    assert regressor.result_._snapshot.model.settings.essential() == model_for("proportional")


CONTENT = TABLE.to_csv(index=False).encode()


def test_an_upload_gets_it_and_it_follows_the_target_until_something_else_is_ticked():
    session = opened(PageSettings())
    uploaded(session, "own.csv", CONTENT, target=["even"], inputs=["x"])
    assert session.state.models == [model_for("even")]
    assert "default model" in session.state.notice
    for target in "proportional", "mostly_zero":
        session.poll()
        session.uploads.draft.change(target=[target])
        eventually(lambda: session.poll() or not session.uploads.is_busy)
        session.act("accept")
        assert session.state.models == [model_for(target)]
    session.state.change(residuals=["varying"])
    session.state.change(target=["even"])
    assert [model.residual for model in session.state.models] == ["varying"]
    session.close()


def test_an_upload_keeps_the_priors_that_were_ticked_for_it():
    session = opened(PageSettings().changed(priors=["gaussian"], hidden=1))
    uploaded(session, "own.csv", CONTENT, target=["even"], inputs=["x"])
    assert session.state.models == [ModelSettings("gaussian", hidden=1).essential()]
    session.close()


def test_a_link_to_an_upload_keeps_its_model():
    session = opened(*from_query("v=1&source=upload:own.csv&target=even&inputs=x"))
    uploaded(session, "own.csv", CONTENT)
    assert [model.prior for model in session.state.models] == ["flat", "jeffreys"]
    session.close()


def test_a_reload_keeps_it():
    session = opened(PageSettings())
    uploaded(session, "own.csv", CONTENT, target=["proportional"], inputs=["x"])
    settings = from_query(to_query(session.state.settings))[0]
    assert settings.models(session.state.data) == [model_for("proportional")]
    session.close()


@pytest.mark.parametrize(
    ("given", "models"),
    [
        ({}, [("moderate-ard", 8)]),
        ({"hidden": 3}, [("moderate-ard", 3)]),
        ({"bound": 5}, [("flat", 2), ("jeffreys", 2)]),
    ],
)
def test_a_notebooks_page_gets_it(given, models):
    settings, _ = opening_for(TABLE[["x", "even"]], given)
    assert [(prior, settings.model.hidden) for prior in settings.priors] == models

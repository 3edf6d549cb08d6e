"""Depth where it meets the rest: questions, saved runs, scripts, users' priors and refusals."""

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._plots.depth import depth_chart
from priorscope._plots.view import VIEWS
from priorscope.estimators import PriorscopeRegressor
from support.scripts import assert_view_repeats
from support.session import exported, settle

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

X = np.linspace(0, 1, 30)
TABLE = {"x": X, "z": np.cos(9 * X), "y": X**2 + 0.1 * np.random.default_rng(0).normal(size=30)}
DEEP = {"hidden": 3, "layers": 3, "max_iterations": 32, "warmup": 40}


@pytest.fixture(scope="module", params=["tuned", "microcanonical"])
def result(request):
    return priorscope.fit(TABLE, sampler=request.param, beliefs=["increasing in x"], **DEEP)


def test_a_saved_run_keeps_every_layer(result, tmp_path):
    result.save(tmp_path / "run.nc")
    loaded = priorscope.load(tmp_path / "run.nc")
    pd.testing.assert_frame_equal(loaded.predict(TABLE), result.predict(TABLE))
    assert "hidden weights of layer 3" in loaded.hyperparameters().loc["Widths"].index


def test_questions_find_the_input_that_matters(result):
    assert result.importance().index[0] == "x"
    assert result.contrast("x=1", "x=0")["y", "mean"].item() == pytest.approx(1, abs=0.3)
    assert "wide-prior" not in result.checks().flags
    assert result.sensitivity().attrs["sentence"]


def test_every_view_of_a_deep_network_is_drawn_and_its_script_repeats_it(browser):
    session = browser.open("source=ripley&priors=ard&hidden=3&layers=2&max_iterations=32&warmup=40")
    for tab in "prior", "units":
        session.state.change(tab=tab, maximum_likelihood=False)
        settle(session)
        words = "after 2 layers" if tab == "prior" else "in the last layer"
        assert words.encode() in b"".join(exported(session, "svg").values())
        assert_view_repeats(session)
    for view in VIEWS.values():
        assert view.make(session.state.fits(), session.state.context)


def test_a_narrow_network_is_judged_by_its_own_draws_and_not_by_the_wide_theory(browser):
    session = browser.open("priors=flat&layers=4&tab=prior&max_iterations=16&warmup=16")
    edge = depth_chart([settle(session)["flat"]], session.state.context).plots[0]
    assert float(edge.title.split()[4]) > 1 and "flatter" in edge.subtitle


def test_a_comparison_of_depths_takes_the_default_prior():
    compared = priorscope.compare(TABLE, layers=[1, 2], max_iterations=16, warmup=16).models
    assert compared[["prior", "hidden"]].to_numpy().tolist() == [["moderate-ard", 8]] * 2


def test_maximum_likelihood_keeps_its_two_units_in_a_comparison_of_depths():
    options = {"inference": "maximum-likelihood", "cv": "kfold", "folds": 2}
    assert priorscope.compare(TABLE, layers=[1, 2], **options).models["hidden"].tolist() == [2, 2]


def test_a_reopened_run_lends_the_page_its_whole_model(browser, tmp_path):
    scaled = priorscope.fit(TABLE, widths={"output_weights": "x3:2"}, **DEEP)
    scaled.save(tmp_path / "run.nc")
    session = browser.open('priors=&prior_widths=[["gaussian","output_weights","x5"]]')
    browser.upload(session, "run.nc", (tmp_path / "run.nc").read_bytes(), accept=False)
    session.state.change(priors=("moderate-ard",))
    assert session.state.models == [scaled._snapshot.model.settings.essential()]
    assert session.state.settings.width("gaussian", "output_weights") == "x5"


def first_layer_only(w):
    squares = (w.input_weights**2).sum() + (w.hidden_biases**2).sum()
    return -(squares + (w.output_weights**2).sum() + (w.output_biases**2).sum())


def test_a_log_density_that_leaves_out_the_later_layers_is_refused():
    with pytest.raises(priorscope.PriorscopeError, match="hidden_weights"):
        priorscope.fit(
            TABLE, prior=priorscope.Prior("shallow", log_density=first_layer_only), **DEEP
        )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"prior": "jeffreys"}, "one hidden layer"),
        ({"layers": 7}, "from 1 to 6"),
        ({"hidden": 100, "prior": "ard"}, "4,000 weights"),
    ],
)
def test_refusals_name_the_cause(options, cause):
    with pytest.raises(priorscope.PriorscopeError, match=cause):
        priorscope.fit(TABLE, **DEEP | options)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_estimator_takes_the_presets_size_unless_it_has_its_own():
    def size(**parameters):
        options = {"preset": "prediction", "warmup": 8, "path_length": 8}
        model = PriorscopeRegressor(options=options, max_iterations=16, **parameters)
        settings = model.fit(X[:, None], TABLE["y"]).result_._snapshot.model.settings
        return settings.hidden, settings.layers

    assert (size(), size(hidden=4)) == ((16, 3), (4, 3))

"""The further priors and models on real tables, in comparisons, in links and in saved runs."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp

import priorscope
from priorscope_dashboard._session.link import from_query, to_query
from support.scripts import run_script
from support.session import exported, opened, settle

RNG = np.random.default_rng(0)
X = np.linspace(0, 3, 40)
GROWTH = pd.DataFrame({"x": X, "y": np.exp(X + RNG.normal(0, 0.5, 40))})
TABLES = {
    "numbers": GROWTH,
    "classes": GROWTH.assign(y=np.where(GROWTH["y"] > 4, "high", "low")),
    "counts": GROWTH.assign(y=GROWTH["y"].round()),
}
MODELS = [
    ("numbers", {"prior": "student-t", "weight_dof": 1.5, "activation": "relu"}),
    ("classes", {"prior": "horseshoe", "data_weight": 3}),
    ("numbers", {"prior": "muller-rios-insua", "transform": "log"}),
    ("numbers", {"prior": "mackay"}),
    ("classes", {"prior": "jeffreys", "hidden": 0}),
    ("numbers", {"prior": "gaussian", "hidden": "inf"}),
    ("classes", {"prior": "gp"}),
    ("counts", {"prior": "ard", "task": "counts", "residual": "negative-binomial"}),
    ("numbers", {"prior": "gaussian", "hidden": 300, "data_weight": 0}),
]


@pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")
@pytest.mark.parametrize(("kind", "options"), MODELS, ids=str)
def test_a_run_is_saved_reported_and_repeated_by_its_script(tmp_path, monkeypatch, kind, options):
    monkeypatch.chdir(tmp_path)
    TABLES[kind].to_csv("table.csv", index=False)
    result = priorscope.fit("table.csv", warmup=40, max_iterations=32, **options)
    result.save("run.nc")
    reopened, expected = priorscope.load("run.nc"), result.predict(GROWTH)
    pd.testing.assert_frame_equal(reopened.predict(GROWTH), expected, check_exact=True)
    assert json.loads(json.dumps(reopened.to_dict(), allow_nan=False)) == result.to_dict()
    report = result.report()
    assert np.isfinite(report.tables["fit"]["x"]).all()
    names, _ = run_script(report._make_script().files())
    (again,) = names["results"].values()
    assert again._snapshot.model.settings == result._snapshot.model.settings


def test_the_logarithm_is_ranked_in_the_datas_own_units():
    ranked = priorscope.compare(GROWTH, priors="gaussian", hidden=0, transform=["none", "log"])
    assert ranked.winner == "Gaussian, log target"

    result = priorscope.fit(GROWTH, prior="gaussian", hidden=0, transform="log", test_share=0.25)
    run, scored = result._snapshot, priorscope.compare({"log": result}, cv="test")
    rows, draws = run.model.data.test, run.thinned(4096).reshape(-1, run.draws.shape[-1])
    medians = run.model.predict(draws, rows.inputs)[:, 0]
    sigmas = run.model.variables["log₁₀ σ: log y"].values(draws)
    densities = stats.lognorm(sigmas, scale=medians).logpdf(rows.outputs)
    expected = logsumexp(densities, axis=1) - np.log(len(draws))
    np.testing.assert_allclose(scored.pointwise("log")["log-density"], expected)
    with pytest.warns(priorscope.PriorscopeWarning, match="median"):
        assert (result.predict({"x": [-5, 0]}, noise=True)["y", "lower"] > 0).all()


def test_overdispersed_counts_prefer_the_negative_binomial():
    rng, x = np.random.default_rng(1), np.linspace(0, 2, 150)
    table = {"x": x, "y": rng.negative_binomial(4, 4 / (4 + np.exp(2 + x)))}
    options = {"task": "counts", "hidden": 0}
    both = ["normal", "negative-binomial"]
    ranked = priorscope.compare(table, priors="gaussian", residuals=both, **options)
    assert ranked.winner == "Gaussian, negative binomial"
    result = priorscope.fit(table, prior="gaussian", residual=both[1], **options)
    found = result.hyperparameters(level=0.999).iloc[-1]
    assert found["lower"] < 4**-0.5 < found["upper"] < 2 * found["lower"]


def test_the_horseshoe_switches_off_the_robot_arms_noise_inputs():
    options = {"hidden": 8, "standardize": False, "max_iterations": 512}
    result = priorscope.fit("robot-arm-6", prior="horseshoe", **options)
    relevance = result.hyperparameters().loc["Input relevance", "median"]
    assert relevance[["x5", "x6"]].max() < relevance[["x1", "x2"]].min() / 30


def test_the_process_classifies_ripley_nearly_as_well_as_bayes_rule():
    """That rule's error is 8%, and 1,000 test rows add an error of one point."""
    result = priorscope.fit("ripley", prior="gp", warmup=60, max_iterations=32)
    assert priorscope.compare([result], cv="test").models["error_rate"].item() < 0.11


def test_a_sweep_starts_from_the_linear_model_and_ends_at_the_limit(command):
    options = "--inputs", "sepal_length", "--priors", "gaussian,muller-rios-insua", "--json"
    _, out, _ = command("compare", "iris", "--hidden", "0,1,inf", *options)
    models = json.loads(out)["models"]
    assert [each["hidden"] for each in models] == [0, 1, "inf"] * 2
    assert [each["error"] is None for each in models] == [True] * 3 + [False, True, False]
    assert "linear" in models[0]["name"] and "there are none" in models[3]["error"]


def test_a_link_holds_them_and_the_page_adds_a_linear_baseline():
    query = (
        "?v=1&source=motorcycle&priors=gaussian,student-t&hidden=inf&activation=relu&weight_dof=1"
    )
    session = opened(*from_query(query))
    fits = settle(session)
    assert fits["gaussian"].snapshot.converged and "Gaussian prior" in fits["student-t"].problem
    session.act("baseline")
    session.state.change(tab="compare")
    assert settle(session)["pin-1"].settings.hidden == 0
    assert from_query(to_query(session.state.settings))[0] == session.state.settings
    ranking = next(text for name, text in exported(session, "csv").items() if "ranking" in name)
    assert ranking.index(b"infinitely wide") < ranking.index(b"linear")
    session.close()


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("classes", {"prior": "jeffreys", "activation": "relu"}, "can be rescaled"),
        ("classes", {"prior": "reference", "activation": "relu"}, "can be rescaled"),
        ("classes", {"prior": "muller-rios-insua", "hidden": 0}, "there are none"),
        ("classes", {"prior": "ard", "hidden": "inf"}, "Use the Gaussian prior"),
        ("classes", {"prior": "gaussian", "hidden": 101}, "at most 100 hidden units"),
        ("classes", {"prior": "gaussian", "transform": "log"}, "cannot be transformed"),
        ("classes", {"data_weight": 11}, "from 0 to 10"),
        ("counts", {"task": "regression", "prior": "ard", "transform": "log"}, "is 0 in row"),
        ("numbers", {"prior": "ard", "residual": "negative-binomial"}, "is for counts"),
        ("numbers", {"prior": "mackay", "residual": "t"}, "only the default residual"),
        (
            "numbers",
            {"prior": "gaussian", "hidden": "inf", "widths": {"output_weights": "2"}},
            "Begin their scale with x",
        ),
    ],
)
def test_what_makes_no_sense_says_why(kind, options, message):
    table = TABLES[kind].assign(y=TABLES[kind]["y"] - 1) if kind == "counts" else TABLES[kind]
    with pytest.raises(priorscope.PriorscopeError, match=message):
        priorscope.fit(table, **options)

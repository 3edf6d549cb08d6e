"""Whole runs of the two, against importance sampling from the prior in plain NumPy."""

import json

import arviz
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import priorscope

X = np.array([-1.0, -0.3, 0.2, 0.8, 1.5])
COUNTS = np.array([0, 1, 1, 4, 2])
TINY = {"hidden": 1, "standardize": False, "ess": 3000}


@pytest.mark.parametrize("prior", ["laplace", "flat"])
def test_counts_match_importance_sampling_from_the_prior(prior):
    rng, size = np.random.default_rng(0), 400_000
    if prior == "laplace":
        biases, weights = rng.normal(0, 2, (2, size, 1)), rng.laplace(0, 2**0.5, (2, size, 1))
        unit = np.tanh(biases[0] + weights[0] * X)
    else:
        biases, weights = rng.uniform(-3, 3, (2, 2, size, 1))
        unit = expit(biases[0] + weights[0] * X)
    rates = np.exp(biases[1] + weights[1] * unit)
    shares = stats.poisson.pmf(COUNTS, rates).prod(axis=1)
    shares /= shares.sum()
    expected = shares @ rates
    error = np.sqrt(shares**2 @ (rates - expected) ** 2)
    run = priorscope.fit({"x": X, "y": COUNTS}, task="counts", prior=prior, bound=3, **TINY)
    draws = run._snapshot.model.predict(run._snapshot.pooled(), X[:, None]).reshape(5, 4, -1)
    own_error = draws.std(axis=(1, 2)) / np.sqrt(run.ess)
    assert run.converged
    assert (abs(draws.mean(axis=(1, 2)) - expected) < 4 * np.hypot(error, own_error)).all()


def test_exact_draws_of_the_laplace_prior():
    run = priorscope.fit("motorcycle", prior="laplace", hidden=4, data_weight=0, ess=4000)._snapshot
    for name, law in {
        "β: unit 1 → acceleration_g": stats.laplace(0, 2**-0.5),
        "γ: time_ms → unit 2": stats.laplace(0, 2**0.5),
        "γ: bias → unit 2": stats.norm(0, 2),
    }.items():
        values = run.model.variables[name].values(run.pooled())
        assert stats.kstest(values, law.cdf).pvalue > 1e-4


@pytest.fixture(scope="module", params=[3, 2000], ids=["rare", "common"])
def events(request):
    rng = np.random.default_rng(1)
    x = rng.uniform(-2, 2, 120)
    rate = request.param * np.exp(np.tanh(2 * x))
    return pd.DataFrame({"x": x, "y": rng.poisson(rate)}), rate


def test_a_known_rate_is_recovered_and_new_counts_fall_in_their_band(events):
    table, rate = events
    result = priorscope.fit(table, task="counts", prior="laplace", hidden=1)
    band, new = (result.predict(table, level=0.999, noise=each)["y"] for each in (False, True))
    assert result.converged
    assert ((band["lower"] < rate) & (rate < band["upper"])).all()
    assert (band["upper"] - band["lower"] < 3 * np.sqrt(rate)).all()
    assert ((new["lower"] <= table["y"]) & (table["y"] <= new["upper"])).all()
    assert (new["upper"] - new["lower"] > 4 * np.sqrt(rate)).all()


def test_counts_on_the_command_line_in_a_comparison_and_in_a_saved_run(command, tmp_path):
    rng, path, saved = np.random.default_rng(2), tmp_path / "events.csv", tmp_path / "run.nc"
    x = rng.uniform(-2, 2, 60)
    pd.DataFrame({"x": x, "y": rng.poisson(np.exp(1 + x / 2))}).to_csv(path, index=False)
    options = path, "--task", "counts", "--hidden", 1, "--json"
    fitted = json.loads(
        command("fit", *options, "--prior", "laplace", "--predict", path, "--out", saved)[1]
    )
    again = priorscope.load(saved).predict(path)["y"]
    assert (fitted["task"], fitted["predictions"]["y"]) == ("counts", again.to_dict("list"))
    ranked = json.loads(command("compare", *options, "--priors", "laplace,gaussian")[1])
    assert ranked["ruling"] == "no-difference"
    loo = arviz.loo(arviz.from_netcdf(saved))
    assert ranked["models"][0]["elpd"] == pytest.approx(
        loo.elpd_loo if hasattr(loo, "elpd_loo") else loo.elpd, abs=0.1
    )


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([0, 1, 2.5, 3], {}, "whole numbers from 0 to 1e15, but row 3 has 2.5"),
        ([0, -1, 2, 3], {}, "row 2 has -1"),
        ([0, 1, 2, 3], {"added": [[1, 0.5]]}, "needs whole numbers"),
        ([0, 1, 2, 3], {"prior": "gp"}, "numbers and classes. For counts, use ARD"),
        ([0, 1, 2, 3], {"prior": "reference"}, "for classes only"),
        ([0, 1, 2, 3], {"prior": "ard", "residual": "t"}, "Counts have no residuals"),
        ([0, 1, 2, 3], {"prior": "laplace", "widths": {"input_weights": "1:2"}}, "leave out ν"),
    ],
)
def test_what_makes_no_sense_says_why(y, options, message):
    with pytest.raises(priorscope.PriorscopeError, match=message):
        priorscope.fit({"x": [1.0, 2, 3, 5], "y": y}, task="counts", **options)

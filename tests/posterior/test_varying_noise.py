"""Noise that depends on the inputs, through the public interface."""

import numpy as np
import pytest

import priorscope

pytestmark = pytest.mark.long
OPTIONS = {"prior": "ard", "hidden": 8}


@pytest.fixture(scope="module")
def motorcycle():
    return priorscope.fit("motorcycle", **OPTIONS, residual="varying")


def widths(result, rows):
    band = result.predict(rows, noise=True).droplevel(0, axis=1)
    return (band["upper"] - band["lower"]).to_numpy()


def test_the_motorcycles_band_is_narrow_before_the_impact(motorcycle):
    before, after = widths(motorcycle, {"time_ms": [8, 30]})
    assert motorcycle.converged
    assert before < 15 < 80 < after  # the data's ranges there are about 5 and 90


def test_it_beats_one_level_of_noise_there(motorcycle):
    level = priorscope.fit("motorcycle", **OPTIONS)
    scores = priorscope.compare({"varying": motorcycle, "level": level}).models["elpd"]
    assert scores["varying"] > scores["level"] + 20


def test_it_recovers_a_known_sigma():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (600, 2))
    y = 100 * (x[:, 1] + np.exp(0.7 * x[:, 0]) * rng.normal(0, 0.2, 600))
    result = priorscope.fit({"a": x[:, 0], "b": x[:, 1], "y": y}, prior="ard", residual="varying")
    places = np.array([-1.5, 0, 1.5])
    found = widths(result, {"a": places, "b": [0, 0, 0]}) / 3.92
    # Each σ rests on about a quarter of the rows.
    assert abs(np.log(found / (20 * np.exp(0.7 * places)))).max() < 4 / np.sqrt(2 * 150)


def test_rows_add_up_to_the_likelihood_that_was_sampled(motorcycle):
    model, draws = motorcycle._snapshot.model, motorcycle._snapshot.pooled(40)
    by_row = model.forecast(draws, model.data.train).log_densities
    np.testing.assert_allclose(by_row.sum(axis=0), model.log_likelihoods(draws), atol=1e-6)


def test_it_is_saved_and_summarised(motorcycle, tmp_path):
    motorcycle.save(tmp_path / "run.nc")
    reopened, rows = priorscope.load(tmp_path / "run.nc"), {"time_ms": [8, 30]}
    np.testing.assert_array_equal(widths(reopened, rows), widths(motorcycle, rows))
    sigmas = reopened.hyperparameters().loc["Noise σ", "median"]
    assert sigmas["quietest row"] < 3 < sigmas["typical row"] < 20 < sigmas["noisiest row"]


@pytest.mark.parametrize("prior", ["flat", "gp"])
def test_priors_without_it_say_what_to_use(prior):
    with pytest.raises(priorscope.PriorscopeError, match="ARD"):
        priorscope.fit("motorcycle", prior=prior, residual="varying")

"""A linear model's coefficients, against least squares, known truths and its own predictions."""

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope import PriorscopeError

RNG = np.random.default_rng(0)
ROWS = 400
INPUTS = pd.DataFrame(
    {
        "income": RNG.normal(50_000, 8000, ROWS),
        "share": RNG.uniform(0, 0.01, ROWS),
        "town": RNG.choice(["Ayr", "Bude", "Cork"], ROWS),
    }
)
DESIGN = pd.get_dummies(INPUTS, drop_first=True, dtype=float).to_numpy()
DESIGN = np.column_stack([np.ones(ROWS), DESIGN])
TRUTH = np.array([-3.0, 6e-5, 90.0, 0.5, -0.7])
SUMS = DESIGN @ TRUTH


def holds(found, truth):
    """Within four posterior standard deviations."""
    return (abs(found["mean"] - truth) < found["upper"] - found["lower"]).all()


def test_under_a_flat_prior_they_are_those_of_least_squares():
    outcome = 1000 * (SUMS + RNG.normal(0, 0.5, ROWS))
    result = priorscope.fit(INPUTS.assign(y=outcome), prior="flat", hidden=0)
    found = result.coefficients()["y"]
    estimate, (squares,), *_ = np.linalg.lstsq(DESIGN, outcome)
    errors = np.sqrt(squares / (ROWS - 5) * np.diag(np.linalg.inv(DESIGN.T @ DESIGN)))
    assert list(found.index) == ["(intercept)", "income", "share", "town[Bude]", "town[Cork]"]
    # With 400 effective draws, a mean's Monte Carlo error is 0.05 sd, and this interval's is 5%.
    assert (abs(found["mean"] - estimate) < 0.2 * errors).all()
    np.testing.assert_allclose(found["upper"] - found["lower"], 3.92 * errors, rtol=0.2)
    np.testing.assert_allclose(DESIGN @ found["mean"], result.predict(INPUTS)["y", "mean"])
    assert result.to_dict()["coefficients"]["values"]["y"]["mean"] == list(found["mean"])


@pytest.mark.parametrize("prior", ["flat", "gaussian"])  # which fix a class's weights, and do not
def test_classes_have_log_odds_against_the_first(prior):
    odds = np.exp(np.column_stack([0 * SUMS, SUMS, -SUMS]))
    classes = [RNG.choice(list("abc"), p=row / row.sum()) for row in odds]
    found = priorscope.fit(INPUTS.assign(y=classes), prior=prior, hidden=0).coefficients()
    assert list(found.columns.unique(0)) == ["b", "c"]
    assert holds(found["b"], TRUTH) and holds(found["c"], -TRUTH)
    assert "log odds of b against a" in found.attrs["sentence"]


def test_counts_with_an_exposure_have_the_logarithm_of_a_rate():
    days = RNG.uniform(10, 100, ROWS)
    table = INPUTS.assign(days=days, visits=RNG.poisson(days * np.exp(SUMS)))
    result = priorscope.fit(table, exposure="days", prior="gaussian", hidden=0)
    assert holds(result.coefficients()["visits"], TRUTH)


def test_a_logarithmic_target_has_them_on_that_scale():
    table = INPUTS.assign(y=np.exp(SUMS + RNG.normal(0, 0.2, ROWS)))
    found = priorscope.fit(table, transform="log", prior="gaussian", hidden=0).coefficients()
    assert holds(found["y"], TRUTH) and "log y" in found.attrs["sentence"]


@pytest.mark.parametrize(
    "model", [{"prior": "gaussian", "hidden": 1}, {"prior": "gp", "hidden": 0}]
)
def test_other_models_say_that_they_have_none(model):
    result = priorscope.fit("motorcycle", warmup=20, max_iterations=16, **model)
    with pytest.raises(PriorscopeError, match="Only a linear model"):
        result.coefficients()
    assert result.to_dict()["coefficients"] == {}

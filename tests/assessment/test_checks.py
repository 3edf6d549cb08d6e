"""The checks pass true models, and name what is wrong with false ones."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import priorscope

X = np.linspace(-2, 2, 200)
GROUPS = np.arange(200) % 2
CURVE = 1.5 * np.tanh(2 * X)
TRUE_MODELS = {
    "normal": (lambda rng: CURVE + rng.normal(0, 0.3, 200), {}),
    "t": (lambda rng: CURVE + 0.3 * rng.standard_t(3, 200), {"residual": "t"}),
    "groups": (
        lambda rng: CURVE + rng.normal(0, 0.1 + GROUPS),
        {"residual": "group-normal", "groups": "group"},
    ),
    "varying": (
        lambda rng: CURVE + rng.normal(0, 0.2 * np.exp(np.tanh(X))),
        {"residual": "varying"},
    ),
    "logarithm": (lambda rng: np.exp(CURVE + rng.normal(0, 0.5, 200)), {"transform": "log"}),
    "process": (
        lambda rng: CURVE + rng.normal(0, 0.3, 200),
        {"prior": "gp", "warmup": 40, "max_iterations": 32},
    ),
    "counts": (lambda rng: rng.poisson(np.exp(CURVE)), {"task": "counts"}),
    "overdispersed": (
        lambda rng: rng.negative_binomial(2, 2 / (2 + np.exp(1 + CURVE))),
        {"task": "counts", "residual": "negative-binomial"},
    ),
    "classes": (lambda rng: rng.random(200) < expit(CURVE), {"task": "classification"}),
}


def checks_of(y, **options):
    table = {"x": X, "group": np.array(["a", "b"])[GROUPS], "y": y}
    return priorscope.fit(table, inputs="x", **{"prior": "gaussian"} | options).checks()


@pytest.mark.parametrize("name", TRUE_MODELS)
def test_the_pit_is_uniform_for_a_true_model(name):
    simulate, options = TRUE_MODELS[name]
    found = [checks_of(simulate(np.random.default_rng(seed)), **options) for seed in range(4)]
    pit = pd.concat([each.pit["y"] for each in found])
    assert stats.kstest(pit, "uniform").pvalue > 1e-3
    assert sum(bool(each.flags) for each in found) <= 1  # each has a chance of about 1%


def test_the_pit_is_that_of_the_exact_held_out_t():
    x = X[::10]
    y = x + np.random.default_rng(0).normal(size=20)
    result = priorscope.fit({"x": x, "y": y}, prior="flat", hidden=0, bound=1000, ess=4000)
    design = np.column_stack([np.ones(20), x])
    hat = design @ np.linalg.pinv(design)
    residuals, spare = y - hat @ y, 1 - hat.diagonal()
    variances = (residuals @ residuals - residuals**2 / spare) / 17
    expected = stats.t(17).cdf(residuals / np.sqrt(variances * spare))
    np.testing.assert_allclose(result.checks().pit["y"], expected, atol=4 * 0.5 / np.sqrt(2000))


def test_constant_noise_is_caught_on_the_motorcycle_data():
    constant, varying = (
        priorscope.fit(
            "motorcycle", prior="ard", hidden=4, residual=each, max_iterations=512
        ).checks()
        for each in ("normal", "varying")
    )
    assert "uneven-noise" in constant.flags and "uneven-noise" not in varying.flags
    assert "smaller where time_ms is 2.4 to" in constant.verdict and "varying" in constant.verdict


def test_a_positive_target_that_is_often_predicted_below_zero_is_flagged():
    y = TRUE_MODELS["logarithm"][0](np.random.default_rng(0))
    found = checks_of(y)
    assert "below-zero" in found.flags and "Try its logarithm" in found.verdict


@pytest.mark.parametrize(
    ("y", "options", "flag"),
    [
        (
            np.sin(3 * X) + np.random.default_rng(0).normal(0, 0.3, 200),
            {"hidden": 0},
            "missed-pattern",
        ),
        (abs(X) < 1, {"hidden": 0, "task": "classification"}, "missed-pattern"),
        (np.random.default_rng(0).standard_cauchy(200), {"hidden": 0}, "miscalibrated"),
        (
            TRUE_MODELS["overdispersed"][0](np.random.default_rng(0)),
            {"task": "counts"},
            "miscalibrated",
        ),
    ],
    ids=["bend", "classes", "tails", "dispersion"],
)
def test_other_faults_are_named(y, options, flag):
    assert flag in checks_of(y, **options).flags


def test_pure_noise_is_no_fault():
    """Leaving a row out moves a level curve away from it, which must not pass for a pattern."""
    rng = np.random.default_rng(0)
    for y in rng.normal(size=200), rng.permutation(GROUPS):
        assert checks_of(y, prior="ard").flags == []


def test_prior_checks_tell_a_wild_prior_from_a_narrow_one():
    def flags(**options):
        return priorscope.fit("motorcycle", max_iterations=256, **options).checks(before=True).flags

    assert flags(prior="flat") == ["wide-prior"]
    assert flags(prior="gaussian") == []
    narrow = {"output_weights": "0.01", "noise": "0.01"}
    assert flags(prior="gaussian", widths=narrow) == ["prior-excludes-data"]

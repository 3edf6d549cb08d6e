from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy import stats

import priorscope
from priorscope._inference import new_chain
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.moves import Move
from priorscope._settings.sampler import SamplerSettings
from support import plain
from support.build import regression_of

ROBOT_ARM = Path(__file__).parents[1] / "data" / "robot_arm.csv"


def after(iterations, data, **options):
    """A fixed amount of work, so that the machine's speed has no say."""
    run = priorscope.start(data, paused=True, max_seconds=3600, **options)
    run.step(iterations)
    return run.wait()


@pytest.mark.parametrize(
    ("prior", "iterations", "limit"),
    [("ard", 1000, 0.0059), pytest.param("gp", 160, 0.0056, marks=pytest.mark.long)],
)
def test_the_robot_arm_is_predicted_as_well_as_by_fbm(prior, iterations, limit):
    options = {"target": ["y1", "y2"], "prior": prior, "hidden": 8, "standardize": False}
    result = after(iterations, ROBOT_ARM, shared_sigma=True, **options)  # as FBM has it
    test = pd.read_csv(ROBOT_ARM).query("split == 'test'")
    means = result.predict(test).xs("mean", axis=1, level=1)
    assert ((means - test[["y1", "y2"]]) ** 2).sum(axis=1).mean() <= limit
    sigma = result.hyperparameters().loc["Noise σ", "all rows"]
    assert sigma["lower"] < 0.0485 < sigma["upper"]  # FBM finds 0.049 and 0.048
    new = result.predict(test, noise=True, level=0.9)["y1"]
    assert test["y1"].between(new["lower"], new["upper"]).mean() == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize(
    ("prior", "iterations"), [("ard", 1000), pytest.param("gp", 160, marks=pytest.mark.long)]
)
def test_the_noise_inputs_get_the_lowest_relevance(prior, iterations):
    result = after(iterations, "robot-arm-6", preset="robot-arm", prior=prior)
    relevance = result.hyperparameters().loc["Input relevance", "median"]
    assert set(relevance.nsmallest(2).index) == {"x5", "x6"}


@pytest.mark.parametrize("prior", ["hierarchical", "gp"])
def test_t_residuals_see_through_outliers_and_normal_ones_do_not(prior):
    rng, x = np.random.default_rng(0), np.linspace(-2, 2, 60)
    y = np.sin(1.5 * x) + rng.normal(0, 0.1, 60) + 5 * (np.arange(60) % 8 == 3)
    errors = {}
    for residual in "normal", "t":
        result = after(1000, {"x": x, "y": y}, prior=prior, hidden=3, residual=residual)
        errors[residual] = np.sqrt(
            np.mean((result.predict({"x": x})["y", "mean"] - np.sin(1.5 * x)) ** 2)
        )
    assert errors["t"] < 0.1 < 0.4 < errors["normal"]
    assert result.hyperparameters().loc["Degrees of freedom ν", "median"].item() < 3


def test_each_groups_noise_is_found_in_the_targets_own_units():
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 300)
    kind = np.where(np.arange(300) % 2, "rough", "fine")
    y = 1000 * x + rng.normal(0, np.where(kind == "rough", 90, 30))
    options = {"groups": "kind", "prior": "hierarchical", "residual": "group-normal"}
    result = after(900, {"x": x, "kind": kind, "y": y}, **options)
    sigmas = result.hyperparameters().loc["Noise σ", "median"]
    assert sigmas[["kind = fine", "kind = rough"]].tolist() == pytest.approx(
        [30, 90], rel=4 / np.sqrt(300)
    )


@pytest.mark.parametrize(
    ("prior", "extra"), [("flat", 0), ("independence-jeffreys", 0), ("jeffreys", 4)]
)
@pytest.mark.parametrize("weight", [1, 0.4])
def test_sigma_under_lees_priors_has_its_chi_square_conditional(prior, extra, weight):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(15, 1)), rng.normal(size=(15, 1))
    model = regression_of(x, y, prior=prior, hidden=1, data_weight=weight)
    chain = new_chain(model, SamplerSettings(), rng)
    chain = Chain(
        chain.transition._replace(plan=np.full(8, Move.GIBBS, dtype=np.int64)), chain.target, rng
    )
    draws = np.zeros((4000, model.blocks.width))
    chain.advance(Stretch(0, 4000, 1, False), draws, np.zeros(1, dtype=bool))
    squares = ((y - plain.outputs(draws[0, :4], x, 1)) ** 2).sum()
    scaled = weight * squares * np.exp(draws[:, 4])
    assert stats.kstest(scaled, stats.chi2(weight * 15 + extra).cdf).pvalue > 1e-4


def test_results_follow_a_change_of_units():
    x = np.linspace(0, 1, 40)
    y = np.sin(5 * x) + np.random.default_rng(0).normal(0, 0.2, 40)
    first, second = (priorscope.fit({"x": x, "y": unit * y}, prior="gaussian") for unit in (1, 8))
    np.testing.assert_allclose(8 * first.predict({"x": x}), second.predict({"x": x}))
    densities = [
        each._snapshot.model.log_likelihoods(each._snapshot.draws) for each in (first, second)
    ]
    np.testing.assert_allclose(densities[0] - 40 * np.log(8), densities[1])


def test_the_default_sampler_agrees_with_the_appendixs():
    x, means, errors = np.linspace(-1, 1, 15), [], []
    data = {"x": x, "y": x**2 + np.random.default_rng(0).normal(0, 0.2, 15)}
    for sampler in "tuned", "appendix":
        snapshot = priorscope.fit(data, prior="gaussian", residual="t", sampler=sampler)._snapshot
        assert snapshot.converged
        values = snapshot.model.predict(snapshot.pooled(), x[:, None]).reshape(15, 4, -1)
        means.append(values.mean(axis=(1, 2)))
        errors.append(array_stats.mcse(values))
    assert (abs(means[0] - means[1]) < 4 * np.hypot(*errors)).all()

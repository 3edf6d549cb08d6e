"""Scores against refits, plain formulas, the kernels' own likelihood, and other seeds."""

import itertools

import numpy as np
import pytest
from scipy import integrate, stats

import priorscope
from priorscope._analysis.scoring import score_leaving_one_out, score_new_rows
from priorscope._inference.building import build_model
from priorscope._runs.handle import RunHandle
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings
from support.build import dataset

RNG = np.random.default_rng(0)
X = RNG.uniform(-2, 2, (10, 1))
Y = np.sin(X) + RNG.normal(0, 0.3, X.shape)
WIDTHS = {"scale": "1:6", "relevance": "0.7:6:6", "noise": "0.3:6", "jitter": "0.1"}


def sampled(data, model, ess=1000):
    return RunHandle(build_model(data, model), SamplerSettings(ess=ess)).wait()


@pytest.mark.parametrize(
    ("data", "model"),
    [
        (dataset(X, Y > 0.3), ModelSettings(hidden=1, bound=2)),
        (dataset(X, Y > 0.3), ModelSettings(hidden=1, bound=3, data_weight=0.5)),
        (dataset(X, Y), ModelSettings("gp", residual="t", widths=WIDTHS)),
    ],
    ids=["network", "tempered", "gp-t"],
)
def test_leave_one_out_agrees_with_refits(data, model):
    full = sampled(data, model, ess=2000)
    estimate = score_leaving_one_out(full.model, full.thinned(3000))
    refits = []
    for row in range(len(X)):
        without = data.holding_out(np.arange(len(X)) == row)
        run = sampled(without, model, ess=400)
        refits.append(score_new_rows(run.model, run.thinned(500), without.test).values)
    refits = np.concatenate(refits, axis=-1)
    assert estimate.pareto_k.max() < 0.7
    for utility in 0, -1:  # the log density, and a loss, which checks the reweighted means
        ours, theirs = estimate.values[utility], refits[utility]
        errors = np.hypot(ours[1:].std(axis=0), theirs[1:].std(axis=0))
        assert (np.abs(ours[0] - theirs[0]) < 4 * errors).all()
        total_error = np.hypot(ours[1:].sum(axis=1).std(), theirs[1:].sum(axis=1).std())
        assert abs(ours[0].sum() - theirs[0].sum()) < 4 * total_error


@pytest.mark.parametrize("residual", ["normal", "group-t"])
def test_the_process_leaves_rows_out_as_plain_conditioning_does(residual):
    y = np.hstack([Y, 40 * Y**2]) + 30 * (np.arange(10) == 3)[:, None]
    data = dataset(X, y, X[:, 0] > 0, standardize=True)
    settings = ModelSettings("gp", residual=residual, widths=WIDTHS, shared_sigma=True)
    run = sampled(data, settings, ess=10)
    model, draw = run.model, run.pooled()[-1]
    found = model.forecast_own_rows(draw[None], slice(None))
    x, z = stats.zscore(X), stats.zscore(y)
    scale, relevance = np.exp(-0.5 * draw[[0, 2]])
    covariance = scale**2 * np.exp(-((relevance * (x - x.T)) ** 2)) + 0.1**2 * np.eye(10)
    variances = 1 / model.row_precisions(draw)[0, np.argsort(model.noise.order)]
    (precisions,), (dofs,) = model.noise.group_parameters(model.likelihood_state(draw))
    for row in range(10):
        rest, group = np.arange(10) != row, data.train.groups[row] * (residual != "normal")
        gain = np.linalg.solve(
            (covariance + np.diag(variances))[rest][:, rest], covariance[rest, row]
        )
        mean, variance = gain @ z[rest], covariance[row, row] - gain @ covariance[rest, row]

        def density(kappa, row=row, mean=mean, variance=variance, group=group):
            return stats.norm.pdf(
                z[row], mean, (variance + 1 / (precisions[group] * kappa)) ** 0.5
            ).prod()

        expected = density(1)
        if residual != "normal":
            mixing = stats.gamma(dofs[group] / 2, scale=2 / dofs[group])
            kappas = np.geomspace(1e-7, 60, 400)
            expected = integrate.simpson(
                [density(k) for k in kappas] * mixing.pdf(kappas) * kappas, x=np.log(kappas)
            )
        assert found.log_densities[row, 0] == pytest.approx(
            np.log(expected / y.std(axis=0).prod()), abs=1e-4
        )
        np.testing.assert_allclose(
            found.means[row, :, 0], mean * y.std(axis=0) + y.mean(axis=0), atol=1e-5
        )


@pytest.mark.parametrize("residual", ["normal", "t", "group-normal", "group-t"])
def test_rows_add_up_to_the_likelihood_that_was_sampled(residual):
    data = dataset(X, np.hstack([Y, 40 * Y**2]), X[:, 0] > 0, standardize=True)
    run = sampled(data, ModelSettings("gaussian", residual=residual), ess=10)
    by_row = run.model.forecast(run.pooled(40), data.train).log_densities
    np.testing.assert_allclose(
        by_row.sum(axis=0), run.model.log_likelihoods(run.pooled(40)), atol=1e-6
    )


@pytest.fixture(scope="module")
def reseeded():
    return [priorscope.fit("iris", inputs="sepal_length", bound=5, seed=seed) for seed in range(12)]


def test_a_model_never_beats_itself(reseeded):
    comparison = priorscope.compare(reseeded)
    assert (comparison.ruling, comparison.winner) == ("no-difference", None)
    chances = comparison.probabilities().to_numpy()[np.triu_indices(12, 1)]
    # Without Monte Carlo error about half the pairs are this sure. With it, at most a tenth.
    assert np.mean(np.abs(chances - 0.5) > 0.45) <= 0.1


def test_the_stated_monte_carlo_errors_are_those_seen_between_seeds(reseeded):
    comparison = priorscope.compare(reseeded)
    models = comparison.models
    ratio = models["elpd"].var() / np.mean(models["monte_carlo_error"] ** 2)
    assert stats.chi2.ppf(0.001, 11) < 11 * ratio < stats.chi2.ppf(0.999, 11)
    gaps = [
        comparison.difference(*pair)["virginica"]
        for pair in itertools.combinations(models.index, 2)
    ]
    assert 0.5 < np.mean([(gap["mean"] / gap["error"]) ** 2 for gap in gaps]) < 2


def test_a_few_rows_that_sway_the_fit_are_refitted():
    x = np.r_[np.linspace(-1, 1, 24), 4]
    y = np.r_[np.sin(x[:-1]) + np.random.default_rng(0).normal(0, 0.1, 24), -3]
    options = {"prior": "gaussian", "standardize": False, "ess": 1000}
    whole = priorscope.fit({"x": x, "y": y}, **options)
    comparison = priorscope.compare({"A": whole, "B": whole})
    rows, (record, _) = comparison.pointwise("A"), comparison.to_dict()["models"]
    assert rows["pareto_k"].iloc[-1] > 0.7
    assert rows.index[-1] in record["refitted_rows"]
    assert (comparison.ruling, record["unreliable_rows"]) == ("no-difference", [])
    assert "fitting again without them" in " ".join(comparison.notes)

    without = priorscope.fit({"x": x[:-1], "y": y[:-1]}, **options, seed=2)
    curve = without.predict({"x": x[-1:]})["y"].iloc[0]
    error = (curve["upper"] - curve["lower"]) / 3.92 * np.sqrt(2 / 1000)
    assert abs(rows["absolute-error"].iloc[-1] - abs(curve["mean"] - y[-1])) < 4 * error

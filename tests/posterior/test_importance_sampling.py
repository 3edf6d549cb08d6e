"""Whole runs on five rows, against importance sampling from each prior in plain NumPy."""

from pathlib import Path

import arviz
import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, softmax

import priorscope
from support import prior_draws as plain
from support.prior_draws import gaussian_layer, horseshoe_layer, network, student_layer

X = np.array([[-1.0, 0.4], [-0.3, -0.8], [0.2, 1.1], [0.8, -0.2], [1.5, 0.5]])
TARGETS = {
    "numbers": np.array([-0.8, 0.1, 0.3, 1.4, 0.9]),
    "positive": np.array([0.4, 1.1, 1.3, 4.0, 2.5]),
    "counts": np.array([0, 1, 0, 6, 2]),
    "two": np.array([0, 0, 1, 1, 0]),
    "three": np.array([0, 1, 0, 2, 2]),
}
TASKS = {"numbers": "regression", "positive": "regression", "counts": "counts"}
DRAWS = 300_000
LIMIT = 4.7  # over some 900 statistics, a false alarm has a chance of 1 in 400
GP_WIDTHS = {"scale": "1:4", "relevance": "1:4:4", "jitter": "0.1"}
SKEWED = {
    "input_weights": stats.gumbel_r(),
    "hidden_weights": stats.expon(),
    "output_weights": stats.expon(),
}


def skewed(rng, size, x, outputs):
    units = np.tanh(x @ rng.gumbel(size=(size, 2, 2)) + rng.normal(0, 2, (size, 1, 2)))
    return units @ rng.exponential(size=(size, 2, outputs)) + rng.normal(0, 2, (size, 1, outputs))


def deep_skewed(rng, size, x, outputs):
    units = np.tanh(x @ rng.gumbel(size=(size, 2, 2)) + rng.normal(0, 2, (size, 1, 2)))
    units = np.tanh(units @ rng.exponential(size=(size, 2, 2)) + rng.normal(0, 2, (size, 1, 2)))
    return units @ rng.exponential(size=(size, 2, outputs)) + rng.normal(0, 2, (size, 1, outputs))


def firths(rng, size, x, outputs):
    """Jeffreys' prior for logistic regression, by rejection from the box."""
    logits, design = plain.in_a_box(3, hidden=0)(rng, size, x, 1), np.column_stack([[1] * 5, x])
    variances = expit(logits) * expit(-logits)
    density = np.sqrt(np.linalg.det(design.T @ (variances * design)))
    return logits[rng.random(size) * np.sqrt(np.linalg.det(design.T @ design / 4)) < density]


PRIORS = {
    "t": (network(student_layer(3)), {"prior": "student-t"}),
    "Cauchy": (network(student_layer(1)), {"prior": "student-t", "weight_dof": 1}),
    "t2": (network(student_layer(2), 3), {"prior": "student-t", "weight_dof": 2, "hidden": 3}),
    "horseshoe": (network(horseshoe_layer), {"prior": "horseshoe"}),
    "exchangeable": (plain.exchangeable_units, {"prior": "muller-rios-insua"}),
    "Gaussian": (network(gaussian_layer), {}),
    "ReLU": (network(gaussian_layer, activation="relu"), {"activation": "relu"}),
    "logistic": (network(gaussian_layer, activation="logistic"), {"activation": "logistic"}),
    "flat ReLU": (plain.in_a_box(3, activation="relu"), {"prior": "flat", "activation": "relu"}),
    "flat tanh": (plain.in_a_box(3), {"prior": "flat", "activation": "tanh"}),
    "linear": (network(gaussian_layer, 0), {"hidden": 0}),
    "linear flat": (plain.in_a_box(3, hidden=0), {"prior": "flat", "hidden": 0}),
    "linear horseshoe": (network(horseshoe_layer, 0), {"prior": "horseshoe", "hidden": 0}),
    "Firth": (firths, {"prior": "jeffreys", "hidden": 0}),
    "infinite": (plain.infinite_network("tanh"), {"hidden": "inf"}),
    "infinite ReLU": (plain.infinite_network("relu"), {"hidden": "inf", "activation": "relu"}),
    "process": (plain.gaussian_process, {"prior": "gp", "widths": GP_WIDTHS}),
    "deep": (network(gaussian_layer, layers=3), {"layers": 3}),
    "deep t": (network(student_layer(3), layers=2), {"prior": "student-t", "layers": 2}),
    "deep horseshoe": (network(horseshoe_layer, layers=2), {"prior": "horseshoe", "layers": 2}),
    "deep flat": (
        plain.in_a_box(3, layers=2),
        {"prior": "flat", "activation": "tanh", "layers": 2},
    ),
    "deep infinite": (plain.infinite_network("tanh", 2), {"hidden": "inf", "layers": 2}),
    "deep skewed": (deep_skewed, {"prior": "skewed", "layers": 2}),
    "skewed": (skewed, {"prior": "skewed"}),
    "apart": (plain.units_apart, {"prior": "apart"}),
}
CASES = [
    *((name, "numbers", {}) for name in ("t", "Cauchy", "horseshoe", "exchangeable", "ReLU")),
    *((name, "numbers", {}) for name in ("linear", "linear horseshoe", "infinite", "skewed")),
    *((name, "two", {}) for name in ("t2", "logistic", "flat ReLU", "flat tanh", "Firth")),
    *((name, "two", {}) for name in ("infinite ReLU", "process", "apart")),
    *((name, "three", {}) for name in ("horseshoe", "exchangeable", "linear", "infinite")),
    ("process", "three", {}),
    *((name, "numbers", {}) for name in ("deep horseshoe", "deep infinite", "deep skewed")),
    *((name, "two", {}) for name in ("deep t", "deep flat")),
    ("deep", "three", {}),
    ("deep", "counts", {"residual": "negative-binomial"}),
    ("linear flat", "counts", {}),
    *((name, "counts", {"residual": "negative-binomial"}) for name in ("Gaussian", "linear")),
    ("Gaussian", "positive", {"transform": "log"}),
    ("Gaussian", "numbers", {"data_weight": 2}),
    ("t", "two", {"data_weight": 4}),
]


@pytest.fixture(scope="module", autouse=True)
def own_priors():
    priorscope.Prior("skewed", distributions=SKEWED)
    priorscope.load_plugin(Path(__file__).parents[2] / "examples" / "apart.py")


def curves_and_likelihoods(name, kind, options, rng):
    """The curves as (draws, rows, outputs), with the logarithms of positive ones."""
    y = TARGETS[kind]
    f = PRIORS[name][0](rng, DRAWS, X, 3 if kind == "three" else 1)
    if kind in ("two", "three"):
        curves = softmax(f if kind == "three" else np.dstack([f, 0 * f]), axis=2)
        return curves, curves[:, range(5), y].prod(axis=1)
    if kind == "counts":
        rates, shapes = np.exp(f[..., 0]), rng.exponential(size=(len(f), 1)) ** -2.0
        law = stats.nbinom(shapes, shapes / (shapes + rates)) if options else stats.poisson(rates)
        return f, np.nan_to_num(law.pmf(y)).prod(axis=1)
    sigmas = plain.sampled_width(rng, 1, 4, (len(f), 1))
    return f, stats.norm.pdf(np.log(y) if kind == "positive" else y, f[..., 0], sigmas).prod(axis=1)


def statistics(curves):
    """Bounded, since some priors have no moments. The products see how the rows move together."""
    values = np.tanh(curves[..., 0] / 2)
    return np.concatenate([values, values**2, values[..., 1:] * values[..., :-1]], axis=-1)


def sampled(name, kind, options):
    """The statistics of a run's draws, as (chains, draws, statistics)."""
    options = {"prior": "gaussian", "bound": 3, **PRIORS[name][1], **options}
    task = TASKS.get(kind, "classification")
    if task == "regression":
        options["widths"] = {"noise": "1:4"}
    table = {"a": X[:, 0], "b": X[:, 1], "y": TARGETS[kind]}
    result = priorscope.fit(table, task=task, standardize=False, ess=2000, **options)
    assert result.converged
    run = result._snapshot
    curves = run.model.forecast_own_rows(run.pooled(), slice(None)).means.transpose(2, 0, 1)
    curves = np.log(curves) if kind in ("counts", "positive") else curves
    return statistics(curves.reshape(len(run.draws), -1, *curves.shape[1:]))


def largest_gap(found, curves, weights):
    shares, values = weights / weights.sum(), statistics(curves)
    expected = shares @ values
    error = np.sqrt(shares**2 @ (values - expected) ** 2)
    sizes = [float(arviz.ess(each, method="mean")) for each in found.transpose(2, 0, 1)]
    own_error = found.std(axis=(0, 1)) / np.sqrt(sizes)
    return (abs(found.mean(axis=(0, 1)) - expected) / np.hypot(error, own_error)).max()


@pytest.mark.parametrize(("name", "kind", "options"), CASES, ids=str)
def test_the_posterior(name, kind, options):
    curves, likelihoods = curves_and_likelihoods(name, kind, options, np.random.default_rng(0))
    weights = likelihoods ** options.get("data_weight", 1)
    assert largest_gap(sampled(name, kind, options), curves, weights) < LIMIT


@pytest.mark.parametrize(
    "name", ["Cauchy", "t2", "horseshoe", "exchangeable", "infinite", "process", "skewed", "apart"]
)
def test_the_prior_alone(name):
    curves, _ = curves_and_likelihoods(name, "two", {}, np.random.default_rng(0))
    found = sampled(name, "two", {"data_weight": 0})
    assert largest_gap(found, curves, np.ones(len(curves))) < LIMIT


def test_a_run_under_another_prior_is_caught():
    curves, likelihoods = curves_and_likelihoods("horseshoe", "two", {}, np.random.default_rng(0))
    assert largest_gap(sampled("t", "two", {}), curves, likelihoods) > LIMIT

"""The microcanonical sampler's draws against known answers. It is biased, so each test allows the
bias that docs/performance.md gives, beside its Monte Carlo error.
"""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats

import priorscope
from priorscope._inference import Stretch, new_inference
from priorscope._settings import SamplerSettings
from support.build import counts_of, model_of, regression_of

SHIFT = 0.1  # of a mean, in posterior sds
WIDENING = 0.1  # of an sd
RNG = np.random.default_rng(0)
X = RNG.normal(size=(50, 2))
Y = np.sin(1.5 * X[:, 0]) + 0.3 * np.exp(0.5 * X[:, 1]) * RNG.normal(size=50)
NEW = np.array([[0.0, 0.0], [1.0, -1.0], [-1.5, 0.5]])
NEVER = np.zeros(1, dtype=np.bool_)


def draws_of(model, sampler, iterations, **options):
    """As (chains, draws, width)."""
    method = new_inference(model, SamplerSettings(method=sampler, warmup=200, **options))
    draws = np.zeros((4, iterations, model.blocks.width))
    for seed, own in enumerate(draws):
        chain = method.start(np.random.default_rng(seed))
        chain.advance(Stretch(0, 200, 200, True), own, NEVER)
        chain.advance(Stretch(0, iterations, 1, False), own, NEVER)
    return draws


def moments(values):
    """The mean and sd of (chains, draws), and the Monte Carlo error of each."""
    errors = (array_stats.mcse(values, method=method) for method in ("mean", "sd"))
    return values.mean(), values.std(), *errors


def assert_close(values, mean, sd, mean_error=0.0, sd_error=0.0):
    found = moments(values)
    assert abs(found[0] - mean) < SHIFT * sd + 4 * np.hypot(found[2], mean_error)
    assert abs(found[1] - sd) < WIDENING * sd + 4 * np.hypot(found[3], sd_error)


def test_a_linear_model_has_its_conjugate_posterior():
    x = np.random.default_rng(1).normal(size=(30, 6)) * [1, 10, 0.1, 1, 1, 1]
    y = x[:, 0] + np.random.default_rng(2).normal(size=30)
    widths = {"input_weights": "1", "output_biases": "1", "noise": "1"}
    model = regression_of(x, y, prior="gaussian", hidden=0, widths=widths)
    design = np.column_stack([np.ones(30), x])
    covariance = np.linalg.inv(design.T @ design + np.eye(7))
    draws = draws_of(model, "microcanonical", 1000, path_length=64)
    for place, mean in enumerate(covariance @ design.T @ y):
        assert_close(draws[..., place], mean, covariance[place, place] ** 0.5)


def test_nearly_weightless_data_leave_the_scales_with_their_gamma_prior():
    widths = {"output_weights": "x1:6"}
    model = regression_of(X, Y, prior="hierarchical", hidden=3, data_weight=1e-9, widths=widths)
    draws = draws_of(model, "microcanonical", 1000, path_length=64)
    (scale,) = (own for own in model.variables.values() if own.label == "output weights")
    exact = stats.loggamma(3)  # of a precision with mean 3, over a rate of 1
    assert_close(draws[..., scale.column], exact.mean(), exact.std())


@pytest.mark.parametrize(
    ("build", "y", "settings"),
    [
        (regression_of, Y, {"prior": "moderate-ard", "layers": 2, "residual": "varying"}),
        (regression_of, Y, {"prior": "muller-rios-insua", "residual": "t"}),
        (regression_of, Y, {"prior": "gaussian", "beliefs": ("increasing in x0",)}),
        (model_of, np.digitize(Y, [-0.5, 0.5]), {"prior": "horseshoe", "activation": "relu"}),
        (counts_of, np.round(np.exp(Y)), {"prior": "laplace", "residual": "negative-binomial"}),
    ],
    ids=["varying", "population", "increasing", "classes", "counts"],
)
def test_its_predictions_are_near_the_exact_samplers(build, y, settings):
    model = build(X, y, hidden=3, **settings)
    ours = draws_of(model, "microcanonical", 600, path_length=128)
    exact = draws_of(model, "tuned", 1000)

    def predictions(draws):
        flat = model.predict(draws.reshape(-1, draws.shape[-1]), NEW)
        return flat.reshape(-1, *draws.shape[:2])

    for found, wanted in zip(predictions(ours), predictions(exact), strict=True):
        assert_close(found, *moments(wanted))
    assert model.log_belief(ours.reshape(-1, ours.shape[-1])).min() > -1


def test_it_never_leaves_the_support_of_a_users_log_density():
    def log_density(w):
        squares = (w.input_weights**2).sum() + (w.hidden_biases**2).sum()
        squares += (w.output_weights**2).sum() + (w.output_biases**2).sum()
        return -squares / 8 if (w.output_weights > 0).all() else -np.inf

    prior = priorscope.Prior("positive", log_density=log_density)
    model = regression_of(X, Y, prior=prior.name, hidden=3)
    draws = draws_of(model, "microcanonical", 100, path_length=64)
    assert (model.layout.beta(draws)[..., 1:, :] > 0).all()
    assert np.ptp(model.layout.beta(draws), axis=1).min() > 0.1


@pytest.mark.parametrize("step_size", [None, 100])
def test_wild_values_and_steps_never_give_a_draw_that_is_not_a_number(step_size):
    table = {"x": np.r_[X[:-1, 0], 1e9], "y": np.r_[1e12, Y[1:]]}
    options = {"warmup": 20, "max_iterations": 32, "step_size": step_size, "standardize": False}
    result = priorscope.fit(table, preset="prediction", max_seconds=600, **options)
    assert np.isfinite(result._snapshot.draws).all()

"""Deep networks against plain NumPy, and the edge of chaos against wide ones."""

import numpy as np
import pytest
from scipy.special import log_softmax

from priorscope._functions.network import ACTIVATIONS, propagation
from support import plain, prior_draws
from support.build import evaluated, model_of, regression_of, target_of

# (rows, inputs, hidden, layers). 1,100 rows span several of the kernels' tiles.
SHAPES = [(30, 1, 1, 2), (45, 3, 5, 3), (1100, 2, 3, 2), (20, 2, 2, 6)]
NEW = np.array([[0.0, 0.5], [3.0, -2.0], [-1.0, 1.0]])


def deep_problem(rows, inputs, hidden, layers, activation="tanh", prior="flat"):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, inputs))
    labels = np.arange(rows) % 3
    model = model_of(x, labels, prior=prior, hidden=hidden, layers=layers, activation=activation)
    return x, labels, model, rng.normal(size=model.layout.size) * 0.8


def plain_outputs(model, theta, x):
    activation = prior_draws.ACTIVATIONS[model.settings.activation]
    return plain.outputs(theta, x, model.layout.hidden, activation, model.layout.layers)


@pytest.mark.parametrize("activation", ["logistic", "tanh", "relu"])
@pytest.mark.parametrize("shape", SHAPES)
def test_density_and_gradient_match_the_plain_version(shape, activation):
    x, labels, model, theta = deep_problem(*shape, activation)

    def log_likelihood(point):
        logits = np.column_stack([plain_outputs(model, point, x), np.zeros(len(x))])
        return log_softmax(logits, axis=1)[np.arange(len(x)), labels].sum()

    found, _, gradient = evaluated(target_of(model), theta)
    assert found[0] == pytest.approx(log_likelihood(theta), rel=1e-12)
    expected = plain.numerical_gradient(log_likelihood, theta, step=1e-6)
    np.testing.assert_allclose(gradient[0], expected, rtol=1e-5, atol=1e-5)


def test_a_change_to_any_one_weight_reaches_the_later_layers():
    *_, model, theta = deep_problem(*SHAPES[1])
    points = theta + np.tril(np.ones((len(theta), len(theta))))[::-1] * 0.1
    in_turn = evaluated(target_of(model), points)
    for place, point in enumerate(points):
        fresh = evaluated(target_of(model), point)
        assert in_turn[0][place] == fresh[0][0]
        np.testing.assert_array_equal(in_turn[2][place], fresh[2][0])


def test_the_tangent_and_the_first_layers_shortcut_match_the_plain_version():
    x, _, model, theta = deep_problem(*SHAPES[1])
    outputs, jacobian = model.tangent(theta, x)
    np.testing.assert_allclose(outputs, plain_outputs(model, theta, x), rtol=1e-12)
    expected = plain.numerical_gradient(lambda point: plain_outputs(model, point, x), theta)
    np.testing.assert_allclose(jacobian, expected.transpose(1, 2, 0), atol=1e-8)
    draws = np.array([theta, -theta])
    sums = model.layout.gamma(draws) @ plain.with_ones(x).T
    np.testing.assert_allclose(model.first_layer(draws).predict(sums), model.predict(draws, x))


def test_mackays_deep_network_is_linearised_about_its_mode():
    x, _, model, mode = deep_problem(*SHAPES[1], prior="mackay")
    change = np.random.default_rng(0).normal(size=len(mode))
    outputs, jacobian = model.tangent(mode, x)
    draw = np.hstack([mode + change, np.zeros(model.prior.size), mode])
    expected = model.likelihood.expected((outputs + jacobian @ change)[..., None])
    np.testing.assert_allclose(model.predict(draw[None], x), expected, atol=1e-10)


@pytest.mark.parametrize("activation", ["logistic", "tanh", "relu"])
def test_the_covariance_of_an_infinite_deep_network(activation):
    settings = {"prior": "gaussian", "hidden": "inf", "layers": 3, "activation": activation}
    found = regression_of(NEW, [0, 1, 2], **settings).covariance(NEW, NEW)
    by_quadrature = prior_draws.limiting_covariance(NEW, activation, layers=3)
    np.testing.assert_allclose(found, by_quadrature, rtol=1e-4)
    wide = prior_draws.network(prior_draws.gaussian_layer, 64, activation, layers=3)
    values = wide(np.random.default_rng(0), 1500, NEW, 1)[..., 0]
    products = values[:, :, None] * values[:, None]
    assert (abs(products.mean(axis=0) - found) < 4.5 * products.std(axis=0) / np.sqrt(1500)).all()


def test_the_edge_of_chaos_is_where_others_found_it():
    """Schoenholz and others (2017) for tanh, and He and others (2015) for ReLU."""
    assert propagation(ACTIVATIONS["tanh"], 0.05**0.5).edge ** 2 == pytest.approx(1.761, abs=2e-3)
    assert propagation(ACTIVATIONS["relu"], 0.1).edge ** 2 == pytest.approx(2, abs=2e-3)


@pytest.mark.parametrize("scale", [0.8, 2.0, 5.0])
def test_a_layer_multiplies_slopes_by_the_factor_that_is_shown(scale):
    rng = np.random.default_rng(0)
    units, slopes = rng.normal(size=(2, 500))
    squared_growths = []
    for _ in range(70):
        weights = rng.normal(0, scale / np.sqrt(500), (500, 500))
        units = np.tanh(weights @ units + rng.normal(0, 1, 500))
        slopes = (1 - units**2) * (weights @ (slopes / np.linalg.norm(slopes)))
        squared_growths.append(slopes @ slopes)
    settled = np.array(squared_growths[10:])
    expected = propagation(ACTIVATIONS["tanh"], 1.0).factor_at(scale) ** 2
    assert abs(settled.mean() - expected) < 4 * settled.std() / np.sqrt(len(settled))

import itertools
import math

import mpmath
import numpy as np
import pytest

from priorscope._functions.network.region import extents
from priorscope._priors.base import PRIORS
from support import plain
from support.build import evaluated, model_of, sepal_model, target_of

LEE_PRIORS = ["flat", "jeffreys", "independence-jeffreys"]
# (rows, inputs, classes, hidden). 1,100 rows span several of the kernels' tiles.
SHAPES = [(30, 1, 2, 1), (45, 1, 3, 2), (61, 3, 4, 3), (1100, 2, 5, 2)]


def random_problem(rows, inputs, classes, hidden, prior):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, inputs)).round(1) * 1.5  # rounding makes repeated rows
    labels = np.arange(rows) % classes
    model = model_of(x, labels, prior=prior, hidden=hidden)
    theta = rng.normal(size=model.layout.size)
    model.layout.gamma(theta)[:, :2] = np.column_stack([np.linspace(-2, 2, hidden), [1.5] * hidden])
    return x, labels, model, theta


@pytest.mark.parametrize("prior", LEE_PRIORS)
@pytest.mark.parametrize("shape", SHAPES)
def test_density_and_gradient_match_the_plain_version(shape, prior):
    x, labels, model, theta = random_problem(*shape, prior)
    hidden = shape[3]

    def log_posterior(point):
        likelihood = plain.log_likelihood(point, x, labels, hidden)
        return likelihood + plain.log_prior(prior, point, x, hidden)

    likelihood, log_prior, gradient = evaluated(target_of(model), theta)
    assert likelihood[0] == pytest.approx(plain.log_likelihood(theta, x, labels, hidden), rel=1e-12)
    assert log_prior[0] == pytest.approx(plain.log_prior(prior, theta, x, hidden), abs=1e-8)
    expected = plain.numerical_gradient(log_posterior, theta, step=1e-3)
    np.testing.assert_allclose(gradient[0], expected, rtol=1e-6, atol=1e-6)


def test_a_workspace_carries_nothing_from_one_point_to_the_next():
    _, _, model, theta = random_problem(*SHAPES[2], "jeffreys")
    other = theta + (np.arange(len(theta)) < 4)  # only the first unit differs
    _, priors, gradients = evaluated(target_of(model), [theta, other, theta])
    _, fresh_prior, fresh_gradient = evaluated(target_of(model), other)
    assert (priors[0], priors[1]) == (priors[2], fresh_prior[0])
    np.testing.assert_array_equal(gradients[1:], [fresh_gradient[0], gradients[0]])


def test_fisher_information_is_the_covariance_of_the_score():
    x, _, model, theta = random_problem(*SHAPES[1], "jeffreys")
    scores = plain.numerical_gradient(lambda at: np.log(plain.probabilities(at, x, 2)), theta)
    covariance = np.einsum("aig,big,ig->ab", scores, scores, plain.probabilities(theta, x, 2))
    target = target_of(model)
    evaluated(target, theta)
    factor = np.tril(target.prior.kernel.fisher.factors[0])
    np.testing.assert_allclose(factor @ factor.T, covariance, atol=1e-8)


def exact_jeffreys(theta, x):
    """½ log det I for two units and three classes, in 120-digit arithmetic."""
    gamma, beta = plain.unpack(np.array([mpmath.mpf(value) for value in theta]), 1, 2)
    information = mpmath.zeros(10)
    for value, count in zip(*np.unique(x, return_counts=True), strict=True):
        units = [1 / (1 + mpmath.exp(-bias - slope * float(value))) for bias, slope in gamma]
        odds = [
            mpmath.exp(beta[0, g] + units[0] * beta[1, g] + units[1] * beta[2, g]) for g in (0, 1)
        ]
        p = mpmath.matrix(odds) / (1 + sum(odds))
        jacobian = mpmath.zeros(2, 10)
        for g, j in itertools.product(range(2), range(2)):
            jacobian[g, 2 * j] = beta[j + 1, g] * units[j] * (1 - units[j])
            jacobian[g, 2 * j + 1] = jacobian[g, 2 * j] * float(value)
            jacobian[g, 4 + g], jacobian[g, 6 + 2 * j + g] = 1, units[j]
        information += int(count) * jacobian.T * (mpmath.diag(p) - p * p.T) * jacobian
    return mpmath.log(mpmath.det(information)) / 2


def test_jeffreys_stays_accurate_where_cholesky_fails():
    model = sepal_model(prior="jeffreys", bound=20)
    x = model.data.input_scale.apply(model.data.train.inputs)
    theta = np.array([0.5, 1.0, 0.52, 1.01, 1.0, -1.0, 3.0, 2.0, -2.0, 1.0])  # near-twin units
    target = target_of(model)
    _, log_prior, gradient = evaluated(target, theta)
    assert target.prior.kernel.fisher.whitened[0]
    with mpmath.workdps(120):
        assert log_prior[0] == pytest.approx(float(exact_jeffreys(theta, x)), abs=1e-5)
        step = 2.0**-26 * np.eye(10)[1]
        slope = float(exact_jeffreys(theta + step, x) - exact_jeffreys(theta - step, x)) / 2**-25
    flat_gradient = evaluated(target_of(sepal_model()), theta)[2]
    assert gradient[0, 1] - flat_gradient[0, 1] == pytest.approx(slope, rel=1e-4)


def test_twin_units_have_zero_jeffreys_density():
    theta = [0.5, 1.0, 0.5, 1.0, 1.0, -1.0, 3.0, 2.0, -2.0, 1.0]
    assert evaluated(target_of(sepal_model(prior="jeffreys")), theta)[1][0] == -math.inf


@pytest.mark.parametrize("prior", LEE_PRIORS)
def test_no_point_of_a_huge_region_gives_nan(prior):
    points = np.random.default_rng(0).uniform(-500, 500, (3000, 10))
    likelihood, log_prior, _ = evaluated(target_of(sepal_model(prior=prior, bound=1000)), points)
    assert np.isfinite(likelihood).all()
    assert (log_prior < math.inf).all()


def test_the_support_is_the_class_symmetric_region():
    points = np.random.default_rng(1).uniform(-5.2, 5.2, (2000, 10))
    model = sepal_model(bound=5)
    sizes = np.array([plain.extent(point, 1, 2) for point in points])
    assert 0.1 < np.mean(sizes < 5) < 0.5
    np.testing.assert_array_equal(np.isfinite(evaluated(target_of(model), points)[0]), sizes < 5)
    np.testing.assert_allclose(extents(model.region, points), sizes)
    assert evaluated(target_of(model), np.full(10, np.nan))[0][0] == -math.inf


def test_the_independence_limit_cuts_at_its_determinant():
    model = sepal_model(independence_limit=1e-3)
    x = model.data.input_scale.apply(model.data.train.inputs)
    points = np.random.default_rng(2).uniform(-4, 4, (300, 10))
    bases = [plain.basis(point, x, 2) for point in points]
    allowed = np.array([np.linalg.det(basis.T @ basis / len(x)) >= 1e-3 for basis in bases])
    assert 0.1 < allowed.mean() < 0.9
    np.testing.assert_array_equal(np.isfinite(evaluated(target_of(model), points)[1]), allowed)


def test_predictions_match_the_plain_version():
    x, _, model, theta = random_problem(*SHAPES[2], "flat")
    predicted = model.predict(np.array([theta, -theta]), x)
    np.testing.assert_allclose(predicted[..., 0], plain.probabilities(theta, x, 3), rtol=1e-12)
    np.testing.assert_allclose(predicted[..., 1], plain.probabilities(-theta, x, 3), rtol=1e-12)


def test_every_prior_describes_itself():
    assert len({prior.colour for prior in PRIORS.values()}) == len(PRIORS)
    for prior in PRIORS.values():
        assert all([prior.title, prior.formula, prior.meaning, prior.caveat])

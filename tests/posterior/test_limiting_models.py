"""No hidden units, and infinitely many, against closed forms and quadrature."""

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit

import priorscope
from priorscope._inference.approximate.modes import new_search
from support.build import model_of, regression_of
from support.prior_draws import limiting_covariance

RNG = np.random.default_rng(0)
X, NEW = RNG.normal(size=(14, 2)), np.array([[0.0, 0.5], [3.0, -2.0], [-1.0, 1.0]])
Y = 1.5 + X @ [1.0, -0.6] + 0.5 * RNG.normal(size=14)
TABLE = {"a": X[:, 0], "b": X[:, 1], "y": Y}
DESIGN, NEW_DESIGN = (np.column_stack([np.ones(len(each)), each]) for each in (X, NEW))


def curves(inputs=NEW, table=TABLE, **options):
    """A converged run, and its curves as (rows, draws)."""
    result = priorscope.fit(table, **{"standardize": False, "ess": 4000} | options)
    assert result.converged
    return result, result._snapshot.model.predict(result._snapshot.pooled(), inputs)[:, 0]


def assert_follows(values, law, ess):
    for level in 0.025, 0.25, 0.5, 0.75, 0.975:
        shares = (values < law.ppf(level)[:, None]).mean(axis=1)
        assert abs(shares - level).max() < 4.5 * np.sqrt(level * (1 - level) / ess)


@pytest.mark.parametrize(("prior", "dof"), [("flat", 11), ("jeffreys", 14)])
def test_linear_regression_has_the_t_posterior(prior, dof):
    """Jeffreys' rule has a further 1/σ for each weight, so it loses no degrees of freedom."""
    result, values = curves(prior=prior, hidden=0, bound=100)
    estimate, (squares,), *_ = np.linalg.lstsq(DESIGN, Y)
    leverages = np.diag(NEW_DESIGN @ np.linalg.inv(DESIGN.T @ DESIGN) @ NEW_DESIGN.T)
    law = stats.t(dof, NEW_DESIGN @ estimate, np.sqrt(squares / dof * leverages))
    assert_follows(values, law, min(result.ess, 4000))


def test_mackay_finds_the_exact_evidence_optimum_of_a_linear_model():
    def covariance(logs):
        bias, weights, _ = np.exp(2 * logs)
        return np.diag([bias, weights, weights])

    def loss(logs):
        marginal = DESIGN @ covariance(logs) @ DESIGN.T + np.exp(2 * logs[2]) * np.eye(14)
        return -stats.multivariate_normal(cov=marginal).logpdf(Y)

    best = optimize.minimize(loss, np.zeros(3), method="Nelder-Mead", tol=1e-9)
    result, values = curves(prior="mackay", hidden=0)
    found = result.hyperparameters()["median"].droplevel(0)
    in_order = found[["output biases", "input weights", "all rows"]]
    np.testing.assert_allclose(in_order, np.exp(best.x), rtol=2e-3)
    assert result.evidence().log == pytest.approx(-best.fun, abs=1e-4)

    precision = np.exp(-2 * best.x[2])
    spread = np.linalg.inv(precision * DESIGN.T @ DESIGN + np.linalg.inv(covariance(best.x)))
    means = NEW_DESIGN @ spread @ DESIGN.T @ Y * precision
    law = stats.norm(means, np.sqrt(np.diag(NEW_DESIGN @ spread @ NEW_DESIGN.T)))
    assert_follows(values, law, values.shape[1])
    assert result.to_dict()["approximate"] and "approximation" in result.message


def test_mackays_network_rests_at_a_mode_and_is_linearised_there():
    x = np.linspace(-2, 2, 40)[:, None]
    labels = np.random.default_rng(1).random(40) < expit(4 * np.cos(2 * x[:, 0]))
    model = model_of(x, labels, prior="mackay", hidden=3)
    *_, best = new_search(model).rounds()
    mode = best.curve
    steps = 1e-5 * np.eye(10)
    alpha = best.target.precisions

    def logits(theta):
        return theta[6] + np.tanh(theta[0:6:2] + x * theta[1:6:2]) @ theta[7:]

    jacobian = np.array([logits(mode.weights + h) - logits(mode.weights - h) for h in steps]).T
    jacobian, first = jacobian / 2e-5, expit(logits(mode.weights))
    hessian = jacobian.T @ (jacobian * (first * (1 - first))[:, None]) + np.diag(alpha)
    slope = jacobian.T @ (~labels - first) - alpha * mode.weights
    assert slope @ np.linalg.solve(hessian, slope) < 1e-4
    np.testing.assert_allclose(mode.factor @ mode.factor.T, hessian, rtol=1e-5, atol=1e-6)

    change = np.random.default_rng(2).normal(size=10)
    draw = np.hstack([mode.weights + change, best.target.hyperparameters, mode.weights])
    expected = expit(logits(mode.weights) + jacobian @ change)
    np.testing.assert_allclose(model.predict(draw[None], x)[:, 0, 0], expected, atol=1e-6)


@pytest.mark.parametrize("activation", ["logistic", "tanh", "relu"])
def test_the_limiting_covariance_matches_quadrature_and_wide_networks(activation):
    limit = regression_of(X, Y, prior="gaussian", hidden="inf", activation=activation)
    expected = limiting_covariance(NEW, activation)
    np.testing.assert_allclose(limit.covariance(NEW, NEW), expected, rtol=1e-5)
    for hidden in 1000, "inf":
        _, values = curves(prior="gaussian", hidden=hidden, activation=activation, data_weight=0)
        variances, count = np.diag(expected), values.shape[1]
        errors = np.sqrt((np.outer(variances, variances) + expected**2) / count)
        assert (abs(values @ values.T / count - expected) < 4.5 * errors).all()


def test_gaussian_weights_approach_the_limit_and_cauchy_weights_do_not():
    """Without the output's own bias, a single unit is far from Gaussian."""
    law = stats.norm(0, np.sqrt(limiting_covariance(NEW, "tanh")[1, 1] - 4))

    def p_value(**options):
        values = curves(data_weight=0, widths={"output_biases": "1e-6"}, **options)[1]
        return stats.kstest(values[1], law.cdf).pvalue, values[1]

    assert p_value(prior="gaussian", hidden=1000)[0] > 1e-4
    assert p_value(prior="gaussian", hidden=1, activation="relu")[0] < 1e-4
    narrow, wide = (p_value(prior="student-t", weight_dof=1, hidden=n) for n in (100, 1000))
    assert wide[0] < 1e-4 < stats.ks_2samp(narrow[1], wide[1]).pvalue


def test_an_infinite_network_predicts_as_plain_conditioning_does():
    result, values = curves(prior="gaussian", hidden="inf", widths={"noise": "0.5"})
    both = limiting_covariance(np.vstack([X, NEW]), "tanh", 301)
    gain = np.linalg.solve(both[:14, :14] + 0.5**2 * np.eye(14), both[:14, 14:]).T
    law = stats.norm(gain @ Y, np.sqrt(np.diag(both[14:, 14:] - gain @ both[:14, 14:])))
    assert_follows(values, law, min(result.ess, 4000))


def test_the_rows_of_a_process_are_limited():
    x = np.arange(1201.0)[:, None]
    with pytest.raises(priorscope.PriorscopeError, match="at most 600 distinct rows"):
        model_of(x[:601], np.arange(601) % 2, prior="gp")
    with pytest.raises(priorscope.PriorscopeError, match="at most 1,200 distinct rows"):
        regression_of(x, x, prior="gaussian", hidden="inf")

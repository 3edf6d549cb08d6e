"""Each approximation against a closed form, or against SciPy on the same objective."""

import math

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import log_softmax

import priorscope

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

ROWS = 40
SIGMA = 0.5
RNG = np.random.default_rng(0)
FIRST = RNG.normal(size=ROWS)
X = np.column_stack([FIRST, FIRST + 0.4 * RNG.normal(size=ROWS) + 1])  # so that weights correlate
DESIGN = np.column_stack([np.ones(ROWS), X])
Y = DESIGN @ [0.5, 1.5, -0.1] + SIGMA * RNG.normal(size=ROWS)
KNOWN = {"input_weights": "2", "output_biases": "2", "noise": str(SIGMA)}
PRECISION = DESIGN.T @ DESIGN / SIGMA**2 + np.eye(3) / 4
MEAN = np.linalg.solve(PRECISION, DESIGN.T @ Y / SIGMA**2)
DRAWS = 8000


def fitted(inference, y=Y, x=X, **options):
    table = {f"x{place}": column for place, column in enumerate(x.T)} | {"y": y}
    usual = {"prior": "gaussian", "hidden": 0, "standardize": False}
    result = priorscope.fit(table, inference=inference, **usual | options)
    assert result.converged and result.approximate
    return result


def weights_of(result):
    run = result._snapshot
    return run.model.layout.weights(run.pooled())


def scales_of(result):
    return result.hyperparameters()["median"].droplevel(0)


def assert_gaussian(weights, mean, covariance):
    white = np.linalg.solve(np.linalg.cholesky(covariance), (weights - mean).T)
    limit = 4.5 / math.sqrt(len(weights))
    assert abs(white.mean(axis=1)).max() < limit
    assert abs(np.cov(white) - np.eye(len(mean))).max() < limit * math.sqrt(2)


@pytest.mark.parametrize("inference", ["laplace-approximation", "full-rank"])
def test_a_full_gaussian_is_exact_for_a_linear_model(inference):
    result = fitted(inference, widths=KNOWN, ess=DRAWS)
    assert_gaussian(weights_of(result), MEAN, np.linalg.inv(PRECISION))


def test_mean_field_has_the_exact_mean_and_the_conditional_variances():
    result = fitted("mean-field", widths=KNOWN, ess=DRAWS)
    assert_gaussian(weights_of(result), MEAN, np.diag(1 / PRECISION.diagonal()))


def test_the_elbo_is_the_log_evidence_less_the_divergence():
    evidence = stats.multivariate_normal(
        cov=4 * DESIGN @ DESIGN.T + SIGMA**2 * np.eye(ROWS)
    ).logpdf(Y)
    divergence = (np.log(PRECISION.diagonal()).sum() - np.linalg.slogdet(PRECISION)[1]) / 2
    whole, diagonal = (fitted(name, widths=KNOWN).to_dict() for name in ("full-rank", "mean-field"))
    assert whole["objective"] == pytest.approx(evidence, abs=1e-4)  # whose estimate has no noise
    # The mean of 5,120 pairs of draws, each with an sd under √3.
    assert diagonal["objective"] == pytest.approx(
        evidence - divergence, abs=4.5 * (3 / 5120) ** 0.5
    )


@pytest.mark.parametrize("inference", ["map", "deep-ensemble"])
def test_every_mode_of_a_linear_model_is_the_ridge_estimate(inference):
    weights = weights_of(fitted(inference, widths=KNOWN))
    np.testing.assert_allclose(weights, np.tile(MEAN, (len(weights), 1)), atol=1e-5)


def test_under_the_laplace_prior_map_is_the_lasso():
    x = np.linalg.qr(DESIGN)[0][:, 1:]  # orthonormal, and orthogonal to the constant
    scale = 0.3
    plain = x.T @ Y
    shrunk = np.sign(plain) * (abs(plain) - SIGMA**2 * math.sqrt(2) / scale).clip(0)
    assert (shrunk == 0).sum() == 1
    result = fitted("map", x=x, prior="laplace", widths=KNOWN | {"input_weights": str(scale)})
    np.testing.assert_allclose(weights_of(result)[0, 1:], shrunk, atol=1e-3)


def test_under_a_bound_map_is_bounded_least_squares():
    expected = optimize.lsq_linear(DESIGN, 3 * Y, (-2, 2), tol=1e-12).x
    assert abs(expected).max() == pytest.approx(2)
    np.testing.assert_allclose(
        weights_of(fitted("map", 3 * Y, prior="flat", bound=2))[0], expected, atol=1e-3
    )


def test_under_lees_bound_map_also_keeps_the_classes_apart_by_no_more_than_the_bound():
    labels = np.digitize(X[:, 0], [-0.5, 0.5])
    design = DESIGN[:, :2]

    def loss(beta):
        logits = np.column_stack([design @ beta.reshape(2, 2), np.zeros(ROWS)])
        return -log_softmax(logits, axis=1)[range(ROWS), labels].sum()

    differences = np.kron(np.eye(2), [[1, 0], [0, 1], [1, -1]])
    within = optimize.LinearConstraint(differences, -3, 3)
    expected = optimize.minimize(loss, np.zeros(4), method="SLSQP", constraints=within, tol=1e-12).x
    names = np.array(list("abc"))[labels]
    result = fitted("map", names, X[:, :1], prior="flat", bound=3)
    np.testing.assert_allclose(weights_of(result)[0], expected, atol=2e-3)


def log_gamma_prior(log_precision, log_mean, dof):
    gap = log_precision - log_mean
    return dof / 2 * (gap - np.exp(gap))


def half_cauchy(gap):
    return -np.logaddexp(gap / 2, -gap / 2)


@pytest.mark.parametrize("prior", ["ard", "horseshoe"])
def test_the_scales_maximise_the_evidence_times_their_prior(prior):
    def loss(logs):
        top, *own, noise = logs
        own = np.array(own)
        variances = np.exp(-own)
        log_prior = log_gamma_prior(top, 0, 3) + log_gamma_prior(own, top, 2).sum()
        if prior == "horseshoe":
            variances = 1 / (np.exp(own) + 1 / 25)
            log_prior = half_cauchy(top) + half_cauchy(own - top).sum()
        covariance = DESIGN * [4, *variances] @ DESIGN.T + np.exp(-noise) * np.eye(ROWS)
        evidence = stats.multivariate_normal(cov=covariance).logpdf(Y)
        return -evidence - log_prior - log_gamma_prior(noise, 0, 1)

    expected = np.exp(-optimize.minimize(loss, np.zeros(4), tol=1e-9).x / 2)
    widths = {
        "input_weights": "1:3:2" if prior == "ard" else "1",
        "output_biases": "2",
        "noise": "1:1",
    }
    found = scales_of(fitted("map", prior=prior, widths=widths))
    np.testing.assert_allclose(
        found[["input weights", "x0", "x1", "all rows"]], expected, rtol=0.02
    )


def test_with_many_rows_the_t_and_the_overdispersion_are_their_likeliest():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(4000, 1))
    heavy = x[:, 0] + 0.7 * rng.standard_t(3, 4000)
    dof, _, sigma = stats.t.fit(heavy - x[:, 0])
    result = fitted("map", heavy, x, residual="t", dof_grid=[2, round(dof, 2), 5, 30])
    assert result.hyperparameters()["median"].tolist() == pytest.approx(
        [sigma, round(dof, 2)], rel=0.005
    )

    rates = np.exp(1 + 0.5 * x[:, 0])
    counts = rng.poisson(rates * rng.gamma(4, 1 / 4, 4000))
    best = optimize.minimize_scalar(
        lambda a: -stats.nbinom(a**-2, 1 / (1 + a**2 * rates)).logpmf(counts).sum(), bounds=(0.1, 2)
    )
    result = fitted("map", counts, x, task="counts", residual="negative-binomial")
    assert scales_of(result)["y"] == pytest.approx(best.x, rel=0.005)


@pytest.mark.parametrize("inference", ["map", "laplace-approximation", "full-rank"])
def test_a_believed_interval_is_one_more_row(inference):
    row = np.array([1.0, 2.0, 0.0])
    variance = (1 / 3.919928) ** 2
    precision = PRECISION + np.outer(row, row) / variance
    mean = np.linalg.solve(precision, PRECISION @ MEAN + row * 1.5 / variance)
    result = fitted(inference, widths=KNOWN, beliefs=["x0=2, x1=0: 1 to 2"], ess=2000)
    weights = weights_of(result)
    if inference == "map":
        np.testing.assert_allclose(weights[0], mean, atol=1e-4)
    else:
        count = int(min(result._snapshot.standing.worth, len(weights)))
        assert_gaussian(weights[:: len(weights) // count], mean, np.linalg.inv(precision))


def test_a_mode_keeps_a_wall_that_the_data_press_against():
    free = fitted("map", x=X[:, :1], widths=KNOWN)
    held = fitted("map", x=X[:, :1], widths=KNOWN, beliefs=["decreasing"])
    assert weights_of(free)[0, 1] > 1 and abs(weights_of(held)[0, 1]) < 0.05


def test_dropouts_output_weights_solve_its_expected_least_squares():
    rate = 0.2
    widths = KNOWN | {"hidden_biases": "2", "output_weights": "2"}
    weights = weights_of(fitted("dropout", hidden=4, widths=widths, dropout_rate=rate, ess=DRAWS))
    is_dropped = weights[:, -4:] == 0
    assert is_dropped.mean() == pytest.approx(rate, abs=4.5 * math.sqrt(0.16 / is_dropped.size))
    assert abs(np.corrcoef(is_dropped.T) - np.eye(4)).max() < 4.5 / math.sqrt(len(weights))
    whole = weights[~is_dropped.any(axis=1)][0]
    units = np.column_stack([np.ones(ROWS), np.tanh(DESIGN @ whole[:12].reshape(4, 3).T)])
    kept = np.array([1, *[1 - rate] * 4])
    both_kept = np.outer(kept, kept) + np.diag(kept * (1 - kept))
    bends = units.T @ units * both_kept / SIGMA**2 + np.diag(kept) / 4
    miss = whole[12:] - np.linalg.solve(bends, kept * (units.T @ Y) / SIGMA**2)
    assert miss @ bends @ miss / 2 < 0.05  # in nats, which the best output weights would gain


def test_an_ensembles_members_are_modes_and_count_equally():
    result = priorscope.fit("two-clusters", prior="gaussian", hidden=4, inference="deep-ensemble")
    model = result._snapshot.model
    members, counts = np.unique(weights_of(result), axis=0, return_counts=True)
    assert len(members) == 8 and np.ptp(counts) == 0
    sigma = scales_of(result)["all rows"] / model.likelihood.scale.spread[0]
    scales = np.array([*[2] * 8, 2, *[1] * 4])

    def loss(theta):
        curve = theta[8] + np.tanh(theta[0:8:2] + model.inputs * theta[1:8:2]) @ theta[9:]
        squares = ((model.likelihood.observed[:, 0] - curve) ** 2).sum() / sigma**2
        return (squares + ((theta / scales) ** 2).sum()) / 2

    for member in members:
        assert loss(member) - optimize.minimize(loss, member).fun < 1e-3

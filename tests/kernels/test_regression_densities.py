import numpy as np
import pytest
from scipy import stats
from scipy.special import gamma, kv, log_softmax

from support import plain
from support.build import counts_of, evaluated, model_of, regression_of, target_of
from support.prior_draws import ACTIVATIONS

RNG = np.random.default_rng(0)
X, Y, GROUPS = RNG.normal(size=(37, 2)), RNG.normal(size=(37, 2)), np.arange(37) % 3


def assert_matches(target, theta, log_likelihood, log_prior, up_to_constant=False):
    other = 0.9 * theta
    likelihoods, priors, gradients = evaluated(target, [theta, other])
    for found, function in (likelihoods, log_likelihood), (priors, log_prior):
        assert found[0] - found[1] == pytest.approx(function(theta) - function(other), abs=1e-7)
    if not up_to_constant:
        assert likelihoods[0] == pytest.approx(log_likelihood(theta))
    expected = plain.numerical_gradient(lambda at: log_likelihood(at) + log_prior(at), theta, 1e-3)
    np.testing.assert_allclose(gradients[0], expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("prior", ["flat", "jeffreys", "independence-jeffreys"])
def test_lees_priors_for_regression(prior):
    model = regression_of(X, Y, prior=prior, data_weight=0.7)
    target = target_of(model)
    sigma = np.exp(-target.hyperparameters[: 2 if prior == "flat" else 1] / 2)
    assert_matches(
        target,
        np.random.default_rng(1).normal(size=model.layout.size),
        lambda theta: 0.7 * stats.norm.logpdf(Y, plain.outputs(theta, X, 2), sigma).sum(),
        lambda theta: plain.regression_log_prior(prior, theta, X, 2),
    )


@pytest.mark.parametrize("residual", ["normal", "t", "group-normal", "group-t"])
@pytest.mark.parametrize("shared", [False, True])
def test_tanh_networks_with_each_residual_model(residual, shared):
    settings = {"prior": "ard", "hidden": 3, "residual": residual, "shared_sigma": shared}
    model = regression_of(X, Y, GROUPS, **settings)
    target, theta = target_of(model), np.random.default_rng(1).normal(size=model.layout.size)
    draw = np.concatenate([theta, target.hyperparameters])
    value = {name: variable.values(draw) for name, variable in model.variables.items()}
    groups = [f"group = {group}" if "group" in residual else "" for group in GROUPS]
    targets = ("", "") if shared else ("y0", "y1")
    names = [
        [", ".join(filter(None, (group, name))) or "all rows" for name in targets]
        for group in groups
    ]
    sigmas = np.array([[value[f"log₁₀ σ: {name}"] for name in row] for row in names])
    dofs = np.array([[value.get(f"ν: {name}", np.inf) for name in row] for row in names])
    by_input = [
        value["log₁₀ width: hidden biases"],
        *(value[f"log₁₀ relevance: x{u}"] for u in (0, 1)),
    ]
    widths = by_input * 3 + [1, 1] + [value["log₁₀ width: output weights"]] * 6
    assert_matches(
        target,
        theta,
        lambda at: stats.t.logpdf(Y, dofs, plain.outputs(at, X, 3, np.tanh), sigmas).sum(),
        lambda at: stats.norm.logpdf(at, 0, widths).sum(),
    )


def test_with_three_classes_every_class_has_its_own_gaussian_weights():
    model = model_of(X, GROUPS, prior="gaussian", hidden=4)
    widths = [2, 2 / np.sqrt(2), 2 / np.sqrt(2)] * 4 + [2] * 3 + [1] * 12
    assert_matches(
        target_of(model),
        np.random.default_rng(1).normal(size=27),
        lambda at: log_softmax(plain.outputs(at, X, 4, np.tanh), axis=1)[range(37), GROUPS].sum(),
        lambda at: stats.norm.logpdf(at, 0, widths).sum(),
    )


def test_the_laplace_prior_has_its_widths_as_standard_deviations():
    model = model_of(X, GROUPS, prior="laplace", hidden=4, widths={"hidden_biases": 3})
    is_bias = np.array([1, 0, 0] * 4 + [1] * 3 + [0] * 12, dtype=bool)
    widths = np.array([3, 2 / np.sqrt(2), 2 / np.sqrt(2)] * 4 + [2] * 3 + [1] * 12)
    biases, weights = stats.norm(0, widths), stats.laplace(0, widths / np.sqrt(2))
    np.testing.assert_allclose(weights.std(), widths)
    assert_matches(
        target_of(model),
        np.random.default_rng(1).normal(size=27),
        lambda at: log_softmax(plain.outputs(at, X, 4, np.tanh), axis=1)[range(37), GROUPS].sum(),
        lambda at: np.where(is_bias, biases.logpdf(at), weights.logpdf(at)).sum(),
    )


@pytest.mark.parametrize("prior", ["flat", "jeffreys", "independence-jeffreys"])
def test_counts_under_lees_priors(prior):
    counts = np.random.default_rng(1).poisson(3, size=(37, 2))
    model = counts_of(X, counts, prior=prior, data_weight=0.7)
    theta = np.random.default_rng(1).normal(size=model.layout.size)

    def rates(at):
        return np.exp(plain.outputs(at, X, 2))

    assert_matches(
        target_of(model),
        theta,
        lambda at: 0.7 * stats.poisson.logpmf(counts, rates(at)).sum(),
        lambda at: plain.regression_log_prior(prior, at, X, 2, information=rates(at)),
    )
    by_row = model.forecast(theta[None], model.data.train).log_densities[:, 0]
    np.testing.assert_allclose(by_row, stats.poisson.logpmf(counts, rates(theta)).sum(axis=1))


def test_no_weights_make_a_count_overflow():
    model = counts_of(X, np.arange(37), bound=1000)
    points = np.random.default_rng(0).uniform(-999, 999, (3000, model.layout.size))
    assert np.isfinite(evaluated(target_of(model), points)[0]).all()
    assert np.isfinite(model.predict(points, X) ** 2).all()


def log_gamma_in_logs(u, log_mean, dof):
    return stats.gamma.logpdf(np.exp(u), dof / 2, scale=np.exp(log_mean) * 2 / dof) + u


@pytest.mark.parametrize("weight", [1, 0.3])
def test_the_gaussian_process(weight):
    settings = {"residual": "group-normal", "data_weight": weight, "shared_sigma": True}
    model = regression_of(X, Y, GROUPS, prior="gp", **settings)
    top = -2 * np.log(0.05)

    def log_likelihood(theta):
        widths = np.exp(-theta / 2)
        sigmas = widths[5:][GROUPS]
        covariance = plain.process_covariance(X, X, widths[0], widths[2:4])
        covariance += np.diag(0.01**2 + sigmas**2 / weight)
        tempering = 2 * (1 - weight) * np.log(sigmas).sum()  # N^w is σ^(1 − w) times a wider N
        return stats.multivariate_normal(cov=covariance).logpdf(Y.T).sum() + tempering

    def log_prior(theta):
        tops = log_gamma_in_logs(theta[[0, 1, 4]], top, 0.5).sum()
        relevances = log_gamma_in_logs(theta[2:4], theta[1], 1).sum()
        return tops + relevances + log_gamma_in_logs(theta[5:], theta[4], 4).sum()

    theta = np.random.default_rng(2).normal(size=8)
    assert_matches(target_of(model), theta, log_likelihood, log_prior, up_to_constant=True)


def _matern(smoothness):
    def correlation(r):
        z = np.sqrt(2 * smoothness) * r.clip(1e-30)
        return 2 ** (1 - smoothness) / gamma(smoothness) * z**smoothness * kv(smoothness, z)

    return correlation


CORRELATIONS = {
    "squared-exponential": lambda r: np.exp(-(r**2) / 2),
    "matern12": _matern(0.5),
    "matern32": _matern(1.5),
    "matern52": _matern(2.5),
    "periodic": lambda r: np.exp(-(r**2) / 2),
}


def covariance_of(name, first, second, scale, relevances):
    gaps = first[:, None] - second[None]
    if name == "periodic":
        gaps[..., 1] = 1.7 / np.pi * np.sin(np.pi * gaps[..., 1] / 1.7)
    return scale**2 * CORRELATIONS[name](np.sqrt(2 * ((gaps * relevances) ** 2).sum(axis=-1)))


@pytest.mark.parametrize("name", CORRELATIONS)
def test_each_covariance_with_a_sigma_for_each_target(name):
    x = np.vstack([X[:-1], X[:1]])  # two rows at one place, where Matérn 1/2 has a cusp
    period = {"x1": 1.7} if name == "periodic" else ()
    model = regression_of(x, Y, prior="gp", covariance=name, period=period)
    top = -2 * np.log(0.05)

    def marginals(theta):
        widths = np.exp(-theta / 2)
        signal = covariance_of(name, x, x, widths[0], widths[2:4])
        return [signal + (0.01**2 + sigma**2) * np.eye(37) for sigma in widths[4:]]

    def log_likelihood(theta):
        pairs = zip(marginals(theta), Y.T, strict=True)
        return sum(stats.multivariate_normal(cov=marginal).logpdf(y) for marginal, y in pairs)

    def log_prior(theta):
        tops = log_gamma_in_logs(theta[[0, 1, 4, 5]], top, 0.5).sum()
        return tops + log_gamma_in_logs(theta[2:4], theta[1], 1).sum()

    theta = np.random.default_rng(2).normal(size=6)
    assert_matches(target_of(model), theta, log_likelihood, log_prior, up_to_constant=True)

    draws = np.zeros((1, model.blocks.width))
    draws[0, :6] = theta
    new = np.array([[0.0, 0.0], [0.3, 6.1]])
    widths = np.exp(-theta / 2)
    cross = covariance_of(name, x, new, widths[0], widths[2:4])
    values = model.pointwise(draws, new)
    for output, marginal in enumerate(marginals(theta)):
        gain = np.linalg.solve(marginal, cross).T
        deviations = np.sqrt(widths[0] ** 2 - np.diag(gain @ cross))
        np.testing.assert_allclose(values[:, output].mean(axis=-1), gain @ Y[:, output], atol=1e-8)
        np.testing.assert_allclose(values[:, output].std(axis=-1), deviations, rtol=0.002)


def test_gaussian_process_predictions_are_the_textbook_ones():
    model = regression_of(X, Y, prior="gp", shared_sigma=True)
    draws = np.random.default_rng(3).normal(size=(3000, model.blocks.width))
    draws[:, :5] = -2 * np.log([1.5, 1, 0.8, 0.4, 0.3])
    new = np.array([[0.0, 0.0], [0.3, 0.1], [5.0, 1.0]])
    kernel = lambda a, b: plain.process_covariance(a, b, 1.5, [0.8, 0.4])  # noqa: E731
    gain = np.linalg.solve(kernel(X, X) + (0.3**2 + 0.01**2) * np.eye(37), kernel(X, new)).T
    covariance = kernel(new, new) - gain @ kernel(X, new)
    deviations = np.sqrt(np.diag(covariance))

    np.testing.assert_allclose(model.mean(draws[:2], new), gain @ Y, atol=1e-8)
    values = model.pointwise(draws[:5], new)
    np.testing.assert_allclose(values.mean(axis=-1), gain @ Y, atol=1e-8)
    np.testing.assert_allclose(values[:, 0].std(axis=-1), deviations, rtol=0.002)
    assert model.pointwise(draws[:5], new[:0]).shape == (0, *values.shape[1:])
    curves = model.predict(draws, new)[:, 1]
    errors = (np.cov(curves) - covariance) / np.outer(deviations, deviations)
    assert abs(errors).max() < 4 * np.sqrt(2 / len(draws))


@pytest.mark.parametrize(
    ("prior", "activation"), [("jeffreys", "tanh"), ("independence-jeffreys", "relu")]
)
def test_lees_priors_with_other_activations(prior, activation):
    model = regression_of(X, Y[:, 0], prior=prior, activation=activation)
    target, psi = target_of(model), ACTIVATIONS[activation]
    sigma, ones = np.exp(-target.hyperparameters[0] / 2), plain.with_ones(X)

    def log_prior(theta):
        into_units, beta = plain.unpack(theta, 2, 2)
        z = ones @ into_units.T
        slopes = beta[1:].T * (1 - psi(z) ** 2 if activation == "tanh" else z > 0)
        blocks = [(slopes[..., None] * ones[:, None]).reshape(37, 6), plain.with_ones(psi(z))]
        blocks = [np.hstack(blocks)] if prior == "jeffreys" else blocks
        return sum(0.5 * np.linalg.slogdet(each.T @ each)[1] for each in blocks)

    theta = np.random.default_rng(3).normal(size=9)
    assert abs(ones @ plain.unpack(theta, 2, 2)[0].T).min() > 0.007  # clear of every kink
    assert_matches(
        target,
        theta,
        lambda at: stats.norm.logpdf(Y[:, :1], plain.outputs(at, X, 2, psi), sigma).sum(),
        log_prior,
    )


def test_student_weights_with_negative_binomial_counts():
    counts = np.random.default_rng(0).poisson(3, (37, 2))
    model = counts_of(X, counts, prior="student-t", residual="negative-binomial")
    target = target_of(model)
    shapes, is_bias = np.exp(target.hyperparameters[-2:]), model.layout.is_bias

    def log_likelihood(theta):
        rates = np.exp(plain.outputs(theta, X, 2, np.tanh))
        return stats.nbinom.logpmf(counts, shapes, shapes / (shapes + rates)).sum()

    def log_prior(theta):
        biases, weights = stats.norm(0, 2), stats.t(3, 0, 2**0.5)
        return biases.logpdf(theta[is_bias]).sum() + weights.logpdf(theta[~is_bias]).sum()

    assert_matches(target, np.random.default_rng(1).normal(size=12), log_likelihood, log_prior)

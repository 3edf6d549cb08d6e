import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.special import expit, logsumexp

import priorscope
from priorscope._runs.handle import RunHandle
from priorscope._settings.sampler import SamplerSettings
from support import plain
from support.build import model_of, sepal_model

X = np.linspace(-1.6, 1.7, 12)[:, None]
LABELS = [0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1]


def gauss_grid(bound, nodes, dimensions):
    points, weights = np.polynomial.legendre.leggauss(nodes)
    grid = np.stack(np.meshgrid(*[bound * points] * dimensions), axis=-1).reshape(-1, dimensions)
    return grid, np.log(bound * np.stack(np.meshgrid(*[weights] * dimensions))).sum(axis=0).ravel()


def by_quadrature(gamma, betas, log_weights):
    """log Z, E, and ½ log det I_ββ at each β, for one input, any units and any classes."""
    hidden, outputs = len(gamma), betas.shape[2]
    extended = plain.with_ones(X)
    units = expit(extended @ gamma.T)
    basis = plain.with_ones(units)
    odds = np.exp(np.einsum("ij,njg->nig", basis, betas))
    p = odds / (1 + odds.sum(axis=-1, keepdims=True))
    w = p[..., None] * (np.eye(outputs) - p[..., None, :])
    by_gamma = np.einsum("njg,ij,ih->nigjh", betas[:, 1:], units * (1 - units), extended)
    by_beta = np.einsum("ij,gh->igjh", basis, np.eye(outputs))
    by_beta = np.broadcast_to(by_beta, (len(betas), *by_beta.shape))
    jacobian = np.concatenate([each.reshape(*p.shape, -1) for each in (by_gamma, by_beta)], axis=-1)
    information = (jacobian.swapaxes(-1, -2) @ w @ jacobian).sum(axis=1)
    split = 2 * hidden
    corner, edge = information[:, split:, split:], information[:, split:, :split]
    schur = information[:, :split, :split] - edge.swapaxes(1, 2) @ np.linalg.solve(corner, edge)
    half = 0.5 * np.linalg.slogdet(corner)[1]
    log_z = logsumexp(half + log_weights)
    return log_z, np.exp(half + log_weights - log_z) @ np.linalg.slogdet(schur)[1], half


def assert_agrees(model, gamma, expected, grid_error):
    draw = np.concatenate([gamma.ravel(), np.zeros(model.layout.size - gamma.size)])[None]
    estimates = np.array([model.prior.integrals(draw, replicate) for replicate in range(12)])[
        ..., 0
    ]
    error = estimates.std(axis=0, ddof=1) / np.sqrt(12)
    assert (error < 0.03).all()
    assert (abs(estimates.mean(axis=0) - expected) < 4 * error + grid_error).all(), (
        estimates.mean(axis=0),
        expected,
    )


@pytest.mark.parametrize("gamma", [[0.3, 1.5], [-2.0, 4.0], [0.1, 0.2]])
def test_z_and_e_match_quadrature_with_two_classes(gamma):
    gamma = np.array([gamma])
    model = model_of(X, LABELS, prior="reference", hidden=1, bound=6, integration_points=4096)
    coarse, fine = (
        np.array(by_quadrature(gamma, grid[..., None], weights)[:2])
        for grid, weights in (gauss_grid(6, nodes, 2) for nodes in (150, 300))
    )
    # E has a logarithmic singularity at β = 0, so its error only halves with the spacing.
    assert_agrees(model, gamma, fine, 1.5 * abs(fine - coarse))


def test_z_and_e_match_quadrature_with_three_classes():
    gamma = np.array([[0.3, 1.5]])
    model = model_of(
        X, np.arange(12) % 3, prior="reference", hidden=1, bound=4, integration_points=4096
    )

    def on_hexagons(nodes):
        # Each row's region is three rhombi, on each of which the rule is smooth.
        square, weights = gauss_grid(2, nodes, 2)
        sides = [[[1, 1], [-1, 0]], [[-1, 0], [0, -1]], [[0, -1], [1, 1]]]
        row, weights = np.concatenate([(square + 2) @ side for side in sides]), np.tile(weights, 3)
        first, second = np.indices((len(row), len(row))).reshape(2, -1)
        betas = np.stack([row[first], row[second]], axis=1)
        return np.array(by_quadrature(gamma, betas, weights[first] + weights[second])[:2])

    coarse, fine = on_hexagons(5), on_hexagons(8)
    assert_agrees(model, gamma, fine, abs(fine - coarse))


def curves_and_errors(model, points, ess):
    snapshot = RunHandle(model, SamplerSettings(ess=ess, max_seconds=600)).wait()
    assert snapshot.converged
    values = model.predict(snapshot.pooled(), points)[:, 0].reshape(len(points), 4, -1)
    return values.mean(axis=(1, 2)), array_stats.mcse(values), snapshot


def test_the_posterior_matches_quadrature_over_all_four_weights():
    gammas, gamma_weights = gauss_grid(3, 20, 2)
    betas, beta_weights = gauss_grid(3, 24, 2)
    log_masses, curves = [], []
    for gamma, gamma_weight in zip(gammas, gamma_weights, strict=True):
        log_z, e, half = by_quadrature(gamma[None], betas[..., None], beta_weights)
        p = expit(betas @ plain.basis(np.append(gamma, [0, 0]), X, 1).T)
        likelihood = np.log(np.where(np.array(LABELS) == 0, p, 1 - p)).sum(axis=1)
        log_masses.append(gamma_weight + beta_weights + likelihood + half - log_z + e / 2)
        curves.append(p)
    masses = np.concatenate(log_masses)
    expected = np.exp(masses - logsumexp(masses)) @ np.concatenate(curves)
    model = model_of(X, LABELS, prior="reference", hidden=1, bound=3)
    means, errors, _ = curves_and_errors(model, X, ess=3000)
    assert (abs(means - expected) < 4 * errors).all()


def test_four_times_the_points_barely_move_a_posterior_with_a_spare_unit():
    models = [
        model_of(X, LABELS, prior="reference", hidden=2, bound=10, integration_points=points)
        for points in (256, 1024)
    ]
    (usual, error, rough), (finer, finer_error, fine) = (
        curves_and_errors(m, X, 800) for m in models
    )
    assert (abs(usual - finer) < 4 * np.hypot(error, finer_error)).all()
    assert 0 < fine.standing.integration_error < rough.standing.integration_error < 0.5


def test_the_size_limit_and_regression_are_refused_with_reasons():
    with pytest.raises(priorscope.PriorscopeError, match="There are 14, and the limit is 12"):
        sepal_model(prior="reference", hidden=6)
    with pytest.raises(priorscope.PriorscopeError, match="for classes only"):
        priorscope.fit("motorcycle", prior="reference")

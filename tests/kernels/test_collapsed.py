"""The whitened coordinates against the closed form with β integrated out, and tiled products."""

import numba
import numpy as np
import pytest
from scipy import stats

from priorscope._compiled.jit import ENTRY_OPTIONS
from priorscope._compiled.lanes import to_lanes
from priorscope._compiled.products import TILE, add_products, combine, solve_columns
from priorscope._inference import new_chain
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.hmc import update_gradient
from priorscope._inference.mcmc.whitened import Whitened, enter
from priorscope._settings.sampler import SamplerSettings
from support import plain
from support.build import evaluated, model_of, regression_of

pytestmark = pytest.mark.long
RNG = np.random.default_rng(0)
X = RNG.normal(size=(TILE + 21, 2))  # more than one tile, and no whole number of lanes
Y = np.sin(X) + RNG.normal(0, 0.3, X.shape)


@numba.njit(**ENTRY_OPTIONS)
def whitened_density(cycle, target, phi):
    """Leaves the gradient in the dynamics."""
    enter(cycle.whitening, target, cycle.walker)
    terms = update_gradient(Whitened(target, cycle.whitening), phi, cycle.trajectories.dynamics)
    return terms[0] + terms[1]


def warmed_up(model):
    chain = new_chain(model, SamplerSettings(), np.random.default_rng(0))
    draw = np.zeros((1, model.blocks.width))
    chain.advance(Stretch(0, 30, 30, True), draw, np.zeros(1, dtype=bool))
    return chain.transition, chain.target


def test_with_normal_noise_beta_is_integrated_out_exactly():
    model = regression_of(X, Y, prior="ard", hidden=3, shared_sigma=True)
    (cycle, target), split = warmed_up(model), model.layout.beta_start
    noise = np.exp(-model.likelihood_state(np.r_[cycle.walker.position, target.hyperparameters])[0])
    variances, gaps = 1 / target.precisions, []
    for _ in range(4):
        phi = np.r_[cycle.walker.position[:split], np.zeros(8)] + RNG.normal(0, 0.3, split + 8)
        units = plain.with_ones(model.units(phi, X)[-1])
        marginal = units * variances[split::2] @ units.T + noise * np.eye(len(X))
        expected = stats.multivariate_normal(cov=marginal).logpdf(Y.T).sum()
        expected -= (
            0.5 * (phi[:split] ** 2 / variances[:split]).sum() + 0.5 * phi[split:] @ phi[split:]
        )
        gaps.append(whitened_density(cycle, target, phi) - expected)
    assert np.ptp(gaps) < 1e-4


@pytest.mark.parametrize(
    "model",
    [
        lambda: regression_of(X, Y, prior="ard", hidden=5, residual="t"),
        lambda: model_of(X, Y[:, 0] > 0, prior="ard", hidden=2),
        lambda: model_of(X, np.digitize(Y[:, 0], [-0.3, 0.3]), prior="gaussian", hidden=3),
    ],
    ids=["t", "two-classes", "three-classes"],
)
def test_the_whitened_gradient_is_that_of_the_whitened_density(model):
    cycle, target = warmed_up(model())
    phi = cycle.walker.position + RNG.normal(0, 0.1, len(cycle.walker.position))
    expected = plain.numerical_gradient(lambda at: whitened_density(cycle, target, at), phi)
    whitened_density(cycle, target, phi)
    np.testing.assert_allclose(cycle.trajectories.dynamics.gradient, expected, rtol=1e-5, atol=1e-4)


def test_a_hundred_units_over_several_tiles():
    model = model_of(X, Y[:, 0] > 0, prior="gaussian", hidden=100)
    target, theta = model.new_target(RNG), RNG.normal(0, 0.3, model.layout.size)

    def density(at):
        logits = plain.outputs(at, X, 100, np.tanh)[:, 0] * np.where(Y[:, 0] > 0, 1, -1)
        return -np.logaddexp(0, logits).sum() - 0.5 * target.precisions @ at**2

    likelihood, prior, gradient = evaluated(target, theta)
    assert likelihood[0] + prior[0] == pytest.approx(density(theta))
    np.testing.assert_allclose(gradient[0], plain.numerical_gradient(density, theta), atol=1e-6)


@numba.njit(**ENTRY_OPTIONS)
def all_products(left, right, products, squares, weights, combined, factor):
    add_products(left, right, products, False)
    add_products(left, left, squares, True)
    combine(weights, right, combined)
    solve_columns(factor, left, False)


@pytest.mark.parametrize("rows", [1, 37, 100])
def test_products_at_every_size_of_patch(rows):
    for first, second in np.ndindex(9, 7):
        left, right = RNG.normal(size=(rows, first + 1)), RNG.normal(size=(rows, second + 1))
        weights, products = (
            RNG.normal(size=(first + 1, second + 1)),
            np.zeros((first + 1, second + 1)),
        )
        factor = np.tril(RNG.uniform(1, 2, (first + 1, first + 1)))
        solved, combined = to_lanes(left), to_lanes(left)
        squares = np.zeros_like(factor)
        all_products(solved, to_lanes(right), products, squares, weights, combined, factor)
        np.testing.assert_allclose(np.tril(squares), np.tril(left.T @ left), atol=1e-11)
        np.testing.assert_allclose(products, left.T @ right, atol=1e-11)
        np.testing.assert_allclose(combined[:, :rows], weights @ right.T, atol=1e-11)
        np.testing.assert_allclose(factor @ solved[:, :rows], left.T, atol=1e-11)

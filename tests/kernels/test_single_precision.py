"""The microcanonical sampler's density against the exact one, and its step against the formulas."""

import numba
import numpy as np
import pytest

from priorscope._compiled import entry_point, single_zeros
from priorscope._compiled.jit import ENTRY_OPTIONS
from priorscope._functions.network import ACTIVATIONS
from priorscope._functions.network.activation import activate_singles
from priorscope._inference.microcanonical.chain import new_microcanonical_chain
from priorscope._inference.microcanonical.particle import (
    DIRECTION,
    FORCE,
    POSITION,
    leap,
    update_force,
)
from priorscope._settings import SamplerSettings
from support import plain, prior_draws
from support.build import counts_of, evaluated, model_of, regression_of

# (rows, inputs, hidden, layers): every remainder of the patches, and several tiles.
SHAPES = [(5, 1, 1, 1), (50, 3, 0, 1), (193, 2, 7, 2), (600, 9, 16, 3), (30, 2, 2, 6)]


@entry_point
def _evaluate_and_leap(particle, joint, step, rng):
    density = update_force(particle, joint, 1.0, rng)
    return leap(particle, joint, density, step, rng) if step else (density, 0.0)


def chain_of(model):
    return new_microcanonical_chain(model, SamplerSettings(), np.random.default_rng(0))


def density_and_force(chain, position):
    particle = chain.trajectory.particle
    particle.vectors[POSITION, : particle.size] = position
    density, _ = _evaluate_and_leap(particle, chain.joint, 0.0, chain.rng)
    return density, particle.vectors[FORCE, : particle.size].copy()


def somewhere(chain):
    return 0.7 * np.random.default_rng(1).normal(size=chain.trajectory.particle.size)


@pytest.mark.parametrize("name", ["logistic", "tanh", "relu"])
def test_activations_hold_to_single_precision(name):
    z = np.r_[np.linspace(-20, 20, 4796), -1e30, 1e30, -1e-9, 0].astype(np.float32)
    values = single_zeros(1, len(z))
    values[0] = z
    apply = numba.njit(**ENTRY_OPTIONS)(lambda linked, units: activate_singles(linked, units))
    apply(ACTIVATIONS[name].linked, values)
    np.testing.assert_allclose(values[0], prior_draws.ACTIVATIONS[name](z.astype(float)), atol=2e-6)


@pytest.mark.parametrize("activation", ["logistic", "tanh", "relu"])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_density_and_its_gradient_are_the_exact_ones(shape, activation):
    rows, inputs, hidden, layers = shape
    x = np.random.default_rng(rows).normal(size=(rows, inputs))
    settings = {"prior": "gaussian", "hidden": hidden, "layers": layers, "activation": activation}
    model = model_of(x, np.arange(rows) % 5, **settings)
    chain = chain_of(model)
    position = somewhere(chain)
    density, force = density_and_force(chain, position)
    spreads = model.prior.usual_precisions**-0.5
    likelihood, prior, gradient = evaluated(chain.joint.curve.target, position * spreads)
    assert density == pytest.approx(likelihood[0] + prior[0], rel=2e-5)
    np.testing.assert_allclose(force, gradient[0] * spreads, atol=2e-4 * np.abs(force).max())


def curve_data():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 2))
    return x, np.sin(x) + 0.3 * rng.normal(size=x.shape)


@pytest.mark.parametrize(
    "settings",
    [
        {"prior": "moderate-ard", "residual": "varying"},
        {"prior": "hierarchical", "residual": "t"},
        {"prior": "horseshoe"},
        {"prior": "student-t"},
        {"prior": "muller-rios-insua"},
        {"prior": "ard", "residual": "negative-binomial"},
        {"prior": "gaussian", "data_weight": 0.3, "beliefs": ("y0: at x0 = 0: 0 to 1",)},
    ],
    ids=str,
)
def test_the_force_on_weights_and_scales_is_the_densitys_slope(settings):
    x, y = curve_data()
    is_counted = settings.get("residual") == "negative-binomial"
    build, y = (counts_of, np.round(np.exp(y[:, 0]))) if is_counted else (regression_of, y)
    chain = chain_of(build(x, y, hidden=3, layers=2, **settings))
    position = somewhere(chain)
    _, force = density_and_force(chain, position)
    slope = plain.numerical_gradient(lambda at: density_and_force(chain, at)[0], position, 3e-3)
    np.testing.assert_allclose(force, slope, rtol=5e-3, atol=5e-4 * np.abs(force).max())


def test_a_step_keeps_its_speed_can_be_reversed_and_errs_by_at_most_the_cube_of_its_length():
    chain = chain_of(regression_of(*curve_data(), prior="moderate-ard", hidden=3, layers=2))
    particle = chain.trajectory.particle
    vectors = particle.vectors[:, : particle.size]
    start = somewhere(chain)
    direction = np.random.default_rng(2).normal(size=particle.size)
    direction /= np.linalg.norm(direction)
    errors = []
    for step in 0.01, 0.005:
        vectors[POSITION] = start
        vectors[DIRECTION] = direction
        errors.append(_evaluate_and_leap(particle, chain.joint, step, chain.rng)[1])
        assert np.linalg.norm(vectors[DIRECTION]) == pytest.approx(1)
        vectors[DIRECTION] *= -1
        _evaluate_and_leap(particle, chain.joint, step, chain.rng)
        np.testing.assert_allclose(vectors[POSITION], start, atol=1e-6)
    assert abs(errors[0] / errors[1]) > 6

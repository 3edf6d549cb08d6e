"""The beliefs' compiled factor against its NumPy twin, and its gradients against differences."""

import numba
import numpy as np
import pandas as pd
import pytest

from priorscope._api.fitting import recipe
from priorscope._compiled.jit import ENTRY_OPTIONS
from priorscope._inference import new_chain, new_model
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.hmc import add_wall_force, update_gradient
from priorscope._inference.mcmc.whitened import Whitened, enter
from priorscope._settings.sampler import SamplerSettings
from support import plain
from support.build import evaluated

pytestmark = pytest.mark.long
RNG = np.random.default_rng(0)
INPUTS = pd.DataFrame({"a": RNG.normal(size=60), "b": RNG.normal(size=60), "site": [*"pqr"] * 20})
SIGNAL = np.sin(INPUTS["a"]) + RNG.normal(0, 0.3, 60)
KINDS = {
    "numbers": ({"y": 3 * SIGNAL}, "", {}),
    "logs": ({"y": np.exp(SIGNAL) / 5}, "", {"transform": "log"}),
    "counts": ({"y": RNG.poisson(np.exp(SIGNAL) / 2)}, "", {"task": "counts"}),
    "two targets": ({"y": SIGNAL, "z": -SIGNAL}, "z ", {"target": ["y", "z"]}),
    "two classes": ({"y": np.where(SIGNAL > 0, "yes", "no")}, "", {}),
    "the first class": ({"y": np.where(SIGNAL > 0, "yes", "no")}, "no ", {}),
    "three classes": ({"y": np.array([*"uvw"])[np.digitize(SIGNAL, [-0.4, 0.4])]}, "v ", {}),
    "Lee's last class": (
        {"y": np.array([*"uvw"])[np.digitize(SIGNAL, [-0.4, 0.4])]},
        "w ",
        {"prior": "flat"},
    ),
}
WALLS = ["increasing in a", "concave in b from -1 to 1", "between 0.3 and 0.5", "a=1: above 0.45"]
INTERVALS = ["a=1: 0.3 to 0.6", "a=0, b=0, site=q: 0.2 to 0.5", "site=p vs site=r: 0 to 0.2"]


def model_with(kind, texts):
    targets, subject, options = KINDS[kind]
    options = {"prior": "gaussian", "hidden": 3, "target": "y"} | options
    beliefs = [subject + text for text in texts]
    return new_model(*recipe(INPUTS.assign(**targets), options | {"beliefs": beliefs})[:2])


@numba.njit(**ENTRY_OPTIONS)
def density(target, theta, dynamics):
    """Leaves the whole gradient in the dynamics, since a tiny step can follow any wall."""
    terms = update_gradient(target, theta, dynamics)
    add_wall_force(target, theta, dynamics, 1e-30)
    return terms[0] + terms[1]


@numba.njit(**ENTRY_OPTIONS)
def whitened_density(cycle, target, phi):
    enter(cycle.whitening, target, cycle.walker)
    return density(Whitened(target, cycle.whitening), phi, cycle.trajectories.dynamics)


@pytest.mark.parametrize("kind", KINDS)
def test_the_kernel_agrees_with_its_twin(kind):
    model = model_with(kind, WALLS + INTERVALS)
    draws = RNG.normal(0, 0.7, (5, model.blocks.width))
    weights = model.layout.weights(draws)
    with_beliefs, without = (
        evaluated(model.new_target(RNG, is_plain), weights)[1] for is_plain in (False, True)
    )
    np.testing.assert_allclose(with_beliefs - without, model.log_belief(draws), rtol=1e-8)


@pytest.mark.parametrize("texts", [WALLS, INTERVALS], ids=["walls", "intervals"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_gradients_plain_and_whitened(kind, texts):
    model = model_with(kind, texts)
    chain = new_chain(model, SamplerSettings(), np.random.default_rng(0))
    draw = np.zeros((1, model.blocks.width))
    chain.advance(Stretch(0, 10, 10, True), draw, np.zeros(1, dtype=bool))
    cycle, target = chain.transition, chain.target
    dynamics = cycle.trajectories.dynamics
    point = RNG.normal(0, 0.5, model.layout.size)
    for function in (
        lambda at: density(target, at, dynamics),
        lambda at: whitened_density(cycle, target, at),
    ):
        expected = plain.numerical_gradient(function, point, step=1e-6)
        function(point)
        np.testing.assert_allclose(dynamics.gradient, expected, atol=1e-5 * abs(expected).max())

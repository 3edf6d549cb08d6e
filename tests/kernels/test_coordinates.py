"""The density to which a Gaussian is fitted: its coordinates, their Jacobian and its gradient."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

import priorscope
from priorscope._functions.network import extents
from priorscope._inference.approximate.coordinates import evaluate_points
from priorscope._inference.approximate.modes import new_search
from priorscope._inference.approximate.variational import centre_of, joint_of
from support.plain import numerical_gradient

RNG = np.random.default_rng(0)
INPUTS = {"a": RNG.normal(size=30), "b": RNG.normal(size=30)}
NUMBERS = INPUTS | {"y": np.sin(INPUTS["a"]) + RNG.normal(0, 0.3, 30)}
CLASSES = INPUTS | {"y": RNG.choice(list("pqrs"), 30)}
COUNTS = INPUTS | {"y": RNG.poisson(RNG.gamma(2, 2, 30))}
GROUPED = NUMBERS | {"site": np.resize(["north", "south", "west"], 30)}


class Density:
    def __init__(self, table, **options):
        run = priorscope.start(table, target="y", inference="mean-field", paused=True, **options)
        run.cancel()
        self.model = run.snapshot()._snapshot.model
        *_, start = new_search(self.model, count=1).rounds(12)
        self.parameters = start.parameters
        self.centre = centre_of(start)
        self._joint = joint_of(start)

    def at(self, point):
        """The log density, its gradient, and the parameters of the draw there."""
        density, force, draw = (np.zeros((1, n)) for n in (1, len(point), len(self.parameters)))
        evaluate_points(self._joint, point[None], density[0], force, draw, np.random.default_rng(1))
        return density.item(), force[0], draw[0]

    def near_centre(self, seed):
        return self.centre + 0.05 * np.random.default_rng(seed).normal(size=len(self.centre))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        *((NUMBERS, {"prior": name}) for name in ("gaussian", "student-t", "ard", "horseshoe")),
        (NUMBERS, {"prior": "jeffreys"}),
        (NUMBERS, {"prior": "muller-rios-insua", "layers": 2, "hidden": 3}),
        (CLASSES, {"prior": "muller-rios-insua"}),
        (CLASSES, {"prior": "flat", "bound": 3}),
        (NUMBERS, {"prior": "gaussian", "residual": "t", "dof_grid": [4], "data_weight": 0.5}),
        (GROUPED, {"prior": "ard", "residual": "group-normal", "groups": ["site"]}),
        (NUMBERS, {"prior": "moderate-ard", "residual": "varying"}),
        (COUNTS, {"prior": "gaussian", "task": "counts", "residual": "negative-binomial"}),
        (NUMBERS, {"prior": "ard", "beliefs": ["decreasing in a", "a=0, b=0: 1 to 2"]}),
    ],
    ids=lambda value: " ".join(map(str, value.values())) if "prior" in value else "",
)
def test_the_gradient_is_the_densitys(table, options):
    density = Density(table, **options)
    point = density.near_centre(2)
    expected = numerical_gradient(lambda there: density.at(there)[0], point, 1e-6)
    np.testing.assert_allclose(density.at(point)[1], expected, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("prior", ["gaussian", "ard", "horseshoe", "muller-rios-insua"])
def test_the_coordinates_of_a_mode_lead_back_to_it(prior):
    density = Density(NUMBERS, prior=prior, hidden=3)
    np.testing.assert_allclose(density.at(density.centre)[2], density.parameters, atol=1e-9)


def log_jacobian(density, point, count):
    """Of the first so many of a draw's parameters, in the first so many coordinates."""
    steps = 1e-6 * np.eye(len(point))[:count]
    slopes = [(density.at(point + h)[2] - density.at(point - h)[2])[:count] / 2e-6 for h in steps]
    return np.linalg.slogdet(slopes)[1]


def test_under_lees_bound_it_is_the_likelihood_times_the_jacobian():
    density = Density(CLASSES, prior="flat", bound=3)
    rest = []
    for point in np.random.default_rng(3).normal(size=(5, len(density.centre))):
        value, _, weights = density.at(point)
        assert extents(density.model.region, weights) < 3
        draw = density.model.as_draw(np.append(weights, np.zeros(8)))
        likelihood = density.model.log_likelihoods(draw)
        rest.append(value - likelihood - log_jacobian(density, point, len(point)))
    assert np.ptp(rest) < 1e-5


def test_a_prior_with_edges_keeps_its_density():
    laws = {"input_weights": stats.expon(), "output_weights": stats.beta(2, 3, -1, 4)}
    density = Density(CLASSES, prior=priorscope.Prior("edged", distributions=laws))
    model = density.model
    rest = []
    for point in 0.5 * np.random.default_rng(4).normal(size=(5, len(density.centre))):
        value, force, weights = density.at(point)
        parts = model.layout.parts(weights)
        prior = sum(
            laws.get(slot, stats.norm(0, 2)).logpdf(own).sum() for slot, own in parts.items()
        )
        likelihood = model.log_likelihoods(model.as_draw(np.append(weights, np.zeros(8))))
        rest.append(value - likelihood - prior - log_jacobian(density, point, len(point)))
        expected = numerical_gradient(lambda there: density.at(there)[0], point, 1e-6)
        np.testing.assert_allclose(force, expected, atol=1e-3)
    assert np.ptp(rest) < 1e-3  # since the prior is tabulated


def test_the_degrees_of_freedom_are_summed_out():
    grid = [2, 5, 30]
    whole = Density(NUMBERS, prior="gaussian", residual="t", dof_grid=grid)
    point = whole.near_centre(5)
    parts = [Density(NUMBERS, prior="gaussian", residual="t", dof_grid=[dof]) for dof in grid]
    expected = logsumexp([part.at(point)[0] for part in parts]) - np.log(3)
    assert whole.at(point)[0] == pytest.approx(expected, abs=1e-9)

"""The chain that a large Gaussian process gets, against quadrature and a density with two modes."""

from types import SimpleNamespace

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats
from scipy.special import softmax

from priorscope._analysis import Check
from priorscope._inference import Stretch, new_inference
from priorscope._inference.mcmc.modal import ModalChain
from priorscope._inference.mcmc.mode_search import Mode, find_mode, mode_above
from priorscope._inference.mcmc.surrogate import Surrogate
from priorscope._settings import SamplerSettings
from support.build import regression_of

NEVER = np.zeros(1, dtype=np.bool_)


def two_modes(share):
    def density(point):
        gaps = point - np.array([[-5.0, 0.0], [5.0, 0.0]])
        logs = np.log([share, 1 - share]) - 0.5 * (gaps**2).sum(axis=1)
        return np.logaddexp(*logs), -softmax(logs) @ gaps

    return density


@pytest.mark.parametrize(("share", "kept"), [(0.1, -5), (0.001, 5)])
def test_a_chain_gives_up_its_own_mode_only_if_that_is_negligible(share, kept):
    mode = find_mode(two_modes(share), np.array([-7.0, 2.0]), np.array([8.0, -1.0]), NEVER)
    np.testing.assert_allclose(mode.point, [kept, 0], atol=0.3)
    np.testing.assert_allclose(mode.root @ mode.root.T, np.eye(2), atol=1e-3)


def test_a_search_that_ends_on_a_saddle_goes_on_to_a_mode():
    def density(point):
        across, along = point
        slopes = np.array([-4 * across * (across**2 - 4), -along])
        return -((across**2 - 4) ** 2) - along**2 / 2, slopes

    mode = mode_above(density, np.array([0.0, 3.0]), NEVER)
    np.testing.assert_allclose(np.abs(mode.point), [2, 0], atol=0.3)


def test_a_flat_top_is_not_taken_for_a_wide_one():
    def density(point):
        return -((4 * point) ** 4).sum(), -16 * (4 * point) ** 3

    mode = mode_above(density, np.zeros(1), NEVER)
    assert 0.5 < abs(mode.root[0, 0]) / stats.gennorm.std(4, scale=1 / 4) < 2


@pytest.mark.parametrize(
    ("rhat", "iterations", "is_added"), [(1.4, 256, True), (1.4, 32, False), (1.03, 256, False)]
)
def test_only_chains_that_stay_apart_add_trajectories(rhat, iterations, is_added):
    x = np.linspace(-2, 2, 300)
    method = new_inference(regression_of(x, np.sin(2 * x), prior="gp"), SamplerSettings())
    chains = [method.start(np.random.default_rng(seed)) for seed in range(2)]
    check = Check(iterations, rhat, 10.0, "the log-likelihood", ())
    method.adapt(SimpleNamespace(check=check, sampled_iterations=iterations), chains)
    assert [chain.adds_trajectories for chain in chains] == [is_added] * 2


def test_lessons_bring_the_stand_in_close_to_a_skewed_density():
    def density(point):
        return (6 * (point - np.exp(point) + 1)).sum(), 6 * (1 - np.exp(point))

    surrogate = Surrogate(Mode(np.zeros(3), 0.0, np.eye(3) / 6**0.5))
    points = np.log(np.random.default_rng(0).gamma(6, 1 / 6, (80, 3)))

    def error():
        return np.std([surrogate.log_density(at) - density(at)[0] for at in points[40:]])

    before = error()
    for point in points[:40]:
        surrogate.learn(point, *density(point))
    assert error() < before / 3


@pytest.mark.long
@pytest.mark.parametrize("adds_trajectories", [False, True])
def test_its_draws_match_quadrature(adds_trajectories):
    """The relevance is all but fixed, which leaves a grid over the scale and the noise."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 300)
    y = np.sin(2 * x) + 0.5 * rng.normal(size=300)
    widths = {"scale": "1:1", "relevance": "1:1000:1000", "noise": "1:1", "jitter": "0.01"}
    model = regression_of(x, y, prior="gp", widths=widths)
    draws = np.zeros((4, 600, model.blocks.width))
    for seed, own in enumerate(draws):
        chain = new_inference(model, SamplerSettings()).start(np.random.default_rng(seed))
        assert isinstance(chain, ModalChain)
        chain.advance(Stretch(0, 100, 100, True), own, NEVER)
        chain.adds_trajectories = adds_trajectories
        chain.advance(Stretch(0, 600, 1, False), own, NEVER)
    logs = np.stack(np.meshgrid(np.linspace(-5, 3, 120), np.linspace(0.8, 2, 120)))
    values, vectors = np.linalg.eigh(np.exp(-((x - x[:, None]) ** 2)))
    variances = np.exp(-logs[0, ..., None]) * values + np.exp(-logs[1, ..., None]) + 1e-4
    densities = stats.norm.logpdf(y @ vectors, scale=variances**0.5).sum(axis=-1)
    weights = softmax(densities + 0.5 * (logs - np.exp(logs)).sum(axis=0))
    probe = x[np.abs(x - model.data.probes[0]).argmin()] == x
    shares = np.exp(-logs[0, ..., None]) * values / variances
    at_probe = (shares * (y @ vectors) * vectors[probe]).sum(axis=-1)
    found = draws[..., 0], draws[..., 3], model.blocks.of(draws, "at_probes")[..., 0, 0]
    for sampled, exact in zip(found, (*logs, at_probe), strict=True):
        assert abs(sampled.mean() - (weights * exact).sum()) < 4 * array_stats.mcse(sampled)
    for sampled, exact in zip(found, logs, strict=False):
        sd = np.sqrt((weights * exact**2).sum() - (weights * exact).sum() ** 2)
        assert abs(sampled.std() - sd) < 4 * array_stats.mcse(sampled, method="sd")

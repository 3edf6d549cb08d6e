from dataclasses import replace

import numpy as np
import pytest

from priorscope._analysis.bands import summarise
from priorscope._analysis.chains import autocorrelations, rank_histograms
from priorscope._analysis.convergence import judge
from priorscope._inference.advice import describe
from priorscope._posterior.blocks import LOG_LIKELIHOOD
from priorscope._runs.handle import RunHandle
from priorscope._settings.sampler import SamplerSettings
from support.build import sepal_model

MODEL = sepal_model()


def independent_draws(count=1000):
    return np.random.default_rng(0).normal(size=(4, count, 12))


def test_independent_draws_pass_with_about_their_own_number():
    check = judge(MODEL, independent_draws(), 400)
    assert check.passes(400)
    assert 3000 < check.ess < 4400


def test_swapped_unit_labels_do_not_count_as_disagreement():
    draws = independent_draws()
    draws[..., 0] += 5
    draws[0, :, :10] = draws[0][:, [2, 3, 0, 1, 4, 5, 8, 9, 6, 7]]
    assert judge(MODEL, draws, 400).passes(400)


@pytest.mark.parametrize(("column", "blamed"), [(4, "P(setosa)"), (LOG_LIKELIHOOD, "likelihood")])
def test_one_stray_chain_fails_and_the_quantity_is_named(column, blamed):
    draws = independent_draws()
    draws[0, :, column] += 1.5
    check = judge(MODEL, draws, 400)
    assert not check.passes(400)
    assert blamed in check.worst


def test_good_suspects_do_not_excuse_the_other_quantities():
    draws = independent_draws()
    earlier = replace(judge(MODEL, draws, 400), suspects=(1, 2))
    draws[0, :, LOG_LIKELIHOOD] *= 3  # a difference in spread, which the cheap guess cannot see
    assert not judge(MODEL, draws, 400, earlier).passes(400)


def test_chains_that_never_move_never_pass():
    assert not judge(MODEL, np.ones((4, 500, 12)), 1).passes(1)


def test_a_few_draws_never_pass():
    assert not judge(MODEL, independent_draws(100), 1).passes(1)


@pytest.mark.parametrize(
    ("sampler", "advice"),
    [
        ({"method": "metropolis", "step_size": 50}, "Lower the step size"),
        ({"method": "hmc", "step_size": 1e-4}, "Raise the step size"),
        ({"method": "metropolis"}, "Try the tuned sampler"),
        ({"ess": 100_000}, "worth only"),
    ],
)
def test_trouble_is_put_in_plain_words(sampler, advice):
    run = RunHandle(MODEL, SamplerSettings(**sampler), paused=True)
    run.step(8000)
    snapshot = run.wait()
    assert not snapshot.converged
    assert advice in describe(snapshot)


def test_bands_are_numpys_quantiles():
    values = np.random.default_rng(0).normal(size=(3, 2, 257))
    band = summarise(values, 0.8)
    np.testing.assert_allclose([band.lower, band.upper], np.quantile(values, [0.1, 0.9], axis=-1))


def test_rank_histograms_and_autocorrelation_of_known_series():
    apart = np.arange(200.0).reshape(2, 100)
    np.testing.assert_allclose(rank_histograms(apart, 4), [[2, 2, 0, 0], [0, 0, 2, 2]])
    noise = np.random.default_rng(0).normal(size=(2, 20_001))
    moving_average = noise[:, 1:] + noise[:, :-1]
    np.testing.assert_allclose(autocorrelations(moving_average, 3), [[1, 0.5, 0]] * 2, atol=0.035)

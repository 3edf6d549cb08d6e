"""Runs whose chains cannot agree: what is said of them, and what can be done."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import f

import priorscope
from priorscope._analysis.convergence import judge
from priorscope._inference import standing_from
from priorscope._inference.advice import describe
from priorscope._inference.snapshot import State
from priorscope._posterior.blocks import LOG_LIKELIHOOD
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._views.cards import status_of
from support.build import regression_of
from support.session import opened, settle

# Five units cannot follow so many waves, and each chain settles for different ones.
X = np.linspace(0, 40, 160)
WAVES = {"x": X, "y": np.sin(X) + np.random.default_rng(0).normal(0, 0.05, len(X))}
STUCK = {"prior": "ard", "hidden": 5, "widths": {"input_weights": "x30:20:20"}, "warmup": 100}


@pytest.fixture(scope="module")
def stuck():
    return priorscope.fit(WAVES, **STUCK, max_iterations=1024)


def test_the_disagreement_is_the_gap_between_the_chains_own_curves(stuck):
    run = stuck._snapshot
    draws = run.thinned(2048)
    curves = np.array([run.model.predict(chain, X[:, None])[:, 0] for chain in draws])
    gaps = np.ptp(curves.mean(axis=2), axis=0)
    band = np.ptp(np.quantile(np.hstack(curves), [0.025, 0.975], axis=1), axis=0)
    found = stuck.to_dict()["disagreement"]
    assert found["largest"] == pytest.approx(gaps.max())
    assert found["share_of_band"] == pytest.approx((gaps / band)[gaps.argmax()])
    assert found["output"] == "y"
    assert any("curves differ by up to" in note for note in stuck.summary().notes)
    with pytest.warns(priorscope.PriorscopeWarning, match="an ensemble's and not the posterior's"):
        stuck.predict({"x": [1]})


def test_it_is_drawn_on_the_curves(stuck):
    numbers = stuck.report().tables["fit"]
    extremes = numbers[numbers.map(lambda cell: "of any chain" in str(cell)).any(axis=1)]
    run, x = stuck._snapshot, extremes["x"].unique()[:, None]
    means = [run.model.predict(chain, x)[:, 0].mean(axis=1) for chain in run.draws]
    expected = np.concatenate([np.min(means, axis=0), np.max(means, axis=0)])
    np.testing.assert_allclose(extremes["y"], expected)


def test_stalled_chains_get_one_piece_of_advice(stuck):
    assert (stuck.stalled, stuck.converged) == (True, False)
    assert "with 8 units, whose chains agree more easily. If predictions" in stuck.message
    assert " or " not in stuck.message and "will not help" not in stuck.message


@pytest.mark.parametrize(
    ("state", "rhat", "iterations", "is_stalled", "words"),
    [
        (State.SAMPLING, 1.12, 640, False, "Let it run."),  # as the reference prior is on iris
        (State.SAMPLING, 1.4, 256, False, "Let it run."),
        (State.SAMPLING, 1.4, 1024, True, "default model"),
        (State.TIMED_OUT, 1.2, 256, False, "Allow more time."),
        (State.TIMED_OUT, 1.4, 256, False, "default model"),
        (State.TIMED_OUT, 1.06, 5000, False, "Allow more time."),
        (State.TIMED_OUT, 1.2, 5000, False, "default model"),
    ],
)
def test_waiting_is_advised_while_it_may_help(stuck, state, rhat, iterations, is_stalled, words):
    run = stuck._snapshot
    run = replace(
        run,
        state=state,
        sampler=replace(run.sampler, max_iterations=None),
        iteration=run.warmup_length + iterations,
    )
    run = replace(run, standing=standing_from(replace(run.check, rhat=rhat), run))
    assert (run.is_stalled, words in describe(run)) == (is_stalled, True)


@pytest.mark.parametrize(
    ("data", "prior", "words"),
    [
        ("motorcycle", "moderate-ard", "modes. If predictions are all that you need"),
        ("motorcycle", "flat", "whose chains agree more easily"),
        ("concrete", "flat", "predicts a table of this size better"),
        ("concrete", "ard", "Use 64 chains"),
    ],
)
def test_the_advice_suits_the_prior_and_the_size_of_the_table(stuck, data, prior, words):
    run = priorscope.start(data, prior=prior, paused=True)
    run.cancel()
    assert words in describe(replace(stuck._snapshot, model=run.snapshot()._snapshot.model))


def test_a_card_makes_the_change_that_it_advises():
    fields = {"source": "robot-arm", "priors": ["flat"], "hidden": 4, "max_iterations": 1024}
    session = opened(PageSettings().changed(**fields))
    label, action = status_of(settle(session)["flat"]).offer
    session.act(action)
    (model,) = session.state.models
    session.close()
    assert (label, model.prior, model.hidden) == ("Use the default model", "moderate-ard", 8)


def test_a_converged_run_has_no_disagreement():
    result = priorscope.fit("iris", inputs="sepal_length", bound=5)
    assert (result.converged, result.stalled, result.disagreement) == (True, False, None)


@pytest.mark.parametrize(("persistence", "offsets", "stalled"), [(0.5, 2, True), (0.98, 0, False)])
def test_slow_chains_are_seldom_taken_for_stalled_ones(persistence, offsets, stalled):
    """The slow ones have an R-hat near 1.05, and would converge in a run five times as long."""
    model = regression_of(X[:, None], X, prior="gaussian")
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(40):
        noise = rng.normal(size=(4, 3024))
        paths = lfilter([np.sqrt(1 - persistence**2)], [1, -persistence], noise)[:, -2048:]
        draws = np.zeros((4, 2048, model.blocks.width))
        draws[..., LOG_LIKELIHOOD] = paths + offsets * np.arange(4)[:, None]
        verdicts.append(judge(model, draws, 400).is_stalled)
    assert all(verdicts) if stalled else np.mean(verdicts) < 0.1


def test_the_stated_error_of_a_score_is_its_spread_over_seeds():
    table = {name: np.repeat(column, 2) for name, column in WAVES.items()}
    table["split"] = ["train", "test"] * len(X)
    runs = [priorscope.fit(table, **STUCK, max_iterations=64, seed=seed) for seed in range(16)]
    models = priorscope.compare(runs, cv="test").models
    ratio = models["elpd"].var() / (models["monte_carlo_error"] ** 2).mean()
    assert f.ppf(0.005, 15, 48) < ratio < f.ppf(0.995, 15, 48)


def test_many_chains_are_short_and_the_same_on_an_executor(tmp_path):
    options = {"inputs": "sepal_length", "chains": 64, "max_iterations": 32}
    here = priorscope.fit("iris", **options)
    with ThreadPoolExecutor(2) as executor:
        apart = priorscope.fit("iris", executor=executor, **options)
    assert here.iterations == apart.iterations == 132
    np.testing.assert_array_equal(here._snapshot.draws, apart._snapshot.draws)
    apart.save(tmp_path / "run.nc")
    assert priorscope.load(tmp_path / "run.nc").disagreement == apart.disagreement

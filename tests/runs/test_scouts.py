"""A verdict of convergence is confirmed from further starts."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import priorscope
from priorscope._analysis.convergence import judge
from priorscope._inference.mcmc.scouts import Scouting
from priorscope._inference.snapshot import State
from priorscope._posterior import LOG_LIKELIHOOD
from priorscope._runs.handle import RunHandle
from priorscope._settings.sampler import SamplerSettings
from support.build import sepal_model

NEVER = np.zeros(1, dtype=bool)
RIPLEY = {"prior": "flat", "max_iterations": 640, "max_seconds": 1e5}
# The mean log-likelihood is −74.6 in the mode that most starts find, and −70.7 in the heaviest.
COMMON_MODE = (-75.6, -73.6)


def scouted(run):
    scouting = Scouting(run)
    while step := scouting.claim():
        step(1000, NEVER)
    assert scouting.is_over
    return scouting.conclude([None]).check


@pytest.fixture(scope="module")
def in_one_mode():
    """The first run on ripley whose chains pass by all falling into the common, light mode."""
    for seed in range(200):
        result = priorscope.fit("ripley", **RIPLEY, seed=seed)
        means = result._snapshot.draws[..., LOG_LIKELIHOOD].mean(axis=1)
        is_in_common_mode = COMMON_MODE[0] < means.min() and means.max() < COMMON_MODE[1]
        if is_in_common_mode and result.rhat <= 1.01 and result._snapshot.check.worth >= 400:
            return result
    pytest.fail("No four chains agreed in one mode.")


@pytest.mark.long
def test_chains_that_agree_in_one_mode_are_not_called_converged(in_one_mode, tmp_path):
    assert not in_one_mode.converged
    assert "a further start found another mode" in in_one_mode.message
    in_one_mode.save(tmp_path / "run.nc")
    assert priorscope.load(tmp_path / "run.nc").message == in_one_mode.message


@pytest.mark.long
def test_the_same_holds_on_an_executor(in_one_mode):
    with ThreadPoolExecutor(2) as executor:
        seed = in_one_mode._snapshot.sampler.seed
        apart = priorscope.fit("ripley", **RIPLEY, seed=seed, executor=executor)
    assert (apart.converged, apart.message) == (False, in_one_mode.message)


@pytest.mark.long
def test_a_run_that_goes_on_holds_the_missed_mode_too(in_one_mode):
    options = RIPLEY | {"max_iterations": 1024, "seed": in_one_mode._snapshot.sampler.seed}
    assert priorscope.fit("ripley", **options).rhat > 1.01


@pytest.mark.parametrize("seed", range(3))
def test_scouts_change_nothing_where_there_is_one_mode(seed):
    run = RunHandle(sepal_model(prior="gaussian"), SamplerSettings(seed=seed)).wait()
    assert run.converged
    assert not scouted(run).has_missed_mode


def test_scouts_expose_draws_from_another_distribution():
    """Draws under a much narrower prior agree with each other, and are not this posterior's."""
    narrow = sepal_model(prior="gaussian", widths={"output_weights": "0.3"})
    run = RunHandle(narrow, SamplerSettings()).wait()
    impostor = replace(run, model=sepal_model(prior="gaussian"))
    assert judge(impostor.model, impostor.draws, 400).passes(400)
    assert scouted(impostor).has_missed_mode


def test_a_run_whose_time_ends_among_its_scouts_can_go_on(monkeypatch):
    handle = RunHandle(sepal_model(prior="gaussian"), SamplerSettings(), paused=True)

    def use_up_the_time(run):
        handle._run._deadline = 0.0
        return Scouting(run)

    monkeypatch.setattr("priorscope._inference.mcmc.method.Scouting", use_up_the_time)
    handle.resume()
    stopped = handle.wait()
    assert stopped.state is State.TIMED_OUT and stopped.check.passes(400)
    handle.extend()
    assert handle.wait().converged
    assert handle.snapshot().iteration == stopped.iteration

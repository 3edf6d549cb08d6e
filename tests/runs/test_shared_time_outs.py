"""Continue and Step on a run that timed out while several visitors held it."""

import numpy as np
import pytest

from priorscope._data.prepare import load_dataset
from priorscope._inference.snapshot import State
from priorscope._runs.handle import start_run
from priorscope._runs.scheduler import Visitor
from priorscope._settings.data import DataSettings
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings
from support.waiting import eventually

NEVER_DONE = SamplerSettings(ess=100_000, max_seconds=0.05, warmup=10)


@pytest.fixture
def join():
    handles = []

    def start(**pace):
        data = load_dataset(DataSettings(inputs="sepal_length"))
        handles.append(start_run(data, ModelSettings(), NEVER_DONE, Visitor(), **pace))
        return handles[-1]

    yield start
    for handle in handles:
        handle.cancel()


def ending(handle):
    eventually(lambda: handle.snapshot().state.is_final)
    return handle.snapshot()


def test_each_visitor_can_continue_and_the_other_keeps_their_result(join):
    first = join()
    second = join()
    before = ending(first)
    first.extend()
    further = ending(first)
    assert further.iteration > before.iteration
    assert (ending(second).state, second.wait().iteration) == (State.TIMED_OUT, before.iteration)
    np.testing.assert_array_equal(second.snapshot().draws, before.draws)

    second.extend()  # which takes the draws that are there, and computes none again
    assert ending(second).cpu_seconds == further.cpu_seconds
    assert ending(second).iteration == further.iteration
    second.extend()
    assert ending(second).iteration > further.iteration == ending(first).iteration


def test_a_step_makes_one_more_iteration(join):
    first = join()
    second = join()
    before = ending(first).iteration
    for handle in first, second:
        ending(handle)
        handle.pause()
        handle.extend()
        handle.step()
        assert (handle.wait().state, handle.wait().iteration) == (State.PAUSED, before + 1)


def test_a_step_comes_to_rest_while_another_visitor_is_catching_up(join):
    stepping = join()
    join(speed=0.01)
    ending(stepping)
    stepping.pause()
    stepping.extend()
    stepping.step()
    eventually(stepping._run.is_dormant, 20)


def test_a_visitor_who_lags_behind_still_ends_where_the_run_timed_out(join):
    keen = join()
    lagging = join(paused=True)
    before = ending(keen).iteration
    keen.extend()
    assert ending(keen).iteration > before
    lagging.step(3)
    assert (lagging.snapshot().state, lagging.snapshot().iteration) == (State.PAUSED, 3)
    lagging.resume()
    assert ending(lagging).iteration == before


def test_a_visitor_who_wants_other_limits_gets_a_run_with_those(join):
    first = join()
    second = join()
    before = ending(first).iteration
    first.extend()
    further = ending(first).iteration
    second.extend(max_seconds=0.2)
    eventually(lambda: second.snapshot().sampler.max_seconds == 0.2)
    assert ending(second).iteration > before
    assert ending(first).iteration == further

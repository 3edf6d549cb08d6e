"""Many viewers of one run, and many users of one scheduler."""

import gc
import threading
import weakref

import numpy as np
import pytest

from priorscope._data.prepare import load_dataset
from priorscope._inference.building import build_model
from priorscope._inference.snapshot import State
from priorscope._runs.handle import RunHandle, start_run
from priorscope._runs.scheduler import Scheduler, Task, Visitor
from priorscope._runs.series import Series
from priorscope._settings.data import DataSettings
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings
from support.waiting import eventually

MODEL = ModelSettings(bound=4.5)


@pytest.fixture
def watch():
    handles = []

    def join(sampler, left_out=(), **options):
        data = load_dataset(DataSettings(inputs="sepal_length", left_out=left_out))
        handles.append(start_run(data, MODEL, sampler, Visitor(), **options))
        return handles[-1]

    yield join
    for handle in handles:
        handle.cancel()


def ending(handle):
    return eventually(lambda: (seen := handle.snapshot()).state.is_final and seen)


def alone(sampler):
    return RunHandle(
        build_model(load_dataset(DataSettings(inputs="sepal_length")), MODEL), sampler
    ).wait()


def test_a_latecomer_watches_the_same_draws_from_the_start(watch):
    sampler = SamplerSettings(seed=11)
    first = ending(watch(sampler))
    late = watch(sampler, paused=True)
    assert late.model is first.model
    late.step(7)
    seen = late.snapshot()
    assert (seen.iteration, seen.state, seen.check) == (7, State.PAUSED, None)
    np.testing.assert_array_equal(seen.warmup.draws, first.warmup.draws[:, :7])
    late.resume()
    assert ending(late).cpu_seconds == first.cpu_seconds
    np.testing.assert_array_equal(first.draws, alone(sampler).draws)


def test_one_who_joins_a_run_at_its_very_start_is_not_left_behind(watch, monkeypatch):
    monkeypatch.setattr("priorscope._runs.handle._LONGEST_REPLAY", 0.1)
    first = watch(SamplerSettings(seed=14, warmup=5000), paused=True)
    first.step(1)
    first.wait()
    late = watch(SamplerSettings(seed=14, warmup=5000))
    assert late._allowance.speed == pytest.approx(10)  # one iteration in the shortest replay
    first.resume()
    assert ending(late).converged


def test_a_pause_or_a_departure_affects_nobody_else(watch):
    resting, leaving, staying = (watch(SamplerSettings(seed=12), paused=True) for _ in range(3))
    leaving.resume()
    staying.resume()
    leaving.cancel()
    assert ending(staying).converged
    assert (resting.snapshot().iteration, leaving.snapshot().state) == (0, State.CANCELLED)


def test_continuing_leaves_the_others_result_as_it_was(watch):
    keen, content = watch(SamplerSettings(seed=13)), watch(SamplerSettings(seed=13))
    before = ending(keen)
    keen.extend(ess=1200)
    assert keen.snapshot().iteration >= before.iteration
    np.testing.assert_array_equal(
        ending(keen).draws, alone(SamplerSettings(seed=13, ess=1200)).draws
    )
    assert ending(content).iteration == before.iteration


def test_edited_data_are_never_shared_and_are_freed_with_their_viewer(watch):
    data = load_dataset(DataSettings(inputs="sepal_length", left_out=[3]))
    handle = start_run(data, MODEL, SamplerSettings(), Visitor())
    assert watch(SamplerSettings(), left_out=[3]).model is not handle.model
    model = weakref.ref(ending(handle).model)
    handle.cancel()
    del handle
    eventually(lambda: gc.collect() >= 0 and model() is None)


class Ticks(Task):
    """Each step takes one second of a clock that only the steps move."""

    now = 0

    def __init__(self, scheduler, visitor, log, done):
        super().__init__(scheduler, visitor)
        self.log, self.done = log, done

    def claim(self):
        return self.tick

    def tick(self):
        Ticks.now += 1
        self.log.append(self.visitors[0])
        if len(self.log) == 850:
            self.done.set()

    def is_dormant(self):
        return self.done.is_set()

    def cancel(self):
        self.done.set()

    def fail(self, error):
        raise error


def test_users_get_equal_shares_however_many_runs_they_start(monkeypatch):
    clock = type("Clock", (), {"perf_counter": staticmethod(lambda: Ticks.now)})
    monkeypatch.setattr("priorscope._runs.scheduler.time", clock)
    scheduler, log, done = Scheduler(1), [], threading.Event()
    greedy, modest, hidden = Visitor(), Visitor(), Visitor()
    hidden.in_background = True
    with scheduler.lock:
        for visitor in [greedy] * 5 + [modest, hidden]:
            scheduler.enlist(Ticks(scheduler, visitor, log, done))
    done.wait()
    scheduler.close()
    assert [log.count(each) for each in (greedy, modest, hidden)] == pytest.approx(
        [400, 400, 50], abs=5
    )


def test_an_iteration_limit_ends_a_run_and_continuing_lifts_it():
    model = build_model(load_dataset(DataSettings(inputs="sepal_length")), MODEL)
    run = RunHandle(model, SamplerSettings(max_iterations=30))
    first = run.wait()
    sampled = first.iteration - first.warmup_length
    assert first.state is State.TIMED_OUT and 30 <= sampled < 60
    run.extend()
    assert run.wait().iteration - first.warmup_length >= 2 * sampled


def test_a_visitors_long_steps_hold_up_only_that_visitor():
    scheduler, release, heavy = Scheduler(1, spare_threads=2), threading.Event(), Visitor()
    started = []

    def endless():
        started.append(True)
        yield release.wait()

    with scheduler.lock:
        for _ in range(3):
            Series(endless(), scheduler, heavy)
    eventually(lambda: started)
    light = Series(iter(range(5)), scheduler, Visitor())
    eventually(lambda: light.finished)
    assert (light.latest, len(started)) == (4, 1)
    release.set()
    eventually(lambda: len(started) == 3)
    scheduler.close()


def test_while_the_server_is_behind_a_run_makes_only_its_first_draws(monkeypatch):
    monkeypatch.setattr(Scheduler, "is_behind", True)
    model = build_model(load_dataset(DataSettings(inputs="sepal_length")), MODEL)
    run, series = RunHandle(model, SamplerSettings()), Series(iter(range(5)))
    eventually(lambda: run.snapshot().iteration >= 8 and series.latest == 0)
    held = run.wait(timeout=0.3)
    assert held.state is State.WARMING_UP and held.has_draws and series.latest == 0
    monkeypatch.undo()
    assert run.wait().converged
    eventually(lambda: series.latest == 4)

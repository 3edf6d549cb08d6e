"""Limits on time and memory hold, and the pool outlives faults."""

import math
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import priorscope
from priorscope._inference import new_chain
from priorscope._inference.snapshot import State
from priorscope._runs import clocks, run, scheduler
from priorscope._runs.clocks import next_chunk
from priorscope._runs.costs import TooCostly, run_bytes
from priorscope._runs.handle import RunHandle, start_run
from priorscope._runs.series import Series
from priorscope._settings.memory import SERVER_VARIABLE, VISITOR_VARIABLE
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings
from support.build import dataset, sepal_model
from support.waiting import eventually

RNG = np.random.default_rng(0)
X = RNG.normal(size=(100_000, 20))
LARGE = dataset(X, X[:, :1] > 0, source="own")


def test_a_run_that_could_give_no_draw_in_time_is_refused_with_its_cost():
    table = {f"x{place}": column for place, column in enumerate(X.T)} | {"y": X[:, 0] > 0}
    with pytest.raises(
        priorscope.PriorscopeError, match=r"about [\d,]+ seconds, and .* limit is 2"
    ):
        priorscope.start(table, prior="jeffreys", hidden=20, chains=16, max_seconds=2)


def slow_to_start(monkeypatch, seconds):
    def start(*arguments):
        time.sleep(seconds)
        return new_chain(*arguments)

    monkeypatch.setattr("priorscope._inference.mcmc.method.new_chain", start)
    return sepal_model()


def test_the_time_limit_covers_starting_the_chains(monkeypatch):
    ended = RunHandle(slow_to_start(monkeypatch, 0.1), SamplerSettings(max_seconds=0.3)).wait()
    assert (ended.state, ended.iteration, ended.work_seconds >= 0.4) == (State.TIMED_OUT, 1, True)
    monkeypatch.setattr(run, "GRACE_SECONDS", 0)
    ended = RunHandle(
        slow_to_start(monkeypatch, 0.1), SamplerSettings(max_seconds=0.1, chains=16)
    ).wait()
    assert "Time ran out before the first draw" in str(ended.error)


def watching(visitor, seed=1, chains=4):
    return start_run(
        LARGE, ModelSettings(), SamplerSettings(chains=chains, seed=seed), visitor, paused=True
    )


@pytest.mark.skipif(
    sys.platform != "linux", reason="elsewhere zeros may count before they are used"
)
def test_the_estimate_of_memory_is_near_what_a_run_takes():
    script = """
import numpy as np, psutil
from priorscope._inference.building import build_model
from priorscope._runs.costs import run_bytes
from priorscope._runs.handle import RunHandle
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings
from support.build import dataset
x = np.random.default_rng(0).normal(size=(50_000, 20))
model = build_model(dataset(x, x[:, :1] > 0), ModelSettings())
def started(chains):
    live = RunHandle(model, SamplerSettings(chains=chains), paused=True)
    live.wait()
    return live, psutil.Process().memory_info().rss
(_, before), (live, after) = started(2), started(16)
print((after - before) / run_bytes(model, live.snapshot().sampler, 400))
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert (
        0.5 < float(subprocess.check_output([sys.executable, "-c", script], env=environment)) < 1.2
    )


def test_each_visitor_and_the_server_have_a_budget(monkeypatch):
    first, second, third = scheduler.Visitor(), scheduler.Visitor(), scheduler.Visitor()
    held = [watching(first)]
    megabytes = run_bytes(held[0].model, SamplerSettings(), 400) / 2**20
    monkeypatch.setenv(VISITOR_VARIABLE, str(int(1.5 * megabytes)))
    monkeypatch.setenv(SERVER_VARIABLE, str(int(2.5 * megabytes)))
    with pytest.raises(TooCostly, match="Each visitor may use"):
        watching(first, seed=2)
    held.append(watching(second))
    with pytest.raises(TooCostly, match="of the server's"):
        watching(third)
    with pytest.raises(TooCostly):
        held[1].extend(ess=100_000)
    assert held[1].snapshot().sampler.ess == 400
    held.pop().cancel()
    held.append(watching(third))
    for viewing in held:
        viewing.cancel()


def test_a_run_beyond_the_machines_memory_is_refused(monkeypatch):
    small = psutil.virtual_memory()._replace(total=2**20)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: small)
    with pytest.raises(priorscope.PriorscopeError, match="the machine allows 1 MB"):
        priorscope.fit("iris", chains=16)


def test_racing_first_calls_make_one_pool(monkeypatch):
    monkeypatch.setattr(scheduler, "_shared", [])
    monkeypatch.setattr(scheduler, "Scheduler", lambda *_: time.sleep(0.01) or object())
    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(lambda _: scheduler.shared_scheduler(), range(8)))) == 1


@pytest.mark.parametrize("method", ["claim", "is_dormant"])
def test_a_task_that_fails_to_hand_out_a_job_costs_no_thread(method):
    def fault(self):
        raise ZeroDivisionError

    single = scheduler.Scheduler(1)
    faulty = type("Faulty", (Series,), {method: fault})(iter([1]), single)
    eventually(lambda: isinstance(faulty.error, ZeroDivisionError))
    sound = Series(iter([1]), single)
    eventually(lambda: sound.latest == 1)
    single.close()


@pytest.mark.parametrize("iteration_seconds", [1e-5, 9e-4, 7e-3])
def test_chunks_stay_short_on_a_clock_that_ticks_every_16_ms(iteration_seconds):
    now, chunk, lengths = 0.0, 1, []
    for _ in range(200):
        before, now = now, now + chunk * iteration_seconds
        lengths.append(now - before)
        chunk = next_chunk(chunk, chunk, 0.016 * (now // 0.016 - before // 0.016), 0.02)
    assert max(lengths) < 0.045
    assert np.median(lengths) > 0.01


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_during_a_compile_can_compile():
    import numba
    from numba.core.compiler_lock import global_compiler_lock

    def compile_slowly():
        with global_compiler_lock:
            compiling.set()
            time.sleep(0.5)

    compiling = threading.Event()
    threading.Thread(target=compile_slowly).start()
    compiling.wait()
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(60)
        os._exit(numba.njit(lambda: 7)())
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def test_an_unhurried_start_spreads_its_iterations_over_two_or_three_seconds(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(clocks, "time", clock)
    allowance, limits = clocks.Allowance(paused=False, speed=None, is_unhurried=True), []
    for seconds in 0.3, 1, 2, 3:
        clock.monotonic = lambda seconds=seconds: seconds
        limits.append(allowance.limit)
    assert limits[0] < 10 < limits[1] < 100 < limits[2] < 1000 < limits[3] == math.inf


def test_only_untruncated_priors_take_a_hundred_units():
    with pytest.raises(priorscope.PriorscopeError, match="at most 20 hidden units"):
        priorscope.start("iris", prior="flat", hidden=21)
    options = {"prior": "ard", "hidden": 100, "warmup": 8, "max_iterations": 16, "chains": 2}
    result = priorscope.fit("iris", **options)
    assert result.predict(result.data[:1])["setosa", "mean"].item() > 0.8

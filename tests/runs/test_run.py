import gc
import time
import weakref

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import priorscope
from priorscope import PriorscopeError
from priorscope._inference.advice import describe
from priorscope._inference.snapshot import State
from priorscope._runs.handle import RunHandle
from priorscope._runs.scheduler import Scheduler
from priorscope._settings.sampler import SamplerSettings
from support.build import sepal_model
from support.tables import INPUTS
from support.waiting import eventually

ENDLESS = {"ess": 100_000, "max_seconds": 600}


def run_of(model=None, *, sampler=None, **options):
    model = model or sepal_model(prior="jeffreys")
    return RunHandle(model, SamplerSettings(**(sampler or {})), **options)


@pytest.fixture(scope="module")
def undisturbed():
    return run_of().wait()


def assert_same_draws(first, second):
    assert (first.iteration, first.state) == (second.iteration, second.state)
    np.testing.assert_array_equal(first.warmup.draws, second.warmup.draws)
    np.testing.assert_array_equal(first.draws, second.draws)


def test_a_run_stops_by_itself_once_both_criteria_hold(undisturbed):
    assert undisturbed.converged
    assert undisturbed.check.rhat <= 1.01
    assert undisturbed.check.ess >= 400
    assert undisturbed.progress == 1


@pytest.mark.parametrize(("threads", "chunk_seconds"), [(1, 1e-9), (3, 0.001), (8, 10.0)])
def test_threads_and_chunks_do_not_change_the_draws(undisturbed, threads, chunk_seconds):
    pool = Scheduler(threads)
    try:
        assert_same_draws(run_of(scheduler=pool, chunk_seconds=chunk_seconds).wait(), undisturbed)
    finally:
        pool.close()


def test_pauses_steps_and_speeds_do_not_change_the_draws(undisturbed):
    run = run_of(speed=2000)
    while not run.snapshot().state.is_final:
        run.pause()
        run.step(7)
        run.wait()
        run.resume()
        run.wait(0.01)
        run.set_speed(None if run.snapshot().iteration > 700 else 3000)
    assert_same_draws(run.snapshot(), undisturbed)


def test_another_seed_gives_other_draws(undisturbed):
    other = run_of(sampler={"seed": 2}).wait()
    assert not np.array_equal(other.warmup.draws, undisturbed.warmup.draws)


def test_continuing_equals_asking_for_more_at_the_start(undisturbed):
    run = run_of()
    run.wait()
    run.extend(ess=1000)
    continued = run.wait()
    assert continued.iteration > undisturbed.iteration
    assert_same_draws(continued, run_of(sampler={"ess": 1000}).wait())


def test_continuing_after_the_time_limit_reaches_the_same_draws(undisturbed):
    run = run_of(sampler={"max_seconds": 0.001})
    stopped = run.wait()
    assert stopped.state is State.TIMED_OUT
    assert stopped.has_draws
    assert "Not converged: time ran out" in describe(stopped)
    run.extend(max_seconds=600)
    assert_same_draws(run.wait(), undisturbed)


def test_a_pause_freezes_the_snapshot_and_steps_are_exact():
    run = run_of(sampler=ENDLESS)
    eventually(lambda: run.snapshot().iteration > 600)
    run.pause()
    paused = run.snapshot()
    assert run.wait().iteration == paused.iteration
    run.step(3)
    stepped = run.wait()
    assert (stepped.state, stepped.iteration) == (State.PAUSED, paused.iteration + 3)


def test_snapshots_never_change():
    run = run_of(paused=True, sampler={"warmup": 10, "method": "metropolis"})
    run.step(500)
    early = run.wait()
    copy = early.draws.copy()
    run.step(3000)
    assert run.wait().sampling.stride > 1
    np.testing.assert_array_equal(early.draws, copy)
    assert not early.draws.flags.writeable


def test_memory_is_bounded_and_thinning_keeps_every_nth_draw():
    sampler = {"method": "metropolis", "warmup": 5000, "step_size": 1e-4}
    run = run_of(sepal_model(), paused=True, sampler=sampler)
    run.step(5000 + 1000)
    early = run.wait()
    run.step(300_000)
    late = run.wait()
    assert len(late.warmup) <= 500
    assert 512 <= len(late.sampling) <= 1024
    stride = late.sampling.stride
    assert stride > 1 and late.sampling.iterations[0] == late.warmup_length + stride
    np.testing.assert_array_equal(late.draws[:, 0], early.draws[:, stride - 1])


@pytest.mark.parametrize("prior", ["jeffreys", "ard"])
def test_nothing_adapts_after_warm_up(prior):
    def tuning(run):
        cycle = run._run._streams[0].transition
        paths, quadratic = cycle.trajectories, cycle.whitening.quadratic
        parts = [cycle.steps.log_size, cycle.stretch_steps.log_size, cycle.archive.units]
        parts += [paths.log_leaps, paths.metric.curvatures, paths.unit_curvature]
        parts += [quadratic.curvature, quadratic.pull]
        return np.concatenate([part.ravel() for part in parts])

    run = run_of(sepal_model(prior=prior), paused=True, sampler={"warmup": 100, **ENDLESS})
    seen = []
    for iterations in 99, 1, 200:
        run.step(iterations)
        run.wait()
        seen.append(tuning(run))
    assert not np.array_equal(seen[0], seen[1])
    np.testing.assert_array_equal(seen[1], seen[2])


def test_chains_start_apart():
    run = run_of(paused=True, sampler={"chains": 8})
    run.wait()
    starts = np.array([chain.transition.walker.position for chain in run._run._streams])
    assert run.model.predict(starts, np.array([[6.0]]))[0, 0].std() > 0.1


def test_cancelling_stops_the_work_and_frees_the_run():
    run = run_of(sampler=ENDLESS)
    run.step(10)
    run.wait()
    run.resume()
    run.cancel()
    cancelled = run.wait()
    time.sleep(0.1)
    assert (cancelled.state, cancelled.iteration) == (State.CANCELLED, run.snapshot().iteration)
    with pytest.raises(PriorscopeError, match="cancelled"):
        run.extend()
    alive = weakref.ref(run)
    del run
    eventually(lambda: gc.collect() >= 0 and alive() is None)


def test_a_failed_run_says_why_and_leaves_the_pool_working():
    failed = run_of(sepal_model(bound=1, independence_limit=0.05)).wait()
    assert failed.state is State.FAILED
    assert "independence limit" in describe(failed)
    assert run_of(sepal_model()).wait().converged


def test_the_users_blas_threads_do_not_change_a_gaussian_processs_draws():
    def draws(threads):
        with threadpool_limits(threads, user_api="blas"):
            return priorscope.fit(INPUTS / "line.csv", prior="gp")._snapshot.draws

    for threads in 2, 1, 2:
        np.testing.assert_array_equal(draws(threads), draws(1))

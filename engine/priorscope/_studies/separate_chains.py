"""One run whose chains are separate jobs, so that a cluster can share them."""

import time
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from priorscope._analysis import FEWEST_DRAWS, judge
from priorscope._arrays import Floats
from priorscope._compiled import single_threaded_blas
from priorscope._data import Dataset
from priorscope._models import new_model
from priorscope._runs import (
    STARTS_IN_DOUBT,
    DrawBuffer,
    Phase,
    Scout,
    Snapshot,
    State,
    Territory,
    affordable_model,
    scout_numbers,
)
from priorscope._samplers import STATISTICS, Stretch
from priorscope._settings import NO_TIME_LIMIT, ModelSettings, SamplerSettings
from priorscope._studies.executors import results_on
from priorscope._studies.job import affordable_iterations


def _sample_chain(
    data: Dataset,
    settings: ModelSettings,
    sampler: SamplerSettings,
    phases: tuple[Stretch, Stretch],
    index: int,
) -> tuple[Floats, Floats, float]:
    """The warm-up's draws, the later ones, and CPU seconds. It is that chain of a usual run."""
    model, seed = new_model(data, settings), np.random.SeedSequence(sampler.seed, spawn_key=[index])
    width, never = model.draw_size + STATISTICS, np.zeros(1, dtype=np.bool_)
    warmup, draws = (np.zeros((each.stop // each.stride, width)) for each in phases)
    with single_threaded_blas():
        chain = model.new_chain(sampler, np.random.default_rng(seed))
        chain.advance(Stretch(0, 0, 1, False), draws, never)  # which may have to compile
        started = time.thread_time()
        chain.advance(phases[0], warmup, never)
        chain.advance(phases[1], draws, never)
    return warmup, draws, time.thread_time() - started


def _send_scout(
    data: Dataset,
    settings: ModelSettings,
    sampler: SamplerSettings,
    territory: Territory,
    number: int,
) -> tuple[bool, bool]:
    """Whether the scout lingered away from the run's chains, and whether it stayed there."""
    scout = Scout(new_model(data, settings), sampler, territory, number)
    with single_threaded_blas():
        while not scout.has_ended:
            scout.advance(territory.stride * territory.most_draws, np.zeros(1, dtype=np.bool_))
    return scout.has_lingered, scout.in_missed_mode is not None


def _confirmed(run: Snapshot, executor: Executor) -> Snapshot:
    """The run with its verdict of convergence withdrawn, if a scout finds a mode that it missed."""
    assert run.check
    model = run.model
    job = partial(_send_scout, model.data, model.settings, run.sampler, Territory.of(run))
    usual = scout_numbers(model, run.sampler)
    findings = results_on(executor, job, usual)
    if any(has_lingered for has_lingered, _ in findings):
        findings += results_on(executor, job, range(usual.stop, STARTS_IN_DOUBT))
    if not any(has_stayed for _, has_stayed in findings):
        return run
    return replace(run, state=State.TIMED_OUT, check=replace(run.check, has_missed_mode=True))


def sample_separately(
    data: Dataset, settings: ModelSettings, sampler: SamplerSettings, executor: Executor
) -> Snapshot:
    """The chains cannot meet to be judged, so each runs to the iteration limit."""
    sampler = replace(sampler, max_seconds=NO_TIME_LIMIT)
    model, started = affordable_model(data, settings, sampler), time.monotonic()
    length = sampler.max_iterations or affordable_iterations(model, sampler)
    sampler, warmup = replace(sampler, max_iterations=length), model.warmup_length(sampler)
    first = Stretch(0, warmup, DrawBuffer.warmup_stride(warmup), True)
    second = Stretch(
        0, length, -(-length // DrawBuffer.capacity(sampler.chains, sampler.ess)), False
    )
    job = partial(_sample_chain, data, settings, sampler, (first, second))
    warmups, draws, seconds = map(
        np.array, zip(*results_on(executor, job, range(sampler.chains)), strict=True)
    )
    check = judge(model, draws, sampler.ess) if draws.shape[1] >= FEWEST_DRAWS else None
    run = Snapshot(
        model=model,
        sampler=sampler,
        state=State.CONVERGED if check and check.passes(sampler.ess) else State.TIMED_OUT,
        warmup_length=warmup,
        iteration=warmup + length,
        warmup=Phase(warmups, first.stride, 0),
        sampling=Phase(draws, second.stride, warmup),
        check=check,
        integration_error=model.integration_error(draws.reshape(-1, draws.shape[-1])),
        cpu_seconds=float(seconds.sum()),
        work_seconds=time.monotonic() - started,
        error=None,
    )
    return _confirmed(run, executor) if run.converged else run

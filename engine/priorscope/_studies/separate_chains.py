"""One run whose chains are separate jobs, so that a cluster can share them."""

import math
import time
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from priorscope._arrays import Floats
from priorscope._blas import single_threaded_blas
from priorscope._data import Dataset
from priorscope._inference import (
    STARTS_IN_DOUBT,
    DrawBuffer,
    Phase,
    Scout,
    Snapshot,
    Standing,
    State,
    Stretch,
    Territory,
    new_inference,
    new_model,
    scout_numbers,
    with_missed_mode,
)
from priorscope._runs import affordable_model
from priorscope._settings import NO_TIME_LIMIT, ModelSettings, SamplerSettings
from priorscope._studies.executors import results_on


def _sample_chain(
    data: Dataset,
    settings: ModelSettings,
    sampler: SamplerSettings,
    phases: tuple[Stretch, Stretch],
    index: int,
) -> tuple[Floats, Floats, float]:
    """The warm-up's draws, the later ones, and CPU seconds, as that chain has in a usual run."""
    model = new_model(data, settings)
    seed = np.random.SeedSequence(sampler.seed, spawn_key=[index])
    never = np.zeros(1, dtype=np.bool_)
    warmup, draws = (np.zeros((phase.stop // phase.stride, model.blocks.width)) for phase in phases)
    with single_threaded_blas():
        chain = new_inference(model, sampler).start(np.random.default_rng(seed))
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
    model = run.model
    job = partial(_send_scout, model.data, model.settings, run.sampler, Territory.of(run))
    usual = scout_numbers(model, run.sampler)
    findings = results_on(executor, job, usual)
    if any(has_lingered for has_lingered, _ in findings):
        findings += results_on(executor, job, range(usual.stop, STARTS_IN_DOUBT))
    if not any(has_stayed for _, has_stayed in findings):
        return run
    return replace(run, state=State.TIMED_OUT, standing=with_missed_mode(run.standing))


def sample_separately(
    data: Dataset, settings: ModelSettings, sampler: SamplerSettings, executor: Executor
) -> Snapshot:
    """The chains cannot meet to be judged, so each runs to the iteration limit."""
    sampler = replace(sampler, max_seconds=NO_TIME_LIMIT)
    model = affordable_model(data, settings, sampler)
    method = new_inference(model, sampler)
    started = time.monotonic()
    length = sampler.max_iterations or method.iteration_limit
    assert length
    sampler = replace(sampler, max_iterations=length)
    warmup = method.warmup_length
    first = Stretch(0, warmup, DrawBuffer.warmup_stride(warmup), True)
    stride = math.ceil(length / DrawBuffer.capacity(sampler.chains, sampler.ess))
    second = Stretch(0, length, stride, False)
    job = partial(_sample_chain, data, settings, sampler, (first, second))
    by_chain = results_on(executor, job, range(sampler.chains))
    warmups, draws, seconds = map(np.array, zip(*by_chain, strict=True))
    run = Snapshot(
        model=model,
        sampler=sampler,
        state=State.TIMED_OUT,
        warmup_length=warmup,
        iteration=warmup + length,
        warmup=Phase(warmups, first.stride, 0),
        sampling=Phase(draws, second.stride, warmup),
        standing=Standing(),
        cpu_seconds=float(seconds.sum()),
        work_seconds=time.monotonic() - started,
        error=None,
    )
    run = replace(run, standing=method.assess(run))
    if not run.standing.meets(sampler.ess):
        return run
    return _confirmed(replace(run, state=State.CONVERGED), executor)

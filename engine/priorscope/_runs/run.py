"""A run, and the rule by which its streams take turns and stop, whatever their method."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from priorscope._arrays import Flags, Floats
from priorscope._compiled import restart_compile_progress
from priorscope._errors import PriorscopeError
from priorscope._inference import (
    Confirmation,
    DrawBuffer,
    Phase,
    Snapshot,
    Standing,
    State,
    Stream,
    Stretch,
    new_inference,
)
from priorscope._posterior import Model
from priorscope._runs.clocks import WorkClock, next_chunk
from priorscope._runs.scheduler import HEAD_START, Scheduler, Step, Task, Visitor
from priorscope._settings import SamplerSettings

if TYPE_CHECKING:
    from priorscope._runs.handle import RunHandle

CHUNK_SECONDS = 0.02
# A run with no draw yet may pass its time limit by this much. Estimates can be too hopeful.
GRACE_SECONDS = 5.0
_ITERATIONS_WITH_HEAD_START = 8


@dataclass
class _Runner:
    """How far one stream has got."""

    index: int
    iteration: int = 0
    heading_for: int = 0  # the iteration at which its present chunk ends
    chunk: int = 1
    busy: bool = False


class LiveRun(Task):
    """Streams that advance in the scheduler until their method is content, or time runs out.

    All streams meet at each checkpoint, and each has its own random numbers, so the draws do not
    depend on how the work was cut up. The run goes as far as its most advanced handle wants.
    """

    def __init__(
        self,
        model: Model,
        sampler: SamplerSettings,
        visitor: Visitor,
        extra_seconds: float = 0.0,
        scheduler: Scheduler | None = None,
        chunk_seconds: float = CHUNK_SECONDS,
    ) -> None:
        super().__init__(scheduler, visitor)
        self.head_start = HEAD_START
        self.model = model
        self.sampler = sampler
        self.check_seconds = 0.0  # for the benchmarks
        self.handles: list[RunHandle] = []
        self._method = method = new_inference(model, sampler)
        self._warmup_length = method.warmup_length
        width = model.blocks.width
        self._warmup = DrawBuffer.for_warmup(method.stream_count, method.warmup_length, width)
        self._sampling = DrawBuffer.for_sampling(method.stream_count, width)
        self._checkpoint = method.warmup_length
        while self._checkpoint < method.warmup_length + method.first_assessment:
            self._schedule_checkpoint()
        self._clock = WorkClock()
        self._deadline = sampler.max_seconds + extra_seconds
        self._chunk_seconds = chunk_seconds
        self._streams: list[Stream] = []
        self._runners: list[_Runner] = []
        self._abandon = np.zeros(1, dtype=np.bool_)
        self._ending: State | None = None
        self._standings = [(0, Standing())]  # each with the iteration at which it was assessed
        self._confirmation: Confirmation | None = None  # while a verdict waits for it
        self._error: Exception | None = None
        self._cpu_seconds = 0.0
        self._is_as_started = True  # until the clock stops it, or it is given new limits
        self.scheduler.call(self._prepare, visitor, kind=self)  # which may have to compile

    def set_handles(self, handles: list["RunHandle"]) -> None:
        self.handles = handles
        self.visitors = [handle.visitor for handle in handles]
        self.scheduler.enlist(self)

    def cancel(self) -> None:
        with self.scheduler.lock:
            self._abandon[0] = True
            self._ending = self._ending or State.CANCELLED
            self.scheduler.lock.notify_all()

    def extend(self, sampler: SamplerSettings) -> None:
        """Carry on, with fresh time, to the same streams' new limits."""
        with self.scheduler.lock:
            before = self.snapshot()
            self.sampler = sampler
            if before.state.is_complete and before.standing.meets(sampler.ess):
                return
            self._is_as_started = False
            is_exhausted = self._ending and before.is_out_of_iterations and not self._confirmation
            if before.state.is_complete or is_exhausted:
                self._schedule_checkpoint()
            self._ending = None
            self._deadline = self._clock.seconds + sampler.max_seconds
            self.scheduler.enlist(self)

    def snapshot(self, iteration: float = math.inf, paused: bool = False) -> Snapshot:
        """As the run stands, or stood at an earlier iteration, with its draws thinned as now."""
        with self.scheduler.lock:
            iteration = int(min(iteration, self._iteration))
            warmup = self._warmup_length
            state = self._state(iteration, paused)
            return Snapshot(
                model=self.model,
                sampler=self.sampler,
                state=state,
                warmup_length=warmup,
                iteration=iteration,
                warmup=Phase(self._warmup.filled(min(iteration, warmup)), self._warmup.stride, 0),
                sampling=Phase(
                    self._sampling.filled(iteration - warmup), self._sampling.stride, warmup
                ),
                standing=next(then for at, then in reversed(self._standings) if at <= iteration),
                cpu_seconds=self._cpu_seconds,
                work_seconds=self._clock.seconds,
                error=self._error,
                is_repeatable=state.is_result and self._is_as_started,
            )

    @property
    def _iteration(self) -> int:
        """What every stream has done and may show. Those that ran ahead of a pause stay unseen."""
        computed = self.computed
        is_all_wanted = any(handle.limit >= computed for handle in self.handles)
        return computed if is_all_wanted else int(min(computed, self._limit))

    @property
    def computed(self) -> int:
        return min((runner.iteration for runner in self._runners), default=0)

    @property
    def _limit(self) -> float:
        limits = (handle.limit for handle in self.handles)
        return math.inf if self._ending else max(limits, default=self.computed)

    def _state(self, iteration: int, paused: bool) -> State:
        if self._ending and (iteration == self._iteration or self._error):
            return self._ending
        if not self._runners:
            return State.PREPARING
        if paused:
            return State.PAUSED
        return State.WARMING_UP if iteration < self._warmup_length else State.SAMPLING

    def is_dormant(self) -> bool:
        if self._ending:
            return True
        is_paused = not any(handle.drives_the_run for handle in self.handles)
        at_rest = is_paused and bool(self._runners) and self._clock.steps == 0
        return at_rest and self._limit == self._iteration < self._checkpoint

    def fail(self, error: Exception) -> None:
        self._abandon[0] = True
        self._ending = State.FAILED
        self._error = error

    def claim(self) -> Step | None:
        if not self._runners:
            return None
        if self._confirmation:
            return self._confirming_step(self._confirmation)
        if self._clock.seconds >= self._method.warmup_share * self._deadline:
            reached = max(1, *(runner.heading_for for runner in self._runners))
            self._is_as_started &= reached >= self._warmup_length
            self._end_warmup_at(reached)
        at_checkpoint = self._iteration == self._checkpoint
        if at_checkpoint or (self._clock.seconds >= self._deadline and self.snapshot().has_draws):
            if self._clock.steps:
                return None
            self._clock.step_started()
            return partial(self._assess, self.snapshot(), at_checkpoint)
        self._require_time_for_first_draw(self._clock.seconds)
        limit = int(min(self._checkpoint, self._limit))
        ready = [runner for runner in self._runners if not runner.busy and runner.iteration < limit]
        if not ready:
            return None
        return self._chunk(min(ready, key=lambda runner: runner.iteration), limit)

    def _end_warmup_at(self, iteration: int) -> None:
        """Cut the warm-up short, unless it ends by that iteration anyway."""
        if iteration < self._warmup_length:
            self._checkpoint -= self._warmup_length - iteration
            self._warmup_length = iteration

    def _prepare(self) -> None:
        try:
            streams = self._start_streams()
        except Exception as error:
            with self.scheduler.lock:
                self.fail(error)
                self.scheduler.lock.notify_all()
            return
        with self.scheduler.lock:
            self._streams = streams
            self._runners = [_Runner(index) for index in range(len(streams))]
            for handle in self.handles:
                handle.restart_clock()
            self.scheduler.enlist(self)

    def _start_streams(self) -> list[Stream]:
        seeds = np.random.SeedSequence(self.sampler.seed).spawn(self._method.stream_count)
        streams = [self._method.start(np.random.default_rng(seeds[0]))]
        # Call every kernel once on nothing, so that no clock runs during a compile.
        no_draws = self._sampling.draws[0, :0]
        streams[0].advance(Stretch(0, 0, 1, False), self._sampling.draws[0], self._abandon)
        self.model.at_probes(no_draws)
        self.model.integration_error(no_draws)
        restart_compile_progress()
        started = time.perf_counter()
        seconds = 0.0
        for seed in seeds[1:]:
            if self._abandon[0]:
                break
            self._require_time_for_first_draw(seconds)
            streams.append(self._method.start(np.random.default_rng(seed)))
            # The first stream could not be timed, and counts as one of the others.
            seconds = (time.perf_counter() - started) * len(streams) / (len(streams) - 1)
        with self.scheduler.lock:
            self._clock.add(seconds)
        return streams

    def _require_time_for_first_draw(self, seconds: float) -> None:
        if seconds > self._deadline + GRACE_SECONDS:
            raise PriorscopeError(
                f"Time ran out before the first draw, after {seconds:,.0f} seconds. Use fewer "
                "rows, inputs, hidden units or chains, or allow more time."
            )

    def _chunk(self, runner: _Runner, limit: int) -> Step:
        start = runner.iteration
        warmup = self._warmup_length
        stop = min(start + runner.chunk, limit)
        if start < warmup:
            buffer = self._warmup
            stretch = Stretch(start, min(stop, warmup), buffer.stride, True)
        else:
            buffer = self._sampling
            stretch = Stretch(start - warmup, stop - warmup, buffer.stride, False)
        runner.busy = True
        runner.heading_for = start + stretch.stop - stretch.start
        self._clock.step_started()
        return partial(self._advance, runner, stretch, buffer.draws[runner.index])

    def _advance(self, runner: _Runner, stretch: Stretch, draws: Floats) -> None:
        started = time.thread_time()
        early_end = self._streams[runner.index].advance(stretch, draws, self._abandon)
        seconds = time.thread_time() - started
        done = (early_end or stretch.stop) - stretch.start
        with self.scheduler.lock:
            self._clock.step_ended()
            self._cpu_seconds += seconds
            if not self._abandon[0]:
                runner.iteration += done
                runner.busy = False
                if early_end:
                    self._end_warmup_at(early_end)
                else:
                    runner.chunk = next_chunk(runner.chunk, done, seconds, self._chunk_seconds)
            if self.head_start and self.computed >= _ITERATIONS_WITH_HEAD_START:
                self.head_start = 0.0

    def _assess(self, run: Snapshot, at_checkpoint: bool) -> None:
        """Anywhere but at a checkpoint, this is the last word on a run that is out of time."""
        before_import = time.monotonic()
        self._method.before_assessing()
        import_seconds = time.monotonic() - before_import
        started = time.thread_time()
        standing = self._method.assess(
            run if at_checkpoint else replace(run, state=State.TIMED_OUT)
        )
        confirmation = None
        if at_checkpoint and standing.meets(run.sampler.ess):
            confirmation = self._method.confirmation(replace(run, standing=standing))
        with self.scheduler.lock:
            self._clock.step_ended()
            self._deadline += import_seconds
            self.check_seconds += time.thread_time() - started
            # If `extend` changed the target meanwhile, the same draws are assessed again.
            if self._ending or self.sampler is not run.sampler:
                return
            self._standings.append((run.iteration, standing))
            self._confirmation = confirmation
            if not at_checkpoint:
                self._run_out_of_time()
            elif not confirmation:
                self._stop_or_go_on()

    def _run_out_of_time(self) -> None:
        self._ending = State.TIMED_OUT
        self._is_as_started = False

    def _stop_or_go_on(self) -> None:
        """Act on the assessment of the checkpoint at which the streams stand."""
        run = replace(self.snapshot(), standing=self._standings[-1][1])  # even if no handle sees it
        if run.standing.meets(self.sampler.ess):
            self._ending = State.AT_LIMIT if run.standing.is_at_limit else State.CONVERGED
        elif run.is_out_of_iterations:
            self._ending = State.TIMED_OUT
        else:
            self._schedule_checkpoint()
        self._method.adapt(run, self._streams)

    def _confirming_step(self, confirmation: Confirmation) -> Step | None:
        if confirmation.is_over or self._clock.seconds >= self._deadline:
            if not self._clock.steps:
                self._end_confirmation(confirmation)
                self.scheduler.lock.notify_all()
            return None
        work = confirmation.claim()
        if work is None:
            return None
        self._clock.step_started()
        return partial(self._confirm, work)

    def _confirm(self, work: Callable[[int, Flags], None]) -> None:
        started = time.thread_time()
        work(self._runners[0].chunk, self._abandon)
        with self.scheduler.lock:
            self._clock.step_ended()
            self.check_seconds += time.thread_time() - started

    def _end_confirmation(self, confirmation: Confirmation) -> None:
        if not confirmation.is_over:
            self._run_out_of_time()
            return
        self._confirmation = None
        self._standings.append((self._checkpoint, confirmation.conclude(self._streams)))
        self._stop_or_go_on()

    def _schedule_checkpoint(self) -> None:
        warmup = self._warmup_length
        sampled = self._checkpoint - warmup
        self._checkpoint = warmup + self._sampling.next_checkpoint(sampled, self.sampler.ess)

"""A run, and the rule by which its chains take turns and stop."""

import math
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from priorscope._analysis import FEWEST_DRAWS, NOT_YET_CHECKED, Check, array_stats, judge
from priorscope._arrays import Floats
from priorscope._compiled import restart_compile_progress
from priorscope._errors import PriorscopeError
from priorscope._models import Advancing, Chain, Model
from priorscope._runs.clocks import WorkClock, next_chunk
from priorscope._runs.draw_buffer import DrawBuffer
from priorscope._runs.scheduler import HEAD_START, Scheduler, Step, Task, Visitor
from priorscope._runs.scouts import Scout, Scouting, scout_numbers
from priorscope._runs.snapshot import TEMPERING_START, Phase, Snapshot, State
from priorscope._samplers import STATISTICS, Stretch
from priorscope._settings import SamplerSettings

if TYPE_CHECKING:
    from priorscope._runs.handle import RunHandle

CHUNK_SECONDS = 0.02
# A run with no draw yet may pass its time limit by this much. Estimates can be too hopeful.
GRACE_SECONDS = 5.0


@dataclass
class _Runner:
    chain: Advancing
    index: int
    iteration: int = 0
    chunk: int = 1
    busy: bool = False


class LiveRun(Task):
    """Chains that advance in the scheduler until they converge or run out of time.

    All chains meet at each checkpoint, and each has its own random stream, so the draws do not
    depend on how the work was cut up. It goes as far as its most advanced handle wants.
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
        self._warmup_length = model.warmup_length(sampler)
        self.sampler = sampler
        self.check_seconds = 0.0  # for the benchmarks
        width = model.draw_size + STATISTICS
        self._warmup = DrawBuffer.for_warmup(sampler.chains, self._warmup_length, width)
        self._sampling = DrawBuffer.for_sampling(sampler.chains, width)
        self._checkpoint = self._warmup_length + self._sampling.next_checkpoint(0, sampler.ess)
        self.handles: list[RunHandle] = []
        self._clock = WorkClock()
        self._deadline = sampler.max_seconds + extra_seconds
        self._chunk_seconds = chunk_seconds
        self._runners: list[_Runner] = []
        self._abandon = np.zeros(1, dtype=np.bool_)
        self._ending: State | None = None
        self._checks: list[tuple[int, Check | None]] = [(0, None)]  # each at its iteration
        self._needs_scouts = bool(scout_numbers(model, sampler))
        self._scouting: Scouting | None = None  # while a verdict waits for it
        self._integration_error: float | None = None
        self._error: Exception | None = None
        self._cpu_seconds = 0.0
        self._is_as_started = True  # until the clock stops it, or it is given new limits
        self.scheduler.call(self._prepare, visitor, kind=self)  # which may have to compile

    def set_handles(self, handles: list["RunHandle"]) -> None:
        self.handles, self.visitors = handles, [each.visitor for each in handles]
        self.scheduler.enlist(self)

    def cancel(self) -> None:
        with self.scheduler.lock:
            self._abandon[0] = True
            self._ending = self._ending or State.CANCELLED
            self.scheduler.lock.notify_all()

    def extend(self, sampler: SamplerSettings) -> None:
        """Carry on, with fresh time, to the same chains' new limits."""
        with self.scheduler.lock:
            before, self.sampler = self.snapshot(), sampler
            if before.converged and before.check and before.check.passes(sampler.ess):
                return
            self._is_as_started = False
            is_exhausted = self._ending and before.is_out_of_iterations and not self._scouting
            if before.converged or is_exhausted:
                self._schedule_checkpoint()
            self._ending, self._deadline = None, self._clock.seconds + sampler.max_seconds
            self.scheduler.enlist(self)

    def snapshot(self, iteration: float = math.inf, paused: bool = False) -> Snapshot:
        """As the run stands, or stood at an earlier iteration, with its draws thinned as now."""
        with self.scheduler.lock:
            iteration, warmup = int(min(iteration, self._iteration)), self._warmup_length
            state = self._state(iteration, paused)
            has_ended = state in (State.CONVERGED, State.TIMED_OUT)
            return Snapshot(
                model=self.model,
                sampler=self.sampler,
                state=state,
                warmup_length=warmup,
                iteration=iteration,
                warmup=Phase(self._warmup.filled(iteration), self._warmup.stride, 0),
                sampling=Phase(
                    self._sampling.filled(iteration - warmup), self._sampling.stride, warmup
                ),
                check=next(check for at, check in reversed(self._checks) if at <= iteration),
                integration_error=self._integration_error,
                cpu_seconds=self._cpu_seconds,
                work_seconds=self._clock.seconds,
                error=self._error,
                is_repeatable=has_ended and self._is_as_started,
            )

    @property
    def _iteration(self) -> int:
        """What every chain has done and may show. Chains that ran ahead of a pause stay unseen."""
        computed = self.computed
        is_all_wanted = any(each.limit >= computed for each in self.handles)  # seldom asks them all
        return computed if is_all_wanted else int(min(computed, self._limit))

    @property
    def computed(self) -> int:
        return min((runner.iteration for runner in self._runners), default=0)

    @property
    def _limit(self) -> float:
        limits = (each.limit for each in self.handles)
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
        self._ending, self._error = State.FAILED, error

    def claim(self) -> Step | None:
        if not self._runners:
            return None
        if self._scouting:
            return self._scouting_step(self._scouting)
        at_checkpoint = self._iteration == self._checkpoint
        if at_checkpoint or (self._clock.seconds >= self._deadline and self.snapshot().has_draws):
            if self._clock.steps:
                return None
            self._clock.step_started()
            return partial(self._judge, self.snapshot(), at_checkpoint)
        self._require_time_for_first_draw(self._clock.seconds)
        limit = int(min(self._checkpoint, self._limit))
        ready = [each for each in self._runners if not each.busy and each.iteration < limit]
        if not ready:
            return None
        return self._chunk(min(ready, key=lambda runner: runner.iteration), limit)

    def _prepare(self) -> None:
        try:
            chains = self._start_chains()
        except Exception as error:
            with self.scheduler.lock:
                self.fail(error)
                self.scheduler.lock.notify_all()
            return
        with self.scheduler.lock:
            self._runners = [_Runner(chain, index) for index, chain in enumerate(chains)]
            for handle in self.handles:
                handle.restart_clock()
            self.scheduler.enlist(self)

    def _start_chains(self) -> list[Advancing]:
        model, no_draws = self.model, self._sampling.draws[0, :0]
        seeds = np.random.SeedSequence(self.sampler.seed).spawn(self.sampler.chains)
        chains = [model.new_chain(self.sampler, np.random.default_rng(seeds[0]))]
        # Call every kernel once on nothing, so that no clock runs during a compile.
        chains[0].advance(Stretch(0, 0, 1, False), self._sampling.draws[0], self._abandon)
        model.at_probes(no_draws)
        model.integration_error(no_draws)
        restart_compile_progress()
        started, seconds = time.perf_counter(), 0.0
        for seed in seeds[1:]:
            if self._abandon[0]:
                break
            self._require_time_for_first_draw(seconds)
            chains.append(model.new_chain(self.sampler, np.random.default_rng(seed)))
            # The first chain could not be timed, and counts as one of the others.
            seconds = (time.perf_counter() - started) * len(chains) / (len(chains) - 1)
        with self.scheduler.lock:
            self._clock.add(seconds)
        return chains

    def _require_time_for_first_draw(self, seconds: float) -> None:
        if seconds > self._deadline + GRACE_SECONDS:
            raise PriorscopeError(
                f"Time ran out before the first draw, after {seconds:,.0f} seconds. Use fewer "
                "rows, inputs, hidden units or chains, or allow more time."
            )

    def _chunk(self, runner: _Runner, limit: int) -> Step:
        start, warmup = runner.iteration, self._warmup_length
        stop = min(start + runner.chunk, limit)
        if start < warmup:
            buffer = self._warmup
            stretch = Stretch(start, min(stop, warmup), buffer.stride, True)
        else:
            buffer = self._sampling
            stretch = Stretch(start - warmup, stop - warmup, buffer.stride, False)
        runner.busy = True
        self._clock.step_started()
        return partial(self._advance, runner, stretch, buffer.draws[runner.index])

    def _advance(self, runner: _Runner, stretch: Stretch, draws: Floats) -> None:
        started = time.thread_time()
        runner.chain.advance(stretch, draws, self._abandon)
        seconds = time.thread_time() - started
        done = stretch.stop - stretch.start
        with self.scheduler.lock:
            self._clock.step_ended()
            self._cpu_seconds += seconds
            if not self._abandon[0]:
                runner.iteration, runner.busy = runner.iteration + done, False
                runner.chunk = next_chunk(runner.chunk, done, seconds, self._chunk_seconds)
            if self.head_start and self.computed >= FEWEST_DRAWS:
                self.head_start = 0.0

    def _judge(self, snapshot: Snapshot, at_checkpoint: bool) -> None:
        before_import = time.monotonic()
        array_stats()
        import_seconds, started = time.monotonic() - before_import, time.thread_time()
        check = None
        if snapshot.draws.shape[1] >= FEWEST_DRAWS:
            is_last = not at_checkpoint or snapshot.is_out_of_iterations  # and so a full check
            last = None if is_last else snapshot.check or NOT_YET_CHECKED
            check = judge(self.model, snapshot.draws, snapshot.sampler.ess, last)
        integration_error = snapshot.integration_error
        if check and (check.draws.bit_count() == 1 or not at_checkpoint):  # at each doubling
            integration_error = self.model.integration_error(snapshot.pooled())
        scouting = None
        if at_checkpoint and self._needs_scouts and check and check.passes(snapshot.sampler.ess):
            scouting = Scouting(replace(snapshot, check=check))
        with self.scheduler.lock:
            self._clock.step_ended()
            self._deadline += import_seconds
            self.check_seconds += time.thread_time() - started
            # If `extend` changed the target meanwhile, the same draws are judged again.
            if self._ending or self.sampler is not snapshot.sampler:
                return
            self._checks.append((snapshot.iteration, check))
            self._integration_error = integration_error
            if not at_checkpoint:
                self._run_out_of_time()
            elif scouting:
                self._scouting = scouting
            else:
                self._stop_or_go_on(check)

    def _run_out_of_time(self) -> None:
        self._ending = State.TIMED_OUT
        self._is_as_started = False

    def _stop_or_go_on(self, check: Check | None) -> None:
        """Act on the check of the checkpoint at which the chains stand."""
        if check and check.passes(self.sampler.ess):
            self._ending = State.CONVERGED
        elif self.snapshot().is_out_of_iterations:
            self._ending = State.TIMED_OUT
        else:
            self._schedule_checkpoint()
        if check and check.is_stalled:
            self._temper()

    def _scouting_step(self, scouting: Scouting) -> Step | None:
        if scouting.is_over or self._clock.seconds >= self._deadline:
            if not self._clock.steps:
                self._end_scouting(scouting)
                self.scheduler.lock.notify_all()
            return None
        scout = scouting.next_scout()
        if scout is None:
            return None
        scouting.busy.add(scout)
        self._clock.step_started()
        return partial(self._advance_scout, scouting, scout)

    def _advance_scout(self, scouting: Scouting, scout: Scout) -> None:
        started = time.thread_time()
        scout.advance(self._runners[0].chunk, self._abandon)
        with self.scheduler.lock:
            self._clock.step_ended()
            self.check_seconds += time.thread_time() - started
            scouting.busy.remove(scout)

    def _end_scouting(self, scouting: Scouting) -> None:
        """A scout in a missed mode takes a chain's place, so that later checks see both modes."""
        if not scouting.is_over:
            self._run_out_of_time()
            return
        self._scouting = None
        self._needs_scouts = False
        iteration, check = self._checks[-1]
        if check and scouting.in_missed_mode:
            self._runners[-1].chain = scouting.in_missed_mode
            check = replace(check, has_missed_mode=True)
            self._checks.append((iteration, check))
        self._stop_or_go_on(check)

    def _temper(self) -> None:
        is_due = self._iteration - self._warmup_length >= TEMPERING_START
        if not (is_due and self.model.can_temper(self.sampler)):
            return
        self._needs_scouts = False  # tempered chains cross between modes, and so weigh them
        for runner in self._runners:
            if isinstance(runner.chain, Chain):
                runner.chain = self.model.tempered(runner.chain, self.sampler)
                runner.chunk = 1

    def _schedule_checkpoint(self) -> None:
        warmup = self._warmup_length
        sampled = self._checkpoint - warmup
        self._checkpoint = warmup + self._sampling.next_checkpoint(sampled, self.sampler.ess)

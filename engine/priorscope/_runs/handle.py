"""Let many viewers watch one run, each from its start and at a pace of their own."""

import math
from collections.abc import Hashable
from dataclasses import replace

from priorscope._analysis.convergence import Check
from priorscope._data.catalog import is_public
from priorscope._data.dataset import Dataset
from priorscope._errors import PriorscopeError
from priorscope._models.base import Model
from priorscope._runs.clocks import Allowance
from priorscope._runs.costs import affordable_model, run_bytes
from priorscope._runs.memory import memory_budget
from priorscope._runs.run import LiveRun, further_ess
from priorscope._runs.scheduler import Visitor
from priorscope._runs.sharing import SharedTasks
from priorscope._runs.snapshot import Snapshot, State
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import NO_TIME_LIMIT, SamplerSettings

_LONGEST_REPLAY = 2.5  # seconds in which a latecomer catches up
_MOST_KEPT, _MOST_KEPT_BYTES = 16, 2**21


class WatchedRun(LiveRun):
    """It goes as far as its most advanced viewer wants, and rests only when all do."""

    def __init__(self, model: Model, sampler: SamplerSettings) -> None:
        self.viewers: list[RunHandle] = []
        self._checks: list[tuple[int, Check | None]] = []
        super().__init__(model, sampler)

    def seat(self, viewers: list["RunHandle"]) -> None:
        self.viewers, self.visitors = viewers, [each.visitor for each in viewers]
        self.scheduler.enlist(self)

    @property
    def _limit(self) -> float:
        limits = (each.limit for each in self.viewers)
        return math.inf if self._ending else max(limits, default=self.computed)

    @property
    def _is_paused(self) -> bool:
        return all(each.allowance.paused for each in self.viewers)

    def _start_clocks(self) -> None:
        for viewer in self.viewers:
            viewer.restart_clock()

    def _note(self, check: Check | None) -> None:
        super()._note(check)
        self._checks.append((self._iteration, check))

    def snapshot_at(self, iteration: int, paused: bool) -> Snapshot:
        """The run as it stood then, with its draws thinned as they are now."""
        now = self.snapshot()
        if now.state in (State.PREPARING, State.FAILED):
            return now
        if now.state.is_final and iteration >= now.iteration:
            return now
        warmup = now.warmup_length
        running = State.WARMING_UP if iteration < warmup else State.SAMPLING
        return replace(
            now,
            state=State.PAUSED if paused else running,
            iteration=iteration,
            warmup=replace(now.warmup, draws=self._warmup.filled(iteration)),
            sampling=replace(now.sampling, draws=self._sampling.filled(iteration - warmup)),
            check=next((check for at, check in reversed(self._checks) if at <= iteration), None),
        )


def _is_worth_keeping(run: WatchedRun) -> bool:
    snapshot = run.snapshot()
    return snapshot.converged and snapshot.sampling.draws.nbytes <= _MOST_KEPT_BYTES


_runs = SharedTasks(_is_worth_keeping, _MOST_KEPT)


class RunHandle:
    """One viewer's handle. It behaves as a run of their own would, and touches nobody else's."""

    def __init__(
        self,
        data: Dataset,
        model: ModelSettings,
        sampler: SamplerSettings,
        visitor: Visitor,
        *,
        paused: bool = False,
        speed: float | None = None,
    ) -> None:
        self.visitor, self.allowance = visitor, Allowance(paused, speed)
        self._speed = speed
        self._last: Snapshot | None = None  # what to show while the run itself cannot be
        self._cancelled = False
        try:
            self._join(self._take(data, model, sampler))
        except BaseException:
            memory_budget.release(self)
            raise
        with self._run.scheduler.lock:
            if self._run.computed and speed is None:
                seconds = min(max(self._run.snapshot().work_seconds, 0.1), _LONGEST_REPLAY)
                self.allowance.speed = self._run.computed / seconds

    def _take(self, data: Dataset, model: ModelSettings, sampler: SamplerSettings) -> WatchedRun:
        """The run, new or shared, with its memory reserved before any is used."""
        key = (data.digest, model, sampler) if is_public(data.settings) else None

        def start() -> WatchedRun:
            built = affordable_model(data, model, sampler)
            self._reserve(built, sampler, key)
            return WatchedRun(built, sampler)

        run = _runs.take(key, start)
        try:
            self._reserve(run.model, sampler, key)
        except PriorscopeError:
            _runs.give_back(run)
            raise
        return run

    def _reserve(self, model: Model, sampler: SamplerSettings, key: Hashable) -> None:
        size = run_bytes(model, sampler, sampler.ess)
        memory_budget.reserve(self, self.visitor, size, "This run", key)

    def _join(self, run: WatchedRun) -> None:
        self._run = run
        with run.scheduler.lock:
            run.seat([*run.viewers, self])

    def _leave(self) -> None:
        with self._run.scheduler.lock:
            self._run.seat([each for each in self._run.viewers if each is not self])
        _runs.give_back(self._run)

    @property
    def model(self) -> Model:
        return self._run.model

    @property
    def limit(self) -> float:
        if self.allowance.speed != self._speed and self.allowance.limit >= self._run.computed:
            self.allowance.speed = self._speed  # the replay has caught up
        return self.allowance.limit

    @property
    def _position(self) -> int:
        return int(
            max(min(self._run.computed, self.limit), self._last.iteration if self._last else 0)
        )

    def restart_clock(self) -> None:
        if not self.allowance.paused:
            self.allowance.restart(self._position)

    def snapshot(self) -> Snapshot:
        with self._run.scheduler.lock:
            if self._last and self._cancelled:
                return self._last
            current = self._run.snapshot_at(
                int(min(self._run.computed, self.limit)), self.allowance.paused
            )
            if (
                self._last
                and current.iteration < self._last.iteration
                and not current.state.is_final
            ):
                state = State.PAUSED if self.allowance.paused else State.SAMPLING
                return replace(self._last, state=state)
            return current

    def wait(self, timeout: float | None = None) -> Snapshot:
        """Block until the run has ended or come to rest for all its viewers."""
        self._run.wait(timeout)
        return self.snapshot()

    def pause(self) -> None:
        with self._run.scheduler.lock:
            self.restart_clock()
            self.allowance.paused = True

    def resume(self) -> None:
        with self._run.scheduler.lock:
            self.allowance.restart(self._position)
            self.allowance.paused = False
            self._run.scheduler.enlist(self._run)

    def step(self, iterations: int) -> None:
        with self._run.scheduler.lock:
            self.pause()
            self.allowance.grant(iterations)
            self._run.scheduler.enlist(self._run)

    def set_speed(self, iterations_per_second: float | None) -> None:
        with self._run.scheduler.lock:
            self.restart_clock()
            self._speed = self.allowance.speed = iterations_per_second

    def extend(self, ess: int | None = None, max_seconds: float | None = None) -> None:
        """A run that others watch must stay as it is, so this viewer moves to a longer one."""
        if self._cancelled:
            raise PriorscopeError("A cancelled run cannot go on. Start a new one.")
        with self._run.scheduler.lock:
            self.restart_clock()
        seen = self.snapshot()
        if _runs.claim_alone(self._run):
            self._reserve(self.model, replace(seen.sampler, ess=ess or further_ess(seen)), None)
            self._run.extend(ess, max_seconds)
            return
        seconds = max_seconds or min(2 * seen.sampler.max_seconds, NO_TIME_LIMIT)
        sampler = replace(seen.sampler, ess=ess or further_ess(seen), max_seconds=seconds)
        if seen.is_out_of_iterations:
            sampler = replace(sampler, max_iterations=2 * (seen.iteration - seen.warmup_length))
        longer = self._take(seen.model.data, seen.model.settings, sampler)
        self._leave()
        self._last = seen
        self._join(longer)

    def cancel(self) -> None:
        if not self._cancelled:
            seen = self.snapshot()
            self._last = seen if seen.state.is_final else replace(seen, state=State.CANCELLED)
            self._cancelled = True
            memory_budget.release(self)
            self._leave()

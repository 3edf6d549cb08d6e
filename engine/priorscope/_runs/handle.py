"""The one handle on a run. Several may share a run, each from its start and at its own pace."""

import math
import time
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from priorscope._data import Dataset, is_public
from priorscope._errors import PriorscopeError
from priorscope._inference import Snapshot, State
from priorscope._posterior import Model
from priorscope._runs.clocks import Allowance
from priorscope._runs.costs import affordable_model, run_bytes
from priorscope._runs.memory import memory_budget
from priorscope._runs.run import LiveRun
from priorscope._runs.scheduler import Visitor
from priorscope._runs.sharing import SharedTasks
from priorscope._settings import ModelSettings, SamplerSettings

NO_REPLAY = 1e12  # a speed, in iterations a second, at which a latecomer catches up at once
_LONGEST_REPLAY = 2.5  # seconds in which a latecomer catches up
_MOST_KEPT = 64
_MOST_KEPT_BYTES = 2**21
_MOST_ESS = 100_000


def _is_worth_keeping(run: LiveRun) -> bool:
    snapshot = run.snapshot()
    is_whole = snapshot.state.is_complete or snapshot.is_repeatable
    return is_whole and snapshot.sampling.draws.nbytes <= _MOST_KEPT_BYTES


_shared_runs = SharedTasks(_is_worth_keeping, _MOST_KEPT)


def _key(data: Dataset, settings: ModelSettings, sampler: SamplerSettings) -> Hashable:
    return (data.digest, settings, sampler) if is_public(data.settings) else None


def start_run(
    data: Dataset,
    settings: ModelSettings,
    sampler: SamplerSettings,
    visitor: Visitor | None = None,
    **pace: Any,
) -> "RunHandle":
    """This builds the model, which can be slow, unless another visitor has the same run."""
    running = visitor and _shared_runs.find(_key(data, settings, sampler))
    model = running.model if running else affordable_model(data, settings, sampler)
    return RunHandle(model, sampler, visitor, **pace)


def _continued(run: Snapshot, ess: int | None, max_seconds: float | None) -> SamplerSettings:
    """Unless told otherwise, a converged run doubles its ESS, and an exhausted one its length."""
    sampler = run.sampler
    if run.state.is_complete:
        sampler = replace(sampler, ess=2 * math.ceil(min(run.standing.worth, _MOST_ESS / 2)))
    if run.state.is_final and run.is_out_of_iterations:
        sampler = replace(sampler, max_iterations=2 * run.sampled_iterations)
    given = {"ess": ess, "max_seconds": max_seconds}
    return sampler.with_values({name: value for name, value in given.items() if value is not None})


class RunHandle:
    """It behaves as if the run were its own, and touches nobody else's view of it."""

    def __init__(
        self,
        model: Model,
        sampler: SamplerSettings,
        visitor: Visitor | None = None,
        *,
        paused: bool = False,
        speed: float | None = None,
        is_unhurried: bool = False,
        **run_options: Any,
    ) -> None:
        """Only a server's visitors share runs, and have a budget of memory."""
        self.model = model
        self.visitor = visitor or Visitor()
        self._is_served = bool(visitor)
        self._allowance = Allowance(paused, speed, is_unhurried)
        self._speed = speed
        self._last: Snapshot | None = None  # what to show while the run itself cannot be
        self._ending: Snapshot | None = None  # where it timed out, if another took the run further
        self._cancelled = False
        self._replay_ends = time.monotonic() + _LONGEST_REPLAY
        self._join(self._take(sampler, **run_options))
        with self._lock:
            if self._run.computed and speed is None and not is_unhurried:
                seconds = min(max(self._run.snapshot().work_seconds, 0.1), _LONGEST_REPLAY)
                self._allowance.speed = self._run.computed / seconds

    def _take(
        self, sampler: SamplerSettings, may_share: bool = True, **run_options: Any
    ) -> LiveRun:
        """The run, new or shared, with its memory reserved before any is used."""
        is_shared = may_share and self._is_served
        key = _key(self.model.data, self.model.settings, sampler) if is_shared else None
        self._reserve(sampler, key)
        return _shared_runs.take(
            key, lambda: LiveRun(self.model, sampler, self.visitor, **run_options)
        )

    def _reserve(self, sampler: SamplerSettings, key: Hashable) -> None:
        if self._is_served:
            size = run_bytes(self.model, sampler, sampler.ess)
            memory_budget.reserve(self, self.visitor, size, "This run", key)

    def _join(self, run: LiveRun) -> None:
        self._run = run
        self._lock = run.scheduler.lock
        with self._lock:
            run.set_handles([*run.handles, self])

    def _leave(self) -> None:
        with self._lock:
            self._run.set_handles([other for other in self._run.handles if other is not self])
        _shared_runs.give_back(self._run)

    @property
    def is_paused(self) -> bool:
        return self._allowance.paused or self._is_at_its_ending

    @property
    def drives_the_run(self) -> bool:
        """One that is only catching up with its own ending asks for no more work."""
        return not self._allowance.paused and self._ending is None

    @property
    def _is_at_its_ending(self) -> bool:
        return self._ending is not None and self.limit >= self._ending.iteration

    @property
    def limit(self) -> float:
        """The iteration that this handle may have reached by now."""
        if self._allowance.speed != self._speed:
            # A replay that began slowly would never catch up with a run that is still going.
            is_overdue = time.monotonic() > self._replay_ends
            if is_overdue or self._allowance.limit >= self._run.computed:
                self._allowance.speed = self._speed
        return min(self._allowance.limit, self._ending.iteration if self._ending else math.inf)

    def restart_clock(self) -> None:
        seen = self._last.iteration if self._last else 0
        if not self._allowance.paused:
            self._allowance.restart(int(max(min(self._run.computed, self.limit), seen)))

    def snapshot(self) -> Snapshot:
        with self._lock:
            if self._last and self._cancelled:
                return self._last
            if self._ending and self._is_at_its_ending:
                return self._ending
            current = self._run.snapshot(self.limit, self.is_paused)
            if (
                self._last
                and current.iteration < self._last.iteration
                and not current.state.is_final
            ):
                return replace(self._last, state=State.PAUSED if self.is_paused else State.SAMPLING)
            return current

    def wait(self, timeout: float | None = None) -> Snapshot:
        """Block until the run has ended, or come to rest for all its handles."""
        with self._lock:
            self._lock.wait_for(
                lambda: self._cancelled or self._is_at_its_ending or self._run.is_dormant(), timeout
            )
            return self.snapshot()

    def pause(self) -> None:
        with self._lock:
            self.restart_clock()
            self._allowance.is_unhurried = False
            self._allowance.paused = True
            self._lock.notify_all()

    def resume(self) -> None:
        with self._lock:
            self._allowance.restart(self.snapshot().iteration)
            self._allowance.paused = False
            self._replay_ends = time.monotonic() + _LONGEST_REPLAY
            self._run.scheduler.enlist(self._run)

    def step(self, iterations: int = 1) -> None:
        """Pause, then advance every chain by this many iterations."""
        with self._lock:
            self.pause()
            self._allowance.grant(iterations)
            self._run.scheduler.enlist(self._run)

    def set_speed(self, iterations_per_second: float | None) -> None:
        with self._lock:
            self.restart_clock()
            self._speed = self._allowance.speed = iterations_per_second
            self._allowance.is_unhurried = False

    def extend(self, ess: int | None = None, max_seconds: float | None = None) -> None:
        """Carry on with fresh time. Whoever shares the run keeps the result that they would get."""
        with self._lock:
            self._allowance.is_unhurried = False
            seen = self.snapshot()
            whole = self._ending or self._run.snapshot()
            self._allowance.restart(seen.iteration)
        if self._cancelled or whole.error:
            raise PriorscopeError("A cancelled or failed run cannot go on. Start a new one.")
        sampler = _continued(whole, ess, max_seconds)
        if self._ending:
            self._go_past_ending(sampler, seen, whole)
        elif _shared_runs.claim_alone(self._run):
            self._reserve(sampler, None)
            self._run.extend(sampler)
        elif whole.state is State.TIMED_OUT:
            self._take_further(sampler, whole)
        else:
            longer = self._take(sampler, extra_seconds=whole.work_seconds)
            self._move_to(longer, seen)

    def _take_further(self, sampler: SamplerSettings, ending: Snapshot) -> None:
        """Extend a shared run that timed out. For its other handles, it still ends where it did."""
        self._reserve(sampler, None)
        _shared_runs.withdraw(self._run)
        with self._lock:
            for handle in self._run.handles:
                if handle is not self and handle._ending is None:
                    handle._ending = ending
            self._run.extend(sampler)

    def _go_past_ending(self, sampler: SamplerSettings, seen: Snapshot, ending: Snapshot) -> None:
        """Follow the run that another handle took further, if that has these very limits."""
        if self._run.sampler != sampler:
            longer = self._take(sampler, may_share=False, extra_seconds=ending.work_seconds)
            self._move_to(longer, seen)
            return
        with self._lock:
            self._ending = None
            self._run.scheduler.enlist(self._run)

    def _move_to(self, longer: LiveRun, seen: Snapshot) -> None:
        """Join a run that repeats this one's work first, and show `seen` until it has."""
        self._leave()
        self._last = seen
        self._ending = None
        self._join(longer)

    def cancel(self) -> None:
        """Stop for good. The draws so far remain."""
        with self._lock:
            if self._cancelled:
                return
            seen = self.snapshot()
            self._cancelled = True
            self._last = seen if seen.state.is_final else replace(seen, state=State.CANCELLED)
        memory_budget.release(self)
        self._leave()

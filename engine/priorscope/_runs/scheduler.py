"""The one scheduler, through which all slow work passes, so that visitors share the cores fairly.

A `Task` comes in short steps, which take turns on one thread for each core. A `Call` cannot be cut
up, so it gets a thread of its own, and waits only behind the same visitor's calls of its kind.
"""

import atexit
import contextlib
import os
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

from priorscope._blas import limit_blas_in_own_thread
from priorscope._cancelling import cancelled_by
from priorscope._forking import free_at_fork, in_forked_child
from priorscope._machine import available_cores

Step = Callable[[], None]
Value = TypeVar("Value")
# Or in a crowd a task's first result would wait for several turns of every other task.
HEAD_START = 0.5
_PACING_TICK = 0.02
_BACKGROUND_COST = 8.0
_NICENESS = 7
_LONG_STEP, _SPARE_THREADS = 0.15, 4


class Visitor:
    """One user's equal claim on the cores, which all of that user's tasks divide among them."""

    in_background = False

    def __init__(self) -> None:
        self.on_news: Callable[[], object] = lambda: None  # called on any thread, after each call


class Task(ABC):
    """Work that comes in short steps. Its state is guarded by its scheduler's `lock`."""

    def __init__(
        self, scheduler: "Scheduler | None" = None, visitor: Visitor | None = None
    ) -> None:
        self.scheduler = scheduler or shared_scheduler()
        self.visitors = [visitor or Visitor()]  # several, if several users wait for it
        self.service = 0.0  # seconds received, weighted by priority
        self.head_start = 0.0  # seconds by which it may run ahead, while it has nothing to show

    @abstractmethod
    def claim(self) -> Step | None:
        """Hand out a step, if one is ready. Called with the lock held; the step runs without it."""

    @abstractmethod
    def is_dormant(self) -> bool:
        """True once nothing will be ready until the task is enlisted again."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop for good."""

    @abstractmethod
    def fail(self, error: Exception) -> None:
        """Note that a step raised. Called with the lock held."""


class Call(Future[Value]):
    """Cancelling it also stops a call that has begun, at its next `stop_if_cancelled`."""

    def __init__(self, function: Callable[[], Value]) -> None:
        super().__init__()
        self._function, self._is_unwanted = [function], threading.Event()

    def cancel(self) -> bool:
        self._is_unwanted.set()
        return super().cancel()

    def run(self) -> None:
        function = self._function.pop()  # so that the result does not keep its arguments alive
        if self.set_running_or_notify_cancel():
            try:
                with cancelled_by(self._is_unwanted):
                    value = function()
            except Exception as error:
                self.set_exception(error)
            else:
                self.set_result(value)


class Scheduler:
    def __init__(self, threads: int, spare_threads: int = 0) -> None:
        """The spare threads work only while others are held by long steps."""
        self._cores = threads
        self._stepping: dict[threading.Thread, tuple[Task, float]] = {}  # since when
        self.lock = threading.Condition()
        self._tasks: list[Task] = []
        self._calls: dict[Hashable, deque[Call[Any]]] = defaultdict(deque)  # that wait, by queue
        self._callers: Counter[Hashable] = Counter()  # threads, by queue
        self._closed, self._behind_until = False, 0.0
        self._threads = [
            threading.Thread(target=self._work, name="priorscope", daemon=True)
            for _ in range(threads + spare_threads)
        ]
        for thread in self._threads:
            thread.start()

    def enlist(self, task: Task) -> None:
        with self.lock:
            if task not in self._tasks:
                # A newcomer goes next, but earns no credit for the time before it came.
                task.service = min((other.service for other in self._tasks), default=0.0)
                self._tasks.insert(0, task)
            self.lock.notify_all()

    def call(
        self,
        function: Callable[[], Value],
        visitor: Visitor,
        kind: Hashable,
        at_once: int = 1,
        is_free: bool = False,
    ) -> Call[Value]:
        """A visitor has at most `at_once` calls of one kind under way.

        The visitor's own chains pay for the time that it takes, unless it `is_free`.
        """
        call, queue = Call(function), (visitor, kind)
        with self.lock:
            self._calls[queue].append(call)
            if self._callers[queue] < at_once:
                self._callers[queue] += 1
                arguments = queue, is_free
                threading.Thread(target=self._make_calls, args=arguments, daemon=True).start()
        return call

    def _make_calls(self, queue: tuple[Visitor, Hashable], is_free: bool) -> None:
        """At the usual priority, since a call that lost its core would keep the interpreter."""
        limit_blas_in_own_thread()
        while True:
            with self.lock:
                if not self._calls[queue]:
                    del self._calls[queue]
                    self._callers -= Counter([queue])
                    return
                call, started = self._calls[queue].popleft(), time.thread_time()
            call.run()
            queue[0].on_news()
            with self.lock:
                own = [task for task in self._tasks if task.visitors == [queue[0]]]
                for task in own if not is_free else ():
                    task.service += (
                        (time.thread_time() - started) / len(own) / self._entitlement(task)
                    )

    def note_delay(self) -> None:
        """For a server whose own answers are late."""
        self._behind_until = time.perf_counter() + _LONG_STEP

    @property
    def is_behind(self) -> bool:
        """While visitors wait for answers, only tasks with a head start go on."""
        return time.perf_counter() < self._behind_until

    def give_way(self) -> None:
        """Let a server and a browser on the same cores go first."""
        for thread in self._threads:
            _lower_priority(thread)

    def close(self) -> None:
        with self.lock:
            self._closed = True
            for task in self._tasks:
                task.cancel()
            self.lock.notify_all()
        for thread in self._threads:
            thread.join(timeout=0.5)  # a compile cannot be interrupted, and is not worth the wait

    def _claim(self) -> tuple[Task, Step] | None:
        # One iteration on a large table takes seconds, for which other visitors must not wait.
        now, steps = time.perf_counter(), self._stepping.values()
        slow = [task for task, started in steps if now > started + _LONG_STEP]
        if len(steps) - len(slow) >= self._cores:
            return None
        barred = {each for task in slow for each in task.visitors if len(steps) >= self._cores}
        claimed, is_behind = None, self.is_behind
        for task in sorted(self._tasks, key=lambda task: task.service - task.head_start):
            try:
                if task.is_dormant():
                    self._tasks.remove(task)
                elif claimed or (is_behind and not task.head_start):
                    continue
                elif barred.isdisjoint(task.visitors) and (step := task.claim()):
                    claimed = task, step
            except Exception as error:  # one faulty task must not cost the scheduler a thread
                self._tasks.remove(task)
                task.fail(error)
                self.lock.notify_all()
        return claimed

    def _work(self) -> None:
        limit_blas_in_own_thread()
        while not self._closed:
            self._serve_one()

    def _serve_one(self) -> None:
        with self.lock:
            claimed = self._claim()
            if claimed is None:
                if not self._closed:
                    self.lock.wait(_PACING_TICK if self._tasks else None)
                return
            (task, step), started = claimed, time.perf_counter()
            self._stepping[threading.current_thread()] = task, started
        try:
            step()
        except Exception as error:
            with self.lock:
                task.fail(error)
        with self.lock:
            del self._stepping[threading.current_thread()]
            task.service += (time.perf_counter() - started) / self._entitlement(task)
            self.lock.notify_all()

    def _entitlement(self, task: Task) -> float:
        tasks_of = Counter(visitor for each in {task, *self._tasks} for visitor in each.visitors)
        parts = (
            1 / (tasks_of[visitor] * (_BACKGROUND_COST if visitor.in_background else 1))
            for visitor in task.visitors
        )
        return sum(parts) or 1.0


def _lower_priority(thread: threading.Thread) -> None:
    if sys.platform == "linux" and thread.native_id:  # elsewhere, priorities are by process
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, thread.native_id, _NICENESS)


_shared: list[Scheduler] = []
_making_shared = free_at_fork(threading.Lock())
in_forked_child(_shared.clear)  # its threads are gone


def shared_scheduler() -> Scheduler:
    with _making_shared:
        if not _shared:
            _shared.append(Scheduler(available_cores(), _SPARE_THREADS))
        return _shared[0]


@atexit.register
def _close_shared() -> None:
    for scheduler in _shared:
        scheduler.close()

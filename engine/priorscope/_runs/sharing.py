"""Tasks that several users may need at once, each computed a single time."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable

from priorscope._runs.scheduler import Task


class SharedTasks[Shared: Task]:
    """A task that nobody holds is cancelled, unless it is among the last few worth keeping."""

    def __init__(self, is_worth_keeping: Callable[[Shared], bool], most_kept: int) -> None:
        self._is_worth_keeping, self._most_kept = is_worth_keeping, most_kept
        self._tasks: dict[Hashable, Shared] = {}  # the least recently taken first
        self._holders: Counter[Shared] = Counter()
        self._lock = threading.RLock()

    def find(self, key: Hashable) -> Shared | None:
        with self._lock:
            return self._tasks.get(key)

    def take(self, key: Hashable, start: Callable[[], Shared]) -> Shared:
        """A key of None gives a task that nobody else will get."""
        if key is None:
            return start()
        with self._lock:
            task = self._tasks[key] = self._tasks.pop(key, None) or start()
            self._holders[task] += 1
            return task

    def give_back(self, task: Shared) -> None:
        with self._lock:
            self._holders -= Counter([task])
            is_kept = task in self._tasks.values() and self._is_worth_keeping(task)
            if task not in self._holders and not is_kept:
                self._forget(task)
                task.cancel()
            idle = [each for each in self._tasks.values() if each not in self._holders]
            for each in idle[: max(0, len(idle) - self._most_kept)]:
                self._forget(each)

    def claim_alone(self, task: Shared) -> bool:
        """Withdraw a task so that it may be changed, unless someone else holds it."""
        with self._lock:
            if self._holders[task] > 1:
                return False
            self._forget(task)
            return True

    def withdraw(self, task: Shared) -> None:
        """Give a task to no newcomer, since it is about to change. Its holders keep it."""
        with self._lock:
            self._forget(task)

    def _forget(self, task: Shared) -> None:
        self._tasks = {key: each for key, each in self._tasks.items() if each is not task}

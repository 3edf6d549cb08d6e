"""Send jobs to an executor, and collect what comes back."""

import secrets
import threading
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from priorscope._blas import single_threaded_blas
from priorscope._cancelling import cancelled_by
from priorscope._inference import explain_error
from priorscope._machine import available_cores
from priorscope._runs import Visitor, shared_scheduler
from priorscope._studies.executors import result_of, submit_to
from priorscope._studies.job import Job
from priorscope._studies.outcome import Outcome


class OutcomeCache(Protocol):
    """Where outcomes outlive a batch: a dict, or a journal on disk."""

    def get(self, key: str, /) -> Outcome | None: ...

    def __setitem__(self, key: str, outcome: Outcome, /) -> None: ...


@dataclass(frozen=True, eq=False)
class BatchResults:
    """How a batch stood at one moment."""

    total: int
    outcomes: dict[str, Outcome]
    failures: dict[str, str]
    cancelled: bool = False

    def __getitem__(self, job: Job) -> Outcome | None:
        return self.outcomes.get(job.key)

    @property
    def done(self) -> int:
        return len(self.outcomes) + len(self.failures)

    @property
    def finished(self) -> bool:
        return self.cancelled or self.done == self.total


# A job finds its batch here if both are in one process. Elsewhere it simply runs to its end.
_under_way: dict[str, "Batch"] = {}


def _perform(job: Job, token: str) -> Outcome:
    batch = _under_way.get(token)
    # Rounding must not depend on the worker's thread count.
    with single_threaded_blas(), cancelled_by(batch.cancelled if batch else threading.Event()):
        return job.perform(batch.visitor if batch else None)


class Batch:
    def __init__(
        self,
        jobs: Sequence[Job],
        executor: Executor | None = None,
        cache: OutcomeCache | None = None,
        visitor: Visitor | None = None,
    ) -> None:
        self.visitor = visitor
        self.cancelled = threading.Event()
        self._cache: OutcomeCache = {} if cache is None else cache
        self._changed = threading.Condition()
        distinct = {job.key: job for job in jobs}
        self.names = {key: job.name for key, job in distinct.items()}
        self._outcomes = {key: kept for key in distinct if (kept := self._cache.get(key))}
        self._failures: dict[str, str] = {}
        self.resumed = self.results()
        self._token = secrets.token_hex(8)
        self._futures: dict[str, Future[Outcome]] = {}
        self._submit([job for key, job in distinct.items() if key not in self._outcomes], executor)

    def _submit(self, jobs: list[Job], executor: Executor | None) -> None:
        # Kernels release the interpreter, so threads fill the cores and share one compile.
        queue: dict[str, Any] = {
            "visitor": self.visitor or Visitor(),
            "kind": "jobs",
            "at_once": available_cores(),
        }
        submit: Any = (
            partial(submit_to, executor) if executor else partial(shared_scheduler().call, **queue)
        )
        if jobs:
            _under_way[self._token] = self
        futures = {job.key: submit(partial(_perform, job, self._token)) for job in jobs}
        self._futures = dict(futures)
        for key, future in futures.items():
            future.add_done_callback(partial(self._record, key, executor))

    def _record(self, key: str, executor: Executor | None, future: Future[Outcome]) -> None:
        outcome = None
        failure = ""
        try:
            outcome = result_of(future, executor)
            self._cache[key] = outcome
        except Exception as error:
            failure = explain_error(error)
        with self._changed:
            if outcome:
                self._outcomes[key] = outcome
            elif not self.cancelled.is_set():
                self._failures[key] = failure
            del self._futures[key]
            if not self._futures:
                del _under_way[self._token]
            self._changed.notify_all()

    def results(self) -> BatchResults:
        with self._changed:
            return BatchResults(
                len(self.names), dict(self._outcomes), dict(self._failures), self.cancelled.is_set()
            )

    def wait(self, timeout: float | None = None) -> BatchResults:
        with self._changed:
            self._changed.wait_for(lambda: self.cancelled.is_set() or not self._futures, timeout)
            return self.results()

    def cancel(self) -> None:
        """Stop for good. What has finished remains."""
        with self._changed:
            futures = list(self._futures.values())
            if futures:
                self.cancelled.set()
            self._changed.notify_all()
        for future in reversed(futures):
            future.cancel()


def _cancel_all() -> None:
    for batch in list(_under_way.values()):
        batch.cancel()


# Python waits for executors' threads before `atexit` runs. This is the hook that they use.
threading._register_atexit(_cancel_all)  # type: ignore[attr-defined]

"""Step through an iterator in the background, keeping its latest result."""

from collections.abc import Iterator

from priorscope._cancelling import stop_if_cancelled
from priorscope._runs.scheduler import HEAD_START, Scheduler, Step, Task, Visitor


class Series[Result](Task):
    def __init__(
        self,
        results: Iterator[Result],
        scheduler: Scheduler | None = None,
        visitor: Visitor | None = None,
    ) -> None:
        super().__init__(scheduler, visitor)
        self.head_start = HEAD_START
        self.latest: Result | None = None
        self.error: Exception | None = None
        self.finished = False
        self._results = results
        self._busy = False
        self.scheduler.enlist(self)

    def claim(self) -> Step | None:
        if self._busy:
            return None
        self._busy = True
        return self._next

    def _next(self) -> None:
        try:
            self.latest = next(self._results)
        except StopIteration:
            self.finished = True
        self._busy, self.head_start = False, 0.0

    def is_dormant(self) -> bool:
        return self.finished

    def cancel(self) -> None:
        self.finished = True

    def fail(self, error: Exception) -> None:
        self.error, self.finished = error, True


def last_of[Result](values: Iterator[Result], visitor: Visitor | None) -> Result | None:
    """Block while they are worked out, in turn with everyone else's steps."""
    series = Series(values, visitor=visitor)
    try:
        with (lock := series.scheduler.lock):
            while not lock.wait_for(series.is_dormant, 0.1):
                stop_if_cancelled()
    finally:
        series.cancel()
    if series.error:
        raise series.error
    return series.latest

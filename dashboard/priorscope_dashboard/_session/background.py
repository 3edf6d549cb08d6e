"""Slow work that must stay off the server's one event loop, which all tabs share."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from priorscope._errors import PriorscopeError
from priorscope._inference import explain_error
from priorscope._plots import Fit
from priorscope._runs import Call, RunHandle, Visitor, shared_scheduler


class Background[Value]:
    """One call at a time, in the visitor's own queue of this kind. Starting another cancels it."""

    def __init__(self, visitor: Visitor, kind: str, **queue: Any) -> None:
        self._queue: dict[str, Any] = {"visitor": visitor, "kind": kind, **queue}
        self._call: Call[Value] | None = None
        self._started = 0.0

    @property
    def is_pending(self) -> bool:
        """Until its value is collected."""
        return self._call is not None

    @property
    def is_done(self) -> bool:
        return self._call is not None and self._call.done()

    @property
    def seconds_pending(self) -> float:
        return time.monotonic() - self._started if self._call else 0.0

    def start(self, work: Callable[[], Value]) -> None:
        self.cancel()
        self._call, self._started = shared_scheduler().call(work, **self._queue), time.monotonic()

    def cancel(self) -> None:
        if self._call:
            self._call.cancel()
        self._call = None

    def collect(self) -> Value | None:
        """The value, once. Raises PriorscopeError if the work failed."""
        if not (self._call and self._call.done()):
            return None
        call, self._call = self._call, None
        if error := call.exception():
            raise explained(error)
        return call.result()


def explained(error: BaseException) -> PriorscopeError:
    """A new error, since the traceback of the first may hold a whole table."""
    if isinstance(error, PriorscopeError):
        return type(error)(str(error))
    logging.getLogger(__name__).error("Background work failed", exc_info=error)
    return PriorscopeError(explain_error(error))


def _cancel_its_run(call: Future[RunHandle]) -> None:
    if not call.exception():
        call.result().cancel()


class StartingRun(Background[RunHandle]):
    """A run whose model is built in the background. It ends up with a handle or a problem."""

    def __init__(self, start: Callable[[], RunHandle], visitor: Visitor) -> None:
        super().__init__(visitor, "models", at_once=2)
        self.handle: RunHandle | None = None
        self.problem: PriorscopeError | None = None
        self.start(start)

    @property
    def is_under_way(self) -> bool:
        """Until the run has ended, or its model has been refused."""
        return not self.handle.snapshot().state.is_final if self.handle else self.is_pending

    def poll(self) -> RunHandle | None:
        """The handle, if it has just come."""
        try:
            self.handle = (new := self.collect()) or self.handle
        except PriorscopeError as error:
            self.problem, new = error, None
        return new

    def cancel(self) -> None:
        if self.handle:
            self.handle.cancel()
        elif self._call and not self._call.cancel():
            self._call.add_done_callback(_cancel_its_run)
        self._call = None

    def shown_by(self, fit: Fit) -> Fit:
        if self.handle:
            return fit.showing(self.handle.snapshot())
        return fit.showing(self.problem)

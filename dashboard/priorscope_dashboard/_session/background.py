"""Slow work that must stay off the server's one event loop, which all tabs share."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from priorscope._errors import PriorscopeError
from priorscope._runs.advice import explain_error

Result = TypeVar("Result")
_threads = ThreadPoolExecutor(4, "priorscope-background")


class Background(Generic[Result]):
    """One piece of work at a time. Sending another abandons the last."""

    def __init__(self) -> None:
        self._future: Future[Result] | None = None

    @property
    def is_out(self) -> bool:
        return self._future is not None

    def send(self, work: Callable[[], Result]) -> None:
        self.abandon()
        self._future = _threads.submit(work)

    def abandon(self) -> None:
        if self._future:
            self._future.cancel()
        self._future = None

    def collect(self) -> Result | None:
        """The result, once. Raises PriorscopeError if the work failed."""
        if not (self._future and self._future.done()):
            return None
        future, self._future = self._future, None
        try:
            return future.result()
        except PriorscopeError:
            raise
        except Exception as error:
            logging.getLogger(__name__).exception("Background work failed")
            raise PriorscopeError(explain_error(error)) from None

"""Let slow work notice, between its parts, that nobody wants its result any more."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class _Flag(Protocol):
    """Such as a `threading.Event`."""

    def is_set(self) -> bool: ...


_cancelled: ContextVar[_Flag | None] = ContextVar("cancelled", default=None)


@contextmanager
def cancelled_by(event: _Flag) -> Iterator[None]:
    token = _cancelled.set(event)
    try:
        yield
    finally:
        _cancelled.reset(token)


def stop_if_cancelled() -> None:
    if (event := _cancelled.get()) and event.is_set():
        raise CancelledError

"""Let a process fork while other threads are at work.

A child has only the thread that forked. A lock that another thread held would stay locked for ever.
"""

import os
from collections.abc import Callable
from typing import Protocol


class _Lock(Protocol):
    def acquire(self) -> object: ...

    def release(self) -> None: ...


def free_at_fork[Lock: _Lock](lock: Lock) -> Lock:
    """Make a fork wait until no other thread holds the lock."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock


def in_forked_child(action: Callable[[], object]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=action)

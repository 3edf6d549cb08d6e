"""Hold BLAS to one thread while any run uses it.

The chains already fill the cores, and BLAS's rounding can depend on how many threads it has.
"""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from threadpoolctl import ThreadpoolController

from priorscope._forking import free_at_fork

_lock = free_at_fork(threading.Lock())
_limiters: list[Any] = []  # one entry for each user; only the first holds the limit
_controller = functools.cache(ThreadpoolController)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    with _lock:
        _limiters.append(None if _limiters else _controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            if limiter := _limiters.pop():
                limiter.restore_original_limits()

"""Hold BLAS to one thread while any run uses it.

The chains already fill the cores, and BLAS's rounding can depend on how many threads it has.
OpenBLAS has one limit for the whole process. MKL and Accelerate have one for each calling thread.
"""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import threadpoolctl

from priorscope._forking import free_at_fork

_ACCELERATE_CHOOSES = 0  # BLAS_THREADING_MULTI_THREADED
_ACCELERATE_SINGLE = 1  # BLAS_THREADING_SINGLE_THREADED


class _Accelerate(threadpoolctl.LibController):
    """Apple's BLAS, which threadpoolctl does not know. It can be limited from macOS 15 on."""

    user_api = "blas"
    internal_api = "accelerate"
    filename_prefixes = ("accelerate",)
    check_symbols = ("BLASSetThreading",)

    def get_num_threads(self) -> int:
        """Accelerate tells only whether it may use several threads, for which 2 stands."""
        return 1 if self.dynlib.BLASGetThreading() == _ACCELERATE_SINGLE else 2

    def set_num_threads(self, num_threads: int) -> None:
        self.dynlib.BLASSetThreading(
            _ACCELERATE_SINGLE if num_threads == 1 else _ACCELERATE_CHOOSES
        )

    def get_version(self) -> None:
        return None


threadpoolctl.register(_Accelerate)


class _Libraries(NamedTuple):
    """The controllers of the loaded BLAS libraries, by whom their limit binds."""

    for_process: Any
    for_thread: Any


@functools.cache
def _libraries() -> _Libraries:
    import scipy.linalg  # noqa: F401 (only a BLAS that is loaded can be limited)

    loaded = threadpoolctl.ThreadpoolController().select(user_api="blas")
    for_process: list[str] = []
    for_thread: list[str] = []
    for library in loaded.lib_controllers:
        scope = library.info(debugging_info=True)["thread_limit_scope"]
        (for_thread if scope == "current_thread" else for_process).append(library.filepath)
    return _Libraries(loaded.select(filepath=for_process), loaded.select(filepath=for_thread))


_lock = free_at_fork(threading.Lock())
_limiters: list[Any] = []  # one entry for each user; only the first holds the process's limit


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Limit BLAS for the calling thread. The user's own limits return when the last user leaves."""
    with _lock:
        _limiters.append(None if _limiters else _libraries().for_process.limit(limits=1))
    try:
        with _libraries().for_thread.limit(limits=1):
            yield
    finally:
        with _lock:
            if limiter := _limiters.pop():
                limiter.restore_original_limits()


def limit_blas_in_own_thread() -> None:
    """Limit MKL or Accelerate for the life of a thread that Priorscope itself started."""
    with _lock:
        _libraries().for_thread.limit(limits=1)

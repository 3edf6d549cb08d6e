"""How far the one-off compilation has got, for front ends to show."""

from typing import Any

from numba.core import event

# About this many functions make up a sampler. It only scales the progress bar.
_TYPICAL_FUNCTIONS = 105


class _CompileWatcher(event.Listener):
    def __init__(self) -> None:
        self.depth = 0
        self.compiled = 0

    def on_start(self, happening: Any) -> None:
        self.depth += _is_ours(happening)

    def on_end(self, happening: Any) -> None:
        self.depth -= _is_ours(happening)
        self.compiled += _is_ours(happening)


def _is_ours(happening: Any) -> bool:
    return str(happening.data["dispatcher"].py_func.__module__).startswith("priorscope.")


_watcher = _CompileWatcher()
event.register("numba:compile", _watcher)


def compile_progress() -> float | None:
    """An estimate from 0 to 1 while kernels are compiling, and None otherwise."""
    return min(_watcher.compiled / _TYPICAL_FUNCTIONS, 0.95) if _watcher.depth else None


def restart_compile_progress() -> None:
    if not _watcher.depth:
        _watcher.compiled = 0

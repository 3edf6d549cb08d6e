"""The decorators that compile kernels, and the folder that caches the result."""

import atexit
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from filelock import FileLock
from numba.extending import overload

from priorscope._kernels.pipeline import EntryCompiler, InnerCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so reference counting is off: its atomic operations would cost more
# than a small network's density. Fast maths stops at fused multiply-adds, because rejection
# relies on infinities and NaNs.
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}
INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": InnerCompiler}
ENTRY_OPTIONS = {**_OPTIONS, "nogil": True, "pipeline_class": EntryCompiler}


def source_digest(folder: Path) -> str:
    """Hash every kernel source, since numba misses a change to a callee in another file."""
    digest = hashlib.sha256(numba.__version__.encode())
    for source in sorted(folder.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def cache_root() -> Path:
    return Path(os.environ.get("PRIORSCOPE_CACHE_DIR") or platformdirs.user_cache_dir("priorscope"))


@functools.cache
def cache_folder() -> Path:
    """Return a writable folder for this version's machine code."""
    folder = cache_root() / source_digest(Path(__file__).parent)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="priorscope-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(**INNER_OPTIONS)(function))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, and cache it with all that it calls."""
    # numba reads the folder when it decorates, so the user's own setting can go straight back.
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        dispatcher = numba.njit(cache=True, **ENTRY_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = users_folder
    dispatcher._cache.save_overload = _one_process_at_a_time(dispatcher._cache.save_overload)
    return cast(Function, dispatcher)


def _one_process_at_a_time(save: Callable[..., None]) -> Callable[..., None]:
    """numba numbers its files by counting them, so two workers could give two kernels one name."""

    def locked(*arguments: Any) -> None:
        with FileLock(cache_folder() / "saving.lock"):
            save(*arguments)

    return locked


IMPLEMENTATIONS: dict[Callable[..., Any], dict[type, Callable[..., Any]]] = {}


def method(declaration: Function) -> Function:
    """Declare a kernel chosen at compile time by the NamedTuple class of its first argument.

    Its own body is the default. Unlike a function argument, it leaves its callers cacheable.
    """
    by_class = IMPLEMENTATIONS[declaration] = {}

    def choose(first: Any, *_: Any) -> Callable[..., Any]:
        return by_class.get(first.instance_class, declaration)

    overload(declaration, jit_options=INNER_OPTIONS, strict=False)(choose)
    return declaration


def implements(declaration: Callable[..., Any], owner: type) -> Callable[[Function], Function]:
    """Supply `owner`'s version of a declared method."""

    def register(function: Function) -> Function:
        IMPLEMENTATIONS[declaration][owner] = function
        return function

    return register

"""Where compiled kernels are kept. Whatever goes wrong with the folder only costs a compile."""

import atexit
import contextlib
import functools
import hashlib
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import numba
import platformdirs
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

# The packages that hold kernels, or constants that kernels use.
KERNEL_PACKAGES = (
    "_compiled",
    "_functions",
    "_hierarchy",
    "_likelihoods",
    "_priors",
    "_posterior",
    "_inference",
)


def source_digest(*folders: Path) -> str:
    """Hash every kernel source, since numba misses a change to a callee in another file."""
    digest = hashlib.sha256(numba.__version__.encode())
    for source in sorted(path for folder in folders for path in folder.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def cache_root() -> Path:
    return Path(os.environ.get("PRIORSCOPE_CACHE_DIR") or platformdirs.user_cache_dir("priorscope"))


@functools.cache
def cache_folder() -> Path:
    """Return a writable folder for this version's machine code."""
    engine = Path(__file__).parents[1]
    folder = cache_root() / source_digest(*(engine / name for name in KERNEL_PACKAGES))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="priorscope-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def completion_mark() -> Path:
    """A file that exists once every kernel is in the cache."""
    # numba keeps separate code for each install, Python and processor that shares the folder.
    processor = cpu_target.target_context.codegen().magic_tuple()
    owner = repr((__file__, sys.implementation.cache_tag, processor))
    return cache_folder() / f"complete-{hashlib.sha256(owner.encode()).hexdigest()[:16]}"


class _KernelCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # an emptied or damaged file fails to unpickle in many ways
            with contextlib.suppress(OSError):
                self.flush()  # so that the next compile can be saved
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            cache_folder().mkdir(parents=True, exist_ok=True)
            # numba numbers its files by counting them, so two workers could choose one name.
            with FileLock(cache_folder() / "saving.lock"):
                super().save_overload(signature, compiled)


def enable_caching(dispatcher: Any) -> None:
    # numba reads the folder when a cache is made, so the user's own setting can go straight back.
    users_folder = numba.config.CACHE_DIR
    try:
        with contextlib.suppress(OSError, RuntimeError):  # no folder at all can be written
            numba.config.CACHE_DIR = str(cache_folder())
            dispatcher._cache = _KernelCache(dispatcher.py_func)
    finally:
        numba.config.CACHE_DIR = users_folder

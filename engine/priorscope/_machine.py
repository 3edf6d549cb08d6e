"""The cores and the memory that this process may use, which a container can limit."""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")


def available_cores() -> int:
    """The fewest that the machine, the process's affinity and a container's quota allow."""
    import joblib  # which `--help` should not wait for

    return int(joblib.cpu_count())


def available_memory() -> int:
    """In bytes: the machine's memory, or the lowest limit on any of the process's cgroups."""
    limits = [psutil.virtual_memory().total]
    for file in _memory_limit_files():
        with contextlib.suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(file.read_text("ascii")))
    return min(limits)


def _memory_limit_files() -> Iterator[Path]:
    """Where Linux would state a limit on this process's cgroup, or on any group above it."""
    try:
        memberships = _OWN_GROUPS.read_text("utf-8").splitlines()
    except OSError:  # not Linux
        return
    for membership in memberships:
        _, controllers, path = membership.split(":", 2)
        own = PurePosixPath(path.lstrip("/"))
        for group in own, *own.parents:
            if not controllers:  # version 2
                yield _ALL_GROUPS / group / "memory.max"
            elif "memory" in controllers.split(","):
                yield _ALL_GROUPS / "memory" / group / "memory.limit_in_bytes"

"""Write a file, or a set of files, whole or not at all."""

import hashlib
import os
import platform
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from priorscope._errors import PriorscopeError, quoted

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"  # which saved runs begin with
_MACHINE = hashlib.sha256(platform.node().encode()).hexdigest()[:8]
_PART = re.compile(r"\.[0-9a-f]{16}(-(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9}))?\.part")
_LONGEST_SAVE = 24 * 3600  # seconds


@contextmanager
def _explained(failure: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except PriorscopeError:
        raise
    except (OSError, ValueError) as error:  # the second for a name that holds a null
        raise PriorscopeError(f"{failure}: {getattr(error, 'strerror', error)}. {remedy}") from None


def require_writable(path: Path) -> None:
    """Call this before long work, so that a mistyped path does not waste it."""
    folder = path.absolute().parent
    with _explained(f"Cannot write {quoted(path)}", "Choose another name."):
        with suppress(FileNotFoundError):
            path.stat()  # fails for a name that is too long
        if path.is_dir():
            raise PriorscopeError(f"{quoted(path)} is a folder. Give the name of a file.")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise PriorscopeError(
                f"{quoted(path)} is read-only, or is no ordinary file. Choose another name."
            )
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise PriorscopeError(
                f"Cannot write {quoted(path)}: its folder is missing or read-only. Choose another."
            )


def require_no_input(path: Path, inputs: Iterable[object]) -> None:
    """Refuse a path that leads to a file which was read. Inputs that are no paths are ignored."""
    for source in inputs:
        is_same = False
        if isinstance(source, str | os.PathLike):
            with suppress(OSError, ValueError, RuntimeError):  # the last for an unknown ~user
                is_same = path.samefile(Path(source).expanduser())
        if is_same:
            raise PriorscopeError(
                f"Writing {quoted(path)} would overwrite the data or another input. Choose "
                "another place."
            )


def make_folder(path: Path) -> None:
    with _explained(f"Cannot make the folder {quoted(path)}", "Choose another."):
        path.mkdir(parents=True, exist_ok=True)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _remove_abandoned_parts(folder: Path) -> None:
    """A save that is killed cannot tidy up, so the next one in its folder does."""
    for part in folder.glob(".*.part"):
        if not (named := _PART.fullmatch(part.name)):
            continue
        with suppress(OSError):
            has_died = named["machine"] == _MACHINE and not psutil.pid_exists(int(named["process"]))
            if has_died or time.time() > part.stat().st_mtime + _LONGEST_SAVE:
                part.unlink()


def _part_beside(path: Path, tidying: ExitStack) -> Path:
    part = path.with_name(f".{secrets.token_hex(8)}-{_MACHINE}-{os.getpid()}.part")
    tidying.callback(_remove, part)
    return part


def _draft(path: Path, content: bytes, tidying: ExitStack) -> Path:
    """Write the content beside the path. Nobody may read it who may not read the file there."""
    draft = _part_beside(path, tidying)
    is_replacing = path.exists()
    mode = 0o600 if is_replacing else 0o666
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if is_replacing:
        with suppress(OSError):  # it then stays private
            if draft.stat().st_gid != path.stat().st_gid:
                shutil.chown(draft, group=path.stat().st_gid)
            shutil.copymode(path, draft)
    return draft


def write_atomically(path: Path, content: bytes) -> None:
    require_writable(path)
    failure = f"Cannot write {quoted(path)}"
    with _explained(failure, "Any earlier file is unchanged."), ExitStack() as tidying:
        path = path.resolve()  # so that a link stays a link
        _remove_abandoned_parts(path.parent)
        _draft(path, content, tidying).replace(path)


def write_together(folder: Path, files: Mapping[str, bytes], outdated: Iterable[str]) -> None:
    """Write all the files and remove the outdated ones, or else change nothing.

    Old and new files never lie side by side, even if the process is killed. The first file is the
    last to go and the first to come back.
    """
    make_folder(folder)
    for name in files:
        require_writable(folder / name)
    failure = f"Cannot write to {quoted(folder)}"
    with _explained(failure, "Its files are unchanged."), ExitStack() as tidying:
        _remove_abandoned_parts(folder)
        drafts = {name: _draft(folder / name, content, tidying) for name, content in files.items()}
        with ExitStack() as undoing:
            for path in (folder / name for name in reversed([*files, *outdated])):
                if path.exists():
                    set_aside = path.rename(_part_beside(path, tidying))
                    undoing.callback(set_aside.replace, path)
            for name, draft in drafts.items():
                undoing.callback(_remove, draft.replace(folder / name))
            undoing.pop_all()

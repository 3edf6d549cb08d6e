"""Write a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from priorscope._errors import PriorscopeError, quoted

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"  # which saved runs begin with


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
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise PriorscopeError(
                f"Cannot write {quoted(path)}: its folder is missing or read-only. Choose another."
            )


def make_folder(path: Path) -> None:
    with _explained(f"Cannot make the folder {quoted(path)}", "Choose another."):
        path.mkdir(parents=True, exist_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    require_writable(path)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with _explained(f"Cannot write {quoted(path)}", "Any earlier file is unchanged."):
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()

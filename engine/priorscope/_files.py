"""Write a file whole or not at all."""

import os
import secrets
from pathlib import Path

from priorscope._errors import PriorscopeError, quoted


def require_writable(path: Path) -> None:
    """Call this before long work, so that a mistyped path does not waste it."""
    folder = path.absolute().parent
    if path.is_dir():
        raise PriorscopeError(f"{quoted(path)} is a folder. Give the name of a file.")
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise PriorscopeError(
            f"Cannot write {quoted(path)}: its folder is missing or read-only. Choose another."
        )


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PriorscopeError(
            f"Cannot make the folder {quoted(path)}: {error.strerror}. Choose another."
        ) from None


def write_atomically(path: Path, content: bytes) -> None:
    require_writable(path)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise PriorscopeError(
            f"Cannot write {quoted(path)}: {error.strerror}. Any earlier file is unchanged."
        ) from None
    finally:
        draft.unlink(missing_ok=True)

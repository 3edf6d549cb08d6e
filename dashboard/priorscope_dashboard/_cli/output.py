"""Messages, progress and files, so that no result is lost to a path that cannot be written."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import priorscope
from priorscope._errors import PriorscopeError, printable
from priorscope._files import make_folder, require_writable
from priorscope._settings import FIGURE_FORMAT, comma_separated

if TYPE_CHECKING:
    from rich.progress import Progress

PARTLY_DONE = 1  # the exit status when there are results, and yet something failed
_LONGEST_NAME = 60


def tell(*texts: str) -> None:
    for text in texts:
        print(f"priorscope: {printable(text)}", file=sys.stderr, flush=True)


def progress_bar() -> "Progress":
    from rich import console, progress  # which `--help` should not wait for

    errors = console.Console(stderr=True)
    description = progress.TextColumn("{task.description}", markup=False)
    columns = description, progress.BarColumn(), progress.TimeElapsedColumn()
    return progress.Progress(
        *columns, console=errors, transient=True, disable=not errors.is_terminal
    )


def add_folder_options(usual: Any, output: Any, flag: str, required: bool = False) -> None:
    about = "Write figures, their numbers as CSV, and an HTML report into this folder."
    usual.add_argument(flag, dest="folder", type=Path, metavar="DIR", required=required, help=about)
    about = f"{FIGURE_FORMAT.help} {FIGURE_FORMAT.limits} Default: png."
    output.add_argument(
        "--format", type=comma_separated, default=["png"], metavar="A,B", help=about
    )


def prepare_folder(arguments: argparse.Namespace) -> None:
    for form in arguments.format:
        FIGURE_FORMAT.checked(form)
    if arguments.folder:
        make_folder(arguments.folder)
        require_writable(arguments.folder / "report.html")


def write_folder(report: "priorscope.Report", arguments: argparse.Namespace) -> bool:
    def save(folder: Path) -> str:
        return f"Wrote {len(report.save(folder, arguments.format))} files to {folder}"

    return write_or_keep_elsewhere(arguments.folder, save)


def write_or_keep_elsewhere(path: Path, write: Callable[[Path], str]) -> bool:
    """Whether `write` succeeded at the path. If not, it gets another, so that no work is lost."""
    try:
        tell(write(path))
    except PriorscopeError as error:
        tell(str(error))
    else:
        return True
    for root in Path(tempfile.gettempdir()), Path.home():
        with contextlib.suppress(OSError, PriorscopeError):
            folder = Path(tempfile.mkdtemp(prefix="priorscope-", dir=root))
            tell(f"{write(folder / (path.name[-_LONGEST_NAME:] or 'out'))} instead")
            break
    else:
        tell("No other place could be written to either.")
    return False

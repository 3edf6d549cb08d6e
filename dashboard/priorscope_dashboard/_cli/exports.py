"""The files that `fit` can write."""

import argparse
import contextlib
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from priorscope._arrays import Floats
from priorscope._colours import run_colour
from priorscope._errors import PriorscopeError, unknown
from priorscope._files import make_folder, require_writable, write_atomically
from priorscope._plots.files import FIGURE_FORMS, write_findings
from priorscope._runs.snapshot import Snapshot
from priorscope._settings.fields import comma_separated
from priorscope_dashboard._cli.terminal import tell
from priorscope_dashboard._export.run_charts import fit_findings
from priorscope_dashboard._export.script import script_for
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import PlotContext
from priorscope_dashboard._session.view_settings import ViewSettings

PARTLY_DONE = 1  # the exit status when there are results, and yet something failed
_LONGEST_NAME = 60


def add_format_flag(group: Any) -> None:
    group.add_argument(
        "--format",
        type=comma_separated,
        default=["png"],
        metavar="png,svg",
        help="The figures' formats. Default: png.",
    )


def prepare_folder(folder: Path | None, forms: list[str]) -> None:
    for form in forms:
        if form not in FIGURE_FORMS:
            raise unknown("figure format", form, FIGURE_FORMS)
    if folder:
        make_folder(folder)
        require_writable(folder / "report.html")


def add_export_flags(group: Any) -> None:
    group.add_argument(
        "--out", type=Path, metavar="FILE.nc", help="Save the run as NetCDF, which ArviZ opens."
    )
    group.add_argument(
        "--figures",
        type=Path,
        metavar="DIR",
        help="Write figures, their numbers as CSV, an HTML report and a script into this folder.",
    )
    add_format_flag(group)


def require_exports_possible(arguments: argparse.Namespace) -> None:
    prepare_folder(arguments.figures, arguments.format)
    if arguments.out:
        require_writable(arguments.out)
        for read in filter(None, [Path(arguments.source), arguments.predict]):
            if read.resolve() == arguments.out.resolve():
                raise PriorscopeError("--out would overwrite the data. Give another name.")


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


def write_exports(run: Snapshot, new_rows: Floats | None, arguments: argparse.Namespace) -> bool:
    """Whether every file is where it was asked for."""
    written = []
    if arguments.out:
        from priorscope._storage.writing import run_as_netcdf  # xarray is slow to import

        written.append(
            write_or_keep_elsewhere(arguments.out, partial(_save, run_as_netcdf(run, new_rows)))
        )
    if arguments.figures:
        written.append(
            write_or_keep_elsewhere(arguments.figures, partial(_draw, run, arguments.format))
        )
    return all(written)


def _save(content: bytes, path: Path) -> str:
    write_atomically(path, content)
    return f"Saved the run as {path}"


def _draw(run: Snapshot, forms: list[str], folder: Path) -> str:
    model = run.model.settings
    fit = Fit(model.prior, model.title, run_colour(model.prior, model.residual), model, run)
    findings = fit_findings([fit], PlotContext(run.model.data, ViewSettings()), whole=True)
    files = write_findings(findings, "report", folder, forms)
    write_atomically(folder / "reproduce.py", script_for([run]).encode())
    return f"Wrote {len(files) + 1} files to {folder}"

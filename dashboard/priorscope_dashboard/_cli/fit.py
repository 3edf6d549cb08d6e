"""Sample one posterior and summarise it."""

import argparse
import json
import warnings
from pathlib import Path

import priorscope
from priorscope._errors import PriorscopeError, PriorscopeWarning
from priorscope._files import require_writable
from priorscope._registry import LIKELIHOODS
from priorscope._settings import FIT_OPTIONS, LEVEL
from priorscope_dashboard._cli.options import (
    add_data_argument,
    add_options,
    add_plugin_option,
    keywords,
)
from priorscope_dashboard._cli.output import (
    PARTLY_DONE,
    add_folder_options,
    prepare_folder,
    progress_bar,
    tell,
    write_folder,
    write_or_keep_elsewhere,
)
from priorscope_dashboard._cli.studies import executor_at


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_argument(parser)
    add_plugin_option(parser)
    add_options(parser, FIT_OPTIONS)
    about = "Run each chain as a job on the Dask cluster at this address, with no time limit."
    parser.add_argument("--scheduler", metavar="ADDRESS", help=about)
    add = (group := parser.add_argument_group("output")).add_argument
    add("--predict", type=Path, metavar="FILE", help="Predict for the rows of this file.")
    add("--level", type=float, default=0.95, metavar="P", help=f"{LEVEL.help} Default: 0.95.")
    add("--noise", action="store_true", help="Give the band of a new number or count.")
    add("--out", type=Path, metavar="FILE.nc", help="Save the run as NetCDF, which ArviZ opens.")
    add_folder_options(group, "--figures")
    add("--json", action="store_true", help="Print one JSON object on stdout.")


def run(arguments: argparse.Namespace) -> int:
    options = keywords(arguments, FIT_OPTIONS)
    handle = priorscope.start(arguments.data, paused=True, **options)
    try:
        rows = _checked_rows(handle.snapshot(), arguments)
        with executor_at(arguments.scheduler) as executor:
            result = (
                priorscope.fit(arguments.data, executor=executor, **options)
                if executor
                else _watch(handle)
            )
    finally:
        handle.cancel()
    with warnings.catch_warnings(action="ignore", category=PriorscopeWarning):  # they are told
        # Files come first, since printing into a closed pipe would end the program.
        is_written = _write_files(result, rows, arguments)
        predictions = None
        if rows:
            predictions = result.predict(rows, level=arguments.level, noise=arguments.noise)
            tell(*predictions.attrs["notes"][len(rows.notes) :])
    if arguments.json:
        print(json.dumps(result.to_dict(predictions, level=arguments.level), allow_nan=False))
    else:
        result.summary(predictions, level=arguments.level).print()
    return 0 if is_written else PARTLY_DONE


def _checked_rows(
    result: "priorscope.Result", arguments: argparse.Namespace
) -> "priorscope.NewRows | None":
    """Check the output's options too, so that a mistake in them costs no sampling."""
    LEVEL.checked(arguments.level)
    rows = result.read(arguments.predict) if arguments.predict else None
    if arguments.noise and (rows is None or LIKELIHOODS[result.task].is_categorical):
        raise PriorscopeError(
            "--noise is for a regression's --predict, or for counts. Leave it out."
        )
    prepare_folder(arguments)
    if arguments.out:
        require_writable(arguments.out)
        read = filter(None, [Path(arguments.data), arguments.predict])
        if any(each.resolve() == arguments.out.resolve() for each in read):
            raise PriorscopeError("--out would overwrite the data. Give another name.")
    tell(*result.notes, *(rows.notes if rows else ()))
    return rows


def _watch(handle: "priorscope.Run") -> "priorscope.Result":
    handle.resume()
    was_stalled = False
    with progress_bar() as bar:
        task = bar.add_task("Starting", total=1)
        while not (result := handle.wait(0.1)).finished:
            doing = (
                f"R-hat {result.rhat:.3f}, ESS {result.ess:,.0f}" if result.rhat else result.message
            )
            if result.stalled and not was_stalled:
                was_stalled = True
                tell(result.message)
            bar.update(task, description=doing, completed=result.progress)
    return result


def _write_files(
    result: "priorscope.Result", rows: "priorscope.NewRows | None", arguments: argparse.Namespace
) -> bool:
    """Whether every file is where it was asked for."""

    def save(path: Path) -> str:
        result.save(path, predict=rows)
        return f"Saved the run as {path}"

    is_saved = not arguments.out or write_or_keep_elsewhere(arguments.out, save)
    return (not arguments.folder or write_folder(result.report(), arguments)) and is_saved

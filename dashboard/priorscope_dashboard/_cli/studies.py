"""Run a study's jobs from the command line: where, with what progress, and how to resume."""

import argparse
import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path

from priorscope import PriorscopeError
from priorscope._api.studies import Blueprint, Found, require_some_outcome
from priorscope._compiled.progress import compile_progress
from priorscope._errors import quoted
from priorscope._studies.batch import Batch, BatchResults
from priorscope._studies.journal import Journal
from priorscope_dashboard._cli.exports import (
    PARTLY_DONE,
    add_format_flag,
    prepare_folder,
    write_or_keep_elsewhere,
)
from priorscope_dashboard._cli.terminal import progress_bar, tell


def add_study_flags(parser: argparse.ArgumentParser, needs_folder: bool) -> None:
    group = parser.add_argument_group("study")
    group.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        required=needs_folder,
        help="Write figures, their numbers as CSV, and an HTML report into this folder.",
    )
    add_format_flag(group)
    group.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="Run the jobs on the Dask cluster at this address. Default: this machine's cores.",
    )


@contextlib.contextmanager
def _executor(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise PriorscopeError(
            '--scheduler needs Dask. In Priorscope\'s folder, run: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PriorscopeError(
            f"Cannot reach a Dask scheduler at {quoted(address)}: {error}. Check the address."
        ) from None
    with client:
        yield client.get_executor(pure=False)


def carry_out(blueprint: Blueprint[Found], arguments: argparse.Namespace) -> tuple[Found, int]:
    """What was found, and the exit status."""
    jobs, report = blueprint
    prepare_folder(arguments.out, arguments.format)
    for note in jobs[0].data.notes:
        tell(note)
    journal = Journal(jobs)
    with _executor(arguments.scheduler) as executor:
        batch = Batch(jobs, executor, journal)
        if batch.resumed:
            tell(f"Resuming, with {batch.resumed} of {batch.results().total} jobs done.")
        try:
            results = _watch(batch, {job.key: job.name for job in jobs})
        except KeyboardInterrupt:
            tell(f"Stopped after {batch.results().done} jobs. Run this again to resume.")
            raise
        finally:
            batch.cancel()
    require_some_outcome(results)
    found = report(results)

    def save(folder: Path) -> str:
        return f"Wrote {len(found.save(folder, arguments.format))} files to {folder}"

    is_written = not arguments.out or write_or_keep_elsewhere(arguments.out, save)
    if not (found.complete and is_written):
        return found, PARTLY_DONE
    journal.discard()
    return found, 0


def _watch(batch: Batch, names: dict[str, str]) -> BatchResults:
    """Report each job as it ends, which also serves a log that has no bar."""
    reported = set(batch.results().outcomes)
    with progress_bar() as bar:
        task = bar.add_task("Starting", total=len(names))
        while True:
            results = batch.wait(0.2)
            doing = "Working" if compile_progress() is None else "Compiling, once"
            bar.update(
                task,
                completed=results.done,
                description=f"{doing}: {results.done} of {results.total}",
            )
            states = {
                k: "done" if v.converged else "not converged" for k, v in results.outcomes.items()
            }
            for key, state in (
                states | {k: f"failed. {v}" for k, v in results.failures.items()}
            ).items():
                if key not in reported:
                    reported.add(key)
                    tell(f"[{len(reported)}/{results.total}] {names[key]}: {state}")
            if results.finished:
                return results

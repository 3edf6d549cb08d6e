"""Run a study's jobs from the command line: where, with what progress, and how to resume."""

import argparse
import contextlib
import gc
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import Any

import priorscope
from priorscope._errors import PriorscopeError, quoted, so_many
from priorscope_dashboard._cli.output import (
    PARTLY_DONE,
    add_folder_options,
    prepare_folder,
    progress_bar,
    tell,
    write_folder,
)


def add_study_options(parser: argparse.ArgumentParser, usual: Any, needs_folder: bool) -> None:
    group = parser.add_argument_group("study")
    add_folder_options(usual, group, "--out", needs_folder)
    about = "Run the jobs on the Dask cluster at this address. Default: this machine's cores."
    group.add_argument("--scheduler", metavar="ADDRESS", help=about)


def _client_at(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise PriorscopeError(
            '--scheduler needs Dask. In Priorscope\'s folder, run: pip install ".[dask]"'
        ) from None
    # Whichever part of Dask first notices a lost scheduler logs a traceback. The jobs' failures
    # explain the loss better. Dask gives its client's log a level of its own.
    for name in ["distributed", "distributed.client"]:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=10, set_as_default=False)
    # Dask raises the last two for an address that its settings for TLS do not suit.
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        cause = str(error).rstrip(".")
    gc.collect()  # closes the half-made client, which at exit would hang and print a traceback
    raise PriorscopeError(
        f"Cannot reach a Dask scheduler at {quoted(address)}: {cause}. Check the address, and "
        "that DASK_CONFIG names the cluster's settings."
    )


@contextlib.contextmanager
def executor_at(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    with _client_at(address) as client:
        if not client.nthreads():
            tell("The Dask scheduler has no workers yet. The jobs will wait for one.")
        yield client.get_executor(pure=False)


def carry_out(
    start: Callable[..., "priorscope.Study[Any]"], arguments: argparse.Namespace
) -> tuple[Any, int]:
    """What was found, and the exit status."""
    prepare_folder(arguments)
    with executor_at(arguments.scheduler) as executor:
        study = start(executor=executor, resume=True)
        try:
            _watch(study)
        except KeyboardInterrupt:
            study.cancel()
            tell(f"Stopped after {so_many(study.progress[0], 'job')}. Run this again to resume.")
            raise
    found = study.result()
    is_written = not arguments.folder or write_folder(found, arguments)
    if not (found.complete and is_written):
        return found, PARTLY_DONE
    study.forget()
    return found, 0


def _watch(study: "priorscope.Study[Any]") -> None:
    """Report each job as it ends, which also serves a log that has no bar."""
    tell(*study.notes)
    reported, total = Counter(study.resumed), study.progress[1]
    if reported:
        tell(f"Resuming, with {reported.total()} of {total} jobs done.")
    with progress_bar() as bar:
        task = bar.add_task("Starting", total=total)
        while reported.total() < total:
            time.sleep(0.1)
            for line in (Counter(study.ended) - reported).elements():
                reported[line] += 1
                tell(f"[{reported.total()}/{total}] {line}")
            bar.update(
                task, completed=reported.total(), description=f"{reported.total()} of {total} jobs"
            )

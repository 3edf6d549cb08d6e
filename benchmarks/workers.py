"""A pool of processes, each of which has one core to itself. For Linux."""

import multiprocessing
import os
import warnings
from concurrent.futures import ProcessPoolExecutor
from typing import Any


def _take_a_core(cores: Any) -> None:
    os.sched_setaffinity(0, {cores.get()})
    warnings.simplefilter("ignore")  # the peers warn about every look at an unfinished run


def pinned_workers() -> ProcessPoolExecutor:
    context, cores = multiprocessing.get_context("spawn"), os.sched_getaffinity(0)
    free_cores = context.SimpleQueue()
    for core in cores:
        free_cores.put(core)
    return ProcessPoolExecutor(len(cores), context, _take_a_core, (free_cores,))

"""Runs that are limited by processor time, so that a count does not depend on a machine's load."""

from collections.abc import Iterator
from typing import Any

import priorscope


def watched(cpu_seconds: float, data: Any, **options: Any) -> Iterator[priorscope.Result]:
    """The run as it stands every tenth of a second, until it ends or has used that much time."""
    run = priorscope.start(data, max_seconds=1e5, **options)
    try:
        while True:
            result = run.wait(0.1)
            yield result
            if result.finished or result.cpu_seconds > cpu_seconds:
                return
    finally:
        run.cancel()


def fit_within(cpu_seconds: float, data: Any, **options: Any) -> priorscope.Result:
    for result in watched(cpu_seconds, data, **options):
        latest = result
    return latest

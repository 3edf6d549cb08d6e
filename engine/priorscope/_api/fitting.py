"""The public ways to start and steer a run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from priorscope._api.result import Result, TableLike
from priorscope._data.catalog import open_source
from priorscope._data.dataset import Dataset
from priorscope._data.prepare import prepare
from priorscope._data.source import OWN_FRAME, Source
from priorscope._runs.costs import affordable_model
from priorscope._runs.run import LiveRun
from priorscope._settings.data import DataSettings
from priorscope._settings.fields import Number
from priorscope._settings.model import ModelSettings
from priorscope._settings.options import FIT_OPTIONS, by_field_name
from priorscope._settings.presets import with_preset
from priorscope._settings.sampler import SamplerSettings
from priorscope._tables.frames import as_frame, read_frame

_ITERATIONS = Number("A step", "Iterations to advance.", 1, 1e12, whole=True)


def dataset_of(data: TableLike, given: Mapping[str, Any]) -> Dataset:
    if isinstance(data, str | os.PathLike):
        settings = DataSettings.picked_from({**given, "source": os.fspath(data)})
        return prepare(open_source(settings), settings)
    settings = DataSettings.picked_from({**given, "source": OWN_FRAME})
    return prepare(Source(OWN_FRAME, read_frame(as_frame(data), settings)), settings)


class Run:
    """A handle on chains that sample in background threads. `start` makes one."""

    __module__ = "priorscope"

    def __init__(self, _run: LiveRun) -> None:
        self._run = _run

    def snapshot(self) -> Result:
        """The result so far, at once."""
        return Result(self._run.snapshot())

    def wait(self, timeout: float | None = None) -> Result:
        """Block until the run ends or rests in a pause, or for `timeout` seconds."""
        snapshot = self._run.wait(timeout)
        if snapshot.error is not None:
            raise snapshot.error
        return Result(snapshot)

    def pause(self) -> None:
        self._run.pause()

    def resume(self) -> None:
        self._run.resume()

    def step(self, iterations: int = 1) -> None:
        """Pause, then advance every chain by this many iterations."""
        _ITERATIONS.checked(iterations)
        self._run.step(int(iterations))

    def cancel(self) -> None:
        """Stop for good. The draws so far remain."""
        self._run.cancel()

    def extend(self, *, ess: int | None = None, max_seconds: float | None = None) -> None:
        """Continue with fresh time. Unless `ess` is given, a converged run doubles its ESS."""
        self._run.extend(ess, max_seconds)


def load(path: str | os.PathLike[str]) -> Result:
    """Reopen a run that `Result.save`, `priorscope fit --out` or the page wrote."""
    from priorscope._storage.reading import read_run_file  # HDF5 is slow to import

    return Result(read_run_file(Path(path).expanduser()))


def start(data: TableLike, *, paused: bool = False, **options: Any) -> Run:
    """Begin sampling in the background and return at once. Takes the arguments of `fit`."""
    given = with_preset(by_field_name(options, FIT_OPTIONS))
    model, sampler = ModelSettings.picked_from(given), SamplerSettings.picked_from(given)
    return Run(
        LiveRun(affordable_model(dataset_of(data, given), model, sampler), sampler, paused=paused)
    )


def fit(data: TableLike, **options: Any) -> Result:
    """Sample a posterior until it converges or time runs out. Check `Result.converged`.

    `data` is a bundled data set's name, a table's path, a DataFrame or a dict of columns.
    Raises PriorscopeError for bad data or options.
    """
    run = start(data, paused=False, **options)
    try:
        return run.wait()
    finally:
        run.cancel()  # an interrupt must not leave the threads sampling

"""The public ways to start and steer a run."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from priorscope._api.result import Result, TableLike
from priorscope._data.catalog import open_source
from priorscope._data.dataset import Dataset
from priorscope._data.prepare import prepare
from priorscope._data.source import OWN_FRAME, Source
from priorscope._errors import unknown
from priorscope._runs.costs import affordable_model
from priorscope._runs.run import LiveRun
from priorscope._settings.fields import Number
from priorscope._settings.presets import with_preset
from priorscope._settings.run import DataSettings, ModelSettings, SamplerSettings
from priorscope._tables.frames import as_frame, read_frame

_ITERATIONS = Number("A step", "Iterations to advance.", 1, 1e12, whole=True)


class SharedOptions(TypedDict, total=False):
    """The keywords that `fit` and `compare` share. Their defaults live in the settings classes."""

    target: str | Sequence[str] | None
    inputs: str | Sequence[str] | None
    task: str | None
    groups: str | Sequence[str] | None
    standardize: bool
    replicate: int
    fold_by: str | None
    test_share: float
    split_by: str | None
    left_out: Sequence[int]
    added: Sequence[Sequence[float]]
    categorical: str | Sequence[str] | None
    separator: str | None
    decimal: str | None
    header: str | bool | None
    skip: int | None
    encoding: str | None
    sheet: str | None
    missing: str | float | Sequence[str | float] | None
    date_order: str | None
    target_scale: str
    independence_limit: float
    data_weight: float
    widths: Mapping[str, str | float] | None
    group_dof: float
    dof_grid: Sequence[float]
    integration_points: int
    preset: str | None
    sampler: str
    chains: int
    warmup: int | None
    ess: int
    max_seconds: float
    max_iterations: int | None
    step_size: float | None
    path_length: int | None
    persistence: float
    window: int
    seed: int


class Options(SharedOptions, total=False):
    prior: str
    hidden: int
    bound: float
    residual: str


def named_settings(options: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Check the keywords, and give them the settings' own names."""
    for name in options:
        if name not in known:
            raise unknown("option", name, known)
    return {"method" if name == "sampler" else name: value for name, value in options.items()}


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


def start(data: TableLike, *, paused: bool = False, **options: Unpack[Options]) -> Run:
    """Begin sampling in the background and return at once. Takes the arguments of `fit`."""
    given = with_preset(named_settings(options, Options.__annotations__))
    model, sampler = ModelSettings.picked_from(given), SamplerSettings.picked_from(given)
    return Run(
        LiveRun(affordable_model(dataset_of(data, given), model, sampler), sampler, paused=paused)
    )


def fit(data: TableLike, **options: Unpack[Options]) -> Result:
    """Sample a posterior until it converges or time runs out. Check `Result.converged`.

    `data` is a bundled data set's name, a table's path, a DataFrame or a dict of columns.
    Raises PriorscopeError for bad data or options.
    """
    run = start(data, paused=False, **options)
    try:
        return run.wait()
    finally:
        run.cancel()  # an interrupt must not leave the threads sampling

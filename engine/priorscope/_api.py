"""The public ways to start and steer a run."""

import os
from collections.abc import Mapping, Sequence
from typing import TypedDict, Unpack

from priorscope._data.cells import typed_frame
from priorscope._data.prepare import load, prepare
from priorscope._data.source import Source
from priorscope._errors import unknown
from priorscope._fields import Number
from priorscope._models import build_model
from priorscope._presets import with_preset
from priorscope._result import Result, Table, as_frame
from priorscope._runs.run import LiveRun
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings

_ITERATIONS = Number("A step", "Iterations to advance.", 1, 1e12, whole=True)


class Options(TypedDict, total=False):
    """The keywords of `fit` and `start`. Their defaults live in the settings classes."""

    target: str | Sequence[str] | None
    inputs: str | Sequence[str] | None
    task: str | None
    groups: str | Sequence[str] | None
    standardize: bool
    replicate: int
    prior: str
    hidden: int
    bound: float
    independence_limit: float
    data_weight: float
    residual: str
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
    step_size: float | None
    path_length: int | None
    persistence: float
    window: int
    seed: int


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


def start(data: Table, *, paused: bool = False, **options: Unpack[Options]) -> Run:
    """Begin sampling in the background and return at once. Takes the arguments of `fit`."""
    for name in options:
        if name not in Options.__annotations__:
            raise unknown("option", name, Options.__annotations__)
    given = {"method" if name == "sampler" else name: value for name, value in options.items()}
    given = with_preset(given)
    model, sampler = ModelSettings.picked_from(given), SamplerSettings.picked_from(given)
    if isinstance(data, str | os.PathLike):
        dataset = load(DataSettings.picked_from({**given, "source": os.fspath(data)}))
    else:
        source = Source("your data", typed_frame(as_frame(data)))
        dataset = prepare(source, DataSettings.picked_from({**given, "source": source.title}))
    return Run(LiveRun(build_model(dataset, model), sampler, paused=paused))


def fit(data: Table, **options: Unpack[Options]) -> Result:
    """Sample a posterior until it converges or time runs out. Check `Result.converged`.

    `data` is a bundled data set's name, a CSV file's path, a DataFrame or a dict of columns.
    Raises PriorscopeError for bad data or options.
    """
    run = start(data, paused=False, **options)
    try:
        return run.wait()
    finally:
        run.cancel()  # an interrupt must not leave the threads sampling

"""The public ways to start and steer a run."""

import os
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from priorscope._api.frames import TableLike
from priorscope._api.progress import show_progress
from priorscope._api.result import Result
from priorscope._data import (
    DEFAULT_PRIOR,
    OWN_FRAME,
    Dataset,
    Source,
    default_model,
    open_source,
    prepare,
)
from priorscope._inference import MarkovChains, prediction_preset
from priorscope._runs import RunHandle, start_run
from priorscope._settings import (
    FIT_OPTIONS,
    PREDICTION,
    DataSettings,
    ModelSettings,
    Number,
    SamplerSettings,
    by_field_name,
    documenting,
    implied_prior,
    require_covariance_used,
    with_preset,
)
from priorscope._storage import MOST_FILE_BYTES, read_run
from priorscope._studies import sample_separately
from priorscope._tables import as_frame, read_bytes, read_frame

_ITERATIONS = Number("A step", 1, 1e12, whole=True, help="Iterations to advance.")
# Any of these turns the default model off. The last two mean the flat prior, if none is named.
_CHOOSING_A_PRIOR = ("prior", "priors", "preset", "bound", "independence_limit")


def dataset_of(data: TableLike, given: Mapping[str, Any]) -> Dataset:
    if isinstance(data, str | os.PathLike):
        settings = DataSettings.picked_from({**given, "source": os.fspath(data)})
        return prepare(open_source(settings), settings)
    settings = DataSettings.picked_from({**given, "source": OWN_FRAME})
    return prepare(Source(OWN_FRAME, read_frame(as_frame(data), settings)), settings)


def wants_default_model(given: Mapping[str, Any]) -> bool:
    method = ModelSettings(inference=given.get("inference")).method
    return method.uses_prior and given.keys().isdisjoint(_CHOOSING_A_PRIOR)


def recipe(
    data: TableLike, options: dict[str, Any]
) -> tuple[Dataset, ModelSettings, SamplerSettings]:
    """What a call with these options fits. Mistakes in them are found before the data are read."""
    named = by_field_name(options, FIT_OPTIONS)
    for name in "prior", "preset":
        if name in named and named[name] is None:
            del named[name]
    if implied_prior(named) and "preset" not in named:
        named.setdefault("prior", implied_prior(named))
    wants_default = wants_default_model(named)
    given = with_preset({"prior": DEFAULT_PRIOR} | named if wants_default else named)
    model = ModelSettings.picked_from(given)
    require_covariance_used(named, [model])
    sampler = SamplerSettings.picked_from(given)
    dataset = dataset_of(data, given)
    if given.get("preset") == PREDICTION:
        given = with_preset(named, prediction_preset(dataset, default_model(dataset), named))
        return dataset, ModelSettings.picked_from(given), SamplerSettings.picked_from(given)
    if wants_default:
        unnamed = {key: value for key, value in default_model(dataset).items() if key not in named}
        model = model.with_values(unnamed)
    return dataset, model, sampler


class Run:
    """A handle on chains that sample in background threads. `start` makes one."""

    __module__ = "priorscope"

    def __init__(self, _run: RunHandle) -> None:
        self._run = _run

    def snapshot(self) -> Result:
        """The result so far, at once."""
        return Result(self._run.snapshot())

    def wait(self, timeout: float | None = None) -> Result:
        """Block until the run ends or rests in a pause, and give the result then.

        Args:
            timeout: The most seconds to wait. By default there is no limit.
        """
        snapshot = self._run.wait(timeout)
        if snapshot.error is not None:
            raise snapshot.error
        return Result(snapshot)

    def pause(self) -> None:
        """Freeze every chain. A pause does not use up the time limit."""
        self._run.pause()

    def resume(self) -> None:
        """Run on after a pause or a step."""
        self._run.resume()

    def step(self, iterations: int = 1) -> None:
        """Pause, then advance every chain and rest again.

        Args:
            iterations: How far each chain goes.
        """
        _ITERATIONS.checked(iterations)
        self._run.step(int(iterations))

    def cancel(self) -> None:
        """Stop for good. The draws so far remain."""
        self._run.cancel()

    def extend(self, *, ess: int | None = None, max_seconds: float | None = None) -> None:
        """Continue with fresh time.

        Args:
            ess: The new target. By default a converged run doubles its ESS.
            max_seconds: The further time allowed. By default, the run's own limit again.
        """
        self._run.extend(ess, max_seconds)


def load(path: str | os.PathLike[str]) -> Result:
    """Reopen a run that `Result.save`, `priorscope fit --out` or the page wrote.

    Args:
        path: The NetCDF file.
    """
    file = Path(path).expanduser()
    return Result(read_run(file.name, read_bytes(file, MOST_FILE_BYTES)))


@documenting(FIT_OPTIONS)
def start(data: TableLike, *, paused: bool = False, **options: Any) -> Run:
    """Begin sampling in the background, and return at once.

    Args:
        data: A bundled data set's name, a table's path, a DataFrame or a dict of columns.
        paused: Whether the chains wait at their starts for `Run.step` or `Run.resume`.
        **options: Any of those below.
    """
    return Run(start_run(*recipe(data, options), paused=paused))


@documenting(FIT_OPTIONS)
def fit(data: TableLike, *, executor: Executor | None = None, **options: Any) -> Result:
    """Sample a posterior until it converges or time runs out. Check `Result.converged`.

    Raises PriorscopeError for bad data or options.

    Args:
        data: A bundled data set's name, a table's path, a DataFrame or a dict of columns.
        executor: Where each chain runs as a job, such as Dask's `client.get_executor(pure=False)`.
            The run then has no time limit, and lasts `max_iterations` or a length to suit its size.
        **options: Any of those below.
    """
    dataset, model, sampler = recipe(data, options)
    if executor and model.method is MarkovChains:  # the other methods have nothing to share out
        return Result(sample_separately(dataset, model, sampler, executor))
    return sampled(dataset, model, sampler)


def sampled(data: Dataset, model: ModelSettings, sampler: SamplerSettings) -> Result:
    run = Run(start_run(data, model, sampler))

    def state(seconds: float) -> tuple[float, str] | None:
        result = run.wait(seconds)
        return None if result.finished else (result.progress, result.message)

    try:
        show_progress(state)
        return run.wait()
    finally:
        run.cancel()  # an interrupt must not leave the threads sampling

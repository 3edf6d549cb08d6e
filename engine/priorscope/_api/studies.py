"""The public ways to compare models and to reproduce the papers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, Generic, TypeAlias, TypeVar

from priorscope._api.fitting import dataset_of
from priorscope._api.reports import Comparison, Report
from priorscope._api.result import Result, TableLike
from priorscope._errors import PriorscopeError, unknown
from priorscope._models.building import refusal
from priorscope._papers.base import Effort
from priorscope._plots.differences import Axis
from priorscope._registry import PRIORS, REPRODUCTIONS
from priorscope._settings.model import ModelSettings
from priorscope._settings.options import COMPARE_OPTIONS, by_field_name
from priorscope._settings.presets import NO_PRESET, preset_in
from priorscope._settings.sampler import NO_TIME_LIMIT, SamplerSettings
from priorscope._settings.studies import ComparisonSettings, GridSettings, model_grid
from priorscope._studies.batch import Batch, BatchResults
from priorscope._studies.candidates import finished_candidates, grid_candidates
from priorscope._studies.cross_validation import Candidate, CrossValidation
from priorscope._studies.job import Job

Found = TypeVar("Found", bound=Report)
Results: TypeAlias = Sequence[Result] | Mapping[str, Result]
Blueprint: TypeAlias = tuple[Sequence[Job], Callable[[BatchResults], Found]]


class Study(Generic[Found]):
    """A handle on jobs under way. `start_comparison` and `start_reproduction` make one."""

    __module__ = "priorscope"

    def __init__(self, _batch: Batch, _report: Callable[[BatchResults], Found]) -> None:
        self._batch, self._report = _batch, _report

    @property
    def progress(self) -> tuple[int, int]:
        """Jobs that have ended, and jobs in all."""
        results = self._batch.results()
        return results.done, results.total

    def snapshot(self) -> Found:
        """What has been found so far."""
        return self._report(self._batch.results())

    def wait(self, timeout: float | None = None) -> Found:
        """Block until every job has ended, or for `timeout` seconds."""
        return self._report(self._batch.wait(timeout))

    def cancel(self) -> None:
        """Stop for good. What has finished remains."""
        self._batch.cancel()

    def _finish(self) -> Found:
        try:
            results = self._batch.wait()
        finally:
            self.cancel()  # an interrupt must not leave the jobs running
        require_some_outcome(results)
        return self._report(results)


def require_some_outcome(results: BatchResults) -> None:
    if results.failures and not results.outcomes:
        raise PriorscopeError(min(results.failures.values()))


def _from_data(data: TableLike, given: dict[str, Any]) -> tuple[list[Candidate], Axis]:
    preset = preset_in(given)
    listed = {} if preset is NO_PRESET else {"priors": preset.priors, "residuals": preset.residuals}
    common = {"max_seconds": NO_TIME_LIMIT, **listed, **preset.values(given.get("method")), **given}
    grid, sampler = GridSettings.picked_from(common), SamplerSettings.picked_from(common)
    widths = dict(ModelSettings.fields()["widths"].checked(given.get("widths")))
    _require_widths_used(widths, grid.priors)

    def widths_of(prior: str) -> dict[str, str]:
        own = {slot: text for slot, text in widths.items() if slot in PRIORS[prior].widths}
        return {**preset.widths.get(prior, {}), **own}

    shared = {k: v for k, v in common.items() if k not in ("widths", *GridSettings.fields())}
    models = model_grid(ModelSettings.picked_from(shared), grid.priors, grid.residuals, widths_of)
    dataset = dataset_of(data, common)
    for model in models:
        if reason := refusal(dataset, model, sampler.method):
            raise PriorscopeError(reason)
    axis, swept = Axis.along(dataset, grid.across), {"hidden": grid.hidden, "bound": grid.bound}
    return grid_candidates(dataset, models, sampler, axis.rows, **swept), axis


def _require_widths_used(widths: Collection[str], priors: Sequence[str]) -> None:
    slots = {slot: None for prior in priors for slot in PRIORS[prior].widths}
    for slot in widths:
        if not slots:
            raise PriorscopeError("None of these priors has widths. Leave them out.")
        if slot not in slots:
            raise unknown("width", slot, slots)


def _as_results(data: TableLike | Results) -> tuple[list[Result], list[str] | None] | None:
    values = list(
        data.values()
        if isinstance(data, Mapping)
        else data
        if isinstance(data, list | tuple)
        else ()
    )
    if not (values and all(isinstance(each, Result) for each in values)):
        return None
    return values, [str(name) for name in data] if isinstance(data, Mapping) else None


def plan_comparison(data: Any, given: dict[str, Any]) -> Blueprint[Comparison]:
    if results := _as_results(data):
        if extra := set(given) - {*ComparisonSettings.fields(), "across", "seed"}:
            raise PriorscopeError(f"Results have their own settings. Leave out {min(extra)}.")
        runs = [each._drawn for each in results[0]]
        axis = Axis.along(runs[0].model.data, given.get("across"))
        candidates = finished_candidates(runs, runs[0].model.data, axis.rows, results[1])
    else:
        candidates, axis = _from_data(data, dict(given))
    usual = "kfold" if candidates[0][0].data.settings.fold_by else "loo"
    seed = SamplerSettings(seed=given.get("seed", SamplerSettings.seed)).seed
    validation = CrossValidation(
        candidates, ComparisonSettings.picked_from({"cv": usual} | given), seed
    )
    return validation.jobs, lambda results: Comparison(validation.standings(results), axis, results)


def plan_reproduction(name: str, effort: Effort) -> Blueprint[Report]:
    if name not in REPRODUCTIONS:
        raise unknown("study", name, REPRODUCTIONS)
    plan = REPRODUCTIONS[name].plan(effort)
    return plan.jobs, lambda results: Report(name, plan.report(results), results)


def start_comparison(
    data: TableLike | Results,
    *,
    executor: Executor | None = None,
    **options: Any,
) -> Study[Comparison]:
    """Begin a comparison in the background and return at once. Takes the arguments of `compare`."""
    jobs, report = plan_comparison(data, by_field_name(options, COMPARE_OPTIONS))
    return Study(Batch(jobs, executor), report)


def compare(
    data: TableLike | Results,
    *,
    executor: Executor | None = None,
    **options: Any,
) -> Comparison:
    """Find which model predicts best, and whether the difference is real.

    Give data, as for `fit`, to try every combination of `priors`, `residuals`, `hidden` and
    `bound`. Or give a list or dict of results. Jobs run on `executor`, or on this machine's cores.
    """
    return start_comparison(data, executor=executor, **options)._finish()


def start_reproduction(
    name: str,
    *,
    executor: Executor | None = None,
    repeats: int | None = None,
    seed: int = 1,
    max_iterations: int | None = None,
) -> Study[Report]:
    """Begin a reproduction in the background and return at once."""
    jobs, report = plan_reproduction(name, Effort(repeats, seed, max_iterations))
    return Study(Batch(jobs, executor), report)


def reproduce(
    name: str,
    *,
    executor: Executor | None = None,
    repeats: int | None = None,
    seed: int = 1,
    max_iterations: int | None = None,
) -> Report:
    """Compute one of the papers' figures, tables or studies afresh."""
    return start_reproduction(
        name, executor=executor, repeats=repeats, seed=seed, max_iterations=max_iterations
    )._finish()

"""The public ways to compare models and to reproduce the papers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, NamedTuple

from priorscope._analysis import Axis
from priorscope._api.comparison import Comparison
from priorscope._api.fitting import dataset_of, wants_default_model
from priorscope._api.frames import TableLike
from priorscope._api.progress import wait_for
from priorscope._api.reports import Report
from priorscope._api.result import Result
from priorscope._data import Dataset, default_model
from priorscope._errors import PriorscopeError, unknown
from priorscope._inference import Snapshot, prediction_preset, refusal
from priorscope._papers import REPRODUCTIONS, Effort
from priorscope._priors import PRIORS
from priorscope._scripts import Script, comparison_script, grid_script, reproduction_script
from priorscope._settings import (
    COMPARE_OPTIONS,
    NO_PRESET,
    NO_TIME_LIMIT,
    PREDICTION,
    PRESETS,
    REPRODUCE_OPTIONS,
    SWEPT,
    Choice,
    ComparisonSettings,
    DataSettings,
    EvidenceSettings,
    GridSettings,
    ModelSettings,
    SamplerSettings,
    by_field_name,
    documenting,
    implied_prior,
    model_grid,
    preset_in,
    require_covariance_used,
)
from priorscope._studies import (
    Batch,
    BatchResults,
    Candidate,
    CrossValidation,
    Job,
    Journal,
    distinct_names,
    finished_candidates,
    grid_candidates,
    recipe_of,
    swept_models,
    without_shared_title,
)

type Results = Sequence[Result] | Mapping[str, Result]
_FOR_RESULTS = (
    *ComparisonSettings.fields(),
    "across",
    "held",
    "beyond",
    "against",
    "seed",
    "follow",
    "effort",
)


class Study[Found: Report]:
    """A handle on jobs under way. `start_comparison` and `start_reproduction` make one."""

    __module__ = "priorscope"

    def __init__(
        self,
        _jobs: Sequence[Job],
        _report: Callable[[BatchResults], Found],
        _executor: Executor | None,
        _resume: bool,
    ) -> None:
        self._report = _report
        self._notes = list(_jobs[0].data.notes)
        self._journal = Journal(_jobs) if _resume else None
        self._batch = Batch(_jobs, _executor, self._journal)

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the data, and which columns and rows were left out."""
        return list(self._notes)

    @property
    def ended(self) -> list[str]:
        """For each job that has ended, its name and how it went."""
        return self._describe(self._batch.results())

    @property
    def resumed(self) -> list[str]:
        """Those among `ended` that were found on disk."""
        return self._describe(self._batch.resumed)

    def _describe(self, results: BatchResults) -> list[str]:
        names = self._batch.names
        states = {
            k: "done" if v.converged else "not converged" for k, v in results.outcomes.items()
        }
        states |= {key: f"failed. {why}" for key, why in results.failures.items()}
        return [f"{names[key]}: {state}" for key, state in states.items()]

    @property
    def progress(self) -> tuple[int, int]:
        """Jobs that have ended, and jobs in all."""
        results = self._batch.results()
        return results.done, results.total

    def snapshot(self) -> Found:
        """What has been found so far."""
        return self._report(self._batch.results())

    def wait(self, timeout: float | None = None) -> Found:
        """Block until every job has ended, and give what has been found.

        Args:
            timeout: The most seconds to wait. By default there is no limit.
        """
        return self._report(self._batch.wait(timeout))

    def result(self) -> Found:
        """Like `wait`, but an interrupt cancels the study, and it raises if every job failed."""
        results = wait_for(self._batch)
        if results.failures and not results.outcomes:
            raise PriorscopeError(min(results.failures.values()))
        return self._report(results)

    def cancel(self) -> None:
        """Stop for good. What has finished remains."""
        self._batch.cancel()

    def forget(self) -> None:
        """Delete the finished jobs that `resume=True` keeps on disk."""
        if self._journal:
            self._journal.discard()


class _Models(NamedTuple):
    candidates: list[Candidate]
    axis: Axis
    script: Callable[[], Script]


def _axis_of(data: Dataset, grid: GridSettings) -> Axis:
    return Axis.along(data, grid.across, dict(grid.held), grid.beyond / 100)


def _as_keywords(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `compare` as plain values for a script, which describes the data itself."""
    return {
        option.keyword: option.field.checked(given[option.name])
        for group in COMPARE_OPTIONS.values()
        for option in group
        if option.name in given and option.name not in DataSettings.fields()
    }


def _from_data(data: TableLike, given: dict[str, Any]) -> _Models:
    preset = preset_in(given)
    dataset = None  # read as late as can be, so that mistakes in the options come first
    if preset is PRESETS[PREDICTION]:
        dataset = dataset_of(data, given)
        preset = prediction_preset(dataset, default_model(dataset), given)
    listed: dict[str, Any] = {}
    if preset is not NO_PRESET:
        listed = {"priors": preset.priors, "residuals": preset.residuals}
    if not listed and (implied := implied_prior(given)):
        listed = {"priors": (implied,)}
    methods = GridSettings.picked_from({"inference": given.get("inference") or (None,)}).inference
    cards = [ModelSettings(inference=name).method for name in methods]
    # Jeffreys has no depth, and not every approximation takes a bound.
    is_beyond_lee = "layers" in given or any(card.is_approximate for card in cards)
    if not listed and is_beyond_lee and wants_default_model(given | {"inference": methods[0]}):
        dataset = dataset_of(data, given) if dataset is None else dataset
        listed = default_model(dataset)
        listed |= {"priors": (listed.pop("prior"),), "residuals": (listed.pop("residual"),)}
    common = {"max_seconds": NO_TIME_LIMIT, **listed, **preset.values(given.get("method")), **given}
    grid = GridSettings.picked_from(common | {"inference": methods})
    sampler = SamplerSettings.picked_from(common)
    widths = dict(ModelSettings.fields()["widths"].checked(given.get("widths")))
    _require_widths_used(widths, grid.priors)

    def widths_of(prior: str) -> dict[str, str]:
        names = {name: slot for slot in PRIORS[prior].widths for name in (slot, f"{prior}.{slot}")}
        own = {slot: widths[name] for name, slot in names.items() if name in widths}
        return {**preset.widths.get(prior, {}), **own}

    shared = {k: v for k, v in common.items() if k not in ("widths", *GridSettings.fields())}
    lists = grid.priors, grid.residuals, grid.transform
    models = model_grid(ModelSettings.picked_from(shared), *lists, widths_of, methods)
    require_covariance_used(given, models)
    for card in cards:
        if not card.uses_prior and ("priors" in given or len(cards) > 1):
            raise PriorscopeError(
                f"{card.title} takes no prior. To set it beside priors, fit each, and compare the "
                "results."
            )
    if dataset is None:
        dataset = dataset_of(data, common)
    swept: dict[str, Sequence[object]] = {
        "hidden": grid.hidden,
        "layers": grid.layers,
        "bound": grid.bound,
        "activation": grid.activation,
        "covariance": grid.covariance,
    }
    for name, values in grid.sweep:
        if name in given:
            raise PriorscopeError(f"{name} is given both by itself and in the sweep. Give it once.")
        swept[name] = values
    axis = _axis_of(dataset, grid)
    candidates = grid_candidates(dataset, models, sampler, axis.rows, **swept)
    for name, _ in grid.sweep:
        if not swept_models(dataset, [job.model for job, _ in candidates], name):
            title = SWEPT[name].title
            raise PriorscopeError(f"{title} makes no difference to these models. Sweep another.")
    # One that is refused at only some of the swept values stays, with its reason at those.
    for model in models:
        own = [job.model for job, _ in candidates if job.model.title == model.title]
        if all(reasons := [refusal(dataset, variant, sampler.method) for variant in own]):
            raise PriorscopeError(reasons[0])
    priors = {"priors": grid.priors} if models[0].method.uses_prior else {}
    sizes = {"hidden": grid.hidden} if "hidden" in listed else {}
    options = _as_keywords(given | priors | sizes | {"seed": sampler.seed})
    return _Models(candidates, axis, partial(grid_script, dataset, **options))


def _require_widths_used(widths: Collection[str], priors: Sequence[str]) -> None:
    pairs = [(prior, slot) for prior in priors for slot in PRIORS[prior].widths]
    slots = dict.fromkeys([*(slot for _, slot in pairs), *map(".".join, pairs)])
    for slot in widths:
        if not slots:
            raise PriorscopeError("None of these priors has widths. Leave them out.")
        if slot not in slots:
            raise unknown("width", slot, slots)


def _holds_results(data: Any) -> bool:
    values = list(data.values()) if isinstance(data, Mapping) else data
    is_listed = isinstance(values, list | tuple) and bool(values)
    return is_listed and all(isinstance(value, Result) for value in values)


def named_runs(results: Results) -> dict[str, Snapshot]:
    """Each result's run under its own name, or else under one that sets it apart."""
    if not (_holds_results(results) or (isinstance(results, list | dict) and not results)):
        raise PriorscopeError("Give a list of results, or a dict of them by name.")
    if isinstance(results, Mapping):
        return {str(name): result._drawn for name, result in results.items()}
    runs = [result._drawn for result in results]
    names = distinct_names([recipe_of(run) for run in runs])
    return dict(zip(names, runs, strict=True))


def _from_results(results: Results, given: dict[str, Any]) -> _Models:
    if extra := set(given) - set(_FOR_RESULTS):
        raise PriorscopeError(f"Results have their own settings. Leave out {min(extra)}.")
    runs = named_runs(results)
    if not isinstance(results, Mapping):
        names = without_shared_title([*runs], [recipe_of(run) for run in runs.values()])
        runs = dict(zip(names, runs.values(), strict=True))
    data = next(iter(runs.values())).model.data
    axis = _axis_of(data, GridSettings.picked_from(given))
    candidates = finished_candidates(runs, data, axis.rows)
    return _Models(candidates, axis, partial(comparison_script, runs, **_as_keywords(given)))


def _validation(candidates: list[Candidate], given: dict[str, Any]) -> CrossValidation:
    can_reweight = all(job.model.method.can_be_reweighted for job, _ in candidates)
    usual = "loo" if can_reweight and not candidates[0][0].data.settings.fold_by else "kfold"
    settings = ComparisonSettings.picked_from({"cv": usual} | given)
    seed = SamplerSettings(seed=given.get("seed", SamplerSettings.seed)).seed
    follow = GridSettings(follow=given.get("follow")).follow
    effort = EvidenceSettings.picked_from(given).effort
    return CrossValidation(candidates, settings, seed, follow, effort)


@documenting(COMPARE_OPTIONS)
def start_comparison(
    data: TableLike | Results,
    *,
    executor: Executor | None = None,
    resume: bool = False,
    **options: Any,
) -> Study[Comparison]:
    """Begin a comparison in the background, and return at once.

    Args:
        data: Data as for `fit`, to try every combination of `priors`, `residuals`, `hidden`,
            `layers`, `bound`, `activation`, `covariance`, `transform` and `inference`. Or a list of
            results, or a dict of them by name.
        executor: Where the jobs run, such as Dask's `client.get_executor(pure=False)`. By default,
            on this machine's cores.
        resume: Keep finished jobs on disk until `Study.forget`, and take up any that are there.
        **options: Any of those below.
    """
    given = by_field_name(options, COMPARE_OPTIONS)
    plan: Callable[[Any, dict[str, Any]], _Models] = _from_data
    if _holds_results(data):
        plan = _from_results
    candidates, axis, script = plan(data, given)
    against = GridSettings(against=given.get("against")).against or ""
    names = [job.name for job, _ in candidates]
    if against and against not in names:
        raise unknown("model", against, names)
    validation = _validation(candidates, given)

    def report(results: BatchResults) -> Comparison:
        return Comparison(validation.assess(results), axis, results, against, script)

    return Study(validation.jobs, report, executor, resume)


@documenting(COMPARE_OPTIONS)
def compare(
    data: TableLike | Results, *, executor: Executor | None = None, **options: Any
) -> Comparison:
    """Find which model predicts best, and whether the difference is real.

    Args:
        data: Data as for `fit`, to try every combination of `priors`, `residuals`, `hidden`,
            `layers`, `bound`, `activation`, `covariance`, `transform` and `inference`. Or a list of
            results, or a dict of them by name.
        executor: Where the jobs run, such as Dask's `client.get_executor(pure=False)`. By default,
            on this machine's cores.
        **options: Any of those below.
    """
    return start_comparison(data, executor=executor, resume=False, **options).result()


@documenting(REPRODUCE_OPTIONS)
def start_reproduction(
    name: str, *, executor: Executor | None = None, resume: bool = False, **options: Any
) -> Study[Report]:
    """Begin to compute one of the papers' results in the background, and return at once.

    Args:
        name: Which one, such as "figure-4". An unknown name gets the whole list.
        executor: Where the jobs run, such as Dask's `client.get_executor(pure=False)`. By default,
            on this machine's cores.
        resume: Keep finished jobs on disk until `Study.forget`, and take up any that are there.
        **options: Any of those below.
    """
    Choice("Study", REPRODUCTIONS).checked(name)
    effort = Effort(**by_field_name(options, REPRODUCE_OPTIONS))
    plan = REPRODUCTIONS[name].plan(effort)
    script = partial(reproduction_script, name, effort)

    def report(results: BatchResults) -> Report:
        return Report(name, plan.report(results), results, script)

    return Study(plan.jobs, report, executor, resume)


@documenting(REPRODUCE_OPTIONS)
def reproduce(name: str, *, executor: Executor | None = None, **options: Any) -> Report:
    """Compute one of the papers' figures, tables or studies afresh.

    Args:
        name: Which one, such as "figure-4". An unknown name gets the whole list.
        executor: Where the jobs run, such as Dask's `client.get_executor(pure=False)`. By default,
            on this machine's cores.
        **options: Any of those below.
    """
    return start_reproduction(name, executor=executor, resume=False, **options).result()

"""The script for each kind of export. All name their priors, so no default can change them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from priorscope._data import Dataset
from priorscope._inference import Snapshot
from priorscope._plots import VIEWS, Fit, PlotContext
from priorscope._priors import PRIORS
from priorscope._scripts.code import call, changed_options, indented, keywords, literal
from priorscope._scripts.draft import Draft, Script
from priorscope._settings import (
    MCMC,
    ModelSettings,
    PlotSettings,
    ReproductionSettings,
    SamplerSettings,
)

_LISTED_IN_A_GRID = ("prior", "residual", "transform", "widths", "inference")


def _results(draft: Draft, variable: str, runs: Mapping[str, Snapshot]) -> str:
    """A statement that leaves the runs in the variable, as a dict of results by name."""
    entries = []
    for name, run in runs.items():
        comment, expression = draft.run(run)
        entries.append(f"{comment}{literal(name)}: {expression},")
    return f"{variable} = {{\n{indented(entries)}\n}}" if entries else f"{variable} = {{}}"


def _runs_of(fits: Iterable[Fit]) -> dict[str, Snapshot]:
    return {fit.title: fit.snapshot for fit in fits if fit.snapshot and fit.snapshot.has_draws}


def report_script(fits: Sequence[Fit], context: PlotContext, *views: str) -> Script:
    """For the report on some fits, with these views besides the main ones."""
    draft = Draft()
    data = f"**{draft.data(context.data)}"
    runs = _runs_of(fits)
    for name, run in runs.items():
        # A table would not bring back all that a saved run knows, such as the names of its groups.
        if run.model.data is context.data and context.data.table is None:
            data = f"data=results[{literal(name)}]"
    statements = [_results(draft, "results", runs)]
    arguments = ["results", *map(literal, views), data]
    if any(VIEWS[name].needs_priors(context.view) for name in ("fit", *views) if name in VIEWS):
        priors = _runs_of(fit.before_the_data for fit in fits)
        statements.append(_results(draft, "priors", priors))
        arguments.append("before_the_data=priors")
    options = changed_options(PlotSettings.picked_from(vars(context.view)))
    expression = call("priorscope.report", [*arguments, *keywords(options)])
    return draft.ending_with("report", expression, *statements)


def question_script(run: Snapshot, method: str, *names: str, **options: Any) -> Script:
    """For the report that a method of `Result` gives."""
    draft = Draft()
    comment, expression = draft.run(run)
    asking = call(f"result.{method}", [*map(literal, names), *keywords(options)])
    return draft.ending_with("report", asking, f"{comment}result = {expression}")


def comparison_script(runs: Mapping[str, Snapshot], **options: Any) -> Script:
    """For a comparison of runs that were made beforehand. `options` are those of `compare`."""
    draft = Draft()
    results = _results(draft, "results", runs)
    expression = call("priorscope.compare", ["results", *keywords(options)])
    return draft.ending_with("comparison", expression, results)


def grid_script(data: Dataset, **options: Any) -> Script:
    """For a comparison that makes its own runs. `options` are those of `compare`."""
    draft = Draft()
    expression = call("priorscope.compare", [f"**{draft.data(data)}", *keywords(options)])
    return draft.ending_with("comparison", expression)


def sweep_script(
    data: Dataset, models: Sequence[ModelSettings], sampler: SamplerSettings, **options: Any
) -> Script:
    """The models are a grid of priors and residual models. `options` has the swept values."""
    shared: dict[str, Any] = {"priors": list(dict.fromkeys(model.prior for model in models))}
    for model in models:
        for name, value in changed_options(model, ["hidden", "bound"]).items():
            if model.uses(name) and name not in (*_LISTED_IN_A_GRID, *options.get("sweep", ())):
                shared[name] = value
    if residuals := [model.residual for model in models if PRIORS[model.prior].takes_residuals]:
        shared["residuals"] = list(dict.fromkeys(residuals))
    if any(model.transform != "none" for model in models):
        shared["transform"] = list(dict.fromkeys(model.transform for model in models))
    if any(model.inference for model in models):
        shared["inference"] = list(dict.fromkeys(model.inference or MCMC for model in models))
    if widths := {f"{model.prior}.{slot}": text for model in models for slot, text in model.widths}:
        shared["widths"] = widths
    shared |= changed_options(sampler, ["seed"])
    shared.pop("max_seconds", None)  # a comparison has no time limit unless it is given one
    return grid_script(data, **shared | options)


def reproduction_script(name: str, effort: ReproductionSettings) -> Script:
    options = changed_options(effort, ["seed"])
    expression = call("priorscope.reproduce", [literal(name), *keywords(options)])
    return Draft().ending_with("report", expression)

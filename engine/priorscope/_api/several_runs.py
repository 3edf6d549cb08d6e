"""One report on several runs, side by side as the page shows them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from priorscope._api.fitting import dataset_of
from priorscope._api.frames import TableLike
from priorscope._api.reports import Report
from priorscope._api.result import Result
from priorscope._api.run_reports import needs_priors, of_runs, plot_context, report_on
from priorscope._api.studies import Results, named_runs
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, quoted
from priorscope._inference import Snapshot
from priorscope._plots import VIEWS, Fit
from priorscope._settings import (
    FIT_OPTIONS,
    PLOT_OPTIONS,
    PlotSettings,
    by_field_name,
    documenting,
)
from priorscope._studies import graded_colours

type _Runs = Mapping[str, Snapshot]  # by name

_DATA_OPTIONS = {heading: FIT_OPTIONS[heading] for heading in ("Data", "Reading a file")}


def _fits(runs: _Runs, priors: _Runs, plains: _Runs, data: Dataset) -> list[Fit]:
    """One for each name. A name that has only a prior's run is empty after the data."""
    named = {name: runs.get(name) or priors[name] for name in (*runs, *priors)}
    colours = graded_colours([run.model.settings for run in named.values()])
    fits = []
    for place, (name, run) in enumerate(named.items()):
        key = f"run-{place}"
        pin = None if run.model.data.digest == data.digest else key
        settings = run.model.settings if name in runs else None
        empty = Fit(key, name, colours[place], settings, pin=pin)
        if not empty.showing(run).shares_axes(data):
            raise PriorscopeError(
                f"{quoted(name)} has other inputs or targets. Report on it apart."
            )
        prior = empty.showing(priors.get(name))
        plain = empty.showing(plains[name]) if name in plains else None
        fits.append(replace(empty.showing(runs.get(name)), prior=prior, plain=plain))
    return fits


def _runs_alone(before_the_data: Mapping[str, Result]) -> dict[str, Snapshot]:
    if not isinstance(before_the_data, Mapping):
        raise PriorscopeError("before_the_data must be a dict of results, by name.")
    priors = named_runs(before_the_data)
    for name, run in priors.items():
        if run.model.settings.data_weight:
            raise PriorscopeError(
                f"{quoted(name)} in before_the_data has seen the data. Fit it with data_weight=0."
            )
    return priors


@documenting(PLOT_OPTIONS)
def report(
    results: Results,
    *views: str,
    data: TableLike | Result | None = None,
    before_the_data: Mapping[str, Result] | None = None,
    **options: Any,
) -> Report:
    """As `Result.report`, with several runs in each figure. Exported scripts call it.

    Args:
        results: A list of results, or a dict of them by name. All need the same inputs and targets.
        *views: Further views to include, as for `Result.report`.
        data: The data that set the axes, as for `fit` and with its options for data. Or a result,
            for its data. By default, the first result's.
        before_the_data: The results' own models with `data_weight=0`, by name, for the views that
            show a prior. By default they are sampled here.
        **options: Any of those below.
    """
    runs = named_runs(results)
    priors = {} if before_the_data is None else _runs_alone(before_the_data)
    edit = options.pop("edit", None)  # of the page, where it adds a tick for each case
    has_table = not (data is None or isinstance(data, Result))
    given = by_field_name(options, PLOT_OPTIONS | _DATA_OPTIONS if has_table else PLOT_OPTIONS)
    if isinstance(data, Result):
        dataset = data._dataset
    elif data is not None:
        dataset = dataset_of(data, given)
    elif runs:
        dataset = next(iter(runs.values())).model.data
    else:
        raise PriorscopeError("There is nothing to report on. Give at least one result.")
    settings = PlotSettings.picked_from(given | {"edit": edit})
    context = plot_context(dataset, settings, [*runs.values(), *priors.values()])
    with_prior = needs_priors(["fit", *of_runs(views)], settings) and before_the_data is None
    with_plain = any(VIEWS[name].weighs_beliefs for name in of_runs(views))
    plains = {}
    if with_prior or with_plain:
        for name, run in runs.items():
            fit = Result(run)._fit(with_prior, with_plain)
            if fit.prior and fit.prior.snapshot:
                priors[name] = fit.prior.snapshot
            if fit.plain and fit.plain.snapshot:
                plains[name] = fit.plain.snapshot
    return report_on(_fits(runs, priors, plains, dataset), context, views)

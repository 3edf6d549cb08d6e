"""Make the report on some runs, with the script that repeats it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from priorscope._api.reports import Report
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._inference import Snapshot
from priorscope._plots import VIEWS, Fit, PlotContext, report_findings
from priorscope._scripts import report_script
from priorscope._settings import Choice, PlotSettings
from priorscope._storage import DATA_VIEW, rows_in_use


def of_runs(views: Iterable[str]) -> list[str]:
    """Those that draw runs, as all but the Data view do."""
    return [name for name in views if name != DATA_VIEW]


def needs_priors(views: Iterable[str], settings: PlotSettings) -> bool:
    """Whether any of the views shows a run without its data. It refuses an unknown view."""
    names = [Choice("View", VIEWS).checked(name) or "" for name in views]
    return any(VIEWS[name].needs_priors(settings) for name in names)


def plot_context(data: Dataset, settings: PlotSettings, runs: Iterable[Snapshot]) -> PlotContext:
    """It refuses settings that name an input, a prediction or a parameter which does not exist."""
    context = PlotContext(data, settings)
    parameters = [name for run in runs for name in run.model.variables]
    if problems := context.unknown_names([*context.output_labels, *parameters]):
        raise PriorscopeError(next(iter(problems.values())))
    return context


def report_on(fits: Sequence[Fit], context: PlotContext, views: Sequence[str]) -> Report:
    """The main views of these fits, and those that are named."""
    found = report_findings(fits, context, *of_runs(views))
    if DATA_VIEW in views:
        found = replace(found, tables=[*found.tables, rows_in_use(context.data)])
    unused = PlotContext(context.data, context.view)  # which holds no plots, and so pickles
    script = partial(report_script, fits, unused, *views)
    return Report("report", found, _script=script, _source=context.data.settings.source)

"""Some runs as findings: a view's own parts, or a whole report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from priorscope._analysis import scores
from priorscope._plots.chart import Chart
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Findings, Table
from priorscope._plots.fit import Fit
from priorscope._registry import CATALOG, VIEWS
from priorscope._runs import Snapshot, describe

_MAIN_VIEWS = ("fit", "checks", "hyperparameters", "diagnostics")


def view_findings(views: Iterable[str], fits: Sequence[Fit], context: PlotContext) -> Findings:
    """Fits that have nothing to show are left out."""
    fits = [fit for fit in fits if fit.has_curve]
    chosen = [VIEWS[name] for name in dict.fromkeys(views)]
    parts = [each for view in chosen for each in view.make(view.shown(fits, context.view), context)]
    runs = [(fit, fit.snapshot) for fit in fits if fit.snapshot]
    return Findings(
        context.data.title,
        tables=[each for each in parts if isinstance(each, Table)],
        charts=[each for each in parts if isinstance(each, Chart)],
        warnings=[f"{fit.title}: {_trouble(run)}" for fit, run in runs if not run.converged],
    )


def _trouble(run: Snapshot) -> str:
    return f"{describe(run)} {run.disagreement.sentence}" if run.disagreement else describe(run)


def report_findings(fits: Sequence[Fit], context: PlotContext, *more_views: str) -> Findings:
    """With several inputs, a slice along one of them says little, so their effects lead."""
    data = context.data
    leading = ["effects"] if len(data.coding.sources) > 1 or context.view.follow else []
    found = view_findings([*leading, *_MAIN_VIEWS, *more_views], fits, context)
    bundled = CATALOG.get(data.settings.source)
    about = (
        f"{data.task.capitalize()} of {', '.join(data.target)} from "
        f"{', '.join(data.coding.sources)}, on {len(data.train):,} training rows. "
        f"{bundled.about if bundled else ''}"
    )
    notes = [about, *data.notes]
    if data.settings.is_edited:
        left_out, added = len(data.settings.left_out), len(data.settings.added)
        notes.append(f"Rows left out by hand: {left_out}. Points added: {added}.")
    runs = Table("runs", "The runs", pd.DataFrame([_row(fit) for fit in fits if fit.has_curve]))
    return replace(found, notes=notes, tables=[runs, *found.tables])


def _row(fit: Fit) -> dict[str, object]:
    run, sample = fit.snapshot, fit.sample()
    row: dict[str, object] = {"Model": run.model.settings.describe() if run else fit.title}
    for part, score in (scores(*sample) if sample else {}).items():
        row[f"{part} {score.name.lower()}"] = score.value
    if run and run.check:
        row |= {"R-hat": f"{run.check.rhat:.3f}", "ESS": float(round(run.check.ess))}
    return row | ({"Seed": run.sampler.seed, "Converged": run.converged} if run else {})

"""Everything that the live views show, as findings."""

import pandas as pd

from priorscope._analysis.bands import scores
from priorscope._analysis.hyperparameters import hyperparameter_records, hyperparameter_row
from priorscope._plots.chart import Chart, Findings, Table
from priorscope._registry import CATALOG
from priorscope._runs.advice import describe
from priorscope_dashboard._export.chain_charts import (
    diagnostic_chart,
    hyperparameter_charts,
    trace_chart,
)
from priorscope_dashboard._export.curve_charts import (
    curve_chart,
    map_chart,
    prior_chart,
    units_chart,
)
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import PlotContext


def _charts(tab: str, fits: list[Fit], context: PlotContext) -> list[Chart]:
    if tab == "prior":
        return [prior_chart(fits, context)]
    if tab == "units":
        return [units_chart(fits, context)]
    if tab == "hyperparameters":
        return hyperparameter_charts(fits, context)
    if tab == "diagnostics":
        return [diagnostic_chart(fits, context)]
    main = map_chart if context.layout == "map" else curve_chart
    return [main(fits, context), trace_chart(fits, context)]


def fit_findings(fits: list[Fit], context: PlotContext, whole: bool = False) -> Findings:
    """Those of the view in sight, or if `whole` of the main views as well."""
    fits, data = [fit for fit in fits if fit.sample()], context.data
    tabs = ["fit", "hyperparameters", "diagnostics"] * whole + [context.view.tab]
    charts = {
        each.name: each for tab in dict.fromkeys(tabs) for each in _charts(tab, fits, context)
    }
    bundled = CATALOG.get(data.settings.source)
    about = (
        f"{data.task.capitalize()} of {', '.join(data.target)} from "
        f"{', '.join(data.coding.sources)}, on {len(data.train):,} training rows. "
        f"{bundled.about if bundled else ''}"
    )
    edits = len(data.settings.left_out), len(data.settings.added)
    notes = [
        about,
        *data.notes,
        *["Rows left out by hand: {}. Points added: {}.".format(*edits)] * any(edits),
    ]
    runs = [(fit, fit.snapshot) for fit in fits if fit.snapshot]
    warnings = [f"{fit.title}: {describe(run)}" for fit, run in runs if not run.converged]
    table = Table("runs", "The runs", pd.DataFrame([_row(fit) for fit in fits]))
    summaries = [
        {"Model": fit.title} | hyperparameter_row(record)
        for fit, run in (runs if whole else ())
        for record in hyperparameter_records(run, context.view.level / 100)
    ]
    summary = Table("hyperparameter-summary", "Hyperparameters", pd.DataFrame(summaries))
    return Findings(
        data.title,
        "",
        notes,
        [each for each in (table, summary) if whole and len(each.frame)],
        [each.with_time_axes(data.coding) for each in charts.values() if each.plots],
        warnings,
    )


def _row(fit: Fit) -> dict[str, object]:
    run, sample = fit.snapshot, fit.sample()
    row: dict[str, object] = {"Model": run.model.settings.describe() if run else fit.title}
    for part, score in (scores(*sample) if sample else {}).items():
        row[f"{part} {score.name.lower()}"] = score.value
    if run and run.check:
        row |= {"R-hat": f"{run.check.rhat:.3f}", "ESS": float(round(run.check.ess))}
    return row | ({"Seed": run.sampler.seed, "Converged": run.converged} if run else {})

"""Some runs as findings: a view's own parts, or a whole report."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from priorscope._analysis import scores
from priorscope._data import CATALOG
from priorscope._errors import so_many
from priorscope._inference import Snapshot, curve_meaning, describe
from priorscope._plots.chart import Chart
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Findings, Table, with_note
from priorscope._plots.fit import Fit
from priorscope._plots.view import VIEWS, View, posteriors
from priorscope._studies import doubts_about, note_on, titles_among

_MAIN_VIEWS = ("fit", "checks", "hyperparameters", "diagnostics")
_BEFORE = "Before the data."


def view_parts(view: View, fits: Sequence[Fit], context: PlotContext) -> list[Chart | Table]:
    """A view's charts and tables. Each says if any run in it is not reliable."""
    shown = view.shown(fits, context.view)
    drawn = shown if view.wide_parts else posteriors(shown)
    doubts = [(fit.title, _doubts(fit)) for fit in drawn]
    if view.samples_priors:
        doubts += [(f"{fit.title}, before the data", _doubts(fit.before_the_data)) for fit in drawn]
    if view.weighs_beliefs:
        doubts += [
            (f"{fit.title}, without beliefs", _doubts(fit.plain)) for fit in drawn if fit.plain
        ]
    parts = []
    for part in view.make(shown, context):
        note = note_on(doubts)
        if view.is_before_the_data(context.view) and _BEFORE not in part.note:
            note = f"{note} {_BEFORE}"
        parts.append(with_note(part, note))
    return parts


def _doubts(fit: Fit) -> list[str]:
    return doubts_about(fit.snapshot) if fit.snapshot else []


def view_findings(views: Iterable[str], fits: Sequence[Fit], context: PlotContext) -> Findings:
    return _findings(dict.fromkeys(views, context), fits, context.data.title)


def _findings(contexts: Mapping[str, PlotContext], fits: Sequence[Fit], title: str) -> Findings:
    """Of each named view under its own settings. Fits that have nothing to show are left out."""
    parts = []
    for name, context in contexts.items():
        view = VIEWS[name]
        has_priors = view.needs_priors(context.view)
        drawn = [
            fit for fit in fits if fit.has_curve or (has_priors and fit.before_the_data.has_curve)
        ]
        parts += view_parts(view, drawn, context)
    warnings = [
        f"{fit.title}: {_trouble(fit.snapshot)}"
        for fit in fits
        if fit.snapshot and fit.has_curve and _doubts(fit)
    ]
    return Findings(
        title,
        tables=[part for part in parts if isinstance(part, Table)],
        charts=[part for part in parts if isinstance(part, Chart)],
        warnings=warnings,
    )


def _trouble(run: Snapshot) -> str:
    return f"{describe(run)} {run.disagreement.sentence}" if run.disagreement else describe(run)


def report_findings(fits: Sequence[Fit], context: PlotContext, *more_views: str) -> Findings:
    """With several inputs, a slice along one of them says little, so their effects lead.

    Only those of `more_views` that can are shown before the data, or else the Fit view.
    """
    data = context.data
    leading = ["effects"] if len(data.coding.sources) > 1 or context.view.follow else []
    if any(map(VIEWS["coefficients"].suits, fits)):
        leading.insert(0, "coefficients")
    contexts = dict.fromkeys([*leading, *_MAIN_VIEWS, *more_views], context.after_the_data)
    before = [name for name in more_views if VIEWS[name].is_before_the_data(context.view)]
    found = _findings(contexts | dict.fromkeys(before or ["fit"], context), fits, data.title)
    bundled = CATALOG.get(data.settings.source)
    about = (
        f"{data.task.capitalize()} of {', '.join(data.target)} from "
        f"{', '.join(data.coding.table_columns)}, on {so_many(len(data.train), 'training row')}. "
        f"{bundled.about if bundled else ''}"
    )
    meanings = {curve_meaning(fit.snapshot.model) for fit in fits if fit.snapshot}
    notes = [about, *(meanings if len(meanings) == 1 else ()), *data.notes]  # or see the caption
    if data.settings.is_edited:
        left_out = len(data.settings.left_out)
        added = len(data.settings.added)
        notes.append(f"Rows left out by hand: {left_out}. Points added: {added}.")
    shown = [fit for fit in fits if fit.has_curve]
    rows = pd.DataFrame(map(_row, shown, _descriptions(shown)))
    runs = Table("runs", "The runs", rows, note_on((fit.title, _doubts(fit)) for fit in fits))
    return replace(found, notes=notes, tables=[runs, *found.tables])


def _descriptions(fits: Sequence[Fit]) -> list[str]:
    models = [fit.snapshot.model.settings for fit in fits if fit.snapshot]
    return [
        title + model.describe().removeprefix(model.title)
        for model, title in zip(models, titles_among(models), strict=True)
    ]


def _row(fit: Fit, description: str) -> dict[str, object]:
    run = fit.snapshot
    sample = None if run and run.is_provisional else fit.sample()
    row: dict[str, object] = {"Model": description}
    if run and run.model.settings.beliefs:
        row["Beliefs"] = "; ".join(run.model.settings.beliefs)
    for part, score in (scores(*sample) if sample else {}).items():
        row[f"{part} {score.name.lower()}"] = score.value
    if run and run.check:
        row |= {"R-hat": f"{run.check.rhat:.3f}", "ESS": float(round(run.check.ess))}
    if run and fit.is_posterior:
        row["Seed"] = run.sampler.seed
    return row | ({"Converged": run.converged} if run else {})

"""Make the file that a download button asks for."""

import io
import re
import zipfile
from collections.abc import Callable

from priorscope._errors import PriorscopeError
from priorscope._inference import Snapshot
from priorscope._plots import (
    VIEWS,
    Findings,
    PlotContext,
    as_csv,
    figure_files,
    html_report,
    number_files,
    prediction_file,
    prediction_findings,
    report_findings,
    view_findings,
    with_priors,
)
from priorscope._scripts import Script, report_script
from priorscope._settings import BEFORE_AND_AFTER
from priorscope._storage import DATA_VIEW, rows_in_use, run_as_netcdf
from priorscope._studies import doubts_about, note_on
from priorscope_dashboard._session.predicting import Predicting
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.studies import Studies
from priorscope_dashboard._session.view_settings import PREDICT, STUDY_TABS, SWEEP_TABS

KINDS = {
    "svg": "Plots of this view (SVG)",
    "png": "Plots of this view (PNG)",
    "csv": "Numbers of this view (CSV)",
    "report": "Report (HTML)",
    "script": "Script that repeats this view (Python)",
}
RUN = "run "  # then the fit's key
Download = tuple[str, bytes]


def _bundled(name: str, files: dict[str, bytes]) -> Download:
    if not files:
        raise PriorscopeError("This view has no plot to export yet.")
    if len(files) == 1:
        return next(iter(files.items()))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, written in files.items():
            archive.writestr(file, written)
    return f"{name}.zip", content.getvalue()


def _as_seen(context: PlotContext, tab: str) -> PlotContext:
    """With only the runs' own beliefs, and none that is switched off.

    A report has the Fit view whichever is in sight, but priors are sampled only for that one.
    """
    view = VIEWS.get(tab)
    if context.view.layout == BEFORE_AND_AFTER and tab != "fit":
        context = PlotContext(context.data, context.view.with_values({"layout": "columns"}))
    elif not all((context.stated or {}).values()):
        context = PlotContext(context.data, context.view)
    return context if view and view.is_before_the_data(context.view) else context.after_the_data


def _predictions_maker(
    kind: str, state: PageState, predicting: Predicting
) -> Callable[[], Download]:
    fits = state.fits()
    context = state.context
    read = predicting.reader()

    def make() -> Download:
        if isinstance(rows := read(), str):
            raise PriorscopeError(rows)
        if not any(fit.has_curve for fit in fits):
            raise PriorscopeError("There is no run with draws to predict from. Wait for one.")
        if kind == "csv":
            return "predictions.csv", as_csv(prediction_file(fits, rows, context))
        findings = prediction_findings(fits, rows, context)
        note = note_on((fit.title, doubts_about(fit.snapshot)) for fit in fits if fit.snapshot)
        return _bundled("predictions", figure_files(findings.with_note(note), kind))

    return make


def kinds_for(state: PageState, studies: Studies) -> list[str]:
    """Those of `KINDS` that the view in sight can give."""
    tab = state.settings.view.tab
    if tab == DATA_VIEW:
        return ["csv", "script"]
    if tab in STUDY_TABS and tab != "compare":
        return list(KINDS) if studies.current else []
    if not state.fits():
        return []
    return ["svg", "png", "csv"] if tab == PREDICT else list(KINDS)


def _run_file(run: Snapshot, key: str) -> Download:
    stem = re.sub(r"\W+", "-", f"{run.model.data.title[:40]} {key}").strip("-").lower()
    return f"{stem}.nc", run_as_netcdf(run)


def download_maker(
    kind: str, state: PageState, studies: Studies, predicting: Predicting
) -> Callable[[], Download]:
    """Take what is shown now. The function returned does the slow part, on any thread."""
    fits = state.fits()
    tab = state.settings.view.tab
    if tab == PREDICT and kind in ("svg", "png", "csv"):
        return _predictions_maker(kind, state, predicting)
    context = _as_seen(state.context, tab)
    views = [tab] if tab in VIEWS else []
    runs = {
        fit.key: fit.snapshot
        for fit in with_priors(fits)
        if fit.snapshot and fit.snapshot.has_draws
    }
    study = studies.current
    studied = studies.findings

    def in_sight() -> Findings:
        if views:
            return view_findings(views, fits, context)
        if tab == DATA_VIEW:
            return Findings(context.data.title, tables=[rows_in_use(context.data)])
        return studied or Findings("")

    def script() -> Script:
        if study:
            return study.script()
        if tab in STUDY_TABS:
            raise PriorscopeError("This view has nothing to export yet. Start its study first.")
        has_curves = any(fit.has_curve or fit.before_the_data.has_curve for fit in fits)
        if not (has_curves or (tab == DATA_VIEW and kind == "script")):
            raise PriorscopeError("There is no run with draws to export. Choose a prior.")
        return report_script(fits, context, tab)

    def make() -> Download:
        if kind in ("svg", "png", "csv"):
            files = number_files(in_sight()) if kind == "csv" else figure_files(in_sight(), kind)
            return _bundled(f"{tab}-{kind}", files)
        if kind.startswith(RUN):
            if (key := kind.removeprefix(RUN)) not in runs:
                raise PriorscopeError("That run has no draws to export yet.")
            return _run_file(runs[key], key)
        if kind == "script":
            return _bundled("reproduce", script().files())
        code = script().code
        sections = []
        if tab not in (*SWEEP_TABS, "paper"):
            sections.append(report_findings(fits, context, *views))
        if study:
            sections.append(in_sight())
        return "report.html", html_report(sections[0].title, sections, code)

    return make

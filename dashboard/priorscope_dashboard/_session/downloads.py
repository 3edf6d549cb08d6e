"""Make the file that a download button asks for."""

import io
import re
import zipfile
from collections.abc import Callable

from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._plots import (
    Findings,
    PlotContext,
    Table,
    figure_files,
    html_report,
    number_files,
    report_findings,
    view_findings,
)
from priorscope._registry import VIEWS
from priorscope._runs import Snapshot
from priorscope._storage import run_as_netcdf, source_of
from priorscope._studies import runs_script
from priorscope_dashboard._session.own_data import source_code
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.studies import Studies
from priorscope_dashboard._session.view_settings import STUDY_TABS, SWEEP_TABS

KINDS = {
    "svg": "Figures of this view (SVG)",
    "png": "Figures of this view (PNG)",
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
        for file, each in files.items():
            archive.writestr(file, each)
    return f"{name}.zip", content.getvalue()


def _rows_in_use(data: Dataset) -> Findings:
    """The table has no title, so that its file holds the data and nothing else."""
    return Findings(data.title, tables=[Table("data", "", source_of(data, "data")[0].table)])


def _as_seen(context: PlotContext, tab: str) -> PlotContext:
    """The switch for the prior stays on in views that lack it, and means nothing there."""
    if not context.view.before or (tab in VIEWS and VIEWS[tab].is_before_the_data(context.view)):
        return context
    return context.after_the_data


def _run_file(run: Snapshot, key: str) -> Download:
    stem = re.sub(r"\W+", "-", f"{run.model.data.title[:40]} {key}").strip("-").lower()
    return f"{stem}.nc", run_as_netcdf(run)


def download_maker(kind: str, state: PageState, studies: Studies) -> Callable[[], Download]:
    """Take what is shown now. The function returned does the slow part, on any thread."""
    fits, context, tab = state.fits(), state.context, state.settings.view.tab
    runs = {fit.key: fit.snapshot for fit in fits if fit.snapshot and fit.snapshot.has_draws}
    study = studies.current
    studied = studies.findings

    def in_sight() -> Findings:
        if tab in VIEWS:
            return view_findings([tab], fits, context)
        return _rows_in_use(context.data) if tab == "data" else studied or Findings("")

    def script() -> str:
        if study:
            return study.script()
        if tab in STUDY_TABS:
            raise PriorscopeError("This view has nothing to export yet. Start its study first.")
        if not runs:
            raise PriorscopeError("There is no run with draws to export. Tick a prior.")
        return runs_script(list(runs.values()), source_code)

    def make() -> Download:
        if kind in ("svg", "png", "csv"):
            files = number_files(in_sight()) if kind == "csv" else figure_files(in_sight(), kind)
            return _bundled(f"{tab}-{kind}", files)
        if kind.startswith(RUN):
            if (key := kind.removeprefix(RUN)) not in runs:
                raise PriorscopeError("That run has no draws to export yet.")
            return _run_file(runs[key], key)
        code = script()
        if kind == "script":
            return "reproduce.py", code.encode()
        sections = (
            []
            if tab in (*SWEEP_TABS, "paper")
            else [report_findings(fits, _as_seen(context, tab), *{tab} & set(VIEWS))]
        )
        sections += [in_sight()] if study else []
        return "report.html", html_report(sections[0].title, sections, code)

    return make

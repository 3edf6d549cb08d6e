"""Make the file that a download button asks for."""

import io
import re
import zipfile
from collections.abc import Callable

from priorscope._errors import PriorscopeError
from priorscope._plots.chart import Findings
from priorscope._plots.files import figure_files, number_files
from priorscope._plots.html import report
from priorscope_dashboard._export.run_charts import fit_findings
from priorscope_dashboard._export.script import script_for
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.studies import STUDY_TABS, Studies

KINDS = {
    "svg": "Figures of this view (SVG)",
    "png": "Figures of this view (PNG)",
    "csv": "Numbers of this view (CSV)",
    "report": "Report (HTML)",
    "script": "Script that repeats the runs (Python)",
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


def download_maker(kind: str, state: PageState, studies: Studies) -> Callable[[], Download]:
    """Take what is shown now. The function returned does the slow part, on any thread."""
    fits, context, tab = state.fits(), state.context, state.context.view.tab
    runs = {fit.key: fit.snapshot for fit in fits if fit.snapshot and fit.snapshot.has_draws}
    study = studies.current
    studied = [study.findings] if study and study.findings else []
    is_outdated = tab == "sweep" and studies.sweep_is_outdated

    def in_sight() -> Findings:
        if tab in STUDY_TABS:
            return studied[0] if studied else Findings("")
        return fit_findings(fits, context)

    def pack() -> Download:
        if kind in ("svg", "png", "csv"):
            files = number_files(in_sight()) if kind == "csv" else figure_files(in_sight(), kind)
            return _bundled(f"{tab}-{kind}", files)
        if kind == "report" and tab == "paper" and studied:
            return "report.html", report(studied[0].title, studied)
        key = kind.removeprefix(RUN)
        if not runs or (kind.startswith(RUN) and key not in runs):
            raise PriorscopeError("There is no run with draws to export. Tick a prior.")
        if kind.startswith(RUN):
            from priorscope._storage.writing import run_as_netcdf  # xarray is slow to import

            stem = (
                re.sub(r"\W+", "-", f"{runs[key].model.data.title[:40]} {key}").strip("-").lower()
            )
            return f"{stem}.nc", run_as_netcdf(runs[key])
        script = script_for(list(runs.values()))
        if kind == "script":
            return "reproduce.py", script.encode()
        sections = [fit_findings(fits, context, whole=True), *([] if is_outdated else studied)]
        return "report.html", report(context.data.title, sections, script)

    return pack

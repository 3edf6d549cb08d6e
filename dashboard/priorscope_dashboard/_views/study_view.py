"""The Compare, Sweep and Paper views: progress, a verdict, tables and charts."""

from collections.abc import Callable
from functools import partial

import panel as pn

from priorscope._compiled import compile_progress
from priorscope._plots import Findings, posteriors
from priorscope._registry import REPRODUCTIONS
from priorscope_dashboard._browser.live_charts import LiveCharts, picture_of
from priorscope_dashboard._browser.live_html import LiveHtml
from priorscope_dashboard._html import render
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.studies import Studies
from priorscope_dashboard._session.view_settings import ViewSettings
from priorscope_dashboard._views.base import Show, stacked

_NOTHING = Findings("")


class StudyView:
    def __init__(
        self,
        state: PageState,
        studies: Studies,
        controls: pn.viewable.Viewable,
        act: Callable[[str], None],
    ) -> None:
        self._state, self._studies = state, studies
        self._status = LiveHtml(act, sizing_mode="stretch_width", margin=(0, 5))
        self._above, self._below = (
            LiveHtml(sizing_mode="stretch_width", margin=(0, 8)) for _ in range(2)
        )
        self._charts = LiveCharts()
        self._drawn: Findings | None = None
        self.layout = stacked(controls, self._status, self._above, self._charts, self._below)

    def prepare(self) -> Callable[[], Show]:
        study, view = self._studies.current, self._state.settings.view
        candidates = posteriors(self._state.all_fits()) if view.tab == "compare" else []
        status = render(
            "study_status",
            view=view,
            study=study,
            paper=REPRODUCTIONS[view.study],
            candidates=candidates,
            ranked={fit.key for fit in self._studies.finished_fits()} if candidates else (),
            sampling=sum(not fit.is_settled for fit in candidates),  # and they may yet lead
            is_outdated=view.tab == "sweep" and self._studies.sweep_is_outdated,
            is_compiling=compile_progress() is not None,
        )
        found = (study and study.shown) or _NOTHING
        return partial(self._work_out, status, found, view)

    def _work_out(self, status: str, found: Findings, view: ViewSettings) -> Show:
        if found is self._drawn:
            return partial(self._show, status)
        is_paper = view.tab == "paper"
        plots_lead = view.study.startswith("figure") if is_paper else view.tab == "sweep"
        text = partial(render, "study_text", found=found, is_titled=is_paper)
        above = text(has_opening=True, has_details=not plots_lead)
        below = text(has_opening=False, has_details=plots_lead)
        picture = picture_of(found.charts, study=found.title)

        def show() -> None:
            self._drawn, self._above.html, self._below.html = found, above, below
            self._charts.picture = picture
            self._show(status)

        return show

    def _show(self, status: str) -> None:
        self._status.html, self._charts.is_dark = status, self._state.is_dark

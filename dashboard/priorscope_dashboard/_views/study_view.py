"""The Compare, Sweep and Paper views: progress, a verdict, tables and charts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from priorscope._compiled import compile_progress
from priorscope._papers import REPRODUCTIONS
from priorscope._plots import Findings, with_priors
from priorscope_dashboard._browser.picture import Picture, Placed, picture_of
from priorscope_dashboard._html import render
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.studies import Studies
from priorscope_dashboard._session.view_settings import ViewSettings
from priorscope_dashboard._views.base import Shown

_NOTHING = Findings("")


class StudyView:
    def __init__(self, state: PageState, studies: Studies) -> None:
        self._state, self._studies = state, studies
        self._drawn: tuple[object, Picture] | None = None  # what the last picture was of

    def prepare(self, columns: int) -> Callable[[], Shown]:
        study, view = self._studies.current, self._state.settings.view
        candidates = with_priors(self._state.all_fits()) if view.tab == "compare" else []
        status = render(
            "study_status",
            view=view,
            study=study,
            paper=REPRODUCTIONS[view.study],
            candidates=candidates,
            ranked={fit.key for fit in self._studies.finished_fits()} if candidates else (),
            sampling=sum(not fit.is_settled for fit in candidates),  # and they may yet lead
            has_baseline=self._state.has_baseline,
            is_outdated=self._studies.sweep_is_outdated,
            is_compiling=compile_progress() is not None,
        )
        found = (study and study.shown) or _NOTHING
        return lambda: Shown(status, self._picture(found, view, min(columns, 3)))

    def _picture(self, found: Findings, view: ViewSettings, columns: int) -> Picture:
        if self._drawn and self._drawn[0] == (found, columns):
            return self._drawn[1]
        is_paper = view.tab == "paper"
        plots_lead = view.study.startswith("figure") if is_paper else view.tab != "compare"
        text = partial(render, "study_text", found=found, is_titled=is_paper)
        parts = [Placed("findings", text(has_opening=True, has_details=not plots_lead))]
        for chart in found.charts:
            heading = "" if chart.title == found.title else chart.title
            narrowed = replace(chart, columns=min(chart.columns, columns))
            parts.append(Placed(chart.name, narrowed, heading=heading, has_caption=True))
        parts.append(Placed("details", text(has_opening=False, has_details=plots_lead)))
        self._drawn = (found, columns), picture_of(parts)
        return self._drawn[1]

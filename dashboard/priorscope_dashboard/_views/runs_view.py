"""Any view of the registry: the runs' cards, then its charts, with its guide and controls."""

from collections.abc import Callable
from functools import partial

import panel as pn

from priorscope._plots import Fit, PlotContext
from priorscope._registry import VIEWS
from priorscope_dashboard._browser.live_charts import Click, LiveCharts, picture_of
from priorscope_dashboard._browser.live_html import LiveHtml
from priorscope_dashboard._html import render
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._views.base import Show, stacked
from priorscope_dashboard._views.cards import confusion_tables, prior_cards, run_cards


def _share_of_row(columns: int) -> dict[str, str]:
    return {"flex": f"{columns} 1 0", "min-width": "0"}


class RunsView:
    def __init__(
        self,
        name: str,
        state: PageState,
        controls: pn.viewable.Viewable,
        act: Callable[[str], None],
        on_click: Click,
    ) -> None:
        self._view, self._state = VIEWS[name], state
        self._is_main = "edit" in self._view.settings
        self._cards, self._lower_cards = (
            LiveHtml(act, sizing_mode="stretch_width", margin=0) for _ in range(2)
        )
        self._tables = LiveHtml(sizing_mode="stretch_width", margin=(8, 0, 0, 0))
        self._wide, self._narrow = LiveCharts(on_click if self._is_main else None), LiveCharts()
        guide = LiveHtml(
            html=render("guide", guide=self._view.guide),
            sizing_mode="stretch_width",
            margin=(8, 14),
        )
        # The guide takes the place of the maximum-likelihood fit, which has no chains.
        beside = pn.Row(
            stacked(controls, guide, styles=_share_of_row(1)),
            self._narrow,
            sizing_mode="stretch_width",
            margin=0,
        )
        self.layout = stacked(self._cards, self._wide, self._lower_cards, beside, self._tables)

    def prepare(self) -> Callable[[], Show]:
        return partial(self._work_out, self._state.fits(), self._state.context)

    def _work_out(self, fits: list[Fit], context: PlotContext) -> Show:
        view = self._view
        parts = view.make(fits, context)
        wide, narrow = picture_of(parts[: view.wide_parts]), picture_of(parts[view.wide_parts :])
        cards = (prior_cards if view.shows_priors else run_cards)(fits, context)
        tables = confusion_tables(fits, context) if self._is_main else ""
        # Above overlaid plots, whose columns are classes, the cards would read as their headings.
        are_lower = self._is_main and context.layout == "overlay"

        def show() -> None:
            self._cards.html, self._lower_cards.html = ("", cards) if are_lower else (cards, "")
            self._tables.html = tables
            self._wide.param.update(picture=wide, is_dark=self._state.is_dark)
            share = _share_of_row(max(len(fits) - 1, 1))
            self._narrow.param.update(picture=narrow, is_dark=self._state.is_dark, styles=share)

        return show

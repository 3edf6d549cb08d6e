"""Assemble one tab: its store, its controls and its views."""

import logging
from html import escape
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly
from tornado.websocket import WebSocketClosedError

from priorscope._runs.pool import shared_pool
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._controls.binder import Binder
from priorscope_dashboard._controls.sidebar import sidebar
from priorscope_dashboard._controls.toolbars import position_slider, trace_controls, view_toolbar
from priorscope_dashboard._controls.transport import Transport
from priorscope_dashboard._frames import FrameLoop
from priorscope_dashboard._state.settings import PageSettings
from priorscope_dashboard._state.store import Store
from priorscope_dashboard._views.fit_view import FitView
from priorscope_dashboard._views.hyperparameters import HyperparameterView
from priorscope_dashboard._views.per_fit import View
from priorscope_dashboard._views.prior_view import PriorView
from priorscope_dashboard._views.scoreboard import Scoreboard
from priorscope_dashboard._views.units import UnitsView

_SHARED_THEME: dict[str, Any] = {
    "typography": {"fontSize": 13, "button": {"textTransform": "none", "fontSize": "0.875rem"}},
    "shape": {"borderRadius": 5},
}
_THEME = {
    "light": {"palette": {"primary": {"main": "#27405E"}}, **_SHARED_THEME},
    "dark": {"palette": {"primary": {"main": "#9CC0EC"}}, **_SHARED_THEME},
}
_COMPACT_HEADER = {
    "& .MuiToolbar-root": {"minHeight": "54px"},
    "& .MuiAppBar-root": {"backgroundColor": "#27405E", "color": "white", "boxShadow": "none"},
}


class Dashboard:
    def __init__(self, settings: PageSettings) -> None:
        self.store = Store(settings)
        self.frames = FrameLoop(self.store, self._draw)
        self._binder = binder = Binder(self.store)
        self._transport = Transport(binder)
        self._scoreboard = Scoreboard()
        self._views: dict[str, View] = {}
        self._slot = pn.Column(sizing_mode="stretch_width", margin=0)
        main = pn.Column(
            view_toolbar(binder),
            binder.show(Markup(sizing_mode="stretch_width", margin=(0, 5)), html=self._notice),
            self._scoreboard.cards,
            self._slot,
            self._scoreboard.tables,
            self.frames.link,
            sizing_mode="stretch_width",
            styles={"min-width": "720px"},
            margin=(2, 6),
        )
        # Plots come with the first frame, or each widget would lay them out again as it appears.
        self._scoreboard.refresh(self.store.fits(), self.store.scene)
        self.page = pmui.Page(
            title="Priorscope",
            header=[self._transport.layout],
            sidebar=sidebar(binder),
            sidebar_width=280,
            main=[main],
            busy_indicator=None,
            site_url="",
            theme_config=_THEME,
            sx=_COMPACT_HEADER,
        )
        # Left alone, `busy` follows a process-wide flag, and every click would walk every page.
        with edit_readonly(self.page):
            self.page.busy = False

    def _notice(self) -> str:
        notice = escape(self.store.notice)
        return f'<p class="notice" role="alert">{notice}</p>' if notice else ""

    def _view(self, tab: str) -> View:
        if tab not in self._views:
            self._views[tab] = self._new_view(tab)
        return self._views[tab]

    def _new_view(self, tab: str) -> View:
        binder = self._binder
        if tab == "fit":
            return FitView(trace_controls(binder), self._scoreboard.cards)
        if tab == "prior":
            return PriorView(position_slider(binder))
        if tab == "units":
            return UnitsView()
        if tab == "hyperparameters":
            return HyperparameterView()
        # HoloViews takes a second to import, which the opening view should not wait for.
        from priorscope_dashboard._views.diagnostics import DiagnosticsView

        return DiagnosticsView(trace_controls(binder))

    def _draw(self) -> bool:
        fits, scene = self.store.fits(), self.store.scene
        view = self._view(scene.view.tab)
        changes = [self._scoreboard.refresh(fits, scene), view.refresh(fits, scene)]
        if self._slot.objects != [view.layout]:
            self._slot.objects = [view.layout]
        tab = scene.view.tab
        self._scoreboard.cards.visible = tab != "prior" and (tab, scene.layout) != (
            "fit",
            "overlay",
        )
        self._scoreboard.tables.visible = tab == "fit"
        self._transport.refresh()
        return any(changes)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Closing a tab while a frame is on its way is normal, and needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def create_page() -> pmui.Page:
    logging.getLogger("asyncio").addFilter(_is_worth_logging)
    shared_pool().give_way()
    dashboard = Dashboard(PageSettings())
    if pn.state.curdoc is not None:
        dashboard.frames.attach(pn.state.curdoc)
    return dashboard.page

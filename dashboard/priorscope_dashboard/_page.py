"""Assemble one tab: its store, its controls and its views."""

from html import escape
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from priorscope._runs.pool import shared_pool
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._controls.binder import Binder
from priorscope_dashboard._controls.sidebar import sidebar
from priorscope_dashboard._controls.toolbars import trace_controls, view_toolbar
from priorscope_dashboard._controls.transport import Transport
from priorscope_dashboard._frames import FrameLoop
from priorscope_dashboard._state.settings import PageSettings
from priorscope_dashboard._state.store import Store
from priorscope_dashboard._views.fit_view import FitView
from priorscope_dashboard._views.per_fit import View
from priorscope_dashboard._views.scoreboard import Scoreboard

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
        return f'<p class="notice" role="alert">{notice} Nothing was changed.</p>' if notice else ""

    def _view(self, tab: str) -> View:
        if tab not in self._views:
            controls = trace_controls(self._binder)
            if tab == "fit":
                self._views[tab] = FitView(controls, self._scoreboard.cards)
            else:
                # HoloViews takes a second to import, which the opening view should not wait for.
                from priorscope_dashboard._views.diagnostics import DiagnosticsView

                self._views[tab] = DiagnosticsView(controls)
        return self._views[tab]

    def _draw(self) -> bool:
        fits, scene = self.store.fits(), self.store.scene
        view = self._view(scene.view.tab)
        changes = [self._scoreboard.refresh(fits, scene), view.refresh(fits, scene)]
        if self._slot.objects != [view.layout]:
            self._slot.objects = [view.layout]
        self._scoreboard.cards.visible = (scene.view.tab, scene.layout) != ("fit", "overlay")
        self._transport.refresh()
        return any(changes)


def create_page() -> pmui.Page:
    shared_pool().give_way()
    dashboard = Dashboard(PageSettings())
    if pn.state.curdoc is not None:
        dashboard.frames.attach(pn.state.curdoc)
    return dashboard.page

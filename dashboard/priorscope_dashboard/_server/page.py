"""Assemble one tab: its state, its controls and its views."""

import logging
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly
from tornado.websocket import WebSocketClosedError

from priorscope._errors import listing
from priorscope._runs.scheduler import shared_scheduler
from priorscope_dashboard._browser.markup import Markup
from priorscope_dashboard._browser.outputs import BrowserOutputs
from priorscope_dashboard._browser.storage import BrowserStorage
from priorscope_dashboard._controls.binder import Binder
from priorscope_dashboard._controls.menus import header_menus
from priorscope_dashboard._controls.sidebar import sidebar
from priorscope_dashboard._controls.studies import study_controls
from priorscope_dashboard._controls.toolbars import position_slider, trace_controls, view_toolbar
from priorscope_dashboard._controls.transport import Transport
from priorscope_dashboard._server.bokeh_defaults import remember_defaults
from priorscope_dashboard._server.frames import FrameLoop
from priorscope_dashboard._server.module_watch import stop_watching_modules
from priorscope_dashboard._server.sessions import ignore_named_sessions, was_named
from priorscope_dashboard._server.style_sheets import keep_style_sheets_local
from priorscope_dashboard._session.link import (
    MOST_CHARACTERS,
    for_address_bar,
    from_query,
    to_query,
)
from priorscope_dashboard._session.own_data import OwnData, own_file_name
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.studies import STUDY_TABS
from priorscope_dashboard._views.banners import (
    awaiting_strip,
    edit_strip,
    lesson_strip,
    notice,
    recovery_strip,
)
from priorscope_dashboard._views.data_view import DataView
from priorscope_dashboard._views.fit_view import FitView
from priorscope_dashboard._views.hyperparameters import HyperparameterView
from priorscope_dashboard._views.per_fit import View
from priorscope_dashboard._views.prior_view import PriorView
from priorscope_dashboard._views.scoreboard import Scoreboard
from priorscope_dashboard._views.study_view import StudyView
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
    def __init__(
        self, settings: PageSettings, problems: Sequence[str] = (), own: OwnData | None = None
    ) -> None:
        self.state = state = PageState(settings, problems, own)
        self._session = Session(state)
        self.frames = FrameLoop(self._session, self._draw)
        self._binder = binder = Binder(state)
        self._outputs = BrowserOutputs(width=0, height=0, margin=0)
        self._storage = BrowserStorage(self._session, width=0, height=0, margin=0)
        self.frames.link.param.watch(lambda _: self._storage.ask_for_entries(), "connected")
        self._transport = Transport(binder)
        self._scoreboard = Scoreboard(self._act)
        self._banners = Markup(self._act, sizing_mode="stretch_width", margin=(0, 5))
        self._views: dict[str, View] = {}
        self._slot = pn.Column(sizing_mode="stretch_width", margin=0)
        binder.after_change(self._show_banners)
        binder.after_change(self._storage.flush)
        main = pn.Column(
            view_toolbar(binder),
            self._banners,
            self._scoreboard.cards,
            self._slot,
            self._scoreboard.tables,
            self.frames.link,
            self.frames.connection,
            self._storage,
            binder.show(self._outputs, query=self._query),
            sizing_mode="stretch_width",
            styles={"min-width": "720px"},
            margin=(2, 6),
        )
        # Plots come with the first frame, or each widget would lay them out again as it appears.
        self._scoreboard.refresh(self.state.fits(), self.state.context)
        self.page = pmui.Page(
            title="Priorscope",
            header=[
                pn.Row(
                    header_menus(binder, self._act),
                    pn.layout.HSpacer(),
                    self._transport.layout,
                    sizing_mode="stretch_width",
                )
            ],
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
        self._follow_theme()
        self.page.param.watch(lambda _: self._follow_theme(), "dark_theme")
        self._has_controls = True
        binder.after_change(self._fold_empty_sidebar)

    def _follow_theme(self) -> None:
        self.state.is_dark = bool(self.page.dark_theme)
        self.frames.hurry()

    def _fold_empty_sidebar(self) -> None:
        view = self.state.settings.view
        has_controls = not view.presenting or bool(set(view.presented) - {"views", "transport"})
        if has_controls != self._has_controls:
            self._has_controls = self.page.sidebar_open = has_controls

    def _query(self) -> str:
        return to_query(for_address_bar(self.state.wanted))

    def _act(self, action: str) -> None:
        if action != "link":
            self._session.act(action)
        elif len(to_query(self.state.wanted)) > MOST_CHARACTERS:
            self.state.tell("The link would be too long. Unpin runs, or restore edited points.")
        else:
            self._outputs.copy_link()
            names = map(own_file_name, self.state.wanted.sources)
            files = listing(sorted(filter(None, names)))
            needs = f" Whoever follows it must upload {files}." * bool(files)
            self.state.tell(f"The link is copied, and is also in the address bar.{needs}", True)

    def _show_banners(self) -> None:
        state, session = self.state, self._session
        strips = (
            notice(state),
            awaiting_strip(state),
            recovery_strip(state, session.recovery),
            lesson_strip(state, session.player),
            edit_strip(state, session.editor),
        )
        self._banners.html = "".join(strips)

    def _view(self, tab: str) -> View:
        if tab not in self._views:
            self._views[tab] = self._new_view(tab)
        return self._views[tab]

    def _new_view(self, tab: str) -> View:
        binder = self._binder
        if tab == "fit":
            return FitView(
                trace_controls(binder), self._scoreboard.cards, self._session.editor.click
            )
        if tab == "prior":
            return PriorView(position_slider(binder))
        if tab == "units":
            return UnitsView()
        if tab in STUDY_TABS:
            return StudyView(
                self.state, self._session.studies, study_controls(binder, tab), self._act
            )
        if tab == "data":
            return DataView(self.state, self._session.uploads, self._act)
        if tab == "hyperparameters":
            return HyperparameterView()
        # HoloViews takes a second to import, which the opening view should not wait for.
        from priorscope_dashboard._views.diagnostics import DiagnosticsView

        return DiagnosticsView(trace_controls(binder))

    def _draw(self) -> bool:
        if download := self._session.poll():
            self._outputs.download(*download)
        self._show_banners()
        self._storage.flush()
        fits, context = self.state.fits(), self.state.context
        view = self._view(context.view.tab)
        changes = [self._scoreboard.refresh(fits, context), view.refresh(fits, context)]
        if self._slot.objects != [view.layout]:
            self._slot.objects = [view.layout]
        tab = context.view.tab
        has_own_headings = tab in ("prior", "data", *STUDY_TABS)
        is_overlaid = (tab, context.layout) == ("fit", "overlay")
        self._scoreboard.cards.visible = not (has_own_headings or is_overlaid)
        self._scoreboard.tables.visible = tab == "fit"
        self._transport.refresh()
        return any(changes)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Closing a tab while a frame is on its way is normal, and needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _requested_query() -> str:
    """As it was sent if possible, since parsing loses a second question mark's meaning."""
    request = getattr(getattr(pn.state.curdoc, "session_context", None), "request", None)
    if uri := getattr(request, "uri", None):
        return str(uri).partition("?")[2]
    arguments = pn.state.session_args or {}
    return urlencode({name: values[-1] for name, values in arguments.items() if values})


def create_page(usual: PageSettings | None = None, own: OwnData | None = None) -> pmui.Page:
    """A tab as its link describes it, or if that has no version, with the `usual` settings."""
    logging.getLogger("asyncio").addFilter(_is_worth_logging)
    shared_scheduler().give_way()
    remember_defaults()
    stop_watching_modules()
    keep_style_sheets_local()
    ignore_named_sessions()
    context = getattr(pn.state.curdoc, "session_context", None)
    if context and was_named(_requested_query(), context.id):
        return pmui.Page(title="Priorscope", main=["Remove the bokeh- fields from the address."])
    settings, problems = from_query(_requested_query())
    if usual and "v" not in (pn.state.session_args or {}):
        settings = usual
    dashboard = Dashboard(settings, problems, own)
    if pn.state.curdoc is not None:
        dashboard.frames.attach(pn.state.curdoc)
    return dashboard.page

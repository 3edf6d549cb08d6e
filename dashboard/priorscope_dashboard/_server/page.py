"""Assemble one tab: its state, its controls and its views."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly
from tornado.websocket import WebSocketClosedError

from priorscope._errors import listing
from priorscope._registry import VIEWS
from priorscope._runs import shared_scheduler
from priorscope_dashboard._browser.live_html import LiveHtml
from priorscope_dashboard._browser.outputs import BrowserOutputs
from priorscope_dashboard._browser.storage import BrowserStorage
from priorscope_dashboard._controls.binder import Binder
from priorscope_dashboard._controls.menus import header_menus
from priorscope_dashboard._controls.sidebar import sidebar
from priorscope_dashboard._controls.studies import study_controls
from priorscope_dashboard._controls.toolbars import view_controls, view_toolbar
from priorscope_dashboard._controls.transport import Transport
from priorscope_dashboard._server.frames import FrameLoop
from priorscope_dashboard._server.patches import patch_panel, was_named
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
from priorscope_dashboard._session.view_settings import STUDY_TABS
from priorscope_dashboard._views.banners import banners
from priorscope_dashboard._views.base import PageView, Show, stacked
from priorscope_dashboard._views.data_view import DataView
from priorscope_dashboard._views.runs_view import RunsView
from priorscope_dashboard._views.study_view import StudyView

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
        self.frames = FrameLoop(self._session, self._poll, self._prepare)
        self._binder = binder = Binder(state)
        self._outputs = BrowserOutputs(width=0, height=0, margin=0)
        self._storage = BrowserStorage(self._session, width=0, height=0, margin=0)
        self.frames.link.param.watch(lambda _: self._storage.ask_for_entries(), "connected")
        self._transport = Transport(binder)
        self._banners = LiveHtml(self._act, sizing_mode="stretch_width", margin=(0, 5))
        self._views: dict[str, PageView] = {}
        self._slot = stacked()
        binder.after_change(self._show_banners)
        binder.after_change(self._storage.flush)
        main = stacked(
            view_toolbar(binder),
            self._banners,
            self._slot,
            self.frames.link,
            self.frames.connection,
            self._storage,
            binder.show(self._outputs, query=self._query),
            styles={"min-width": "720px"},
            margin=(2, 6),
        )
        self._view_in_sight().prepare()()()  # there are no draws yet, so this is quick
        self._slot.objects = [self._view_in_sight().layout]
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
            needs = f" Whoever follows it must upload {files}." if files else ""
            self.state.tell(f"The link is copied, and is also in the address bar.{needs}", True)

    def _show_banners(self) -> None:
        view = self._views.get(self.state.settings.view.tab)
        is_behind = view is None or self._slot.objects != [view.layout]
        seconds_drawing = self.frames.drawing.seconds_pending if is_behind else 0.0
        self._banners.html = banners(self._session, seconds_drawing)

    def _view_in_sight(self) -> PageView:
        state, session, tab = self.state, self._session, self.state.settings.view.tab
        if tab in self._views:
            pass
        elif tab in VIEWS:
            controls = view_controls(self._binder, VIEWS[tab])
            self._views[tab] = RunsView(tab, state, controls, self._act, session.editor.click)
        elif tab in STUDY_TABS:
            self._views[tab] = StudyView(
                state, session.studies, study_controls(self._binder, tab), self._act
            )
        else:
            self._views[tab] = DataView(state, session.uploads, self._act)
        return self._views[tab]

    def _poll(self) -> None:
        if download := self._session.poll():
            self._outputs.download(*download)
        self._show_banners()
        self._storage.flush()

    def _prepare(self) -> Callable[[], Show]:
        view = self._view_in_sight()
        work_out, label = view.prepare(), self._transport.offer

        def show(fill: Show) -> None:
            fill()
            if self._slot.objects != [view.layout]:
                self._slot.objects = [view.layout]
            self._show_banners()
            if label == self._transport.offer:  # or the button would be ahead of the picture
                self._transport.refresh()

        return lambda: partial(show, work_out())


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
    patch_panel()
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

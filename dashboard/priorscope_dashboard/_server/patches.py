"""Every change that Priorscope makes to another library.

Bokeh itself is patched only in a process that does nothing but serve the page. A notebook's own
Bokeh stays as it is, and there only the page's own server is guarded.
"""

import contextlib
import functools
from typing import Any
from urllib.parse import parse_qs

import bokeh
import panel as pn
import panel.io.handlers
import panel.io.resources
import panel.reactive
from bokeh.server.views.session_handler import SessionHandler
from bokeh.util.token import get_session_id
from tornado.web import HTTPError, StaticFileHandler

from priorscope._errors import PriorscopeError
from priorscope_dashboard._server.static_files import CompressedScripts

# With either of these, a link leads into a tab that its maker can watch, uploads and all.
_SESSION_FIELD, _TOKEN_FIELD = "bokeh-session-id", "bokeh-token"
_SESSION_HEADER = "Bokeh-Session-Id"
_TESTED_BOKEH = "3.10."


@functools.cache
def patch_bokeh() -> None:
    _ignore_named_sessions(SessionHandler)


def guard_server(server: Any) -> None:
    """Keep this server's tabs apart, through handlers of its own."""
    rules = [
        rule
        for rule in server._tornado.wildcard_router.rules
        if isinstance(rule.target, type) and issubclass(rule.target, SessionHandler)
    ]
    if not rules:
        raise PriorscopeError(
            "Priorscope cannot keep visitors' tabs apart on this Panel. Install it again."
        )
    for rule in rules:
        rule.target = type(rule.target.__name__, (rule.target,), {})
        _ignore_named_sessions(rule.target)


def compress_scripts(server: Any) -> None:
    for rule in server._tornado.wildcard_router.rules:
        if isinstance(rule.target, type) and issubclass(rule.target, StaticFileHandler):
            rule.target = type(rule.target.__name__, (CompressedScripts, rule.target), {})


@functools.cache
def patch_panel() -> None:
    """Neither change reaches what a notebook itself displays."""
    # Panel looks up each new module a moment after listing them, and fails the request if a
    # background thread is just then finishing that import. Only reloading needs the list.
    if not pn.config.autoreload:
        panel.io.handlers.record_modules = lambda *_, **__: contextlib.nullcontext()
    # A tab's components share their style sheets. When Panel updates one that is not attached
    # just then, it cannot tell where the tab is served from, and points them all at its CDN.
    point_at = panel.io.resources.patch_stylesheet

    def point_at_server(sheet: Any, address: str) -> None:
        if getattr(pn.state.curdoc, "session_context", None):
            address = panel.io.resources.get_dist_path()
        point_at(sheet, address)

    for module in panel.io.resources, panel.reactive:
        module.patch_stylesheet = point_at_server


def _ignore_named_sessions(handler: Any) -> None:
    """This protects visitors, so the page is not served if it cannot be relied on."""
    if not (bokeh.__version__.startswith(_TESTED_BOKEH) and hasattr(handler, "get_session")):
        raise PriorscopeError(
            f"Priorscope keeps visitors' tabs apart only on Bokeh {_TESTED_BOKEH}x, and this is "
            f"{bokeh.__version__}. Install Priorscope again, which brings the right one."
        )
    get_named_session = handler.get_session

    async def get_session(self: Any) -> Any:
        named = _take_names(self.request)
        pending = get_named_session(self)
        session = pending and await pending  # there is none if the visitor must log in first
        if session and session.id in named:
            raise HTTPError(403, "A request joined a session that it named")
        return session

    handler.get_session = get_session


def _take_names(request: Any) -> list[str]:
    """Remove whatever names a session from the request, and return the names."""
    ids, tokens = (
        [value.decode(errors="replace") for value in request.arguments.pop(field, ())]
        for field in (_SESSION_FIELD, _TOKEN_FIELD)
    )
    ids.append(request.headers.pop(_SESSION_HEADER, ""))
    for token in tokens:
        with contextlib.suppress(Exception):  # a made-up token fails in many ways
            ids.append(get_session_id(token))
    return ids


def was_named(query: str, session_id: str) -> bool:
    """Under `panel serve`, the very first request comes before `patch_bokeh` can."""
    fields = parse_qs(query)
    return session_id in fields.get(_SESSION_FIELD, ()) or _TOKEN_FIELD in fields

"""Answer a request for the page with a new tab."""

import importlib
import logging
import threading
from collections.abc import Callable
from traceback import extract_tb
from types import ModuleType
from typing import Any

import panel as pn
from tornado.websocket import WebSocketClosedError

from priorscope_dashboard._browser.link import PageLink, use_own_template
from priorscope_dashboard._server.patches import patch_panel, was_named

_importing = threading.Lock()


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Closing a tab while a frame or a message is on its way is normal, and needs no traceback."""
    if not record.exc_info:
        return True
    _, error, trace = record.exc_info
    # Bokeh asserts that a connection still has its session, on each message and on closing.
    is_late_message = isinstance(error, AssertionError) and extract_tb(trace)[-1].name == "session"
    return not (is_late_message or isinstance(error, WebSocketClosedError))


def _requested_query(context: Any) -> str:
    """The query of the request that began a session, which may be the socket's."""
    return str(getattr(context.request, "uri", "")).partition("?")[2]


def engine_side() -> ModuleType:
    """The engine takes seconds to import, in which a browser can already load the page."""
    with _importing:
        return importlib.import_module("priorscope_dashboard._server.opening")


def create_page(
    usual: Any = None, own: Any = None, on_open: Callable[[Any], None] = lambda tab: None
) -> pn.viewable.Viewable:
    """`usual` and `own` are a notebook's settings and data, as `open_tab` takes them."""
    for name in "asyncio", "bokeh.server.protocol_handler", "tornado.application":
        logging.getLogger(name).addFilter(_is_worth_logging)
    patch_panel()
    document = pn.state.curdoc
    context = getattr(document, "session_context", None)
    if context and was_named(_requested_query(context), context.id):
        return pn.pane.Str("Remove the bokeh- fields from the address.")
    use_own_template(document)

    def open_tab(link: PageLink, query: str) -> Any:
        tab = engine_side().open_tab(link, document, query, usual, own)
        on_open(tab)
        return tab.receive

    return PageLink(open_tab)

"""Keep every tab to itself."""

import contextlib
import functools
from typing import Any
from urllib.parse import parse_qs

import bokeh
from bokeh.server.views.session_handler import SessionHandler
from bokeh.util.token import get_session_id
from tornado.web import HTTPError

from priorscope._errors import PriorscopeError

# With either of these, a link leads into a tab that its maker can watch, uploads and all.
_SESSION_FIELD, _TOKEN_FIELD = "bokeh-session-id", "bokeh-token"
_SESSION_HEADER = "Bokeh-Session-Id"
_TESTED_BOKEH = "3.9."


@functools.cache
def ignore_named_sessions() -> None:
    """This protects visitors, so the page is not served if it cannot be relied on."""
    if not (bokeh.__version__.startswith(_TESTED_BOKEH) and hasattr(SessionHandler, "get_session")):
        raise PriorscopeError(
            f"Priorscope keeps visitors' tabs apart only on Bokeh {_TESTED_BOKEH}x, and this is "
            f"{bokeh.__version__}. Install Priorscope again, which brings the right one."
        )
    get_named_session = SessionHandler.get_session

    async def get_session(self: Any) -> Any:
        named = _take_names(self.request)
        pending = get_named_session(self)
        session = pending and await pending  # there is none if the visitor must log in first
        if session and session.id in named:
            raise HTTPError(403, "A request joined a session that it named")
        return session

    SessionHandler.get_session = get_session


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
    """Under `panel serve`, the very first request comes before `ignore_named_sessions` can."""
    fields = parse_qs(query)
    return session_id in fields.get(_SESSION_FIELD, ()) or _TOKEN_FIELD in fields

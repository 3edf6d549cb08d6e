"""Keep every tab to itself."""

import functools
from typing import Any
from urllib.parse import parse_qs

from bokeh.server.views.session_handler import SessionHandler

# With either of these, a link leads into a tab that its maker can watch, uploads and all.
_JOINING = ("bokeh-session-id", "bokeh-token")


@functools.cache
def ignore_named_sessions() -> None:
    read = SessionHandler.get_argument

    def get_argument(self: Any, name: str, *arguments: Any, **options: Any) -> Any:
        return None if name in _JOINING else read(self, name, *arguments, **options)

    SessionHandler.get_argument = get_argument


def was_named(query: str, session_id: str) -> bool:
    """Under `panel serve`, the very first request comes before `ignore_named_sessions` can."""
    fields = parse_qs(query)
    return session_id in fields.get(_JOINING[0], ()) or _JOINING[1] in fields

"""The page's one Panel component, which carries messages to and from the page's own script.

A Bokeh model for each control, axis and glyph is what makes a page slow. So the controls are the
browser's own, sent as HTML, and the script builds Bokeh's plots from each chart's numbers.
"""

import functools
import json
import re
from collections.abc import Callable, Iterable
from contextvars import Context
from functools import partial
from pathlib import Path
from typing import Any

from bokeh.document import Document
from panel.custom import JSComponent

from priorscope_dashboard._html import template

# Each needs only those before it, as the page loads.
_SCRIPTS = (
    *("dom", "morph", "chart_text", "chart_zooms", "chart_ticks", "chart_layout", "chart_layers"),
    *("edits", "chart_motion", "chart_beliefs", "chart_pointer", "chart_view", "charts", "menus"),
    *("files", "keys", "dock", "address", "stores", "storage", "connection", "page"),
)
_STYLE_SHEETS = ("frame", "controls", "views", "screens")
# The modules go into the page as one script, since `panel serve` would serve no file of ours.
_MODULE_SYNTAX = re.compile(r'^import [^"]+"\./\w+\.js"\n|^export ', re.MULTILINE)
_INDENTS_AND_COMMENTS = re.compile(r"^ *(//.*\n|/\*.*\*/\n)?", re.MULTILINE)
Receiver = Callable[[dict[str, Any]], None]
_PART_BYTES = 2**20
_UNUSED_SCRIPT = re.compile(r"<script[^>]*bokeh-gl[^>]*></script>")


def _joined(names: Iterable[str], suffix: str) -> str:
    texts = (Path(__file__).with_name(name + suffix).read_text("utf-8") for name in names)
    return _INDENTS_AND_COMMENTS.sub("", "\n".join(texts))


@functools.cache
def style_sheet() -> str:
    return _joined(_STYLE_SHEETS, ".css")


@functools.cache
def _script() -> str:
    return "\n".join(['"use strict"; {', _MODULE_SYNTAX.sub("", _joined(_SCRIPTS, ".js")), "}"])


def use_own_template(document: Document) -> None:
    document.template = template("document")
    without_unused = partial(_UNUSED_SCRIPT.sub, "")
    document.template_variables.update(
        style=style_sheet(), script=_script(), without_unused=without_unused
    )


class PageLink(JSComponent):
    _esm = "export const render = ({ model }) => connectPriorscope(model)"

    def __init__(self, open_tab: Callable[["PageLink", str], Receiver]) -> None:
        """The tab is opened by the browser's first message, so a mere request costs little.

        That message holds the query of the page's address. The request cannot be relied on for it:
        if the page loads slowly, its session expires, and the socket's request begins a new one.
        """
        super().__init__(width=0, height=0, margin=0)
        self._open_tab = open_tab
        self._receive: Receiver | None = None

    def _server_event(self, document: Document, event: Any) -> None:
        """Bokeh calls this on a worker thread, and a tab's state belongs to the event loop.

        Panel's own way there keeps a busy indicator, at a millisecond a message.
        """
        loop = document.session_context.server_context.application_context.io_loop
        # The fresh context keeps Panel from taking the document for locked.
        loop.asyncio_loop.call_soon_threadsafe(self._handle_msg, event.data, context=Context())

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if self._receive is None:
            self._receive = self._open_tab(self, str(message.get("query", "")))
        self._receive(message)

    def send(self, message: dict[str, Any], content: bytes = b"", picture: str = "") -> None:
        """As text, since Bokeh takes long to look through a nested value."""
        # Even empty bytes would cost two more writes to the socket.
        self._send_msg({"text": json.dumps(message), "picture": picture, "content": content or []})

    def download(self, name: str, content: bytes) -> None:
        starts = range(0, max(len(content), 1), _PART_BYTES)
        for start in starts:
            about = {"name": name, "is_last": start == starts[-1]}
            self.send({"download": about}, content[start : start + _PART_BYTES])

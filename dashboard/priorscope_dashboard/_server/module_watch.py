"""Keep Panel from noting new modules while a tab is built, unless it is to reload them.

It looks each one up a moment after listing them, and fails the request if a background thread is
just then finishing that import.
"""

import contextlib

import panel as pn
import panel.io.handlers


def stop_watching_modules() -> None:
    if not pn.config.autoreload:
        panel.io.handlers.record_modules = lambda *_, **__: contextlib.nullcontext()

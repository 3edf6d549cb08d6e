"""Keep the page from asking another host for Panel's style sheets.

A tab's components share their sheets. When Panel updates one that is not attached just then, it
cannot tell where the tab is served from, and points the shared sheets at its CDN.
"""

import functools
from typing import Any

import panel as pn
import panel.io.resources
import panel.reactive


@functools.cache
def keep_style_sheets_local() -> None:
    point_at = panel.io.resources.patch_stylesheet

    def point_at_server(sheet: Any, address: str) -> None:
        if getattr(pn.state.curdoc, "session_context", None):  # and so no notebook's own output
            address = panel.io.resources.get_dist_path()
        point_at(sheet, address)

    for module in panel.io.resources, panel.reactive:
        module.patch_stylesheet = point_at_server

"""The header's menus: lessons, exports and presentation."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from priorscope_dashboard._controls.binder import Binder
from priorscope_dashboard._controls.transport import WHITE_OUTLINE
from priorscope_dashboard._lessons.catalog import LESSONS
from priorscope_dashboard._session.downloads import KINDS, RUN
from priorscope_dashboard._session.state import PageState

_DARK_MENU = ".MuiPaper-root { background: #27405E !important; }"
_IN_HEADER: dict[str, Any] = {
    "variant": "outlined",
    "sx": WHITE_OUTLINE,
    "margin": (4, 4, 0, 4),
    "align": "center",
}


def header_menus(binder: Binder[PageState], act: Callable[[str], None]) -> pn.Row:
    state = binder.state

    def menu(label: str, actions: Callable[[], dict[str, str]]) -> pmui.MenuButton:
        widget = pmui.MenuButton(
            label=label,
            on_click=lambda item: act(item["action"]),
            stylesheets=[_DARK_MENU],
            **_IN_HEADER,
        )
        return binder.show(
            widget,
            items=lambda: [{"label": text, "action": action} for action, text in actions().items()],
            visible=lambda: not state.settings.view.presenting,
        )

    def exports() -> dict[str, str]:
        runs = {
            f"export {RUN}{fit.key}": f"Run: {fit.title} (NetCDF)"
            for fit in state.fits()
            if fit.snapshot
        }
        return (
            {"link": "Copy a link to this picture"}
            | {f"export {k}": v for k, v in KINDS.items()}
            | runs
        )

    present = pmui.Button(
        on_click=lambda _: state.change(presenting=not state.settings.view.presenting), **_IN_HEADER
    )
    return pn.Row(
        menu("Lessons", lambda: {f"lesson {name} 1": each.title for name, each in LESSONS.items()}),
        menu("Export", exports),
        binder.show(
            present,
            label=lambda: "Stop presenting" if state.settings.view.presenting else "Present",
        ),
        margin=(0, 0, 0, 24),
    )

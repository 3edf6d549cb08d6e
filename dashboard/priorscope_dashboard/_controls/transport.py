"""Run, pause, step, reset and speed."""

from collections.abc import Callable

import panel as pn
import panel_material_ui as pmui

from priorscope_dashboard._controls.binder import CLICK_THROUGH, Binder
from priorscope_dashboard._session.state import PageState

WHITE_OUTLINE = {"color": "white", "borderColor": "rgba(255, 255, 255, 0.6)"}
_WHITE_FIELD = """
label, label *, .MuiInputBase-root, .MuiSvgIcon-root { color: white !important; }
fieldset { border-color: rgba(255, 255, 255, 0.6) !important; }
"""
_TOGGLE = {
    "Pause": ("pause", "Pause every chain."),
    "Run": ("play_arrow", "Run on from where the chains paused."),
    "Continue": ("fast_forward", "Continue with more time, or for twice the precision."),
}


class Transport:
    def __init__(self, binder: Binder[PageState]) -> None:
        self._state = binder.state
        self._runs = runs = binder.state.runs
        self._toggle = self._button("Pause", *_TOGGLE["Pause"], self._toggled)
        self._toggle.width = 122
        layout = {"width": 175, "margin": (4, 8, 0, 8), "align": "center"}
        again = "Reset the chains to their starts, with the same seed."
        self.layout = pn.Row(
            self._toggle,
            self._button("Step", "skip_next", "Step each chain on by one draw.", runs.step),
            self._button("Reset", "replay", again, runs.reset),
            binder.widget("speed", layout | {"stylesheets": [_WHITE_FIELD]}),
        )
        binder.show(self.layout, visible=lambda: binder.state.settings.view.shows("transport"))

    def _button(self, label: str, icon: str, about: str, action: Callable[[], None]) -> pmui.Button:
        def clicked(_: object) -> None:
            action()
            self.refresh()
            self._state.revision += 1

        return pmui.Button(
            label=label,
            icon=icon,
            description=about,
            variant="outlined",
            on_click=clicked,
            sx=WHITE_OUTLINE,
            stylesheets=[CLICK_THROUGH],
            description_delay=1200,
            margin=(4, 4, 0, 4),
            align="center",
        )

    def _toggled(self) -> None:
        """Do what the label offers, even if the runs have finished since it was drawn."""
        runs = self._runs
        actions = {"Pause": runs.pause, "Run": runs.resume, "Continue": runs.carry_on}
        if not (self._toggle.label == "Pause" and runs.finished):
            actions[self._toggle.label]()

    @property
    def offer(self) -> str:
        return "Continue" if self._runs.finished else "Run" if self._runs.paused else "Pause"

    def refresh(self) -> None:
        if (label := self.offer) != self._toggle.label:
            icon, about = _TOGGLE[label]
            self._toggle.param.update(label=label, icon=icon, description=about)

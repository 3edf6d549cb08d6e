"""HTML that can change many times a second."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

STYLE_SHEET = Path(__file__).with_suffix(".css").read_text("utf-8")


class LiveHtml(JSComponent):
    """Unlike Panel's HTML pane, an update does not lay out every plot on the page again.

    Give it only what `render` makes. A press on a button inside it
    calls `on_action` with the button's action.
    """

    html = param.String("")

    def __init__(self, on_action: Callable[[str], None] | None = None, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.on_action = on_action

    def _handle_msg(self, action: object) -> None:
        if self.on_action and isinstance(action, str):
            self.on_action(action)

    _stylesheets: ClassVar[list[str]] = [STYLE_SHEET]
    _esm = """
    export function render({ model }) {
      const element = document.createElement("div")
      const show = () => { element.innerHTML = model.html }
      // A frame may replace the button between press and release, which would lose a click.
      const act = (event) => {
        const button = event.target.closest("button[data-action]:enabled")
        if (button) model.send_msg(button.dataset.action)
      }
      element.addEventListener("pointerdown", (event) => event.button === 0 && act(event))
      element.addEventListener("click", (event) => event.detail === 0 && act(event))  // by keyboard
      model.on("html", show)
      show()
      return element
    }
    """

"""HTML that can change many times a second."""

from pathlib import Path
from typing import ClassVar

import param
from panel.custom import JSComponent


class Markup(JSComponent):
    """Unlike Panel's HTML pane, an update does not lay out every plot on the page again.

    The HTML is trusted, so escape any text that goes into it.
    """

    html = param.String("")

    _stylesheets: ClassVar[list[str]] = [Path(__file__).with_suffix(".css").read_text("utf-8")]
    _esm = """
    export function render({ model }) {
      const element = document.createElement("div")
      const show = () => { element.innerHTML = model.html }
      model.on("html", show)
      show()
      return element
    }
    """

"""Tells the visitor when the server is out of reach, and brings the page back afterwards."""

from pathlib import Path

import param
from panel.custom import JSComponent

SECONDS_BETWEEN_BEATS = 1.5


class Connection(JSComponent):
    """A sleep or a lost network closes no socket, so the server also sends a steady beat."""

    beat = param.Integer(0)

    _esm = Path(__file__).with_suffix(".js").read_text("utf-8")

"""Where a visitor chooses or drops a file, or pastes a table."""

from pathlib import Path
from typing import ClassVar

import param
from panel.custom import JSComponent

from priorscope._tables import MOST_BYTES
from priorscope_dashboard._browser.live_html import STYLE_SHEET


class TableInput(JSComponent):
    most_table_bytes = param.Integer(MOST_BYTES, constant=True)

    _stylesheets: ClassVar[list[str]] = [STYLE_SHEET]
    _esm = Path(__file__).with_suffix(".js").read_text("utf-8")

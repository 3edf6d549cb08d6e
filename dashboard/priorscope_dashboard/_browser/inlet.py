"""Takes a file that is chosen or dropped, or a table that is pasted, as its exact bytes."""

import base64
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from priorscope._errors import quoted
from priorscope._tables.limits import MOST_BYTES
from priorscope_dashboard._browser.markup import STYLE_SHEET

MOST_RUN_BYTES = 300 * 2**20
_LONGEST_NAME = 120


class Inlet(JSComponent):
    """Panel's own inputs decode text, or hold a whole file before the server may refuse it."""

    most_table_bytes = param.Integer(MOST_BYTES, constant=True)
    most_run_bytes = param.Integer(MOST_RUN_BYTES, constant=True)

    _stylesheets: ClassVar[list[str]] = [STYLE_SHEET]
    _esm = Path(__file__).with_suffix(".js").read_text("utf-8")

    def __init__(
        self,
        on_file: Callable[[str, bytes], None],
        on_refusal: Callable[[str], None],
        **parameters: Any,
    ) -> None:
        super().__init__(**parameters)
        self._on_file, self._on_refusal = on_file, on_refusal
        self._received = bytearray()

    def _handle_msg(self, message: dict[str, Any]) -> None:
        name = Path(str(message["name"]).replace("\\", "/")).name[-_LONGEST_NAME:] or "data"
        most = MOST_RUN_BYTES if name.lower().endswith(".nc") else MOST_BYTES
        if message["start"] == 0:
            self._received.clear()
        if message["start"] != len(self._received):  # the rest of a refused file
            return
        self._received += base64.b64decode(message["content"])
        if max(message["size"], len(self._received)) > most:
            self._received.clear()
            self._on_refusal(
                f"{quoted(name)} is over {most // 2**20} MB, the limit. Use a sample of its rows. "
                "Nothing was changed."
            )
        elif len(self._received) >= message["size"]:
            content, self._received = bytes(self._received), bytearray()
            self._on_file(name, content)

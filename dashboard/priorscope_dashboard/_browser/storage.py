"""Carries files from the browser as their exact bytes, and has it keep a visitor's work."""

import base64
from pathlib import Path
from typing import Any

from priorscope._errors import quoted
from priorscope._tables import MOST_BYTES
from priorscope_dashboard._session.predicting import MOST_ROWS_BYTES
from priorscope_dashboard._session.session import Session

MOST_RUN_BYTES = 300 * 2**20
_LONGEST_NAME = 120


def _as_entries(listed: dict[str, Any]) -> dict[str, str]:
    return {str(key): str(text) for key, text in listed.items()}


class BrowserStorage:
    """Panel's own inputs decode text, or hold a whole file before the server may refuse it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._received = bytearray()

    def receive(self, message: dict[str, Any]) -> None:
        if "entries" in message:
            lasting = _as_entries(message["entries"])
            in_tab = _as_entries(message["in_tab"])
            self._session.recovery.recall(lasting, in_tab, bool(message.get("is_reload")))
        elif "failed" in message:
            self._session.note_storage_failure(str(message["failed"]), str(message.get("key")))
        else:
            self._take_part(message)

    def _take_part(self, message: dict[str, Any]) -> None:
        name = Path(str(message["name"]).replace("\\", "/")).name[-_LONGEST_NAME:] or "data"
        most = MOST_RUN_BYTES if name.lower().endswith(".nc") else MOST_BYTES
        is_for_prediction = bool(message.get("is_for_prediction"))
        most = MOST_ROWS_BYTES if is_for_prediction else most
        if message["start"] == 0:
            self._received.clear()
        if message["start"] != len(self._received):  # the rest of a refused file
            return
        self._received += base64.b64decode(message["content"])
        if max(message["size"], len(self._received)) > most:
            self._received.clear()
            self._session.state.tell(
                f"{quoted(name)} is over {most // 2**20} MB, the limit. Use a sample of its rows. "
                "Nothing was changed."
            )
        elif len(self._received) >= message["size"]:
            content, self._received = bytes(self._received), bytearray()
            if is_for_prediction:
                self._session.predicting.upload(name, content)
            elif "key" in message:
                self._session.uploads.receive_kept(str(message["key"]), content)
            else:
                self._session.uploads.receive(name, content, int(message.get("ticket", 0)))

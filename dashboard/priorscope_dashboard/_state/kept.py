"""The work that a visitor's own browser keeps, as far as this tab knows of it.

Each entry is text under a key. Settings are stored as links, so every later release reads them.
"""

from typing import Any

from priorscope._settings import DataSettings
from priorscope_dashboard._state.link import from_stored, to_query
from priorscope_dashboard._state.settings import PageSettings

LAST_PICTURE, BEFORE_LESSON = "last-picture", "before-lesson"
FILE = "file "  # then its source. The entry is its digest, and the browser has its bytes.
_SETUP = "setup "  # then a source. The entry holds the roles of its columns, and any edits.


class KeptWork:
    def __init__(self) -> None:
        self.is_listed = False  # whether the browser has said what it holds
        self._entries: dict[str, str] = {}
        self._commands: list[dict[str, Any]] = []
        self._fetching: set[str] = set()

    def recall(self, entries: dict[str, str]) -> None:
        self._entries, self.is_listed = entries | self._entries, True

    def take_commands(self) -> list[dict[str, Any]]:
        """What the browser has still to be told. It can hear nothing before it has spoken."""
        commands, self._commands = (self._commands, []) if self.is_listed else ([], self._commands)
        return commands

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def settings(self, key: str) -> PageSettings | None:
        return from_stored(self._entries[key]) if key in self._entries else None

    def put(self, key: str, settings: PageSettings) -> None:
        if (text := to_query(settings)) != self._entries.get(key):
            self._entries[key] = text
            self._commands.append({"command": "put", "key": key, "text": text})

    def remove(self, key: str) -> None:
        if self._entries.pop(key, None) is not None:
            self._commands.append({"command": "remove", "key": key})

    def setup(self, source: str) -> DataSettings | None:
        stored = self.settings(_SETUP + source)
        return stored.data if stored else None

    def put_setup(self, data: DataSettings) -> None:
        self.put(_SETUP + data.source, PageSettings(data=data))

    def digest(self, source: str) -> str | None:
        return self._entries.get(FILE + source)

    def keep_file(self, source: str, digest: str, ticket: int) -> None:
        """`ticket` is the browser's number for the upload, whose bytes it still has."""
        if self.digest(source) != digest:
            key = FILE + source
            self._entries[key] = digest
            self._commands.append({"command": "keep", "key": key, "text": digest, "ticket": ticket})

    def fetch(self, source: str, name: str) -> None:
        if self.digest(source) and source not in self._fetching:
            self._fetching.add(source)
            self._commands.append({"command": "fetch", "key": FILE + source, "name": name})

    @property
    def sources(self) -> list[str]:
        """The files, and the data sets with edits."""
        keys = (key for key in self._entries if key.startswith((FILE, _SETUP)))
        return sorted({key.partition(" ")[2] for key in keys})

    @property
    def is_empty(self) -> bool:
        return not self._entries

    def forget(self, source: str) -> None:
        self._fetching.discard(source)
        for prefix in FILE, _SETUP:
            self.remove(prefix + source)

    def forget_all(self) -> None:
        self._entries.clear()
        self._fetching.clear()
        self._commands.append({"command": "clear"})

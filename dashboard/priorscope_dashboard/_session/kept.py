"""The work that a visitor's own browser keeps, as far as this tab knows of it.

Each entry is text under a key. Settings are stored as links, so every later release reads them.
"""

import functools
from datetime import UTC, datetime
from typing import Any

from priorscope._settings import DataSettings
from priorscope_dashboard._session.link import from_stored, to_query
from priorscope_dashboard._session.settings import PageSettings

LAST_PICTURE, BEFORE_LESSON = "last-picture", "before-lesson"
FILE = "file "  # then its source. The entry is when it came, and the browser has its bytes.
_SETUP = "setup "  # then a source. The entry holds the roles of its columns, and any edits.


class KeptWork:
    def __init__(self) -> None:
        self.is_listed = False  # whether the browser has said what it holds
        self._entries: dict[str, str] = {}
        self._commands: list[dict[str, Any]] = []
        self._fetched: set[str] = set()
        self._parse = functools.lru_cache(8)(from_stored)

    def recall(self, entries: dict[str, str]) -> None:
        self._entries, self.is_listed = entries | self._entries, True

    def take_commands(self) -> list[dict[str, Any]]:
        """What the browser has still to be told. It can hear nothing before it has spoken."""
        commands, self._commands = (self._commands, []) if self.is_listed else ([], self._commands)
        return commands

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def settings(self, key: str) -> PageSettings | None:
        return self._parse(self._entries[key]) if key in self._entries else None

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

    def has_file(self, source: str) -> bool:
        return FILE + source in self._entries

    def keep_file(self, source: str, ticket: int) -> None:
        """`ticket` is the browser's number for the upload, whose bytes it still has."""
        if not self.has_file(source):
            key, now = FILE + source, datetime.now(UTC).isoformat(timespec="microseconds")
            self._entries[key] = now
            self._commands.append({"command": "keep", "key": key, "text": now, "ticket": ticket})

    def fetch(self, source: str, name: str, again: bool = False) -> None:
        if self.has_file(source) and (again or source not in self._fetched):
            self._fetched.add(source)
            self._commands.append({"command": "fetch", "key": FILE + source, "name": name})

    @property
    def sources(self) -> list[str]:
        """The files from the oldest on, and then the data sets with edits."""
        files = sorted(
            (key for key in self._entries if key.startswith(FILE)), key=self._entries.__getitem__
        )
        setups = sorted(key for key in self._entries if key.startswith(_SETUP))
        return list(dict.fromkeys(key.partition(" ")[2] for key in (*files, *setups)))

    @property
    def pictures(self) -> list[str]:
        """The keys of the entries that hold a whole tab's settings."""
        return [key for key in self._entries if not key.startswith((FILE, _SETUP))]

    @property
    def is_empty(self) -> bool:
        return not self._entries

    def forget(self, source: str) -> None:
        self._fetched.discard(source)
        for prefix in FILE, _SETUP:
            self.remove(prefix + source)

    def forget_all(self) -> None:
        self._entries.clear()
        self._fetched.clear()
        self._commands.append({"command": "clear"})

"""The work that a visitor's own browser keeps, as far as this tab knows of it.

Each entry is text under a key. Settings are stored as links, so every later release reads them.
An entry either lasts, or ends with its tab. A file lasts only if the visitor has agreed to that,
and the same goes for every entry that names the file.
"""

import functools
from collections import ChainMap
from datetime import UTC, datetime
from typing import Any

from priorscope._settings import DataSettings
from priorscope_dashboard._session.link import from_stored, to_query
from priorscope_dashboard._session.own_data import own_file_name
from priorscope_dashboard._session.settings import PageSettings

LAST_PICTURE = "last-picture"  # with work of the visitor's own, in any tab
TAB_PICTURE = "tab-picture"  # this tab's latest, outside any lesson
BEFORE_LESSON = "before-lesson"
DRAFT = "draft"  # roles that were chosen in the Data view, and are not fitted yet
UNDO = "undo"
STUDY = "study "  # then a view. The entry holds the settings with which its study was started.
ROWS = "rows "  # then a source. The entry is the name and content of rows to predict for.
FILE = "file "  # then its source. The entry is when it came, and the browser has its bytes.
_SETUP = "setup "  # then a source. The entry holds the roles of its columns, and any edits.
_OF_ONE_VISIT = (BEFORE_LESSON, DRAFT, UNDO, STUDY, ROWS)  # which outlive a reload, but no link
_OF_ONE_TAB = (TAB_PICTURE, *_OF_ONE_VISIT)


class KeptWork:
    def __init__(self) -> None:
        self.is_listed = False  # whether the browser has said what it holds
        self._lasting: dict[str, str] = {}
        self._in_tab: dict[str, str] = {}
        self._entries = ChainMap(self._in_tab, self._lasting)
        self._commands: list[dict[str, Any]] = []
        self._fetched: set[str] = set()
        self._parse = functools.lru_cache(16)(from_stored)

    def recall(self, lasting: dict[str, str], in_tab: dict[str, str], is_reload: bool) -> None:
        self.is_listed = True
        for key, text in lasting.items():
            self._lasting.setdefault(key, text)
        for key, text in in_tab.items():
            if is_reload or not key.startswith(_OF_ONE_VISIT):
                self._in_tab.setdefault(key, text)
            elif key not in self._in_tab:
                self._order("remove", key, lasts=False)

    def overlook(self, key: str) -> None:
        """Leave a lasting entry to other tabs."""
        self._lasting.pop(key, None)

    def _order(self, command: str, key: str, **details: Any) -> None:
        self._commands.append({"command": command, "key": key, **details})

    def take_commands(self) -> list[dict[str, Any]]:
        """What the browser has still to be told. It can hear nothing before it has spoken."""
        if not self.is_listed:
            return []
        commands = self._commands
        self._commands = []
        return commands

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def text(self, key: str) -> str | None:
        return self._entries.get(key)

    def settings(self, key: str) -> PageSettings | None:
        return self._parse(self._entries[key]) if key in self._entries else None

    def put_text(self, key: str, text: str, lasts: bool = False) -> None:
        if lasts and self._in_tab.pop(key, None) is not None:
            self._order("remove", key, lasts=False)
        entries = self._lasting if lasts else self._in_tab
        if text != entries.get(key):
            entries[key] = text
            self._order("put", key, text=text, lasts=lasts)

    def put(self, key: str, settings: PageSettings) -> None:
        may_last = all(self.lasts(source) for source in settings.sources)
        self.put_text(key, to_query(settings), may_last and not key.startswith(_OF_ONE_TAB))

    def remove(self, key: str) -> None:
        for lasts, entries in (False, self._in_tab), (True, self._lasting):
            if entries.pop(key, None) is not None:
                self._order("remove", key, lasts=lasts)

    def setup(self, source: str) -> DataSettings | None:
        stored = self.settings(_SETUP + source)
        return stored.data if stored else None

    def put_setup(self, data: DataSettings) -> None:
        self.put(_SETUP + data.source, PageSettings(data=data))

    def has_file(self, source: str) -> bool:
        return FILE + source in self._entries

    def lasts(self, source: str) -> bool:
        """Whether these data will still be at hand once the tab has closed."""
        return own_file_name(source) is None or FILE + source in self._lasting

    def keep_file(self, source: str, ticket: int) -> None:
        """For this tab. `ticket` is the browser's number for the upload, whose bytes it has."""
        if not self.has_file(source):
            now = datetime.now(UTC).isoformat(timespec="microseconds")
            self._in_tab[FILE + source] = now
            self._order("hold", FILE + source, text=now, ticket=ticket)

    def make_lasting(self, source: str) -> None:
        """The visitor has agreed that a file may outlive the tab, with its roles and pins."""
        if self.lasts(source) or not self.has_file(source):
            return
        self._lasting[FILE + source] = self._in_tab.pop(FILE + source)
        self._order("keep", FILE + source, text=self._lasting[FILE + source])
        for key in _SETUP + source, *self.pictures:
            if key in self._in_tab and (settings := self.settings(key)):
                self.put(key, settings)

    def fetch(self, source: str, name: str, again: bool = False) -> None:
        if self.has_file(source) and (again or source not in self._fetched):
            self._fetched.add(source)
            self._order("fetch", FILE + source, name=name, lasts=self.lasts(source))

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
        others = FILE, _SETUP, DRAFT, UNDO, STUDY, ROWS
        return [key for key in self._entries if not key.startswith(others)]

    @property
    def is_empty(self) -> bool:
        """Whether there is no work that a visitor might want forgotten."""
        return all(key.startswith(_OF_ONE_TAB) for key in self._entries)

    def forget(self, source: str) -> None:
        self._fetched.discard(source)
        for prefix in FILE, _SETUP, ROWS:
            self.remove(prefix + source)
        if own_file_name(source):
            for key in [key for key in self._in_tab if key.startswith((DRAFT, STUDY))]:
                if (settings := self.settings(key)) and source in settings.sources:
                    self.remove(key)

    def forget_all(self) -> None:
        self._lasting.clear()
        self._in_tab.clear()
        self._fetched.clear()
        self._commands.append({"command": "clear"})

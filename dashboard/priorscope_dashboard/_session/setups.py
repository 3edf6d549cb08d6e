"""The roles and edits with which a visitor left each data set, in this tab and in the browser."""

from collections.abc import Iterator

from priorscope._settings import DataSettings
from priorscope_dashboard._session.kept import KeptWork
from priorscope_dashboard._session.own_data import own_file_name


class Setups:
    def __init__(self, kept: KeptWork) -> None:
        self._kept = kept
        self._in_tab: dict[str, DataSettings] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._in_tab)

    def get(self, source: str) -> DataSettings | None:
        return self._in_tab.get(source) or self._kept.setup(source)

    def other_edits(self, shown: DataSettings) -> DataSettings | None:
        """The browser's setup of the same data, if it has edits and they are not these."""
        kept = self._kept.setup(shown.source)
        if kept is None or not kept.is_edited:
            return None
        return None if (kept.left_out, kept.added) == (shown.left_out, shown.added) else kept

    def remember(self, data: DataSettings, in_browser: bool = True) -> None:
        """A bundled set is worth remembering only with edits."""
        is_own = own_file_name(data.source) is not None
        if not (is_own or data.is_edited):
            self.forget(data.source, in_browser)
            return
        self._in_tab[data.source] = data
        if in_browser and (self._kept.has_file(data.source) or not is_own):
            self._kept.put_setup(data)

    def forget(self, source: str, in_browser: bool = True) -> None:
        """In the browser, that includes the file."""
        self._in_tab.pop(source, None)
        if in_browser:
            self._kept.forget(source)

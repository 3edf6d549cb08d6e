"""What the page asks of whatever fills its main area."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from priorscope_dashboard._browser.picture import Picture


class Shown(NamedTuple):
    lead: str  # HTML
    picture: Picture  # which follows it


class PageView(Protocol):
    def prepare(self, columns: int) -> Callable[[], Shown]:
        """Take what there is to show now, in a window with room for so many columns of plots.

        The function returned does the slow part, on any thread.
        """

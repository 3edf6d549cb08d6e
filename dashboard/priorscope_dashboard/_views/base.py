"""What the page asks of whatever fills its main area."""

from collections.abc import Callable
from typing import Any, Protocol

import panel as pn

Show = Callable[[], None]


class PageView(Protocol):
    @property
    def layout(self) -> pn.viewable.Viewable: ...

    def prepare(self) -> Callable[[], Show]:
        """Take what there is to show now.

        The function returned does the slow part, on any thread. What that returns puts the result
        on the page, and is called on the event loop.
        """


def stacked(*parts: pn.viewable.Viewable, **options: Any) -> pn.Column:
    return pn.Column(*parts, **{"sizing_mode": "stretch_width", "margin": 0} | options)

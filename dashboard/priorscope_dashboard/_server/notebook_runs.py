"""Hand the runs of a notebook's page back to the notebook's own thread."""

import asyncio
from concurrent.futures import Future
from typing import TYPE_CHECKING

from priorscope._api import Result
from priorscope._errors import PriorscopeError

if TYPE_CHECKING:
    from priorscope_dashboard._server.tab import Tab


class NotebookRuns:
    """Those of the tab that was used last. They outlast the tab, and the server too."""

    def __init__(self) -> None:
        self._open: dict[Tab, asyncio.AbstractEventLoop] = {}
        self._of_last_closed: dict[str, Result] | None = None

    def watch(self, tab: "Tab") -> None:
        def keep_its_runs() -> None:
            if tab in self._open:
                self._of_last_closed = _results_of(tab)
                del self._open[tab]

        self._open[tab] = asyncio.get_event_loop()
        tab.on_close = keep_its_runs

    def results(self) -> dict[str, Result]:
        if tabs := dict(self._open):
            tab = max(tabs, key=lambda candidate: candidate.used_at)
            found: Future[dict[str, Result]] = Future()
            # A tab's state belongs to the server's event loop.
            tabs[tab].call_soon_threadsafe(self._answer, tab, found)
            return found.result()
        if self._of_last_closed is None:
            raise PriorscopeError(
                "The page has no runs until a browser has opened it. Show it in one cell, and ask "
                "for its results in a later one."
            )
        return dict(self._of_last_closed)

    def _answer(self, tab: "Tab", found: Future[dict[str, Result]]) -> None:
        found.set_result(
            _results_of(tab) if tab in self._open else dict(self._of_last_closed or {})
        )


def _results_of(tab: "Tab") -> dict[str, Result]:
    fits = tab.state.all_fits()
    return {fit.title: Result(fit.snapshot) for fit in fits if fit.snapshot and fit.has_curve}

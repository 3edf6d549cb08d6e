"""Decide when to draw: one frame in flight, and only as often as is cheap."""

import logging
import math
import time
from collections.abc import Callable

import panel as pn
from bokeh.document import Document

from priorscope._runs.advice import explain_error
from priorscope_dashboard._browser.frame_link import FrameLink
from priorscope_dashboard._state.store import Store

_TICK_MILLISECONDS = 25
_SHORTEST_GAP = 0.08
# Resting this many times as long as a frame took leaves most of the processor to the chains.
_REST_FACTOR = 5.0
_LONGEST_GAP = 3.0
# After a change, chains need a moment for their first draws. Waiting avoids a blank frame.
_PATIENCE = 0.25


class FrameLoop:
    """Calls `draw`, which returns whether it changed anything, for as long as the tab is open."""

    def __init__(self, store: Store, draw: Callable[[], bool]) -> None:
        self.link = FrameLink(width=0, height=0, margin=0)
        self._store = store
        self._draw = draw
        self._due = 0.0
        self._changed_at = 0.0
        self._last_cost = 0.0
        self._document: Document = None
        self._dropped = False
        store.param.watch(lambda _: self.hurry(), "revision")
        self.link.param.watch(lambda _: store.start(), "connected")
        self.link.param.watch(lambda event: store.workbench.set_background(event.new), "hidden")

    def attach(self, document: Document) -> None:
        # Panel's own periodic callback would mark every open page busy on each tick.
        self._document = document
        document.add_periodic_callback(self._tick, _TICK_MILLISECONDS)
        workbench = self._store.workbench
        document.on_session_destroyed(lambda _: workbench.close())

    def hurry(self) -> None:
        self._due, self._last_cost, self._changed_at = 0.0, 0.0, time.monotonic()

    def _tick(self) -> None:
        self._follow_connection()
        started = time.monotonic()
        if started < self._due or self._dropped or not self.link.is_ready_for_a_frame:
            return
        if started < self._changed_at + _PATIENCE and self._awaits_first_draws():
            return
        try:
            with pn.io.hold(self._document):
                if self._draw():
                    self.link.sent += 1
        except Exception as error:  # the controls must outlive a view that cannot be drawn
            logging.getLogger(__name__).exception("A frame could not be drawn")
            self._store.tell(explain_error(error))
            self._due = math.inf  # until the next change
            return
        ended = time.monotonic()
        # The lesser of two costs, so that building a new view once does not hold up its frames.
        cost, self._last_cost = min(ended - started, self._last_cost), ended - started
        self._due = ended + min(max(_SHORTEST_GAP, _REST_FACTOR * cost), _LONGEST_GAP)

    def _awaits_first_draws(self) -> bool:
        return any(fit.sample() is None and not fit.problem for fit in self._store.fits())

    def _follow_connection(self) -> None:
        """Bokeh ends a closed tab's session up to half a minute late, so hold its runs now."""
        context = self._document.session_context
        session = getattr(context, "session", None)
        dropped = bool(self.link.connected and session and session.connection_count == 0)
        if dropped != self._dropped and not self._store.workbench.paused:
            for run in self._store.workbench.runs:
                (run.pause if dropped else run.resume)()
        self._dropped = dropped

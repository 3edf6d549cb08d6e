"""Decide when to draw: one frame in flight, and only as often as the server can afford."""

import logging
import math
import time
import weakref
from collections.abc import Callable

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc
from tornado.ioloop import PeriodicCallback

from priorscope._runs.advice import explain_error
from priorscope_dashboard._browser.frame_link import FrameLink
from priorscope_dashboard._state.desk import Desk

_TICK_MILLISECONDS = 25
_SHORTEST_GAP = 0.08
# Resting this many times as long as a frame took leaves most of the processor to the chains.
_REST_FACTOR = 5.0
_LONGEST_GAP = 3.0
# With many tabs drawing, each rests so long that together they take this share of the event loop.
_SHARE_OF_LOOP = 0.35
# After a change, chains need a moment for their first draws. Waiting avoids a blank frame.
_PATIENCE = 0.25
_CROWDED_PATIENCE = 0.8
_IDLE_GAP = 2.0

_animated: "weakref.WeakSet[FrameLoop]" = weakref.WeakSet()


class FrameLoop:
    """Calls `draw`, which returns whether it changed anything, for as long as the tab is open."""

    def __init__(self, desk: Desk, draw: Callable[[], bool]) -> None:
        self.link = FrameLink(width=0, height=0, margin=0)
        self._desk, self._store = desk, desk.store
        self._draw = draw
        self._due = 0.0
        self._changed_at = 0.0
        self._last_cost = 0.0
        self._document: Document = None
        self._dropped = self._is_queued = False
        # A document's own periodic callback takes its lock on each tick, too dear for 30 tabs.
        self._timer = PeriodicCallback(self._tick, _TICK_MILLISECONDS)
        for state in self._store, desk.intake.draft:
            state.param.watch(lambda _: self.hurry(), "revision")
        self.link.param.watch(lambda _: self._connect(), "connected")
        self.link.param.watch(lambda event: self._hide(event.new), "hidden")

    def attach(self, document: Document) -> None:
        self._document = document
        document.on_session_destroyed(lambda _: self._close())

    def _connect(self) -> None:
        self._store.start()
        if not self._timer.is_running():
            self._timer.start()

    def _hide(self, hidden: bool) -> None:
        self._store.workbench.share.in_background = hidden
        _animated.discard(self)

    def _close(self) -> None:
        self._timer.stop()
        self._desk.close()
        _animated.discard(self)

    def hurry(self) -> None:
        self._due, self._last_cost, self._changed_at = 0.0, 0.0, time.monotonic()

    def _tick(self) -> None:
        self._follow_connection()
        now = time.monotonic()
        if (
            now < self._due
            or self._dropped
            or self._is_queued
            or not self.link.is_ready_for_a_frame
        ):
            return
        patience = _CROWDED_PATIENCE if len(_animated) > _REST_FACTOR else _PATIENCE
        if now < self._changed_at + patience and self._awaits_first_draws():
            return
        self._is_queued = True
        self._document.add_next_tick_callback(self._frame)

    def _frame(self) -> None:
        self._is_queued, started = False, time.monotonic()
        was_busy, awaited = self._desk.is_busy, self._awaits_first_draws()
        try:
            # Frozen, the document walks its models once and not for each new plot.
            document = self._document
            with set_curdoc(document), pn.io.hold(document), document.models.freeze():
                if changed := self._draw():
                    self.link.sent += 1
        except Exception as error:  # the controls must outlive a view that cannot be drawn
            logging.getLogger(__name__).exception("A frame could not be drawn")
            self._store.tell(explain_error(error))
            self._due = math.inf  # until the next change
            return
        ended = time.monotonic()
        if not (was_busy or changed or self._desk.is_busy):
            _animated.discard(self)
            self._due = ended + _IDLE_GAP
            return
        _animated.add(self)
        # The lesser of two costs, so that building a new view once does not hold up its frames.
        cost, self._last_cost = min(ended - started, self._last_cost), ended - started
        gap = min(max(_SHORTEST_GAP, _REST_FACTOR * cost), _LONGEST_GAP)
        crowd = 0 if awaited else (len(_animated) - 1) * (cost or self._last_cost) / _SHARE_OF_LOOP
        self._due = ended + max(gap, min(crowd, 2 * _LONGEST_GAP))

    def _awaits_first_draws(self) -> bool:
        return not all(fit.has_curve or fit.problem for fit in self._store.fits())

    def _follow_connection(self) -> None:
        """Bokeh ends a closed tab's session up to half a minute late, so hold its runs now."""
        context = self._document.session_context
        session = getattr(context, "session", None)
        dropped = bool(self.link.connected and session and session.connection_count == 0)
        if dropped == self._dropped:
            return
        self._dropped = dropped
        self._hide(dropped or self.link.hidden)
        if not self._store.workbench.paused:
            for run in self._store.workbench.runs:
                (run.pause if dropped else run.resume)()

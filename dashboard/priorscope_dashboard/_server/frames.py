"""Decide when to draw: one frame in flight, and only as often as the server can afford."""

import math
import time
import weakref
from collections.abc import Callable
from functools import partial

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc
from tornado.ioloop import PeriodicCallback

from priorscope_dashboard._browser.connection import SECONDS_BETWEEN_BEATS, Connection
from priorscope_dashboard._browser.frame_link import FrameLink
from priorscope_dashboard._session.background import Background, explained
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._views.base import Show

_TICK_MILLISECONDS = 25
_SHORTEST_GAP = 0.06
# Resting this many times as long as a frame took leaves most of the processor to the chains.
_REST_FACTOR = 5.0
_LONGEST_GAP = 3.0
# With many tabs drawing, each rests so long that together they take this share of the event loop.
_SHARE_OF_LOOP = 0.25
# After a change, chains need a moment for their first draws. Waiting avoids a blank frame.
_PATIENCE = 0.25
_CROWDED_PATIENCE = 0.8
_SECONDS_BETWEEN_POLLS = 0.6  # while a frame is slow to work out
_SECONDS_TO_PAINT = 4.0


class _AnimatedTabs:
    """The tabs whose pictures are moving. They share the process's one event loop."""

    def __init__(self) -> None:
        self.animated: weakref.WeakSet[FrameLoop] = weakref.WeakSet()
        self._next_turn = 0.0

    def take_turn(self, now: float, cost: float) -> bool:
        if len(self.animated) > _REST_FACTOR and now < self._next_turn:
            return False
        self._next_turn = now + min(max(cost, _SHORTEST_GAP), 0.3) / _SHARE_OF_LOOP
        return True


_tabs = _AnimatedTabs()


def _timed(work_out: Callable[[], Show]) -> tuple[Show, float]:
    started = time.thread_time()
    return work_out(), time.thread_time() - started


class FrameLoop:
    """Keeps a tab's picture up to date. Each frame is worked out in the background, then shown."""

    def __init__(
        self, session: Session, poll: Callable[[], None], prepare: Callable[[], Callable[[], Show]]
    ) -> None:
        self.link = FrameLink(width=0, height=0, margin=0)
        self.connection = Connection(width=0, height=0, margin=0)
        self.drawing: Background[tuple[Show, float]] = Background(
            session.state.visitor, "frames", is_urgent=True
        )
        self._session = session
        self._state = session.state
        self._poll = poll
        self._prepare = prepare
        self._due = 0.0
        self._changed_at = self._begun_at = self._polled_at = self._sent_at = self._beaten_at = 0.0
        self._last_cost = 0.0
        self._document: Document = None
        self._dropped = self._is_queued = self._is_loaded = False
        self._owes_curves = self._was_busy = False
        # A document's own periodic callback takes its lock on each tick, too dear for 30 tabs.
        self._timer = PeriodicCallback(self._tick, _TICK_MILLISECONDS)
        for state in self._state, session.uploads.draft:
            state.param.watch(lambda _: self.hurry(), "revision")
        self.link.param.watch(lambda _: self._connect(), "connected")
        self.link.param.watch(lambda event: self._hide(event.new), "hidden")

    def attach(self, document: Document) -> None:
        self._document = document
        pn.state.onload(self._note_loaded)  # until then, Panel drops what is drawn
        document.on_session_destroyed(lambda _: self._close())

    def _note_loaded(self) -> None:
        self._is_loaded = True

    def _connect(self) -> None:
        self._state.start()
        if not self._timer.is_running():
            self._timer.start()

    def _hide(self, hidden: bool) -> None:
        self._state.runs.visitor.in_background = hidden
        _tabs.animated.discard(self)

    def _close(self) -> None:
        self._timer.stop()
        self.drawing.cancel()
        self._session.close()
        _tabs.animated.discard(self)

    def hurry(self) -> None:
        self._due, self._last_cost, self._changed_at = 0.0, 0.0, time.perf_counter()
        self._owes_curves = True
        if self.drawing.seconds_pending > _PATIENCE:
            self.drawing.cancel()

    def _tick(self) -> None:
        self._follow_connection()
        now = time.perf_counter()
        if self._dropped or self._is_queued or not self._is_loaded:
            return
        if self._session.has_news or (self.drawing.is_done and not self.link.hidden):
            self._queue(partial(self._after_polling, self._show))
            return
        if self.link.hidden:
            return
        if now > self._beaten_at + SECONDS_BETWEEN_BEATS:
            self._queue(self._beat)
            return
        if self.link.painted != self.link.sent:
            if now > self._sent_at + _SECONDS_TO_PAINT:
                self._queue(self._prod)
            return
        if self.drawing.is_pending or now < self._due:
            if self.drawing.is_pending and now > self._polled_at + _SECONDS_BETWEEN_POLLS:
                self._queue(partial(self._after_polling, self._show))
            return
        patience = _CROWDED_PATIENCE if len(_tabs.animated) > _REST_FACTOR else _PATIENCE
        lacks_curves = self._owes_curves and self._awaits_first_draws()
        if lacks_curves and now < self._changed_at + patience:
            return
        # An answer to a change goes at once. Mere animation takes its turn among the tabs.
        if (self._owes_curves and not lacks_curves) or _tabs.take_turn(now, self._last_cost):
            self._queue(partial(self._after_polling, self._begin))

    def _queue(self, step: Callable[[], None]) -> None:
        self._is_queued = True
        self._document.add_next_tick_callback(step)

    def _beat(self) -> None:
        self._is_queued, self._beaten_at = False, time.perf_counter()
        with set_curdoc(self._document):
            self.connection.beat += 1

    def _prod(self) -> None:
        """Under load Panel can leave a message unsent until the next one, so send another."""
        self._is_queued, self._sent_at = False, time.perf_counter()
        with set_curdoc(self._document):
            self.link.sent += 1

    def _after_polling(self, step: Callable[[], None]) -> None:
        self._is_queued, self._polled_at = False, time.perf_counter()
        if self._session.has_news:
            self._due, self._changed_at = 0.0, time.perf_counter()
        try:
            with set_curdoc(self._document), pn.io.hold(self._document):
                self._poll()
                step()
        except Exception as error:  # the controls must outlive a view that cannot be drawn
            self._state.tell(str(explained(error)))
            self._due = math.inf  # until the next change

    def _begin(self) -> None:
        self._begun_at, self._owes_curves = time.perf_counter(), self._awaits_first_draws()
        self._was_busy = self._session.is_busy
        self.drawing.start(partial(_timed, self._prepare()))

    def _show(self) -> None:
        if not self.link.hidden and (drawn := self.drawing.collect()):
            (show, seconds), started = drawn, time.perf_counter()
            show()
            self.link.sent += 1
            self._sent_at = time.perf_counter()
            if self._changed_at <= self._begun_at:  # or the next frame is due already
                self._rest(seconds + self._sent_at - started)

    def _rest(self, seconds: float) -> None:
        ended = self._sent_at
        if not (self._was_busy or self._session.is_busy):
            _tabs.animated.discard(self)
            self._due = math.inf
            return
        _tabs.animated.add(self)
        # The lesser of two costs, so that building a new view once does not hold up its frames.
        cost, self._last_cost = min(seconds, self._last_cost), seconds
        gap = min(max(_SHORTEST_GAP, _REST_FACTOR * cost), _LONGEST_GAP)
        # Resting for everyone else's turn keeps the turns fair.
        others = 0 if self._owes_curves else len(_tabs.animated) - 1
        crowd = others * (cost or self._last_cost) / _SHARE_OF_LOOP if others >= _REST_FACTOR else 0
        self._due = ended + max(gap, min(crowd, 2 * _LONGEST_GAP))

    def _awaits_first_draws(self) -> bool:
        if self._state.preparing.is_pending:
            return True
        return not all(fit.has_curve or fit.problem for fit in self._state.fits())

    def _follow_connection(self) -> None:
        """Bokeh ends a closed tab's session up to half a minute late, so hold its runs now."""
        context = self._document.session_context
        session = getattr(context, "session", None)
        dropped = bool(self.link.connected and session and session.connection_count == 0)
        if dropped == self._dropped:
            return
        self._dropped = dropped
        self._hide(dropped or self.link.hidden)
        if not self._state.runs.paused:
            for run in self._state.runs.handles:
                (run.pause if dropped else run.resume)()

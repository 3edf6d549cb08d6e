"""Decide when to draw: one frame in flight, and only as often as the server can afford."""

import math
import time
import weakref
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from priorscope._plots import VIEWS, Fit
from priorscope._runs import shared_scheduler
from priorscope_dashboard._session.background import Background
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.view_settings import PREDICT
from priorscope_dashboard._views.base import Shown

_SHORTEST_GAP, _LONGEST_GAP = 0.06, 3.0
# Resting this many times as long as a frame took leaves most of the processor to the chains.
_REST_FACTOR = 3.0
# With many tabs drawing, each rests so long that together they take this share of a core.
_CROWD, _SHARE_OF_CORE = 3, 0.25
# After a change, chains need a moment for a few draws. Waiting avoids a blank or a wild frame.
_SETTLING, _PATIENCE, _CROWDED_PATIENCE = 0.03, 0.3, 1.0
_SECONDS_TO_GIVE_WAY, _LONGEST_WAIT = 0.5, 6.0
_SECONDS_BETWEEN_LOOKS = 0.006  # for first draws, for each tab that is drawing


def _timed(work_out: Callable[[], Shown]) -> tuple[Shown, float]:
    started = time.thread_time()
    return work_out(), time.thread_time() - started


def _lack_curves(fits: list[Fit]) -> bool:
    return not all(fit.has_curve or fit.problem for fit in fits)


class Frames:
    """One tab's frames. Each is worked out in the background, sent, and then acknowledged."""

    _animated: ClassVar["weakref.WeakSet[Frames]"] = weakref.WeakSet()

    def __init__(self, session: Session, prepare: Callable[[], Callable[[], Shown]]) -> None:
        self.drawing: Background[tuple[Shown, float]] = Background(
            session.state.visitor, "frames", is_free=True
        )
        self.sent = self.painted = 0
        self.owes_answer = True  # to a change
        self._session, self._prepare = session, prepare
        self._due = self._changed_at = self._last_cost = 0.0
        self._is_answer = self._was_busy = False
        self._owes_curves = False  # since the last frame went without some

    def hurry(self) -> None:
        """After a change. A frame under way is dropped, unless it answers the last one."""
        self._due, self._changed_at, self.owes_answer = 0.0, time.monotonic(), True
        if not self._is_answer or self.drawing.seconds_pending > _PATIENCE:
            self.drawing.cancel()

    def notice_news(self) -> None:
        self._due = min(self._due, time.monotonic())

    def stop(self) -> None:
        self.drawing.cancel()
        self._due = 0.0
        self._animated.discard(self)

    def give_up(self) -> None:
        """Until the next change."""
        self.drawing.cancel()
        self._due, self.owes_answer, self._owes_curves = math.inf, False, False

    def take(self) -> Shown | None:
        """A frame that is ready to be sent."""
        if self.painted != self.sent or not (drawn := self.drawing.collect()):
            return None
        self.sent += 1
        if self._due == math.inf:  # or the next frame is due already
            self._rest(drawn[1])
        return drawn[0]

    def begin_if_due(self) -> float:
        """Returns the seconds after which to ask again, if nothing else happens."""
        if self._owes_curves and not _lack_curves(self._awaited_fits()):
            self._due, self.owes_answer, self._owes_curves = 0.0, True, False
        wait = self._seconds_to_wait(time.monotonic())
        if wait == 0:
            self._owes_curves = _lack_curves(self._awaited_fits())
            self._is_answer, self.owes_answer = self.owes_answer, False
            self._due, self._was_busy, wait = math.inf, self._session.is_busy, math.inf
            self.drawing.start(partial(_timed, self._prepare()))
        return min(wait, 10 * _SECONDS_BETWEEN_LOOKS) if self._owes_curves else wait

    def _seconds_to_wait(self, now: float) -> float:
        if self.drawing.is_pending or (self.painted != self.sent and not self.owes_answer):
            return math.inf
        if now < self._due:
            return self._due - now
        if not self.owes_answer:
            return _SECONDS_TO_GIVE_WAY if self._must_give_way(now) else 0
        fits, crowd = self._awaited_fits(), len(self._animated)
        if self._session.state.preparing.is_pending or _lack_curves(fits):
            patience = _CROWDED_PATIENCE if crowd > _CROWD else _PATIENCE
        else:
            patience = 0 if all(fit.is_settled for fit in fits) else _SETTLING
        is_over = now >= self._changed_at + patience
        return 0 if is_over else _SECONDS_BETWEEN_LOOKS * min(1 + crowd / 4, 10)

    def _must_give_way(self, now: float) -> bool:
        """In a crowd, mere animation waits for a moment when no other tab is being drawn."""
        if len(self._animated) <= _CROWD or now > self._due + _LONGEST_WAIT:
            return False
        is_drawing = any(each.drawing.is_pending for each in self._animated)
        return is_drawing or shared_scheduler().is_behind

    def _awaited_fits(self) -> list[Fit]:
        state, view = self._session.state, self._session.state.settings.view
        if view.tab not in (*VIEWS, PREDICT):
            return []
        fits = state.fits()
        shows_priors = view.samples_priors or view.glimpses_priors
        priors = [fit.prior for fit in fits if fit.prior and shows_priors]
        return [*fits, *priors]

    def _rest(self, seconds: float) -> None:
        if not (self._was_busy or self._session.is_busy):
            self._animated.discard(self)
            return
        self._animated.add(self)
        # The lesser of two costs, so that one dear frame does not hold up the next.
        cost, self._last_cost = min(seconds, self._last_cost or seconds), seconds
        gap = min(max(_SHORTEST_GAP, _REST_FACTOR * cost), _LONGEST_GAP)
        others = (len(self._animated) - 1) * cost / _SHARE_OF_CORE
        self._due = time.monotonic() + max(gap, min(others, 2 * _LONGEST_GAP))

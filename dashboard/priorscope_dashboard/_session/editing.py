"""Turn clicks on a plot into edits of the data, and take them back."""

import functools
import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from priorscope._data import nearest_row, point_at
from priorscope._settings import DataSettings
from priorscope_dashboard._session.kept import UNDO
from priorscope_dashboard._session.link import link_digest
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState

_MOST_STEPS = 1000
_EDITS = ("left_out", "added")


@functools.lru_cache(8)  # every frame asks whether there is a step to undo
def _fingerprint(data: DataSettings) -> str:
    return link_digest(PageSettings(data=data).changed(layout="columns"))  # as in release 0.1.0


def _shared_start(first: Sequence[Any], second: Sequence[Any]) -> int:
    differing = (
        at for at, pair in enumerate(zip(first, second, strict=False)) if pair[0] != pair[1]
    )
    return next(differing, min(len(first), len(second)))


def _splice(now: Sequence[Any], earlier: Sequence[Any]) -> tuple[int, int, Sequence[Any]]:
    """A slice of `now`, and what to put in its place to get `earlier`."""
    start = _shared_start(now, earlier)
    ending = _shared_start(now[start:][::-1], earlier[start:][::-1])
    return start, len(now) - ending, earlier[start : len(earlier) - ending]


class Editor:
    """The browser keeps the steps. Each has the data that it led to, and the way back from them."""

    def __init__(self, state: PageState) -> None:
        self._state = state

    def _steps(self) -> list[dict[str, Any]]:
        """Up to the last one that led to the data in sight."""
        steps = json.loads(self._state.kept.text(UNDO) or "[]")
        now = _fingerprint(self._now)
        while steps and steps[-1]["led_to"] != now:
            steps.pop()
        return list(steps)

    @property
    def can_undo(self) -> bool:
        return _fingerprint(self._now) in (self._state.kept.text(UNDO) or "")

    @property
    def _now(self) -> DataSettings:
        return self._state.latest.data

    def click(self, output: int, x: float, y: float) -> None:
        state = self._state
        now = self._now
        context = state.context
        data = state.data
        if context.axis.levels:  # a click that was made just before the axis changed
            return
        if data.is_blank and not now.added and state.settings.view.tab == "fit":
            state.change(edit="add")  # an empty canvas asks for a click, whether editing or not
            context = state.context
        if context.view.edit == "add" and len(data.target) > 1:
            state.tell("A click gives one outcome, and these data have several targets.")
        elif context.view.edit == "add":
            x = float(np.clip(x, *context.x_range))
            point = point_at(data, context.held, context.x_input, output, x, y)
            self._apply(now.left_out, (*now.added, point))
        elif context.view.edit == "remove":
            if now != data.settings:  # the rows in sight are about to change
                return
            row = nearest_row(data, context.x_input, output, x, y)
            first_added = len(data.train) - len(now.added)
            if row is None:
                state.tell("There is no point near there to leave out.", calm=True)
            elif row >= first_added:
                kept = [point for at, point in enumerate(now.added, first_added) if at != row]
                self._apply(now.left_out, tuple(kept))
            else:
                self._apply((*now.left_out, int(data.train.numbers[row])), now.added)

    def restore(self) -> None:
        self._apply((), ())

    def undo(self) -> None:
        if not (steps := self._steps()):
            return
        last = steps.pop()
        edits = {name: list(getattr(self._now, name)) for name in _EDITS}
        for name, values in edits.items():
            start, end, earlier = last[name]
            values[start:end] = earlier
        self._state.kept.put_text(UNDO, json.dumps(steps))
        self._state.change(**edits)

    def _apply(self, left_out: tuple[int, ...], added: tuple[tuple[float, ...], ...]) -> None:
        before = self._now
        steps = self._steps()
        self._state.change(left_out=left_out, added=added)
        if self._now != before:
            step = {
                name: _splice(getattr(self._now, name), getattr(before, name)) for name in _EDITS
            }
            steps.append({"led_to": _fingerprint(self._now), **step})
            self._state.kept.put_text(UNDO, json.dumps(steps[-_MOST_STEPS:]))

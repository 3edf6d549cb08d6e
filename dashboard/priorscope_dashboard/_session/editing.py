"""Turn clicks on a plot into edits of the data, and take them back."""

import numpy as np

from priorscope._data import nearest_row, point_at
from priorscope._settings import DataSettings
from priorscope_dashboard._session.state import PageState


class Editor:
    def __init__(self, state: PageState) -> None:
        self._state = state
        self._history: list[DataSettings] = []
        self._subject: object = None

    @property
    def can_undo(self) -> bool:
        return bool(self._history) and self._subject == self._present_subject()

    def _present_subject(self) -> object:
        """Two uploads can share a name, so the rows themselves are part of it."""
        return self._now.unedited(), self._state.data.outline_digest

    @property
    def _now(self) -> DataSettings:
        return self._state.latest.data

    def click(self, output: int, x: float, y: float) -> None:
        state, now = self._state, self._now
        context, data = state.context, state.data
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
                kept = [each for at, each in enumerate(now.added, first_added) if at != row]
                self._apply(now.left_out, tuple(kept))
            else:
                self._apply((*now.left_out, int(data.train.numbers[row])), now.added)

    def restore(self) -> None:
        self._apply((), ())

    def undo(self) -> None:
        if self.can_undo:
            last = self._history.pop()
            self._state.change(left_out=last.left_out, added=last.added)

    def _apply(self, left_out: tuple[int, ...], added: tuple[tuple[float, ...], ...]) -> None:
        before = self._now
        self._state.change(left_out=left_out, added=added)
        if self._now != before:
            self._history = [*(self._history if self.can_undo else ()), before]
            self._subject = self._present_subject()

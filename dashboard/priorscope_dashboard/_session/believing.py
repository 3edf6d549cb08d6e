"""State, draw, move, switch and remove a tab's beliefs, and take those steps back."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from priorscope._beliefs import BeliefError, Length, Size, read_belief, written
from priorscope._errors import PriorscopeError
from priorscope._inference import matched_beliefs
from priorscope._settings import Number
from priorscope_dashboard._session.background import Background
from priorscope_dashboard._session.drawn_beliefs import Drag
from priorscope_dashboard._session.pins import Pin, free_slot
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import TOOLS

_MOST_STEPS = 200

type _Stated = list[tuple[str, bool]]  # each belief's text, and whether it is switched on


class Believer:
    """Beliefs are known by their places in the list, since a drag changes their texts."""

    def __init__(self, state: PageState) -> None:
        self._state = state
        self._steps: list[tuple[_Stated, _Stated]] = []  # each from one list to another
        self._gesture: tuple[object, int] | None = None  # the last drag, and what it moves
        self.matching: Background[list[str]] = Background(state.visitor, "models")
        self._matched_for: object = None

    @property
    def _stated(self) -> _Stated:
        return list(self._state.latest.stated.items())

    def _place(self, given: Any) -> int:
        if not (str(given).isdecimal() and int(given) < len(self._stated)):
            raise PriorscopeError("That belief is no longer there.")
        return int(given)

    def _change_to(self, stated: _Stated, **view: str) -> None:
        off = [text for text, is_on in stated if not is_on]
        self._state.change(beliefs=[text for text, _ in stated], beliefs_off=off, **view)

    def _step_to(
        self, stated: _Stated, goes_on: bool = False, view: Mapping[str, str] = {}
    ) -> None:
        """A step that `goes_on` from the last is undone with it. It may change the `view` too."""
        before = self._stated
        self._change_to(stated, **view)
        if self._stated == before:
            return
        if goes_on and self._can_undo_from(before):
            before = self._steps.pop()[0]
        self._steps = [*self._steps[-_MOST_STEPS:], (before, self._stated)]

    def _can_undo_from(self, stated: _Stated) -> bool:
        """Not once a lesson, a link or other data have brought other beliefs."""
        return bool(self._steps) and self._steps[-1][1] == stated

    @property
    def can_undo(self) -> bool:
        return self._can_undo_from(self._stated)

    def undo(self) -> None:
        if self.can_undo:
            self._gesture = None
            self._change_to(self._steps.pop()[0])

    def state(self, text: str, place: str = "") -> None:
        """Add a belief, or rewrite the one at a place. No text at all removes that one."""
        stated = self._stated
        text = " ".join(text.split())
        view = self._state.context.facing(read_belief(text, self._state.data)) if text else {}
        first = self._place(place) if place else len(stated)
        stated[first : first + 1] = [(text, True)] if text else []
        self._step_to(stated, view=view)

    def switch(self, place: str, is_on: bool) -> None:
        stated = self._stated
        at = self._place(place)
        stated[at] = stated[at][0], is_on
        self._step_to(stated)

    def remove(self, place: str) -> None:
        self.state("", place)

    def drag(self, reported: Mapping[str, Any]) -> None:
        """Each report of one `gesture` overrules the last. It has a `place`, or else a `tool`."""
        context = self._state.context
        data = context.data
        if context.x_input not in data.numeric_inputs:  # the axis has changed meanwhile
            return
        outputs = Number("An output", 0, len(data.output_names) - 1, whole=True)
        drag = Drag(context, int(outputs.checked(reported.get("output")) or 0), reported)
        stated = self._stated
        gesture = reported.get("gesture")
        goes_on = self._gesture is not None and self._gesture[0] == gesture
        if reported.get("tool") in TOOLS:
            place = self._gesture[1] if self._gesture and goes_on else len(stated)
            entry = written(drag.drawn(reported["tool"]), data), True
        else:
            place = self._place(reported.get("place"))
            text, is_on = stated[place]
            entry = written(drag.moved(read_belief(text, data)), data), is_on
        if entry[0] in dict(stated):  # it has not moved, or lies on another
            return
        read_belief(entry[0], data)
        stated[place : place + 1] = [entry]
        self._step_to(stated, goes_on)
        self._gesture = gesture, place

    def choose_tool(self, tool: str) -> None:
        """Turn to a plot that can be drawn on, if the one in sight cannot."""
        state = self._state
        view = state.latest.view
        if not tool:
            state.change(drawing=None)
            return
        if not state.data.numeric_inputs:
            raise PriorscopeError(
                "Drawing needs an input that is a number. Type the belief instead."
            )
        changes: dict[str, Any] = {"drawing": tool, "edit": None}
        if not view.takes_beliefs:
            changes["tab"] = "fit"
        if state.context.x_input not in state.data.numeric_inputs:
            changes["x_input"] = None
        if view.layout == "map":
            changes["layout"] = "columns"
        state.change(**changes)

    def place_one(self) -> None:
        """Use the chosen tool in the middle of the plot, for those who cannot drag."""
        context = self._state.context
        tool = self._state.latest.view.drawing
        low, high = context.data.output_range(context.output)
        left, right = context.x_range
        shift = 0.07 * (len(self._stated) % 5)  # so that each new one is in sight
        first, middle, last = np.interp(
            [0.2 + shift, 0.35 + shift, 0.5 + shift], [0, 1], [left, right]
        )
        heights = np.interp(
            [0.1 + shift / 2, 0.4, 0.6, 0.9 - shift / 2], [0, 1], [low, high]
        ).tolist()
        places = {
            "interval": {"first": float(middle), "low": heights[1], "high": heights[2]},
            "floor": {"low": heights[0]},
            "ceiling": {"high": heights[3]},
        }.get(tool or "", {"first": float(first), "last": float(last)})
        self.drag({"tool": tool, "output": context.output, "gesture": object(), **places})

    def match(self) -> None:
        state = self._state
        context = state.context
        models = [model.without_beliefs for model in state.models]
        self._matched_for = state.data
        self.matching.start(
            partial(matched_beliefs, state.data, models, context.output, context.x_input)
        )

    def poll(self) -> None:
        """A match takes the place of any size and lengths."""
        state = self._state
        try:
            texts = self.matching.collect()
        except PriorscopeError as error:
            state.tell(str(error))
            return
        if not texts or self._matched_for is not state.data:
            return
        others = [entry for entry in self._stated if not self._sets_a_scale(entry[0])]
        self._step_to([*others, *((text, True) for text in texts)])
        if not state.notice:
            words = "The priors are matched, by beliefs that you can change or undo."
            shifted = " Your other beliefs then shift each prior's figures in its own way."
            state.tell(words + shifted * any(is_on for _, is_on in others), calm=True)

    def _sets_a_scale(self, text: str) -> bool:
        try:
            return isinstance(read_belief(text, self._state.data), Size | Length)
        except BeliefError:
            return False

    def compare_without(self, place: str) -> None:
        """Pin each model as it would be without one belief, and score them all."""
        state = self._state
        text = self._stated[self._place(place)][0]
        latest = state.latest
        pins = latest.pins
        for model in state.models:
            others = [other for other in model.beliefs if other != text]
            pin = Pin(1, state.settings.data, replace(model, beliefs=tuple(others)), latest.sampler)
            if all(pin != other.run for other in pins):
                pins = (*pins, replace(pin, slot=free_slot(pins)))
        state.change(pins=pins, tab="compare")

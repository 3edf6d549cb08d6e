"""Move a tab through a lesson, and back to where it was."""

from dataclasses import replace

from priorscope._errors import PriorscopeError
from priorscope_dashboard._lessons.catalog import LESSONS, Step
from priorscope_dashboard._lessons.steps import KEPT_THROUGH_STEPS, lesson_settings
from priorscope_dashboard._session.kept import BEFORE_LESSON
from priorscope_dashboard._session.pins import Pin
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState


def _is_left_by_a_lesson(settings: PageSettings) -> bool:
    """Whether the runs are just as some lesson's step has them."""
    steps = (
        lesson_settings(name, step + 1)
        for name in LESSONS
        for step in range(len(LESSONS[name].steps))
    )
    return any(replace(each, view=settings.view, pins=settings.pins) == settings for each in steps)


class LessonPlayer:
    def __init__(self, state: PageState) -> None:
        self._state = state

    @property
    def can_go_back(self) -> bool:
        """This outlasts the lesson, or closing it would strand the user's edits."""
        return BEFORE_LESSON in self._state.kept

    def _note_own_settings(self) -> None:
        """Settings that the last lesson left behind are not the visitor's own."""
        settings = self._state.awaited or self._state.latest
        if settings.view.lesson or (self.can_go_back and _is_left_by_a_lesson(settings)):
            return
        if replace(settings, pins=()) == PageSettings():
            self._state.kept.remove(BEFORE_LESSON)
        else:
            self._state.kept.put(BEFORE_LESSON, settings)

    def show(self, name: str, step: int) -> None:
        state = self._state
        self._note_own_settings()
        try:
            settings = lesson_settings(name, max(step, 1), self._own_pins())
        except PriorscopeError as error:
            state.tell(str(error))
            return
        shown = {each: state.settings.get(each) for each in KEPT_THROUGH_STEPS}
        state.move_to(replace(settings, view=settings.view.with_values(shown)))

    def _own_pins(self) -> tuple[Pin, ...]:
        settings = self._state.latest
        name, step = settings.view.lesson, settings.view.lesson_step
        taught = [replace(pin, slot=1) for pin in lesson_settings(name, step).pins] if name else []
        return tuple(pin for pin in settings.pins if replace(pin, slot=1) not in taught)

    @property
    def step(self) -> Step | None:
        view = self._state.settings.view
        return LESSONS[view.lesson].steps[: view.lesson_step][-1] if view.lesson else None

    def close(self) -> None:
        self._state.change(lesson=None, lesson_step=1)

    def forget(self) -> None:
        self._state.kept.remove(BEFORE_LESSON)
        self._state.tell("")

    def go_back(self) -> None:
        before = self._state.kept.settings(BEFORE_LESSON) or PageSettings()
        self._state.move_to(replace(before, pins=self._own_pins()))
        self.forget()

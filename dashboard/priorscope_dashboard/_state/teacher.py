"""Move a tab through a lesson, and back to where it was."""

from dataclasses import replace

from priorscope._errors import PriorscopeError
from priorscope_dashboard._state.lessons import LESSONS
from priorscope_dashboard._state.pins import Pin, free_slot
from priorscope_dashboard._state.settings import PageSettings
from priorscope_dashboard._state.store import Store


def lesson_settings(name: str, step: int, pins: tuple[Pin, ...] = ()) -> PageSettings:
    settings, steps = PageSettings(pins=pins), LESSONS[name].steps[:step]
    for each in steps:
        settings = settings.changed(**each.settings)
    for changes in steps[-1].pinned:
        model = replace(settings.models(False)[0], **changes)
        pin = Pin(free_slot(settings.pins), settings.data, model, settings.sampler)
        settings = replace(settings, pins=(*settings.pins, pin))
    return settings.changed(lesson=name, lesson_step=len(steps), started=settings.view.started)


class Teacher:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._before: PageSettings | None = None

    @property
    def can_go_back(self) -> bool:
        """This outlasts the lesson, or closing it would strand the user's edits."""
        return self._before is not None and replace(self._before, pins=()) != PageSettings()

    def show(self, name: str, step: int) -> None:
        store = self._store
        if store.settings.view.lesson is None and not self.can_go_back:
            self._before = store.settings
        try:
            settings = lesson_settings(name, max(step, 1), self._own_pins())
        except PriorscopeError as error:
            store.tell(str(error))
            return
        shown = {each: store.settings.get(each) for each in ("presenting", "presented", "speed")}
        store.move_to(replace(settings, view=settings.view.with_values(shown)))

    def _own_pins(self) -> tuple[Pin, ...]:
        settings = self._store.settings
        name, step = settings.view.lesson, settings.view.lesson_step
        taught = [replace(pin, slot=1) for pin in lesson_settings(name, step).pins] if name else []
        return tuple(pin for pin in settings.pins if replace(pin, slot=1) not in taught)

    def close(self) -> None:
        self._store.change(lesson=None, lesson_step=1)

    def forget(self) -> None:
        self._before = None
        self._store.tell("")

    def go_back(self) -> None:
        try:
            self._store.move_to(replace(self._before or PageSettings(), pins=self._own_pins()))
            self.forget()
        except PriorscopeError as error:
            self._store.tell(str(error))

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
        return self._before not in (None, PageSettings())

    def show(self, name: str, step: int) -> None:
        store = self._store
        if store.settings.view.lesson is None:
            self._before = store.settings
        own_pins = self._before.pins if self._before else ()
        try:
            settings = lesson_settings(name, max(step, 1), own_pins)
        except PriorscopeError as error:
            store.tell(str(error))
            return
        shown = {each: store.settings.get(each) for each in ("presenting", "presented", "speed")}
        store.move_to(replace(settings, view=replace(settings.view, **shown)))

    def close(self) -> None:
        self._store.change(lesson=None, lesson_step=1)

    def go_back(self) -> None:
        try:
            self._store.move_to(self._before or PageSettings())
        except PriorscopeError as error:
            self._store.tell(str(error))

"""Move a tab through a lesson, while the visitor's own settings and pins wait apart from it."""

from dataclasses import replace

from priorscope_dashboard._lessons.catalog import LESSONS, Step, lesson_after
from priorscope_dashboard._lessons.steps import KEPT_THROUGH_STEPS, controls_of, lesson_settings
from priorscope_dashboard._session.kept import BEFORE_LESSON, LAST_PICTURE, TAB_PICTURE
from priorscope_dashboard._session.pins import Pin, joined
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState


def _have_the_same_runs(first: PageSettings, second: PageSettings) -> bool:
    return replace(first, view=second.view, pins=second.pins) == second


class LessonPlayer:
    def __init__(self, state: PageState) -> None:
        self._state = state
        self._followed: object = None
        self._source_at_close: str | None = None
        state.param.watch(lambda _: self._follow(), "revision")

    @property
    def can_go_back(self) -> bool:
        """This outlasts the lesson, until the visitor stays or turns to other data."""
        return BEFORE_LESSON in self._state.kept

    def _follow(self) -> None:
        """Keep note of the visitor's own settings, however a lesson is entered or left."""
        kept = self._state.kept
        settings = self._state.heading_for
        if not kept.is_listed or (settings, self.can_go_back) == self._followed:
            return
        before = kept.settings(BEFORE_LESSON)
        if settings.view.lesson:
            self._source_at_close = None
            before = before or kept.settings(TAB_PICTURE) or kept.settings(LAST_PICTURE)
            kept.put(BEFORE_LESSON, before or PageSettings())
        elif before:
            self._source_at_close = self._source_at_close or settings.data.source
            has_moved_on = settings.data.source != self._source_at_close
            if has_moved_on or replace(before, view=settings.view) == settings:
                kept.remove(BEFORE_LESSON)
        if not self.can_go_back:
            kept.put(TAB_PICTURE, settings)
        self._state.runs.pinned.set_aside = (kept.settings(BEFORE_LESSON) or settings).pins
        self._followed = settings, self.can_go_back

    def _made_pins(self) -> tuple[Pin, ...]:
        """Those in sight that the visitor made, and the lesson did not bring."""
        settings = self._state.heading_for
        view = settings.view
        taught = lesson_settings(view.lesson, view.lesson_step).pins if view.lesson else ()
        return tuple(pin for pin in settings.pins if all(pin.run != own.run for own in taught))

    def _own_settings(self) -> PageSettings:
        """Those from before any lesson, with every pin that the visitor has made since."""
        before = self._state.kept.settings(BEFORE_LESSON) or self._state.heading_for
        if before.view.lesson:  # of a link, and the browser has not yet said what it keeps
            before = PageSettings()
        return replace(before, pins=joined(before.pins, self._made_pins()))

    def show(self, name: str, step: int) -> None:
        state = self._state
        is_same_lesson = state.heading_for.view.lesson == name
        settings = lesson_settings(name, max(step, 1), self._made_pins() if is_same_lesson else ())
        if not is_same_lesson:
            own = self._own_settings()
            state.kept.put(BEFORE_LESSON, own)
            state.runs.pinned.set_aside = own.pins
        shown = {name: state.settings.get(name) for name in KEPT_THROUGH_STEPS}
        state.runs.resume()  # a step's words are about runs that have ended
        state.move_to(replace(settings, view=settings.view.with_values(shown)))

    def move(self, steps: int) -> None:
        """By one step either way. The lecture's next lesson follows a last step."""
        view = self._state.heading_for.view
        if not view.lesson:
            return
        count = len(LESSONS[view.lesson].steps)
        wanted = min(view.lesson_step, count) + steps
        if 1 <= wanted <= count:
            self.show(view.lesson, wanted)
        elif wanted > count and (following := lesson_after(view.lesson)):
            self.show(following, 1)

    def keeps(self, control: str) -> bool:
        """Whether a step, or the lecturer while presenting, wants this control at hand."""
        view = self._state.settings.view
        kept = [*controls_of(self.step)] if self.step else []
        kept += view.presented if view.presenting else ()
        return control in kept or ("folded" in kept and control in ("scales", "methods", "method"))

    def shows(self, control: str) -> bool:
        return not self._state.settings.view.presenting or self.keeps(control)

    @property
    def step(self) -> Step | None:
        view = self._state.settings.view
        return LESSONS[view.lesson].steps[: view.lesson_step][-1] if view.lesson else None

    def close(self) -> None:
        """The last step's picture stays, with the visitor's pins in place of the lesson's."""
        own = self._own_settings()
        self._state.change(lesson=None, lesson_step=1, pins=own.pins)
        if _have_the_same_runs(own, PageSettings()):  # there is nothing to go back to
            self.forget()

    def forget(self) -> None:
        self._state.kept.remove(BEFORE_LESSON)
        self._state.tell("")

    def go_back(self) -> None:
        self._state.runs.resume()
        self._state.move_to(self._own_settings())
        self.forget()

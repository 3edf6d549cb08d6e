"""From a lesson's step to the page's settings, and back."""

import functools
import re
from dataclasses import replace
from urllib.parse import quote

from priorscope_dashboard._lessons.catalog import FENCE, LESSONS, Step
from priorscope_dashboard._session.link_fields import changed_fields, with_fields
from priorscope_dashboard._session.pins import Pin, free_slot
from priorscope_dashboard._session.settings import PageSettings

KEPT_THROUGH_STEPS = ("presenting", "presented", "speed", "still")
NOT_IN_STEPS = ("lesson", "lesson_step", *KEPT_THROUGH_STEPS)
_SLIDERS = ("hidden", "layers", "bound", "data_weight", "level", "beyond", "held")
_UNSAFE = re.compile(r"[%`\r\n]|^\s|\s$")  # in a line of a picture

# A step that names no layout has the one for which the lessons of release 0.1.0 were written.
STEP_START = PageSettings().changed(layout="columns")


@functools.cache
def _settings_of(step: Step) -> PageSettings:
    return with_fields(STEP_START, step.fields)[0]


def controls_of(step: Step) -> tuple[str, ...]:
    """Those that a step asks the class to use. If it names none, the sliders that it has set."""
    return step.controls or tuple(name for name in _SLIDERS if name in step.fields)


def lesson_settings(name: str, step: int, pins: tuple[Pin, ...] = ()) -> PageSettings:
    """The step's own pins are added to those given."""
    steps = LESSONS[name].steps[:step]
    settings = _settings_of(steps[-1])
    for pin in settings.pins:
        pins = (*pins, replace(pin, slot=free_slot(pins)))
    return settings.changed(
        pins=pins, lesson=name, lesson_step=len(steps), started=settings.view.started
    )


def as_step(settings: PageSettings) -> str:
    """Markdown, with only the fields that differ from a new page's."""
    lines = [
        f"{name} = {_UNSAFE.sub(lambda found: quote(found[0]), value)}".rstrip()
        for name, value in changed_fields(settings, [STEP_START]).items()
        if name not in NOT_IN_STEPS
    ]
    return "\n".join(["Say here what to look at.", "", f"```{FENCE}", *lines, "```", ""])

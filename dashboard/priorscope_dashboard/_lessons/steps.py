"""From a lesson's step to the page's settings, and back."""

import functools
import re
from dataclasses import replace
from urllib.parse import quote

from priorscope_dashboard._lessons.catalog import FENCE, LESSONS, Step
from priorscope_dashboard._session.link_fields import fields_of, with_fields
from priorscope_dashboard._session.pins import Pin, free_slot
from priorscope_dashboard._session.settings import PageSettings

KEPT_THROUGH_STEPS = ("presenting", "presented", "speed")
NOT_IN_STEPS = ("lesson", "lesson_step", *KEPT_THROUGH_STEPS)
_UNSAFE = re.compile(r"[%`\r\n]|^\s|\s$")  # in a line of a picture


@functools.cache
def _settings_of(step: Step) -> PageSettings:
    return with_fields(PageSettings(), step.fields)[0]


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
    usual = fields_of(PageSettings().changed(source=settings.data.source))
    usual["source"] = PageSettings().data.source
    lines = [
        f"{name} = {_UNSAFE.sub(lambda found: quote(found[0]), value)}".rstrip()
        for name, value in fields_of(settings).items()
        if value != usual[name] and name not in NOT_IN_STEPS
    ]
    return "\n".join(["Say here what to look at.", "", f"```{FENCE}", *lines, "```", ""])

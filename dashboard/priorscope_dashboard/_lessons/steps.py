"""The settings that a lesson's step stands for."""

from dataclasses import replace

from priorscope_dashboard._lessons.catalog import LESSONS
from priorscope_dashboard._session.pins import Pin, free_slot
from priorscope_dashboard._session.settings import PageSettings


def lesson_settings(name: str, step: int, pins: tuple[Pin, ...] = ()) -> PageSettings:
    settings, steps = PageSettings(pins=pins), LESSONS[name].steps[:step]
    for each in steps:
        settings = settings.changed(**each.settings)
    for changes in steps[-1].pinned:
        model = replace(settings.model, prior=settings.priors[0], **changes).essential()
        pin = Pin(free_slot(settings.pins), settings.data, model, settings.sampler)
        settings = replace(settings, pins=(*settings.pins, pin))
    return settings.changed(lesson=name, lesson_step=len(steps), started=settings.view.started)

"""Load a lecturer's own lessons, and find their faults before a class does."""

from pathlib import Path

from priorscope._data import Dataset, load_dataset
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._plots import PlotContext
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings, from_json
from priorscope_dashboard._lessons.catalog import (
    BUILT_IN,
    LESSONS,
    MOST_LESSONS,
    Step,
    lesson_files,
    read_lesson,
)
from priorscope_dashboard._lessons.steps import NOT_IN_STEPS, STEP_START
from priorscope_dashboard._lessons.targets import look_at_fault, part_names
from priorscope_dashboard._session.attempts import salvaged
from priorscope_dashboard._session.link_fields import with_fields
from priorscope_dashboard._session.own_data import own_file_name
from priorscope_dashboard._session.settings import NAMES, PageSettings
from priorscope_dashboard._session.view_settings import PRESENTABLE

_PIN_KEYS = ("slot", *DataSettings.fields(), *ModelSettings.fields(), *SamplerSettings.fields())


def _pin_faults(text: str) -> list[str]:
    """A link passes over keys that it does not know, as a later release may have written them."""
    keys = [key for pin in from_json(text or "[]") for key in pin if key not in _PIN_KEYS]
    return [f"pins: {unknown('setting of a pin', keys[0], _PIN_KEYS)}"] if keys else []


def _view_faults(step: Step, settings: PageSettings, data: Dataset | None) -> list[str]:
    """Without the data, as for an upload, names of columns are checked once those are here."""
    if data:
        # A parameter's name can only be checked against a run.
        wrong = PlotContext(data, settings.view).unknown_names([settings.view.traced or ""])
        if wrong:
            return [f"{name}: {why}" for name, why in wrong.items()]
    if not step.look_at:
        return []
    if data:
        parts = part_names(settings, data)
    else:  # one input has no map, and several may
        stand_ins = DataSettings(inputs=("sepal_length",)), DataSettings()
        parts = [name for some in stand_ins for name in part_names(settings, load_dataset(some))]
    fault = look_at_fault(step.look_at, settings, list(dict.fromkeys(parts)))
    return [f"look_at: {fault}"] if fault else []


def _faults(step: Step) -> list[str]:
    """Each begins with the name of its field and a colon, if one field is to blame."""
    settings, faults = with_fields(STEP_START, step.fields)
    faults += [f"{name}: a step cannot set it." for name in NOT_IN_STEPS if name in step.fields]
    faults += [
        f"controls: {unknown('control', name, PRESENTABLE)}"
        for name in step.controls
        if name not in PRESENTABLE
    ]
    faults = faults or _pin_faults(step.fields.get("pins", ""))
    if faults or own_file_name(settings.data.source):
        return faults or _view_faults(step, settings, None)
    attempt, faults = salvaged(settings.data, None)
    return faults or _view_faults(step, settings, attempt.data)


def _line_of(fault: str, step: Step) -> int:
    """That of the field to blame, or else the picture's first."""
    unknown_fields = [name for name in step.fields if name not in (*NAMES, "pins")]
    blamed = unknown_fields[0] if unknown_fields else fault.partition(":")[0]
    return step.lines.get(blamed, step.line)


def load_lessons(folder: Path) -> None:
    if not (files := lesson_files(folder.expanduser())):
        raise PriorscopeError(
            f"There is no .md file in {quoted(folder)}. Give a folder of lessons."
        )
    if len(files) > MOST_LESSONS:
        raise PriorscopeError(
            f"{quoted(folder)} has {len(files):,} lessons, and the limit is {MOST_LESSONS}."
        )
    for name, file in files.items():
        try:
            lesson = read_lesson(file)
            for number, step in enumerate(lesson.steps, start=1):
                if faults := _faults(step):
                    line = _line_of(faults[0], step)
                    raise PriorscopeError(f"In step {number}, at line {line}: {' '.join(faults)}")
        except PriorscopeError as error:
            raise PriorscopeError(f"Cannot load the lesson {quoted(file.name)}. {error}") from None
        LESSONS.pop(name, None)  # a later release may have a lesson of the same name
        BUILT_IN.discard(name)
        LESSONS[name] = lesson

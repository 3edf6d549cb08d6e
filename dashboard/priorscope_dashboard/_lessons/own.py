"""Load a lecturer's own lessons, and find their faults before a class does."""

from pathlib import Path

from priorscope._errors import PriorscopeError, quoted
from priorscope._plots import PlotContext
from priorscope_dashboard._lessons.catalog import BUILT_IN, LESSONS, Step, lesson_files, read_lesson
from priorscope_dashboard._lessons.steps import NOT_IN_STEPS
from priorscope_dashboard._session.attempts import salvaged
from priorscope_dashboard._session.link_fields import with_fields
from priorscope_dashboard._session.own_data import own_file_name
from priorscope_dashboard._session.settings import PageSettings


def _faults(step: Step) -> list[str]:
    settings, faults = with_fields(PageSettings(), step.fields)
    faults += [f"{name}: a step cannot set it." for name in NOT_IN_STEPS if name in step.fields]
    if faults or own_file_name(settings.data.source):  # an upload is checked once it is here
        return faults
    attempt, faults = salvaged(settings.data, None)
    if attempt.data and not faults:
        # A parameter's name can only be checked against a run.
        wrong = PlotContext(attempt.data, settings.view).unknown_names([settings.view.traced or ""])
        faults = [f"{name}: {why}" for name, why in wrong.items()]
    return faults


def load_lessons(folder: Path) -> None:
    if not (files := lesson_files(folder.expanduser())):
        raise PriorscopeError(
            f"There is no .md file in {quoted(folder)}. Give a folder of lessons."
        )
    for name, file in files.items():
        try:
            if name in BUILT_IN:
                raise PriorscopeError(
                    f"There is a built-in lesson {quoted(name)}. Rename the file."
                )
            lesson = read_lesson(file)
            for number, step in enumerate(lesson.steps, start=1):
                if faults := _faults(step):
                    raise PriorscopeError(
                        f"In step {number}, at line {step.line}: {' '.join(faults)}"
                    )
        except PriorscopeError as error:
            raise PriorscopeError(f"Cannot load the lesson {quoted(file.name)}. {error}") from None
        LESSONS[name] = lesson

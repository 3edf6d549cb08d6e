"""Sample one posterior and summarise it."""

import argparse
import json
import warnings
from pathlib import Path

import priorscope
from priorscope._errors import PriorscopeError, PriorscopeWarning, TooManyPredictions
from priorscope._files import require_no_input, require_writable
from priorscope._settings import FIT_OPTIONS
from priorscope_dashboard._cli.options import (
    add_data_argument,
    add_options,
    add_plugin_option,
    keywords,
    usual_group,
)
from priorscope_dashboard._cli.output import (
    PARTLY_DONE,
    add_folder_options,
    prepare_folder,
    progress_bar,
    tell,
    write_folder,
    write_or_keep_elsewhere,
)
from priorscope_dashboard._cli.questions import (
    QUESTIONS,
    add_prediction_options,
    add_questions,
    require_sound_prediction,
)
from priorscope_dashboard._cli.studies import executor_at

_VIEWS = ("effects", "sensitivity")  # that are in the figures if they are asked for


USAGE = "DATA [options]"
EXAMPLES = """\
priorscope fit mine.csv --target price --effects --figures report
priorscope fit iris --inputs sepal_length --prior jeffreys --out run.nc"""
_USUAL = ("target", "inputs", "prior", "beliefs", "hidden", "max_seconds")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_argument(parser)
    usual = usual_group(parser)
    add_options(parser, FIT_OPTIONS, usual, _USUAL)
    add_questions(parser, usual)
    output = parser.add_argument_group("output")
    add_prediction_options(usual, output, "Predict for the rows of this file.")
    add_folder_options(usual, output, "--figures")
    about = "Save the run as NetCDF, which ArviZ opens."
    usual.add_argument("--out", type=Path, metavar="FILE.nc", help=about)
    usual.add_argument("--json", action="store_true", help="Print one JSON object on stdout.")
    elsewhere = parser.add_argument_group("plug-ins and clusters")
    add_plugin_option(elsewhere)
    about = "Run each chain as a job on the Dask cluster at this address, with no time limit."
    elsewhere.add_argument("--scheduler", metavar="ADDRESS", help=about)


def run(arguments: argparse.Namespace) -> int:
    options = keywords(arguments, FIT_OPTIONS)
    handle = priorscope.start(arguments.data, paused=True, **options)
    try:
        rows = _checked_rows(handle.snapshot(), arguments)
        with executor_at(arguments.scheduler) as executor:
            result = (
                priorscope.fit(arguments.data, executor=executor, **options)
                if executor
                else _watch(handle)
            )
    finally:
        handle.cancel()
    with warnings.catch_warnings(action="ignore", category=PriorscopeWarning):  # they are told
        # Files come first, since printing into a closed pipe would end the program.
        is_written = _write_files(result, rows, arguments)
        predictions = None
        if rows:
            predictions = result.predict(rows, level=arguments.level, noise=arguments.noise)
            tell(*predictions.attrs["notes"][len(rows.notes) :])
        answers, is_answered = _answers(result, arguments)
    if arguments.json:
        plain = result.to_dict(predictions, level=arguments.level)
        plain |= {name: each for part in answers for name, each in part.to_dict().items()}
        print(json.dumps(plain, allow_nan=False))
    else:
        for report in result.summary(predictions, level=arguments.level), *answers:
            report.print()
    return 0 if is_written and is_answered else PARTLY_DONE


def _answers(
    result: "priorscope.Result", arguments: argparse.Namespace
) -> tuple[list["priorscope.Answers"], bool]:
    """And whether all were answered. One that is refused must not cost the run, or the others."""
    asked, answers = [name for name in QUESTIONS if getattr(arguments, name)], []
    options = {name: getattr(arguments, name) for name in ("follow", "level", "effort")}
    asked += ["followed"] if arguments.follow else []
    for name in asked:
        try:
            answers.append(result.answers(name, **options))
        except PriorscopeError as error:
            tell(str(error))
    return answers, len(answers) == len(asked)


def _checked_rows(
    result: "priorscope.Result", arguments: argparse.Namespace
) -> "priorscope.NewRows | None":
    """Check the output's options too, so that a mistake in them costs no sampling."""
    require_sound_prediction(arguments, result.task)
    result.answers(follow=arguments.follow, effort=arguments.effort)  # only checks these two
    rows = result.read(arguments.predict) if arguments.predict else None
    prepare_folder(arguments)
    if arguments.out:
        require_writable(arguments.out)
        require_no_input(arguments.out, [arguments.data, arguments.predict, *arguments.plugin])
    tell(*result.notes, *(rows.notes if rows else ()))
    return rows


def _watch(handle: "priorscope.Run") -> "priorscope.Result":
    handle.resume()
    was_stalled = False
    with progress_bar() as bar:
        task = bar.add_task("Starting", total=1)
        while not (result := handle.wait(0.1)).finished:
            doing = (
                f"R-hat {result.rhat:.3f}, ESS {result.ess:,.0f}" if result.rhat else result.message
            )
            if result.stalled and not was_stalled:
                was_stalled = True
                tell(result.message)
            bar.update(task, description=doing, completed=result.progress)
    return result


def _write_files(
    result: "priorscope.Result", rows: "priorscope.NewRows | None", arguments: argparse.Namespace
) -> bool:
    """Whether every file is where it was asked for."""
    is_whole = True

    def save(path: Path) -> str:
        nonlocal is_whole
        try:
            result.save(path, predict=rows)
        except TooManyPredictions as error:
            is_whole = False
            result.save(path)
            return f"Saved the run as {path}, without its predictions. {error}"
        return f"Saved the run as {path}"

    is_saved = not arguments.out or (write_or_keep_elsewhere(arguments.out, save) and is_whole)
    if not arguments.folder:
        return is_saved
    report = result.report(
        *(name for name in _VIEWS if getattr(arguments, name)), follow=arguments.follow
    )
    return write_folder(report, arguments) and is_saved

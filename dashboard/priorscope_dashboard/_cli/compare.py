"""Find which of several models predicts best."""

import argparse
import json
import warnings
from functools import partial
from typing import Any

import priorscope
from priorscope._settings import AVERAGE, COMPARE_OPTIONS
from priorscope_dashboard._cli.options import (
    add_data_argument,
    add_options,
    add_plugin_option,
    keywords,
    usual_group,
)
from priorscope_dashboard._cli.output import PARTLY_DONE, tell
from priorscope_dashboard._cli.questions import add_prediction_options, require_sound_prediction
from priorscope_dashboard._cli.studies import add_study_options, carry_out

USAGE = "DATA [options]"
EXAMPLES = """\
priorscope compare mine.csv --target price --priors gaussian,ard --hidden 0,8
priorscope compare iris --inputs sepal_length --priors flat,jeffreys --cv kfold"""
_USUAL = ("target", "inputs", "priors", "hidden", "bound", "residuals", "cv", "evidence", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_argument(parser)
    usual = usual_group(parser)
    add_options(parser, COMPARE_OPTIONS, usual, _USUAL)
    add_study_options(parser, usual, needs_folder=False)
    add_plugin_option(parser.add_argument_group("plug-ins"))
    group = parser.add_argument_group("output")
    about = "Predict for the rows of this file, averaged over the models."
    add_prediction_options(usual, group, about)
    about = f"{AVERAGE.help} {AVERAGE.limits} Default: stacking."
    group.add_argument("--average", default="stacking", metavar="NAME", help=about)
    usual.add_argument("--json", action="store_true", help="Print one JSON object on stdout.")


def _require_sound(arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    """So that a mistake in the rows to predict for costs no sampling."""
    names = {
        each.keyword for heading in ("Data", "Reading a file") for each in COMPARE_OPTIONS[heading]
    }
    own = {name: value for name, value in options.items() if name in names}
    run = priorscope.start(arguments.data, paused=True, prior="gaussian", hidden=0, **own)
    run.cancel()
    require_sound_prediction(arguments, run.snapshot().task)
    run.snapshot().read(arguments.predict)


def run(arguments: argparse.Namespace) -> int:
    options, predictions = keywords(arguments, COMPARE_OPTIONS), None
    if AVERAGE.checked(arguments.average) == "evidence":
        options["evidence"] = True
    if arguments.predict or arguments.noise:
        _require_sound(arguments, options)
    comparison, status = carry_out(
        partial(priorscope.start_comparison, arguments.data, **options), arguments
    )
    if arguments.predict:
        how = {name: getattr(arguments, name) for name in ("average", "level", "noise")}
        try:
            with warnings.catch_warnings(action="ignore", category=priorscope.PriorscopeWarning):
                predictions = comparison.predict(arguments.predict, **how)
            tell(*predictions.attrs["notes"])
        except priorscope.PriorscopeError as error:
            tell(str(error))
            status = PARTLY_DONE
    if arguments.json:
        print(json.dumps(comparison.to_dict(predictions), allow_nan=False))
    else:
        comparison.print(predictions)
    return status

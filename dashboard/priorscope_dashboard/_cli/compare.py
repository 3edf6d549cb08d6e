"""Find which of several models predicts best."""

import argparse
import json
from functools import partial

import priorscope
from priorscope._settings import COMPARE_OPTIONS
from priorscope_dashboard._cli.options import (
    add_data_argument,
    add_options,
    add_plugin_option,
    keywords,
)
from priorscope_dashboard._cli.studies import add_study_options, carry_out


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_argument(parser)
    add_plugin_option(parser)
    add_options(parser, COMPARE_OPTIONS)
    add_study_options(parser, needs_folder=False)
    parser.add_argument("--json", action="store_true", help="Print one JSON object on stdout.")


def run(arguments: argparse.Namespace) -> int:
    start = partial(
        priorscope.start_comparison, arguments.data, **keywords(arguments, COMPARE_OPTIONS)
    )
    comparison, status = carry_out(start, arguments)
    if arguments.json:
        print(json.dumps(comparison.to_dict(), allow_nan=False))
    else:
        comparison.print()
    return status

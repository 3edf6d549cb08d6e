"""Compute one of the papers' figures, tables or studies afresh."""

import argparse
from functools import partial

import priorscope
from priorscope._registry import listed_in
from priorscope._settings import REPRODUCE_OPTIONS
from priorscope_dashboard._cli.options import add_options, keywords, usual_group
from priorscope_dashboard._cli.studies import add_study_options, carry_out

USAGE = "NAME --out DIR [options]"
EXAMPLES = "priorscope reproduce figure-4 --out figure-4"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(listed_in("_papers", "reproductions"))
    parser.add_argument("name", metavar="NAME", help=f"One of: {names}.")
    usual = usual_group(parser)
    add_options(parser, REPRODUCE_OPTIONS)
    add_study_options(parser, usual, needs_folder=True)


def run(arguments: argparse.Namespace) -> int:
    options = keywords(arguments, REPRODUCE_OPTIONS)
    report, status = carry_out(
        partial(priorscope.start_reproduction, arguments.name, **options), arguments
    )
    report.print()
    return status

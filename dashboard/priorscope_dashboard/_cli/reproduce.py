"""Compute one of the papers' figures, tables or studies afresh."""

import argparse

from priorscope._api.studies import plan_reproduction
from priorscope._papers.base import Effort
from priorscope._registry import REPRODUCTIONS
from priorscope_dashboard._cli.options import add_flag
from priorscope_dashboard._cli.studies import add_study_flags, carry_out
from priorscope_dashboard._cli.terminal import print_findings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help=f"One of: {', '.join(REPRODUCTIONS)}.")
    for name, metavar in {"repeats": "N", "seed": "S", "max_iterations": "N"}.items():
        add_flag(parser, Effort, name, metavar)
    add_study_flags(parser, needs_folder=True)


def run(arguments: argparse.Namespace) -> int:
    effort = Effort.picked_from(vars(arguments))
    report, status = carry_out(plan_reproduction(arguments.name, effort), arguments)
    print_findings(report._findings)
    return status

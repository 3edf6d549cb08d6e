"""Find which of several models predicts best."""

import argparse
import json
from dataclasses import replace
from typing import Any

import pandas as pd

from priorscope import Comparison
from priorscope._api.reports import model_record
from priorscope._api.studies import plan_comparison
from priorscope._plots.chart import Table
from priorscope._settings.data import DataSettings
from priorscope._settings.fields import comma_separated
from priorscope._settings.studies import ComparisonSettings
from priorscope_dashboard._cli.options import (
    add_data_flags,
    add_flag,
    add_model_flags,
    add_sampler_flags,
)
from priorscope_dashboard._cli.studies import add_study_flags, carry_out
from priorscope_dashboard._cli.terminal import print_findings

_JSON_FORMAT = 1


def numbers(text: str) -> list[float]:
    return [float(part) for part in comma_separated(text)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_flags(parser)
    group = parser.add_argument_group("comparison", "Every combination of the lists is tried.")
    for flag, kind, metavar, about in (
        ("--priors", comma_separated, "A,B", "Default: flat,jeffreys."),
        ("--hidden", numbers, "2,3,4", "Numbers of hidden units. Default: 2."),
        ("--bound", numbers, "5,20", "Truncation bounds. Default: 20."),
        ("--residuals", comma_separated, "A,B", "For priors with a choice. Default: normal."),
        ("--across", str, "COL", "The input along which to compare curves. Default: the first."),
    ):
        group.add_argument(flag, type=kind, metavar=metavar, help=about, default=argparse.SUPPRESS)
    for name, metavar in {"cv": "METHOD", "folds": "K", "utility": "NAME"}.items():
        add_flag(group, ComparisonSettings, name, metavar)
    add_flag(group, DataSettings, "fold_by", "COL")
    add_model_flags(parser, without=("prior", "hidden", "bound", "residual"))
    add_sampler_flags(parser, usual_time_limit=False)
    add_study_flags(parser, needs_folder=False)
    parser.add_argument("--json", action="store_true", help="Print one JSON object on stdout.")


def run(arguments: argparse.Namespace) -> int:
    comparison, status = carry_out(plan_comparison(arguments.source, vars(arguments)), arguments)
    if arguments.json:
        print(json.dumps(_report(comparison), allow_nan=False))
    else:
        _print(comparison)
    return status


def _print(comparison: Comparison) -> None:
    found, chances = comparison._findings, comparison.probabilities()
    rows = [
        {"Model": f"{rank}. {name}"}
        | {str(to): None if to == rank else f"{p:.0%}" for to, p in enumerate(row, start=1)}
        for rank, (name, row) in enumerate(chances.iterrows(), start=1)
    ]
    beats = Table("beats", "Probability that the row beats the column", pd.DataFrame(rows))
    gaps = [chart.caption for chart in found.charts if chart.name == "differences"]
    notes = [*found.notes, *(f"Curves: {text}" for text in gaps)]
    print_findings(replace(found, tables=[*found.tables, *[beats] * (len(rows) > 1)], notes=notes))


def _report(comparison: Comparison) -> dict[str, Any]:
    standings, chances = comparison._standings, comparison.probabilities().to_dict("index")
    names = [each.name for each in standings.models]
    return {
        "format": _JSON_FORMAT,
        "task": standings.data.task,
        "cv": standings.method,
        "folds": standings.folds if standings.method == "kfold" else None,
        "rows_scored": len(standings.rows),
        "rows_dropped": standings.data.rows_dropped,
        "notes": list(standings.data.notes),
        "models": [model_record(each) for each in standings.models],
        "probabilities": [[chances.get(row, {}).get(column) for column in names] for row in names],
        "ruling": comparison.ruling,
        "winner": comparison.winner,
        "verdict": comparison.verdict,
    }

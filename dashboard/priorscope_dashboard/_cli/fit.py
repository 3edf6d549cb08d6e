"""Sample one posterior and summarise it."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from priorscope._arrays import Floats
from priorscope._data.new_rows import new_inputs
from priorscope._data.prepare import load
from priorscope._kernels.progress import compile_progress
from priorscope._models import build_model
from priorscope._presets import with_preset
from priorscope._runs.advice import describe
from priorscope._runs.run import LiveRun
from priorscope._runs.snapshot import Snapshot, State
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings
from priorscope._summaries.bands import band
from priorscope._summaries.hyperparameters import summarise_hyperparameters
from priorscope_dashboard._cli.exports import (
    add_export_flags,
    require_exports_possible,
    write_exports,
)
from priorscope_dashboard._cli.options import add_data_flags, add_model_flags, add_sampler_flags
from priorscope_dashboard._cli.summary import LEVEL, print_summary
from priorscope_dashboard._cli.terminal import progress_bar, tell

_JSON_FORMAT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_flags(parser)
    add_model_flags(parser)
    add_sampler_flags(parser)
    group = parser.add_argument_group("output")
    group.add_argument(
        "--predict",
        type=Path,
        metavar="FILE",
        help="Predict for the rows of this file. Its other columns are ignored.",
    )
    add_export_flags(group)
    group.add_argument("--json", action="store_true", help="Print one JSON object on stdout.")


def run(arguments: argparse.Namespace) -> None:
    given = with_preset(vars(arguments))
    settings, sampler = ModelSettings.picked_from(given), SamplerSettings.picked_from(given)
    data = load(DataSettings.picked_from(given))
    # Check these now, so that a mistake in them costs no sampling.
    new_rows = new_inputs(data, arguments.predict) if arguments.predict else None
    require_exports_possible(arguments)
    for note in data.notes:
        tell(note)
    snapshot = _watch(LiveRun(build_model(data, settings), sampler))
    if arguments.json:
        print(json.dumps(_report(snapshot, new_rows), allow_nan=False))
    else:
        print_summary(snapshot, new_rows)
    write_exports(snapshot, new_rows, arguments)


def _watch(live: LiveRun) -> Snapshot:
    with progress_bar() as bar:
        task = bar.add_task("Starting", total=1)
        try:
            while not (snapshot := live.wait(0.1)).state.is_final:
                description, completed = _standing(snapshot)
                bar.update(task, description=description, completed=completed)
        finally:
            live.cancel()
    if snapshot.error is not None:
        raise snapshot.error
    return snapshot


def _standing(snapshot: Snapshot) -> tuple[str, float]:
    if snapshot.state is State.PREPARING:
        return describe(snapshot), compile_progress() or 0.0
    check = snapshot.check
    figures = f": R-hat {check.rhat:.3f}, ESS {check.ess:,.0f}" if check else ""
    return f"{snapshot.state.capitalize()}{figures}", snapshot.progress


def _report(snapshot: Snapshot, new_rows: Floats | None) -> dict[str, Any]:
    data, check = snapshot.model.data, snapshot.check
    predictions = {}
    if new_rows is not None:
        summary = band(snapshot.model, snapshot.pooled(), new_rows, LEVEL)
        predictions = {
            name: {
                "mean": summary.mean[:, output].tolist(),
                "lower": summary.lower[:, output].tolist(),
                "upper": summary.upper[:, output].tolist(),
            }
            for output, name in enumerate(data.output_names)
        }
    return {
        "format": _JSON_FORMAT,
        "task": data.task,
        "target": list(data.target),
        "inputs": list(data.encoding.sources),
        "encoded_inputs": list(data.input_names),
        "notes": list(data.notes),
        "rows_used": len(data.train),
        "rows_dropped": data.rows_dropped,
        "rows_held_out": len(data.test),
        "converged": snapshot.converged,
        "message": describe(snapshot),
        "rhat": check.rhat if check and math.isfinite(check.rhat) else None,
        "ess": check.ess if check else None,
        "cpu_seconds": snapshot.cpu_seconds,
        "integration_error": snapshot.integration_error,
        "hyperparameters": [
            {"kind": each.variable.kind, "label": each.variable.label}
            | {"median": each.median, "lower": each.lower, "upper": each.upper}
            for each in summarise_hyperparameters(snapshot, LEVEL)
        ],
        "predictions": predictions,
    }

"""Sample one posterior and summarise it."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from priorscope import PriorscopeError
from priorscope._analysis.bands import LEVEL, Band, band
from priorscope._analysis.hyperparameters import hyperparameter_records
from priorscope._compiled.progress import compile_progress
from priorscope._data.new_rows import read_new_rows
from priorscope._data.prepare import load_dataset
from priorscope._runs.advice import describe, prediction_notes
from priorscope._runs.costs import affordable_model
from priorscope._runs.run import LiveRun
from priorscope._runs.snapshot import Snapshot, State
from priorscope._settings.data import DataSettings
from priorscope._settings.model import ModelSettings
from priorscope._settings.presets import with_preset
from priorscope._settings.sampler import SamplerSettings
from priorscope_dashboard._cli.exports import (
    PARTLY_DONE,
    add_export_flags,
    require_exports_possible,
    write_exports,
)
from priorscope_dashboard._cli.options import add_data_flags, add_model_flags, add_sampler_flags
from priorscope_dashboard._cli.summary import print_summary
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
    group.add_argument(
        "--level", type=float, default=0.95, metavar="P", help=f"{LEVEL.help} Default: 0.95."
    )
    group.add_argument(
        "--noise",
        action="store_true",
        help="Give the band of a new observation, and not of the regression function.",
    )
    add_export_flags(group)
    group.add_argument("--json", action="store_true", help="Print one JSON object on stdout.")


def run(arguments: argparse.Namespace) -> int:
    given = with_preset(vars(arguments))
    settings, sampler = ModelSettings.picked_from(given), SamplerSettings.picked_from(given)
    LEVEL.checked(arguments.level)
    data = load_dataset(DataSettings.picked_from(given))
    # Check these now, so that a mistake in them costs no sampling.
    new_rows = read_new_rows(data, arguments.predict) if arguments.predict else None
    if arguments.noise and not (new_rows and not data.likelihood.is_categorical):
        raise PriorscopeError("--noise is for a regression's --predict. Leave it out.")
    require_exports_possible(arguments)
    notes = [*data.notes, *(new_rows.notes if new_rows else ())]
    for note in notes:
        tell(note)
    snapshot = _watch(LiveRun(affordable_model(data, settings, sampler), sampler))
    # Files come first, since printing into a closed pipe would end the program.
    is_written = write_exports(snapshot, new_rows.inputs if new_rows else None, arguments)
    predictions = None
    if new_rows:
        model, draws = snapshot.model, snapshot.pooled()
        predictions = band(model, draws, new_rows.inputs, arguments.level, arguments.noise)
        for note in prediction_notes(snapshot):
            notes.append(note)
            tell(note)
    if arguments.json:
        print(json.dumps(_report(snapshot, predictions, notes, arguments), allow_nan=False))
    else:
        print_summary(snapshot, predictions, arguments.level, arguments.noise)
    return 0 if is_written else PARTLY_DONE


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


def _report(
    snapshot: Snapshot, summary: Band | None, notes: list[str], arguments: argparse.Namespace
) -> dict[str, Any]:
    data, check = snapshot.model.data, snapshot.check
    predictions = {}
    if summary:
        predictions = {
            name: {part: values[:, output].tolist() for part, values in vars(summary).items()}
            for output, name in enumerate(data.output_names)
        }
    return {
        "format": _JSON_FORMAT,
        "task": data.task,
        "target": list(data.target),
        "inputs": list(data.coding.sources),
        "encoded_inputs": list(data.input_names),
        "notes": notes,
        "rows_used": len(data.train),
        "rows_dropped": data.rows_dropped,
        "rows_held_out": len(data.test),
        "converged": snapshot.converged,
        "message": describe(snapshot),
        "rhat": check.rhat if check and math.isfinite(check.rhat) else None,
        "ess": check.ess if check else None,
        "cpu_seconds": snapshot.cpu_seconds,
        "integration_error": snapshot.integration_error,
        "hyperparameters": hyperparameter_records(snapshot, arguments.level),
        "predictions": predictions,
        "level": arguments.level,
        "noise": arguments.noise,
    }

"""One run in words and tables, without any figure."""

import pandas as pd

from priorscope._analysis import hyperparameter_records, hyperparameter_row, is_linear, scores
from priorscope._data import CATALOG
from priorscope._inference import Snapshot, curve_meaning, describe
from priorscope._plots.coefficients_view import (
    coefficient_rows,
    coefficient_summary,
    coefficients_of,
)
from priorscope._plots.findings import Findings, Table
from priorscope._posterior import Model
from priorscope._studies import note_on_run

_DRAWS_FOR_SCORES = 4096


def run_summary(run: Snapshot, level: float, predictions: pd.DataFrame | None) -> Findings:
    """Warm-up draws give no scores and no hyperparameters."""
    model = run.model
    facts = _facts(run)
    tables = []
    warnings = [] if run.converged else [describe(run)]
    if run.disagreement:
        warnings.append(run.disagreement.sentence)
    draws = run.pooled(min(_DRAWS_FOR_SCORES, model.most_draws))
    scored = {} if run.is_provisional else scores(model, draws)
    for part, score in scored.items():
        facts[f"{part} rows"] = score.sentence
        if score.confusion is not None:
            names = list(model.data.output_names)
            frame = pd.DataFrame(score.confusion, names, names)
            frame = frame.reset_index(names="observed \\ predicted", allow_duplicates=True)
            tables.append(
                Table(f"confusion-{part.lower()}", f"{part} rows: {score.sentence}", frame)
            )
    records = [] if run.is_provisional else hyperparameter_records(model, run.draws, level)
    if records:
        rows = [hyperparameter_row(record, len(run.draws) > 1) for record in records]
        title = f"Hyperparameters, with {100 * level:g}% intervals"
        if run.method.optimises_scales:
            rows = [
                {"Hyperparameter": row["Hyperparameter"], "Value": row["Median"]} for row in rows
            ]
            title = "Hyperparameters, which were optimised and so have no intervals"
        tables.append(Table("hyperparameter-summary", title, pd.DataFrame(rows)))
        if run.converged and any(record["reliable"] is False for record in records):
            warnings.append(
                "The predictions have converged, but the hyperparameters marked as not reliable "
                "have not. If you need those, raise the ESS target."
            )
    if is_linear(model.settings) and not run.is_provisional:
        rows = coefficient_rows(coefficients_of(run, level))
        tables.append(coefficient_summary(rows, level))
    if predictions is not None:
        tables.append(_prediction_table(model, predictions))
    tables.insert(0, Table("facts", "", pd.DataFrame(list(facts.items()), columns=["", ""])))
    headline = describe(run) if run.converged else ""
    found = Findings(model.settings.title, headline, tables=tables, warnings=warnings)
    return found.with_note(note_on_run(run))


def _facts(snapshot: Snapshot) -> dict[str, str]:
    model = snapshot.model
    data = model.data
    chosen = "as asked" if data.settings.task else "judged from the target; --task overrides"
    if data.settings.exposure and not data.settings.task:
        chosen = "since there is an exposure"
    held_out = f", {len(data.test):,} held out for testing" if len(data.test) else ""
    for_gaps = " for gaps or no weight" if data.weight_column else " for gaps"
    for_gaps += " or no exposure" if data.settings.exposure else ""
    bundled = CATALOG.get(data.settings.source)
    facts = {
        "Data": f"{data.title}. {bundled.about}" if bundled else data.title,
        "Rows": f"{len(data.train):,} used{held_out}, {data.rows_dropped:,} dropped{for_gaps}",
        "Task": f"{data.task} of {', '.join(data.target)} ({chosen})",
        "Inputs": ", ".join(data.input_names),
        "Model": model.settings.describe(),
        **({"Beliefs": "; ".join(model.settings.beliefs)} if model.settings.beliefs else {}),
        "Curve": curve_meaning(model),
        "Method": f"{snapshot.method.effort(snapshot)}, {snapshot.cpu_seconds:.1f} CPU seconds",
    }
    for figure in snapshot.method.figures(snapshot):
        facts[figure.label] = f"{figure.value} {figure.unit}".strip()
    return facts


def _prediction_table(model: Model, predictions: pd.DataFrame) -> Table:
    data = model.data
    about = predictions.attrs
    middle = "mean" if model.has_mean else "median"
    band = f"{100 * about['level']:g}% band{' of a new observation' if about['noise'] else ''}"
    title = f"Predictions: {middle} ({band})"
    number = "{:.3f}" if data.likelihood.limits else "{:.4g}"
    form = f"{number} ({number}, {number})"
    if predictions.isna().any(axis=None):
        title = "Predictions of the single best fit, which has no band"
        form = number
    label = data.outcome_label if about.get("has_exposures") else data.output_label
    columns = {
        label(output): [form.format(*row) for row in predictions[name].to_numpy()]
        for output, name in enumerate(data.output_names)
    }
    frame = pd.DataFrame(columns, pd.RangeIndex(1, len(predictions) + 1, name="row"))
    return Table("predictions", title, frame.reset_index(allow_duplicates=True))

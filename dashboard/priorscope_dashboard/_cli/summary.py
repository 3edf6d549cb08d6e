"""The readable summary of a fit."""

from typing import Any

from rich.table import Table

from priorscope._analysis.bands import Band, scores
from priorscope._analysis.convergence import RHAT_LIMIT
from priorscope._analysis.hyperparameters import hyperparameter_records
from priorscope._likelihoods.base import Score
from priorscope._models.base import Model
from priorscope._registry import CATALOG, SAMPLERS
from priorscope._runs.advice import describe
from priorscope._runs.snapshot import Snapshot
from priorscope_dashboard._cli.terminal import new_table, plain_console, printable

_DRAWS_FOR_SCORES = 4096


def print_summary(snapshot: Snapshot, predictions: Band | None, level: float, noise: bool) -> None:
    console = plain_console()
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold")
    for label, text in _facts(snapshot).items():
        facts.add_row(label, printable(text))
    console.print(facts)
    console.print(
        f"\n{printable(describe(snapshot))}", style="" if snapshot.converged else "yellow"
    )
    model = snapshot.model
    for part, score in scores(
        model, snapshot.pooled(min(_DRAWS_FOR_SCORES, model.most_draws))
    ).items():
        if score.confusion is not None:
            console.print("", _confusion_table(part, score, model.data.output_names))
        else:
            console.print(f"{part} rows: {score.sentence}")
    if records := hyperparameter_records(snapshot, level):
        console.print("", _hyperparameter_table(records, level))
        if any(each["rhat"] is None or each["rhat"] > RHAT_LIMIT for each in records):
            console.print(
                f"Where R-hat is above {RHAT_LIMIT}, the chains do not yet agree on that figure.",
                style="yellow",
            )
    if predictions:
        console.print("", _prediction_table(model, predictions, level, noise))


def _hyperparameter_table(records: list[dict[str, Any]], level: float) -> Table:
    interval = f"{100 * level:g}% interval"
    table = new_table("Hyperparameters", "", "", "median", interval, "R-hat", "ESS")
    for each in records:
        table.add_row(
            each["kind"],
            printable(each["label"]),
            f"{each['median']:.3g}",
            f"{each['lower']:.3g} to {each['upper']:.3g}",
            "–" if each["rhat"] is None else f"{each['rhat']:.3f}",
            "–" if each["ess"] is None else f"{each['ess']:,.0f}",
        )
    return table


def _facts(snapshot: Snapshot) -> dict[str, str]:
    model, sampler, check = snapshot.model, snapshot.sampler, snapshot.check
    data = model.data
    chosen = "as asked" if data.settings.task else "judged from the target; --task overrides"
    held_out = f", {len(data.test):,} held out for testing" if len(data.test) else ""
    bundled = CATALOG.get(data.settings.source)
    facts = {
        "Data": f"{data.title}. {bundled.about}" if bundled else data.title,
        "Rows": f"{len(data.train):,} used{held_out}, {data.rows_dropped:,} dropped for gaps",
        "Task": f"{data.task} of {', '.join(data.target)} ({chosen})",
        "Inputs": ", ".join(data.input_names),
        "Model": model.settings.describe(),
        "Sampler": f"{SAMPLERS[sampler.method].title}, {sampler.chains} chains of "
        f"{snapshot.iteration:,} iterations, seed {sampler.seed}, "
        f"{snapshot.cpu_seconds:.1f} CPU seconds",
        "Accepted": f"{snapshot.acceptance:.0%} of moves",
    }
    if snapshot.wall_share is not None:
        facts["At wall"] = f"{snapshot.wall_share:.0%} of draws are within 10% of the bound"
    if snapshot.integration_error is not None:
        facts["Integrals"] = f"the log prior density is known to ±{snapshot.integration_error:.2f}"
    if check:
        facts |= {"R-hat": f"{check.rhat:.3f}", "ESS": f"{check.ess:,.0f}"}
    return facts


def _confusion_table(part: str, score: Score, classes: tuple[str, ...]) -> Table:
    assert score.confusion is not None
    table = new_table(f"{part} rows: {score.sentence}", "observed \\ predicted", *classes)
    for name, counts in zip(classes, score.confusion, strict=True):
        table.add_row(printable(name), *(f"{count:,}" for count in counts))
    return table


def _prediction_table(model: Model, summary: Band, level: float, noise: bool) -> Table:
    data = model.data
    middle = "mean" if model.has_mean else "median"
    band = f"{100 * level:g}% band{' of a new observation' if noise else ''}"
    form = (
        "{:.4g} ({:.4g}, {:.4g})"
        if (not data.likelihood.is_categorical)
        else "{:.3f} ({:.3f}, {:.3f})"
    )
    labels = map(data.output_label, range(len(data.output_names)))
    table = new_table(f"Predictions: {middle} ({band})", "row", *labels)
    for row, cells in enumerate(zip(summary.mean, summary.lower, summary.upper, strict=True)):
        spelled = (form.format(*cell) for cell in zip(*cells, strict=True))
        table.add_row(str(row + 1), *spelled)
    return table

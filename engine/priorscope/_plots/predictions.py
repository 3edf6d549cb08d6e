"""Each run's predictions for rows that a user gives: a chart and a table of the first, or all."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from priorscope._analysis import Band, band, interval
from priorscope._arrays import Floats
from priorscope._data import NewRows, row_numbers
from priorscope._errors import so_many
from priorscope._inference import model_notes
from priorscope._plots.answers import doubts_of
from priorscope._plots.chart import Chart, Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Findings, Table
from priorscope._plots.fit import Fit
from priorscope._plots.input_axes import with_axes_of
from priorscope._studies import note_on

MOST_SHOWN = 30
_MOST_INPUTS_SHOWN = 8


class _Predicted(NamedTuple):
    of_curve: Band
    of_new_outcome: Band | None  # classes have none, and nor has a point estimate


def _predicted(fit: Fit, rows: NewRows, level: float) -> _Predicted:
    """A finished run gives what `Result.predict` does."""
    sample = fit.sample()
    assert fit.snapshot and sample
    model, draws = sample
    draws = fit.snapshot.pooled() if fit.is_settled else draws
    of_curve = band(model, draws, rows.inputs, level, False, rows.exposures)
    lacks_exposures = model.data.settings.exposure and rows.exposures is None
    if model.likelihood.limits or lacks_exposures or not (fit.is_posterior and model.fits_data):
        return _Predicted(of_curve, None)
    return _Predicted(of_curve, band(model, draws, rows.inputs, level, True, rows.exposures))


def _first(rows: NewRows, count: int) -> NewRows:
    exposures = None if rows.exposures is None else rows.exposures[:count]
    return replace(rows, inputs=rows.inputs[:count], exposures=exposures)


def _label(context: PlotContext, rows: NewRows, output: int) -> str:
    data = context.data
    return data.output_label(output) if rows.exposures is None else data.outcome_label(output)


def _given(rows: NewRows, context: PlotContext) -> pd.DataFrame:
    """The rows as they were read, numbered from 1."""
    given = rows.coding.restore(rows.inputs)
    if rows.exposures is not None:
        given[context.data.settings.exposure] = rows.exposures
    given.insert(0, "row", row_numbers(len(given), rows.skipped), allow_duplicates=True)
    return given


def _plot(found: dict[Fit, _Predicted], rows: NewRows, context: PlotContext, output: int) -> Plot:
    x = np.arange(len(rows.inputs))
    percent = f"{context.view.level:g}%"
    marks: list[Mark] = []

    def ends(of: Band) -> dict[str, Floats]:
        return {"x": x.astype(float), "lower": of.lower[:, output], "upper": of.upper[:, output]}

    for fit, (of_curve, of_new) in found.items():
        if of_new:
            key = f"Where {percent} of new observations fall"
            marks.append(fit.mark(Shape.PALE, "new observations", key, **ends(of_new)))
        if fit.is_posterior:
            key = f"{percent} credible interval"
            marks.append(fit.mark(Shape.BAND, f"{percent} band", key, **ends(of_curve)))
        marks.append(fit.mark(Shape.LINE, keyed=fit.title, x=x, y=of_curve.mean[:, output]))
    limits = context.data.likelihood.limits
    return Plot(
        y_label=_label(context, rows, output),
        marks=marks,
        y_range=padded_limits(*limits, 0.03) if limits else None,
        levels=[f"Row {number}" for number in row_numbers(len(x), rows.skipped)],
        height=0.5,
    )


def _spelled(of: Band, row: int, output: int) -> str | float:
    middle, lower, upper = (float(part[row, output]) for part in vars(of).values())
    return middle if np.isnan(lower) else interval(middle, lower, upper)


def _as_typed(value: object) -> str:
    """Not rounded as results are, and with no comma in a year."""
    return f"{value:.10g}".replace("nan", "") if isinstance(value, float) else str(value)


def _table(found: dict[Fit, _Predicted], rows: NewRows, context: PlotContext) -> pd.DataFrame:
    given = _given(rows, context).iloc[:, : 1 + _MOST_INPUTS_SHOWN].map(_as_typed)
    lines = []
    for row in range(len(given)):
        for fit, (of_curve, of_new) in found.items():
            line: dict[str, object] = {"Model": fit.title} if len(found) > 1 else {}
            for output in context.data.distinct_outputs:
                label = _label(context, rows, output)
                line[f"Predicted {label}"] = _spelled(of_curve, row, output)
                if of_new:
                    span = str(_spelled(of_new, row, output)).partition("(")[2].removesuffix(")")
                    line[f"A new {label} falls within"] = span
            lines.append(line)
    repeated = given.iloc[np.arange(len(given)).repeat(len(found))].reset_index(drop=True)
    return pd.concat([repeated, pd.DataFrame(lines)], axis="columns")


def _with_curves(fits: Sequence[Fit]) -> list[Fit]:
    return [fit for fit in fits if fit.has_curve and not fit.problem]


def _notes_on_models(fits: Sequence[Fit]) -> list[str]:
    """One that is not true of every run names those that it is true of."""
    titles: dict[str, list[str]] = {}
    for fit in fits:
        for note in model_notes(fit.snapshot.model, fit.snapshot.sampler) if fit.snapshot else ():
            titles.setdefault(note, []).append(fit.title)
    return [
        note if len(named) == len(fits) else f"{'; '.join(named)}: {note}"
        for note, named in titles.items()
    ]


def prediction_findings(fits: Sequence[Fit], rows: NewRows, context: PlotContext) -> Findings:
    """Of the first rows, which is all that a reader takes in."""
    data = context.data
    shown = _first(rows, MOST_SHOWN)
    found = {fit: _predicted(fit, shown, context.level) for fit in _with_curves(fits)}
    plots = [_plot(found, shown, context, output) for output in data.distinct_outputs]
    count = len(rows.inputs)
    note = f"The first {MOST_SHOWN} of {so_many(count, 'row')}." if count > MOST_SHOWN else ""
    chart = Chart("predictions", "Predictions", plots, min(len(plots), 3), note=note)
    title = f"Predictions, with {context.view.level:g}% intervals"
    table = Table("prediction-summary", title, _table(found, shown, context), note)
    return Findings(
        "Predictions",
        notes=[*rows.notes, *_notes_on_models(list(found))],
        tables=[table],
        charts=[with_axes_of(chart, data.coding)],
    )


def prediction_file(fits: Sequence[Fit], rows: NewRows, context: PlotContext) -> pd.DataFrame:
    """Every row under every run, with a column for each number. A note marks unreliable runs."""
    given = _given(rows, context)
    parts = []
    for fit in _with_curves(fits):
        of_curve, of_new = _predicted(fit, rows, context.level)
        columns: dict[str, object] = {"model": fit.title}
        for output in range(len(context.data.output_names)):
            label = _label(context, rows, output)
            for statistic, values in vars(of_curve).items():
                columns[f"{label} {statistic}"] = values[:, output]
            if of_new:
                columns[f"new {label} lower"] = of_new.lower[:, output]
                columns[f"new {label} upper"] = of_new.upper[:, output]
        columns["level"] = context.level
        columns["note"] = note_on([(fit.title, doubts_of(fit))])
        parts.append(pd.DataFrame(columns))
    repeated = pd.concat([given] * len(parts), ignore_index=True)
    return pd.concat([repeated, pd.concat(parts, ignore_index=True)], axis="columns")

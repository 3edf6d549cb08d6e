"""The Coefficients view: a linear model's slopes, in the data's own units."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from priorscope._analysis import Coefficients, is_linear
from priorscope._colours import GREY
from priorscope._inference import Snapshot
from priorscope._plots.answers import asked
from priorscope._plots.chart import Chart, Mark, Plot, Shape, rows_height, side_by_side
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.input_axes import ticks_for
from priorscope._plots.view import INSIDE, View

_DRAWS = 8192
_MOST_INPUTS = 24


def coefficients_of(run: Snapshot, level: float) -> Coefficients:
    return Coefficients.of(run.model, run.pooled(_DRAWS), level)


def _is_linear(fit: Fit) -> bool:
    return bool(fit.snapshot and is_linear(fit.snapshot.model.settings))


def _found(fits: Sequence[Fit], context: PlotContext) -> dict[Fit, Coefficients]:
    """Warm-up draws give none."""
    answers = {
        fit: asked(coefficients_of, fit, context.level)
        for fit in filter(_is_linear, fits)
        if fit.snapshot and not fit.snapshot.is_provisional
    }
    return {fit: found for fit, found in answers.items() if isinstance(found, Coefficients)}


def _input_plot(name: str, found: dict[Fit, Coefficients], context: PlotContext) -> Plot:
    """Each input has an axis of its own, since the inputs' units differ."""
    coding = context.data.coding
    terms = np.add(coding.places(name), 1)
    levels = coding.levels(name)
    bottom = 0.4 - len(terms)
    marks = [Mark(Shape.DASHED, "No effect", GREY, x=[0, 0], y=[bottom, 0.6])]
    for (fit, coefficients), offset in zip(found.items(), side_by_side(len(found)), strict=True):
        column = _column_shown(coefficients, context)
        mean, lower, upper = (part[terms, column] for part in vars(coefficients.summary).values())
        y = -np.arange(len(terms)) - offset
        if fit.is_posterior:
            interval = f"{context.view.level:g}% interval"
            marks.append(fit.mark(Shape.SPANS, interval, interval, y=y, lower=lower, upper=upper))
        marks.append(fit.mark(Shape.DOTS, keyed=fit.title, x=mean, y=y))
    return Plot(
        name,
        subtitle=f"against {levels[0]}" if levels else "for a rise of 1",
        marks=marks,
        y_range=(bottom, 0.6),
        y_ticks=ticks_for(levels[1:]),
        height=max(rows_height(len(terms), len(found)), 0.25),
    )


def _column_shown(coefficients: Coefficients, context: PlotContext) -> int:
    """The first class has no coefficients, as the others are set against it."""
    outputs = list(coefficients.subjects)
    return outputs.index(context.output) if context.output in outputs else -1


def coefficients_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    found = _found(fits, context)
    names = context.data.coding.sources
    if not found:
        note = "Only a model with 0 hidden units has coefficients, once its warm-up is over."
        return Chart("coefficients", "Coefficients", [Plot(note=note, height=0.3)], 1)
    subjects = dict.fromkeys(
        list(coefficients.subjects.values())[_column_shown(coefficients, context)]
        for coefficients in found.values()
    )
    plots = [_input_plot(name, found, context) for name in names[:_MOST_INPUTS]]
    note = f"The first {_MOST_INPUTS} of {len(names)} inputs." if len(names) > len(plots) else ""
    title = f"The change in {', or in '.join(subjects)}"
    return Chart("coefficients", title, plots, min(len(plots), 3), note=note)


def coefficient_rows(coefficients: Coefficients) -> list[dict[str, object]]:
    summary = coefficients.summary
    return [
        {
            "Of": subject,
            "Term": term,
            "Estimate": float(summary.mean[row, column]),
            "From": float(summary.lower[row, column]),
            "To": float(summary.upper[row, column]),
        }
        for column, subject in enumerate(coefficients.subjects.values())
        for row, term in enumerate(coefficients.terms)
    ]


def coefficients_table(fits: Sequence[Fit], context: PlotContext) -> Table:
    rows = [
        {"Model": fit.title} | row
        for fit, coefficients in _found(fits, context).items()
        for row in coefficient_rows(coefficients)
    ]
    return coefficient_summary(rows, context.level)


def coefficient_summary(rows: list[dict[str, object]], level: float) -> Table:
    title = f"Coefficients in the data's units, with {100 * level:g}% intervals"
    return Table("coefficient-summary", title, pd.DataFrame(rows))


COEFFICIENTS = View(
    "Coefficients",
    INSIDE,
    (coefficients_chart, coefficients_table),
    {
        "A coefficient": "is how much the prediction changes when one input rises by 1, in that "
        "input's own units, and the others stay as they are. A date counts in days.",
        "An interval": "that misses zero is weaker evidence than the Effects view asks for, since "
        "that view allows for testing many inputs at once.",
        "A label": "has one for each level but its first, against which the others are set.",
        "For classes": "the change is in the log odds against the first class. For counts and "
        "logarithmic targets it is in the logarithm, so 0.05 means about 5% more.",
        "The intercept": "is the prediction when every number is 0 and every label is at its "
        "first level.",
    },
    about="The slopes of each model with no hidden units, in the data's own units.",
    settings=("output",),
    suits=_is_linear,
    wide_parts=2,
    overlays=True,
)

"""The Hyperparameters view: each relevance, noise level and width, with its interval and trace."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from priorscope._analysis import (
    Parameter,
    hyperparameter_records,
    hyperparameter_row,
    hyperparameters_of,
)
from priorscope._arrays import Floats
from priorscope._hierarchy import Kind, Variable
from priorscope._inference import State
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.traces import trace_plot
from priorscope._plots.view import INSIDE, View, in_columns, posteriors

_MOST_TRACES = 24  # of one run
_ROW_HEIGHT = 0.12
_DOUBTS = {True: "", False: ", not reliable", None: ", not judged yet"}  # by a record's "reliable"


def _records(fit: Fit, context: PlotContext) -> list[dict[str, Any]]:
    """R-hat and ESS only at rest, since they cost too much for every frame."""
    if not ((run := fit.snapshot) and run.has_draws):
        return []
    at_rest = run.state.is_final or run.state is State.PAUSED
    return hyperparameter_records(run.model, run.draws, context.level, at_rest)


def _interval_plot(fit: Fit, kind: str, records: list[dict[str, Any]]) -> Plot:
    marks = []
    ticks = {}
    for place, record in enumerate(records):
        label = record["label"]
        y = -float(place)
        shape = Shape.DOTS if record["reliable"] else Shape.RINGS
        doubt = _DOUBTS[record["reliable"]]
        key = f"Median{doubt}"
        if record["lower"] is None:
            doubt = ", optimised"
            key = "Optimised value"
        else:
            span = {"y": y, "lower": record["lower"], "upper": record["upper"]}
            marks.append(Mark(Shape.SPANS, label, fit.colour, keyed="Interval", **span))
        marks.append(Mark(shape, label + doubt, fit.colour, keyed=key, x=record["median"], y=y))
        ticks[y] = label
    y_range = (0.4 - len(records), 0.6)
    height = _ROW_HEIGHT * (len(records) + 0.2)
    return Plot(
        kind, "", "", marks, y_range=y_range, y_ticks=ticks, log_x=kind != Kind.MEAN, height=height
    )


def _dof_plot(fit: Fit, variable: Variable, draws: Floats, record: dict[str, Any]) -> Plot:
    shares = np.mean(variable.values(draws)[..., None] == np.array(variable.grid), axis=(0, 1))
    mark = fit.mark(Shape.WHISKERS, x=variable.grid, lower=0 * shares, upper=shares)
    title = f"Probability of {variable.name}{_DOUBTS[record['reliable']]}"
    return Plot(title, "", "", [mark], log_x=True, height=0.3)


def _interval_column(fit: Fit, context: PlotContext) -> list[Plot]:
    if not ((run := fit.snapshot) and run.has_draws):
        return []
    records = context.once(_records, fit)
    by_kind = itertools.groupby(records, lambda record: record["kind"])
    plots = [_interval_plot(fit, kind, list(group)) for kind, group in by_kind if kind != Kind.DOF]
    plots += [
        _dof_plot(fit, variable, run.draws, record)
        for variable, record in zip(hyperparameters_of(run.model), records, strict=True)
        if variable.grid
    ]
    return plots or [Plot(note="This model samples no hyperparameters.", height=0.3)]


def hyperparameter_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    caption = f"Medians with {context.view.level:g}% intervals. Scales have logarithmic axes."
    names = "hyperparameters", "Hyperparameters"
    return in_columns(*names, _interval_column, posteriors(fits), context, caption=caption)


def hyperparameter_table(fits: Sequence[Fit], context: PlotContext) -> Table:
    rows = [
        {"Model": fit.title} | hyperparameter_row(record)
        for fit in posteriors(fits)
        for record in context.once(_records, fit)
    ]
    title = f"Hyperparameters, with {context.view.level:g}% intervals"
    return Table("hyperparameter-summary", title, pd.DataFrame(rows))


def _trace_column(fit: Fit, context: PlotContext) -> list[Plot]:
    variables = hyperparameters_of(fit.snapshot.model)[:_MOST_TRACES] if fit.snapshot else []
    return [
        trace_plot(fit, context, variable.name, Parameter(variable.name)) for variable in variables
    ]


def hyperparameter_traces(fits: Sequence[Fit], context: PlotContext) -> Chart:
    caption = f"The first {_MOST_TRACES} of each run, at most."
    options = {"caption": caption, "height": 0.25}
    return in_columns(
        "hyperparameter-traces", "Their traces", _trace_column, posteriors(fits), context, **options
    )


HYPERPARAMETERS = View(
    "Hyperparameters",
    INSIDE,
    (hyperparameter_chart, hyperparameter_table, hyperparameter_traces),
    {
        "Intervals": "of scales are on logarithmic axes. Each can be traced in the Fit view.",
        "R-hat and ESS": "are each quantity's own, given once the run rests. A network can "
        "converge while these are still poor. A ring marks a median that is not yet reliable.",
        "Input relevance": "is the width of an input's weights, or its ρ in the Gaussian process. "
        "Under ARD, that of an input which does not help shrinks towards zero. Moderate ARD keeps "
        "them closer together, so there the Effects view is the better guide.",
        "Noise σ": "is in the target's own units, or in those of its logarithm if that is fitted.",
        "Overdispersion": "is how much the rate varies between like cases, as a share of itself.",
        "Degrees of freedom ν": "that are low mean outliers, and high ones nearly normal noise.",
    },
)

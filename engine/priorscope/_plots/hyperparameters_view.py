"""The Hyperparameters view: each relevance, noise level and scale, with its interval and trace."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from priorscope._analysis import (
    Parameter,
    doubt_about,
    hyperparameter_records,
    hyperparameter_row,
    hyperparameters_of,
)
from priorscope._arrays import Floats
from priorscope._hierarchy import Kind, Variable, title_of
from priorscope._inference import State
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.traces import trace_plot
from priorscope._plots.view import INSIDE, View, in_columns, posteriors

_MOST_TRACES = 24  # of one run
_ROW_HEIGHT = 0.12


def _records(fit: Fit, context: PlotContext) -> list[dict[str, Any]]:
    """R-hat and ESS only at rest, since they cost too much for every frame."""
    if not ((run := fit.snapshot) and run.has_draws):
        return []
    at_rest = run.state.is_final or run.state is State.PAUSED
    return hyperparameter_records(run.model, run.draws, context.level, at_rest)


def _has_chains(fit: Fit) -> bool:
    return fit.snapshot is not None and len(fit.snapshot.draws) > 1


def _doubt(fit: Fit, record: dict[str, Any]) -> str:
    doubt = doubt_about(record, _has_chains(fit))
    return doubt and f", {doubt}"


def _interval_plot(fit: Fit, kind: str, records: list[dict[str, Any]]) -> Plot:
    marks = []
    ticks = {}
    for place, record in enumerate(records):
        label = record["label"]
        y = -float(place)
        shape = Shape.DOTS if record["reliable"] else Shape.RINGS
        doubt = _doubt(fit, record)
        key = f"Median{doubt}"
        if record["lower"] is None:
            key = "Optimised value"
        else:
            span = {"y": y, "lower": record["lower"], "upper": record["upper"]}
            marks.append(Mark(Shape.SPANS, label, fit.colour, keyed="Interval", **span))
        marks.append(Mark(shape, label + doubt, fit.colour, keyed=key, x=record["median"], y=y))
        ticks[y] = label
    y_range = (0.4 - len(records), 0.6)
    height = _ROW_HEIGHT * (len(records) + 0.2)
    is_log = kind != Kind.MEAN
    title = Kind(kind).heading
    return Plot(title, "", "", marks, y_range=y_range, y_ticks=ticks, log_x=is_log, height=height)


def _dof_plot(fit: Fit, variable: Variable, draws: Floats, record: dict[str, Any]) -> Plot:
    shares = np.mean(variable.values(draws)[..., None] == np.array(variable.grid), axis=(0, 1))
    mark = fit.mark(Shape.WHISKERS, x=variable.grid, lower=0 * shares, upper=shares)
    title = f"Probability of {variable.name}{_doubt(fit, record)}"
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
        {"Model": fit.title} | hyperparameter_row(record, _has_chains(fit))
        for fit in posteriors(fits)
        for record in context.once(_records, fit)
    ]
    title = f"Hyperparameters, with {context.view.level:g}% intervals"
    return Table("hyperparameter-summary", title, pd.DataFrame(rows))


def _trace_column(fit: Fit, context: PlotContext) -> list[Plot]:
    variables = hyperparameters_of(fit.snapshot.model)[:_MOST_TRACES] if fit.snapshot else []
    return [
        trace_plot(fit, context, title_of(variable.name), Parameter(variable.name))
        for variable in variables
    ]


def hyperparameter_traces(fits: Sequence[Fit], context: PlotContext) -> Chart:
    caption = f"The first {_MOST_TRACES} of each run, at most."
    options = {"caption": caption, "height": 0.25}
    chart = in_columns(
        "hyperparameter-traces", "Their traces", _trace_column, posteriors(fits), context, **options
    )
    return replace(chart, columns=2, headings=()) if len(chart.headings) == 1 else chart


HYPERPARAMETERS = View(
    "Hyperparameters",
    INSIDE,
    (hyperparameter_chart, hyperparameter_table, hyperparameter_traces),
    {
        "A hyperparameter": "is a number that governs the weights or the noise, and is learnt from "
        "the data along with them. Most axes here are logarithmic.",
        "A prior scale": "says how large a group of weights is expected to be.",
        "Input relevance": "is the scale of one input's weights, or its ρ in the Gaussian process. "
        "Under ARD, that of an input which does not help shrinks towards zero. Moderate ARD keeps "
        "them closer together, so there the Effects view is the better guide.",
        "Noise σ": "is in the target's own units, or in those of its logarithm if that is fitted.",
        "Degrees of freedom ν": "that are low mean outliers, and high ones nearly normal noise.",
        "Overdispersion": "is how much the rate varies between like cases, as a share of itself.",
        "R-hat and ESS": "judge the sampler for each one. R-hat should be at most 1.01, and the "
        "effective sample size (ESS) at least 100. A ring marks a median that falls short.",
    },
    about="What the data say about the noise, and about how large the weights should be.",
    suits=lambda fit: bool(
        fit.is_posterior and fit.snapshot and hyperparameters_of(fit.snapshot.model)
    ),
)

"""The views of chains and hyperparameters, as charts for export."""

import numpy as np
from numpy.typing import ArrayLike

from priorscope._analysis.chains import (
    LogLikelihood,
    Parameter,
    Quantity,
    autocorrelations,
    chain_means,
    rank_histograms,
)
from priorscope._analysis.convergence import FEWEST_DRAWS
from priorscope._analysis.hyperparameters import summarise_hyperparameters
from priorscope._arrays import Floats
from priorscope._colours import chain_shades
from priorscope._hierarchy.variables import Kind
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._runs.snapshot import Snapshot
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.scene import CHAIN_MEAN_DRAWS, LAGS, RANK_BINS, PlotContext

_MOST_TRACES = 48


def _runs(fits: list[Fit]) -> list[tuple[Fit, Snapshot]]:
    return [(fit, fit.snapshot) for fit in fits if fit.snapshot]


def _by_chain(
    fit: Fit, x: ArrayLike, values: Floats | None, shape: Shape = Shape.LINE
) -> list[Mark]:
    chains = [] if values is None else list(values)
    return [
        Mark(shape, f"{fit.title}: chain {place + 1}", shade, keyed=False, x=x, y=chains[place])
        for place, shade in enumerate(chain_shades(fit.colour, len(chains)))
    ]


def _trace(fit: Fit, run: Snapshot, context: PlotContext, label: str, quantity: Quantity) -> Plot:
    iterations, draws = run.trace(context.view.show_warmup)
    marks = _by_chain(fit, iterations, quantity.values(run.model, draws), Shape.FAINT)
    return Plot(fit.title, "Iteration", label, marks)


def trace_chart(fits: list[Fit], context: PlotContext) -> Chart:
    traced: dict[str, Quantity] = {
        "Log-likelihood": LogLikelihood(),
        context.traced_caption: context.traced,
    }
    runs = _runs(fits)
    plots = [_trace(fit, run, context, *each) for each in traced.items() for fit, run in runs]
    caption = "One line for each chain" + ", warm-up included" * context.view.show_warmup + "."
    return Chart("traces", "Traces", plots, max(len(runs), 2), caption, 0.8)


def diagnostic_chart(fits: list[Fit], context: PlotContext) -> Chart:
    (x, rows), plots = context.line, []
    for fit, run in _runs(fits):
        model = run.model
        values = context.traced.values(model, run.thinned())
        if values is None or values.shape[1] < FEWEST_DRAWS:
            continue
        ranks, lags = rank_histograms(values, RANK_BINS), autocorrelations(values, LAGS)
        means = chain_means(model, run.thinned(min(CHAIN_MEAN_DRAWS, model.most_draws)), rows)
        centres, label = (
            100 * (np.arange(RANK_BINS) + 0.5) / RANK_BINS,
            context.output_labels[context.output],
        )
        plots += [
            Plot(fit.title, "Rank among all draws, %", "Density", _by_chain(fit, centres, ranks)),
            Plot(
                fit.title, "Lag", "Autocorrelation", _by_chain(fit, np.arange(lags.shape[1]), lags)
            ),
            Plot(fit.title, context.x_input, label, _by_chain(fit, x, means[..., context.output])),
        ]
    caption = f"Ranks and autocorrelation of {context.traced_caption}, and each chain's mean curve."
    return Chart("diagnostics", "Diagnostics", plots, 3, caption)


def hyperparameter_charts(fits: list[Fit], context: PlotContext) -> list[Chart]:
    intervals, traces, most = [], [], 0
    for fit, run in _runs(fits):
        summaries = summarise_hyperparameters(run, context.view.level / 100)
        if scales := [each for each in summaries if each.variable.kind is not Kind.DOF]:
            y, most = -np.arange(len(scales), dtype=float), max(most, len(scales))
            lower, median, upper = np.transpose([(e.lower, e.median, e.upper) for e in scales])
            names = [each.variable.name.removeprefix("log₁₀ ") for each in scales]
            marks = [
                mark
                for at, name in enumerate(names)
                for mark in (
                    Mark(
                        Shape.SPANS,
                        name,
                        fit.colour,
                        keyed=False,
                        y=y[at],
                        lower=lower[at],
                        upper=upper[at],
                    ),
                    Mark(Shape.DOTS, name, fit.colour, keyed=False, x=median[at], y=y[at]),
                )
            ]
            ticks = dict(zip(y.tolist(), names, strict=True))
            intervals.append(Plot(fit.title, "", "", marks, y_ticks=ticks, log_x=True))
        for each in summaries:
            if each.shares is not None:
                mark = Mark(Shape.DOTS, fit.title, fit.colour, x=each.variable.grid, y=each.shares)
                intervals.append(Plot(each.variable.name, "ν", "Probability", [mark], log_x=True))
            traces.append(
                _trace(fit, run, context, each.variable.name, Parameter(each.variable.name))
            )
    caption = f"Posterior medians with {context.view.level:g}% intervals."
    return [
        Chart("hyperparameters", "Hyperparameters", intervals, 2, caption, max(1, most / 10)),
        Chart("hyperparameter-traces", "Their traces", traces[:_MOST_TRACES], 4, height=0.8),
    ]

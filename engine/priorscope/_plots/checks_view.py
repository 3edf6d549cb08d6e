"""The Checks view: replicated data over the real data, and how well held-out rows are predicted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import bdtrik

from priorscope._analysis import COVERAGE_LEVELS, Checks, calibration, coverage
from priorscope._arrays import Floats
from priorscope._colours import GREY, INK
from priorscope._data import Dataset
from priorscope._plots.answers import asked, checks_of, doubts_of, in_words
from priorscope._plots.chart import Chart, Mark, Plot, Shape, bars
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.view import TRUST, View, has_seen_data, in_columns, posteriors

_BINS = 24
_PIT_BINS = 10
_MOST_SPECKS = 1000
_WIDEST = 2.0  # ranges of the data, on each side of them
_UNIT = (-0.03, 1.03)


def _replicated_classes(fit: Fit, checks: Checks, data: Dataset) -> Plot:
    places = np.arange(len(data.output_names))
    shares = checks.replicates.mean(axis=0)
    x = places.repeat(shares.shape[1])
    marks = [
        fit.mark(Shape.SPECKS, "replicated", "Replicated data", x=x, y=shares.ravel()),
        Mark(
            Shape.CROSSES, "Real data", INK, x=places, y=checks.held_out.rows.outputs.mean(axis=0)
        ),
    ]
    return Plot("", data.target[0], "Share of rows", marks, levels=data.output_names)


def _replicated_numbers(fit: Fit, checks: Checks, context: PlotContext) -> Plot:
    observed = checks.held_out.rows.outputs[:, context.output]
    replicates = checks.replicates[:, context.output]
    reach = _WIDEST * np.ptp(observed) or 1.0
    ends = np.quantile(replicates, [0.002, 0.998]).clip(
        observed.min() - reach, observed.max() + reach
    )
    low = min(ends[0], observed.min())
    high = max(ends[1], observed.max())
    width = (high - low) / _BINS or 1.0
    if (replicates % 1 == 0).all():  # so that each bin holds as many whole numbers
        low = np.floor(low) - 0.5
        width = np.ceil(width)
    edges = low + width * np.arange(int((high - low) / width) + 2)

    def outline(values: Floats) -> dict[str, Floats]:
        return {"x": edges[1:] - width / 2, "y": np.histogram(values, edges)[0] / len(values)}

    marks = [
        fit.mark(Shape.FAINT, f"replicate {place}", "Replicated data", **outline(replicate))
        for place, replicate in enumerate(replicates.T, start=1)
    ]
    marks.append(Mark(Shape.LINE, "Real data", INK, keyed=True, limits=None, **outline(observed)))
    beyond = np.mean((replicates < edges[0]) | (replicates > edges[-1]))
    title = f"{beyond:.0%} are off the axis" if beyond >= 0.01 else ""
    return Plot(title, context.data.outcome_label(context.output), "Share of rows", marks)


def _pit_plot(fit: Fit, pit: Floats) -> Plot:
    edges = np.linspace(0, 1, _PIT_BINS + 1)
    expected = len(pit) / _PIT_BINS
    low, high = np.ceil(bdtrik([0.005, 0.995], len(pit), 1 / _PIT_BINS)) / expected
    marks = [
        bars(fit.title, fit.colour, edges, np.histogram(pit, edges)[0] / expected, keyed=False),
        Mark(Shape.BAND, "Within chance", GREY, x=[0, 1], lower=[low] * 2, upper=[high] * 2),
    ]
    return Plot("", "Where the outcome falls among its predictions (PIT)", "Density", marks, (0, 1))


def _against_the_diagonal(marks: list[Mark], x_label: str, y_label: str) -> Plot:
    ideal = Mark(Shape.DASHED, "Ideal", GREY, x=[0, 1], y=[0, 1])
    return Plot("", x_label, y_label, [ideal, *marks], _UNIT, _UNIT)


def _coverage_plot(fit: Fit, pit: Floats) -> Plot:
    x, y, lower, upper = np.array([coverage(pit, level) for level in np.linspace(0.05, 0.95, 19)]).T
    marks = [
        fit.mark(Shape.BAND, "95% interval", x=x, lower=lower, upper=upper),
        fit.mark(Shape.LINE, x=x, y=y),
    ]
    return _against_the_diagonal(marks, "Level of the interval", "Rows covered")


def _calibration_plot(fit: Fit, predicted: Floats, observed: Floats, label: str) -> Plot:
    bins = calibration(predicted, observed)
    marks = [
        fit.mark(
            Shape.WHISKERS, "95% interval", x=bins.predicted, lower=bins.lower, upper=bins.upper
        ),
        fit.mark(Shape.LINE, x=bins.predicted, y=bins.observed),
    ]
    return _against_the_diagonal(marks, f"Held-out {label}", "Observed share")


def _residual_plot(
    fit: Fit, x: Floats, residuals: Floats, label: str, levels: Sequence[str] = ()
) -> Plot:
    shown = slice(None, None, -(-len(x) // _MOST_SPECKS))
    zero = Mark(Shape.DASHED, "Zero", GREY, keyed=False, x=[x.min(), x.max()], y=[0, 0])
    dots = fit.mark(Shape.SPECKS, x=x[shown], y=residuals[shown])
    return Plot("", label, "Residual", [zero, dots], levels=levels)


def _column(fit: Fit, context: PlotContext) -> list[Plot]:
    data = context.data
    output = context.output
    if isinstance(checks := asked(checks_of, fit), str):
        return [Plot()]
    held = checks.held_out
    label = context.data.outcome_label(output)
    predicted, observed, pit = (
        values[:, output] for values in (held.means, held.rows.outputs, held.pit)
    )
    if data.likelihood.is_categorical:
        plots = [
            _replicated_classes(fit, checks, data),
            _calibration_plot(fit, predicted, observed, label),
            _pit_plot(fit, pit),
        ]
    else:
        plots = [
            _replicated_numbers(fit, checks, context),
            _pit_plot(fit, pit),
            _coverage_plot(fit, pit),
        ]
    if checks.is_prior:
        return plots[:1]
    along = data.coding.values_along(context.x_input, held.rows.inputs)
    residuals = observed - predicted
    plots.append(_residual_plot(fit, along, residuals, context.x_input, context.axis.levels))
    if not data.likelihood.is_categorical:
        plots.append(_residual_plot(fit, predicted, residuals, "Held-out prediction"))
    return plots


def checks_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    caption = "Below the first plot, each row is predicted without its own outcome."
    note = "Before the data." if context.view.before else ""
    options = {"caption": caption, "height": 1.0 if note else 0.55, "note": note}
    chart = in_columns(
        "checks", "Does the model fit?", _column, posteriors(fits), context, **options
    )
    if len(chart.headings) == 1 < len(chart.plots):  # a lone run has the whole width
        return replace(chart, columns=2, headings=(), height=0.85)
    return chart


def checks_in_words(fits: Sequence[Fit], context: PlotContext) -> Table:
    sentences = []
    for fit in posteriors(fits):
        found = asked(checks_of, fit)
        words = found if isinstance(found, str) else found.sentence(context.data, doubts_of(fit))
        sentences.append((fit, words))
    return in_words("checks", sentences)


def figures_of(checks: Checks, data: Dataset, output: int) -> list[dict[str, object]]:
    """The real data's figures, each with the range that the model expects 95% of the time."""
    rows: list[dict[str, object]] = []
    for statistic in checks.statistics[output]:
        lower, upper = np.quantile(statistic.replicated, [0.025, 0.975]).tolist()
        rows.append(
            {
                "Figure": statistic.name,
                "Real data": statistic.observed,
                "Expected from": lower,
                "To": upper,
            }
        )
    pit = checks.held_out.pit[:, output]
    if not (data.likelihood.is_categorical or checks.is_prior):
        for level in COVERAGE_LEVELS:
            lower, upper = (np.ceil(bdtrik([0.025, 0.975], len(pit), level)) / len(pit)).tolist()
            name = f"share within {level:.0%} intervals"
            share = coverage(pit, level).share
            rows.append({"Figure": name, "Real data": share, "Expected from": lower, "To": upper})
    return rows


def checks_table(fits: Sequence[Fit], context: PlotContext) -> Table:
    found = {fit: asked(checks_of, fit) for fit in posteriors(fits)}
    rows = [
        {"Model": fit.title} | row
        for fit, checks in found.items()
        if isinstance(checks, Checks)
        for row in figures_of(checks, context.data, context.output)
    ]
    title = f"{context.data.output_names[context.output]}, against each model's 95% range"
    cases = context.data.repeats(context.data.train).sum()
    counts = [len(checks.held_out.rows) for checks in found.values() if isinstance(checks, Checks)]
    if counts and counts[0] < cases:
        title += f", in a sample of {counts[0]:,} of the {cases:,.0f} cases"
    return Table("check-figures", title, pd.DataFrame(rows))


CHECKS = View(
    "Checks",
    TRUST,
    (checks_chart, checks_table),
    {
        "Replicated data": "are simulated from the model, at the same inputs. The real data should "
        "look like one more such set. Before the data, they show what the prior expects.",
        "Held-out": "means that a row is predicted as if the model had not seen its outcome.",
        "The PIT": "(probability integral transform) says where each outcome falls among its own "
        "held-out predictions, from 0 to 1. Its histogram should be level. A hump means that the "
        "intervals are too wide, and a valley that they are too narrow.",
        "A residual": "is an outcome less its prediction. Residuals should show no pattern. A "
        "funnel means that the noise varies, and a bend that the curve misses something.",
    },
    about="Does the model fit? Data simulated from it should look like the real data.",
    in_words=checks_in_words,
    settings=("before", "x_input", "output"),
    suits=has_seen_data,
)

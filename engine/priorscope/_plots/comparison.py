"""The table and plots of a comparison."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope._analysis import Axis, calibration, density, followed_in, with_interval
from priorscope._colours import GREY
from priorscope._data import counted
from priorscope._likelihoods import UTILITIES
from priorscope._plots.averages import average_charts
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.differences import difference_charts
from priorscope._plots.evidence import (
    evidence_notes,
    evidence_table,
    evidence_verdict,
)
from priorscope._plots.findings import Findings, Table
from priorscope._plots.gaps import gap_table
from priorscope._plots.sweeps import sweep_charts
from priorscope._settings import LOG_DENSITY
from priorscope._studies import (
    NO_VERDICT_YET,
    Assessment,
    Assessments,
    Ruling,
    shared_title,
    verdict,
)

_MOST_DETAILED = 12
_MOST_SPECKS = 1500


def comparison_findings(compared: Assessments, axis: Axis | None, against: str = "") -> Findings:
    """`against` names the model from whose curve the others' differences are taken."""
    charts = [_utility_chart(compared)] if compared.ranked else []
    charts += difference_charts(compared, axis, against) if axis else []
    if compared.ranked:
        charts.append(_fit_chart(compared))
    if compared.ranked and compared.method == "loo":
        charts.append(_pareto_chart(compared))
    charts += average_charts(compared, axis) if axis else []
    return _with_ranking(compared, charts, [])


def sweep_findings(compared: Assessments, axis: Axis, swept: str) -> Findings:
    """Any followed answer has the first word."""
    charts, sentences = sweep_charts(compared, axis, swept)
    if not (compared.models[0].job.follow and sentences):
        return _with_ranking(compared, charts, sentences)
    found = _with_ranking(compared, charts, [])
    notes = [" ".join(sentences), f"{found.headline} {found.notes[0]}", *found.notes[1:]]
    return replace(found, headline=f"{charts[0].title}.", notes=notes)


def evidence_findings(compared: Assessments, axis: Axis, swept: str) -> Findings:
    """A sweep in which the evidence has the first word."""
    headline, reason, is_sound = evidence_verdict(compared)
    judged = verdict(compared)
    is_complete = headline != NO_VERDICT_YET
    return Findings(
        f"How probable is each model? {compared.data.title}",
        headline,
        [reason, f"By cross-validation: {judged.text}", *evidence_notes(compared)],
        [evidence_table(compared)],
        [*sweep_charts(compared, axis, swept)[0][:1], *average_charts(compared, axis)],
        _problems(compared),
        Ruling.WINNER if is_sound else Ruling.UNRELIABLE if is_complete else Ruling.INCOMPLETE,
    ).with_note(compared.note)


def _problems(compared: Assessments) -> list[str]:
    return [f"{model.name}: {model.problem}" for model in compared.models if model.problem]


def _with_ranking(compared: Assessments, charts: list[Chart], notes: list[str]) -> Findings:
    judged = verdict(compared)
    gaps = gap_table((model.name, *found) for model, found in compared.gaps.items())
    if compared.has_evidence:
        notes = [" ".join(evidence_verdict(compared)[:2]), *evidence_notes(compared), *notes]
    jobs = [model.job for model in compared.models]
    if shared := shared_title([(job.data, job.model, job.sampler) for job in jobs]):
        notes = [f"Every method fits the same model: {shared}.", *notes]
    return Findings(
        f"Which predicts best? {compared.data.title}",
        judged.headline,
        [judged.reason, *_refit_notes(compared), *notes],
        [ranking_table(compared), evidence_table(compared), _followed_table(compared), gaps]
        if compared.ranked
        else [],
        charts,
        _problems(compared),
        judged.ruling,
        judged.needs_k_fold,
    ).with_note(compared.note)


def _followed_table(compared: Assessments) -> Table:
    data = compared.data
    follow = compared.models[0].job.follow
    rows = [
        {"Model": model.name}
        | {data.output_label(at): with_interval(band, 0, at) for at in data.distinct_outputs}
        for model in compared.models
        if (band := model.outcome and model.outcome.followed)
    ]
    title = f"{followed_in(data, follow).label}, with 95% intervals" if follow else ""
    return Table("followed", title, pd.DataFrame(rows))


def _refit_notes(compared: Assessments) -> list[str]:
    counts = [
        f"{len(model.refitted_rows)} under {model.name}"
        for model in compared.ranked
        if len(model.refitted_rows)
    ]
    opening = "Rows with a high Pareto k were left out by fitting again without them"
    return [f"{opening}: {'; '.join(counts)}."] if counts else []


def ranking_table(compared: Assessments) -> Table:
    best = compared.ranked[0]
    units = compared.units
    rows = []
    for place, model in enumerate(compared.ranked):
        gaps = model.values()[0] - best.values()[0]
        row = {
            "Model": f"{place + 1}. {model.name}",
            "elpd": model.elpd,
            "s.e.": units.error_of_total(model.values()[0]),
            "Behind by": -units.total(gaps) if place else None,
            "its s.e.": units.error_of_total(gaps) if place else None,
            "Monte Carlo error": model.monte_carlo_error,
        }
        for name in compared.data.likelihood.utilities[1:]:
            row[UTILITIES[name].title] = units.mean(model.values(name)[0])
        if compared.method == "loo":
            row["High Pareto k"] = len(model.unreliable_rows)
        rows.append(row | {"Converged": model.converged})
    measure = f"log predictive density (elpd), summed over {counted(compared.rows)}"
    title = f"{compared.method_title}: {measure}, and mean errors"
    return Table("ranking", title, pd.DataFrame(rows))


def _utility_chart(compared: Assessments) -> Chart:
    name = compared.utility
    shown = compared.ranked[:_MOST_DETAILED]
    is_summed = name == LOG_DENSITY
    draws = compared.bootstrap(name)[: len(shown)] * (len(compared.rows) if is_summed else 1)
    label = UTILITIES[name].title + (", summed" if is_summed else "")
    better = "higher" if is_summed else "lower"

    def humps(samples: list[tuple[Assessment, np.ndarray]]) -> list[Mark]:
        marks = []
        for model, values in samples:
            x, height = density(values)
            marks.append(Mark(Shape.BAND, model.name, model.colour, x=x, lower=0 * x, upper=height))
            marks.append(Mark(Shape.LINE, model.name, model.colour, x=x, y=height))
        return marks

    pairs = list(zip(shown, draws, strict=True))
    plots = [Plot(f"Expected utility ({better} is better)", label, "Density", humps(pairs))]
    if len(shown) > 1:
        marks = humps([(model, values - draws[0]) for model, values in pairs[1:]])
        top = max(mark["y"].max() for mark in marks[1::2])
        marks.append(Mark(Shape.DASHED, shown[0].name, shown[0].colour, x=[0, 0], y=[0, top]))
        plots.append(Plot("Paired difference from the leader", label, "Density", marks))
        plots.append(_beats_plot(compared, shown))
    fold_by = compared.data.settings.fold_by
    units = "cases" if compared.data.is_tallied else "rows"
    if fold_by:
        units = f"the {compared.units.count:,} values of {fold_by}"
    caption = (
        f"From the Bayesian bootstrap over {units}, with each run's Monte Carlo error. Models err "
        "on the same rows, so judge by the paired difference and not by the overlap."
    )
    return Chart("utility", "How well each model predicts", plots, 3, caption)


def _beats_plot(compared: Assessments, shown: list[Assessment]) -> Plot:
    chances = compared.probabilities(compared.utility)
    places = np.arange(len(shown))
    marks = []
    for row, assessed in enumerate(shown):
        others = places[places != row]
        cells = {
            "x": others + 1,
            "y": np.full(len(others), -row - 1),
            "value": chances[row, others],
        }
        marks.append(Mark(Shape.CELLS, assessed.name, assessed.colour, keyed=False, **cells))
    ranges = (0.5, len(shown) + 0.5), (-len(shown) - 0.5, -0.5)
    x, y = (
        {sign * (place + 1.0): str(place + 1) for place in range(len(shown))} for sign in (1, -1)
    )
    title = "Probability that row beats column"
    names = [model.name for model in shown]
    plot = Plot(title, "Rank in the table", "Rank", marks, *ranges, x_ticks=x, y_ticks=y)
    return replace(
        plot, x_names=dict(zip(x, names, strict=True)), y_names=dict(zip(y, names, strict=True))
    )


def _fit_chart(compared: Assessments) -> Chart:
    data = compared.data
    outcomes = compared.rows.outputs
    plots = []
    shown = compared.ranked[:_MOST_DETAILED]
    stride = -(-len(outcomes) // _MOST_SPECKS)
    for output in data.distinct_outputs:
        marks = []
        label = data.outcome_label(output)
        for model in shown:
            assert model.scores
            predicted = model.scores.means[:, output]
            observed = outcomes[:, output]
            if not data.likelihood.is_categorical:
                x = predicted[::stride]
                y = (observed - predicted)[::stride]
                specks = Mark(Shape.SPECKS, model.name, model.colour, keyed=False, x=x, y=y)
                zero = Mark(Shape.DASHED, "Zero", GREY, keyed=False, x=[x.min(), x.max()], y=[0, 0])
                plots.append(Plot(model.name, f"Predicted {label}", "Residual", [zero, specks]))
                continue
            cases = data.separate_cases(compared.rows)
            clusters = None if data.is_tallied else compared.rows.clusters
            bins = calibration(predicted[cases], observed[cases], clusters)
            style = model.name, model.colour
            marks += [
                Mark(Shape.WHISKERS, *style, x=bins.predicted, lower=bins.lower, upper=bins.upper),
                Mark(Shape.LINE, *style, x=bins.predicted, y=bins.observed),
            ]
        if marks:
            ideal = Mark(Shape.DASHED, "Perfect calibration", GREY, x=[0, 1], y=[0, 1])
            unit = (-0.03, 1.03)
            plots.append(Plot(label, "Predicted", "Observed share", [ideal, *marks], unit, unit))
    if not data.likelihood.is_categorical:
        caption = "Each row is predicted without its own outcome. A funnel or a bend shows misfit."
        return Chart("residuals", "Residuals", plots, 3, caption)
    caption = "Rows are binned by their held-out probability. Whiskers are 95% intervals."
    return Chart("calibration", "Calibration", plots, 3, caption)


def _pareto_chart(compared: Assessments) -> Chart:
    plots = []
    numbers = compared.rows.numbers
    for model in compared.ranked[:_MOST_DETAILED]:
        assert model.scores
        shapes = model.scores.pareto_k.clip(-1, 5)
        limit = model.pareto_limit
        high = model.is_unreliable
        refitted = model.scores.is_refitted
        low = np.flatnonzero(~high & ~refitted)[:: -(-len(shapes) // _MOST_SPECKS)]
        marks = [
            Mark(
                Shape.SPECKS, model.name, model.colour, keyed=False, x=numbers[low], y=shapes[low]
            ),
            Mark(
                Shape.RINGS, model.name, model.colour, keyed=False, x=numbers[high], y=shapes[high]
            ),
            Mark(Shape.DASHED, "Limit", GREY, keyed=False, x=numbers[[0, -1]], y=[limit, limit]),
        ]
        if refitted.any():
            x = numbers[refitted]
            y = shapes[refitted]
            marks.append(Mark(Shape.DOTS, model.name, model.colour, keyed=False, x=x, y=y))
        plots.append(Plot(model.name, "Row", "Pareto k", marks))
    caption = (
        "Above the dashed line, reweighting cannot stand in for refitting without that row. Rows "
        "with a solid dot were refitted, and those with a ring were not."
    )
    return Chart("pareto-k", "Can leave-one-out be trusted?", plots, 3, caption, height=0.8)

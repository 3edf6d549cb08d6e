"""Predictions, utility and draws at the wall, against the bound or the number of units."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from priorscope._analysis import Axis
from priorscope._colours import GREY, run_colour
from priorscope._plots.chart import Chart, Mark, Plot, Shape
from priorscope._plots.differences import describe_difference
from priorscope._registry import UTILITIES
from priorscope._settings import LOG_DENSITY, ModelSettings
from priorscope._studies import Assessment, Assessments, error_of_sum

SWEPT = {"bound": "Truncation bound", "hidden": "Hidden units"}
Families = dict[str, list[Assessment]]
Placing = Callable[[Assessment], float]


def _families(compared: Assessments, swept: str) -> Families:
    """The models that differ in the swept setting alone, under the name that they share."""
    groups: dict[ModelSettings, list[Assessment]] = defaultdict(list)
    for each in compared.models:
        groups[each.job.model.with_values({swept: 1})].append(each)
    for model, members in [*groups.items()] if swept == "hidden" else ():
        # A linear model has no activation, and so begins the family of each.
        linear = groups.get(
            model.with_values({"hidden": 0}).essential().with_values({swept: 1}), []
        )
        members[:0] = [each for each in linear if not each.job.model.hidden and each not in members]

    def shared_name(members: list[Assessment]) -> str:
        first, last = members[-2].name.split(", "), members[-1].name.split(", ")
        return ", ".join(part for part in first if part in last)

    return {shared_name(members): members for members in groups.values() if len(members) > 1}


def sweep_charts(compared: Assessments, axis: Axis, swept: str) -> tuple[list[Chart], list[str]]:
    """The charts, and a sentence for each family on how far its curve moves."""
    families = _families(compared, swept)
    if not families:
        return [], []
    values = {getattr(each.job.model, swept) for members in families.values() for each in members}
    most = max(values - {math.inf})
    places = {value: min(value, max(1.25 * most, most + 1)) for value in values}  # ∞ comes last
    ticks = {float(at): "∞" if value == math.inf else f"{value:g}" for value, at in places.items()}

    def place_of(each: Assessment) -> float:
        return float(places[getattr(each.job.model, swept)])

    is_bound = swept == "bound"
    span = (
        (min(ticks) / 1.3, max(ticks) * 1.3) if is_bound else (min(ticks) - 0.4, max(ticks) + 0.4)
    )
    frame = Plot("", SWEPT[swept], "", [], x_range=span, x_ticks=ticks, log_x=is_bound)
    plots = [
        _utility_plot(compared, families, place_of, frame),
        _wall_plot(families, place_of, frame),
    ]
    caption = (
        "Whiskers are one standard error of the paired difference from the best. A ring marks a "
        "run that has not converged, or whose leave-one-out is unreliable."
    )
    title = f"Against the {SWEPT[swept].lower()}"
    summary = Chart(f"sweep-{swept}", title, plots, 2, caption)
    return [summary, _curves(compared, families, axis, swept)], _movements(families)


def _colour(members: list[Assessment]) -> str:
    model = members[0].job.model
    return run_colour(model.prior, model.residual, model.transform)


def _utility_plot(
    compared: Assessments, families: Families, place_of: Placing, frame: Plot
) -> Plot:
    name, marks = compared.utility, []
    scale = 1 if name == LOG_DENSITY else 1 / len(compared.rows)
    for label, members in families.items():
        scored = [each for each in members if each.scores]
        if not scored:
            continue
        best = compared.ranked[0].values(name)[0]
        x = np.array([place_of(each) for each in scored])
        y = scale * np.array([each.values(name)[0].sum() for each in scored])
        reach = scale * np.array([error_of_sum(each.values(name)[0] - best) for each in scored])
        sound = np.array([each.converged and not len(each.unreliable_rows) for each in scored])
        style = label, _colour(members)
        marks += [
            Mark(Shape.WHISKERS, *style, x=x, lower=y - reach, upper=y + reach),
            Mark(Shape.LINE, *style, x=x, y=y),
            Mark(Shape.DOTS, *style, x=x[sound], y=y[sound]),
            Mark(Shape.RINGS, *style, x=x[~sound], y=y[~sound]),
        ]
    better = "higher" if name == LOG_DENSITY else "lower"
    title = f"{compared.method_title} ({better} is better)"
    return replace(frame, title=title, y_label=UTILITIES[name].title, marks=marks)


def _wall_plot(families: Families, place_of: Placing, frame: Plot) -> Plot:
    marks = []
    for label, members in families.items():
        shares = {
            place_of(each): 100 * each.outcome.wall_share
            for each in members
            if each.outcome and each.outcome.wall_share is not None
        }
        for shape in (Shape.LINE, Shape.DOTS) if shares else ():
            marks.append(Mark(shape, label, _colour(members), x=list(shares), y=[*shares.values()]))
    title = "Draws within 10% of the bound"
    return replace(frame, title=title, y_label="% of draws", marks=marks, y_range=(-3, 103))


def _curves(compared: Assessments, families: Families, axis: Axis, swept: str) -> Chart:
    data, plots = compared.data, []
    for label, members in families.items():
        for output in data.distinct_outputs:
            marks = [
                Mark(Shape.LINE, each.name, each.colour, x=axis.x, y=curve.mean[:, output])
                for each in members
                if (curve := each.outcome and each.outcome.curve)
            ]
            if data.truth:
                truth = data.truth.function(axis.rows)[:, output]
                marks.append(Mark(Shape.DASHED, "True curve", GREY, x=axis.x, y=truth))
            span = (-0.03, 1.03) if data.likelihood.is_categorical else None
            plots.append(Plot(label, axis.name, data.output_label(output), marks, y_range=span))
    more = "a higher bound" if swept == "bound" else "more units"
    caption = f"Posterior means. Darker lines have {more}."
    columns = len(data.distinct_outputs) if len(data.distinct_outputs) in (2, 3) else 3
    chart = Chart(
        f"curves-by-{swept}", "Predictions", plots, columns, caption, height=0.9, note=axis.note
    )
    return chart.with_time_axes(data.coding)


def _movements(families: Families) -> list[str]:
    sentences = []
    for members in families.values():
        done = [each for each in members if each.outcome]
        if len(done) > 1:
            moved = describe_difference(done[-1], done[0])
            sentences.append(f"From {done[0].name} to {done[-1].name}, the curve moves {moved}.")
    return sentences

"""Predictions, utility, evidence and draws at the wall, against any setting that was swept."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from priorscope._analysis import Axis, followed_in, hedged, with_interval
from priorscope._colours import GREY, model_colour
from priorscope._likelihoods import UTILITIES
from priorscope._plots.chart import Chart, Mark, Plot, Shape, dotted_line, padded_limits
from priorscope._plots.differences import describe_difference
from priorscope._plots.evidence import Line, criteria_plot, evidence_plot
from priorscope._plots.input_axes import with_axes_of
from priorscope._settings import LOG_DENSITY, SWEPT, ModelSettings, Swept
from priorscope._studies import Assessment, Assessments

Families = dict[str, list[Assessment]]


def _families(compared: Assessments, swept: Swept) -> Families:
    """The models that differ in the swept setting alone, under the name that they share."""
    groups: dict[ModelSettings, list[Assessment]] = defaultdict(list)
    for assessed in compared.models:
        if swept.matters_to(assessed.job.model, compared.data.likelihood.unused_slots):
            groups[swept.levelled(assessed.job.model)].append(assessed)
    if swept.name == "hidden":
        for model, members in [*groups.items()]:
            linear = groups.get(swept.levelled(swept.set_in(model, 0).essential()), [])
            members[:0] = [
                assessed
                for assessed in linear
                if not assessed.job.model.hidden and assessed not in members
            ]

    def shared_name(members: list[Assessment]) -> str:
        first = members[-2].name.split(", ")
        last = members[-1].name.split(", ")
        return ", ".join(part for part in first if part in last)

    return {
        shared_name(members): sorted(
            members, key=lambda assessed: swept.value_in(assessed.job.model)
        )
        for members in groups.values()
        if len({swept.value_in(assessed.job.model) for assessed in members}) > 1
    }


def _placed(families: Families, swept: Swept) -> tuple[list[Line], Plot]:
    """Each family along the setting's axis, and an empty plot with that axis."""
    models = [member.job.model for members in families.values() for member in members]
    values = sorted({swept.value_in(model) for model in models})  # as the ticks must be
    most = max(value for value in values if value < math.inf)
    is_count = swept.name in ("hidden", "layers")
    is_log = not is_count and min(values) > 0
    places = {value: min(value, max(1.25 * most, most + 1)) for value in values}  # ∞ comes last
    if not (is_count or is_log):  # values that span powers of ten, and zero
        places = {value: float(at) for at, value in enumerate(values)}
    ticks = {at: "∞" if value == math.inf else f"{value:g}" for value, at in places.items()}
    span = (min(ticks) / 1.3, max(ticks) * 1.3) if is_log else (min(ticks) - 0.4, max(ticks) + 0.4)
    lines = []
    for label, members in families.items():
        model = members[0].job.model
        by_place = {places[swept.value_in(assessed.job.model)]: assessed for assessed in members}
        lines.append((label, model_colour(model), by_place))
    frame = Plot("", swept.title, "", [], x_range=span, x_ticks=ticks, log_x=is_log)
    return lines, replace(frame, x_values={at: value for value, at in places.items()})


def sweep_charts(compared: Assessments, axis: Axis, name: str) -> tuple[list[Chart], list[str]]:
    """The charts, and a sentence for each family on how far its answer or its curve moves."""
    swept = SWEPT[name]
    if not (families := _families(compared, swept)):
        return [], []
    lines, frame = _placed(families, swept)
    plots = [_utility_plot(compared, lines, frame), _wall_plot(lines, frame)]
    caption = "Whiskers are one standard error of the paired difference from the best"
    if compared.has_evidence:
        last = criteria_plot(lines, frame) if name == "hidden" else plots[1]
        plots = [evidence_plot(lines, frame), plots[0], last]
        caption += ", or two Monte Carlo errors of the evidence"
    caption += (
        ". A ring marks a figure that is not to be trusted, such as that of an unconverged run."
    )
    plots = [plot for plot in plots if plot.marks]
    title = f"Against the {swept.title[0].lower()}{swept.title[1:]}"
    charts = [
        Chart(f"sweep-{name}", title, plots, max(len(plots), 2), caption),
        _curves(compared, families, axis, swept),
    ]
    if follow := compared.models[0].job.follow:
        chart, sentences = _followed(compared, lines, frame, follow)
        return [replace(chart, name=f"followed-by-{name}"), *charts], sentences
    return charts, _movements(families)


def _doubts(models: Iterable[Assessment]) -> list[str]:
    return [doubt for model in models for doubt in model.doubts]


def _followed(
    compared: Assessments, lines: list[Line], frame: Plot, follow: str
) -> tuple[Chart, list[str]]:
    data = compared.data
    followed = followed_in(data, follow)
    plots = []
    sentences = []
    for output in data.distinct_outputs:
        label = data.output_label(output)
        subject = f"the difference in {label}" if followed.is_difference else label
        marks = []
        for name, colour, members in lines:
            bands = {
                x: model.outcome.followed
                for x, model in members.items()
                if model.outcome and model.outcome.followed
            }
            if not bands:
                continue
            x = np.array(list(bands))
            values = np.array([[band.mean, band.lower, band.upper] for band in bands.values()])
            y, lower, upper = values[..., 0, output].T
            models = [members[at] for at in bands]
            marks.append(Mark(Shape.BAND, name, colour, x=x, lower=lower, upper=upper))
            marks += dotted_line(
                name, colour, x, y, np.array([model.converged for model in models])
            )
            ends = (with_interval(bands[x[at]], 0, output) for at in (y.argmin(), y.argmax()))
            findings = [f"Under {name}, {subject} runs from {' to '.join(ends)}."]
            if followed.is_difference:
                is_clear = lower.min() > 0 or upper.max() < 0
                findings.append(
                    "Its sign holds throughout." if is_clear else "Its sign is in doubt."
                )
            sentences.append(" ".join(hedged(finding, _doubts(models)) for finding in findings))
        y_label = f"Difference in {label}" if followed.is_difference else label
        plots.append(replace(frame, y_label=y_label, marks=marks))
    columns = min(max(len(plots), 2), 3)
    chart = Chart(
        "", f"What if: {followed.label}", plots, columns, "Posterior means with 95% intervals."
    )
    return chart, [*sentences, *followed.notes] if sentences else []


def _utility_plot(compared: Assessments, lines: list[Line], frame: Plot) -> Plot:
    name = compared.utility
    units = compared.units
    marks = []
    scale = 1 if name == LOG_DENSITY else 1 / units.cases.sum()
    for label, colour, members in lines:
        if not (scored := {x: assessed for x, assessed in members.items() if assessed.scores}):
            continue
        best = compared.ranked[0].values(name)[0]
        values = [model.values(name)[0] for model in scored.values()]
        x = np.array([*scored])
        y = scale * np.array([units.total(own) for own in values])
        reach = scale * np.array([units.error_of_total(own - best) for own in values])
        sound = np.array(
            [
                assessed.converged and not len(assessed.unreliable_rows)
                for assessed in scored.values()
            ]
        )
        marks.append(Mark(Shape.WHISKERS, label, colour, x=x, lower=y - reach, upper=y + reach))
        marks += dotted_line(label, colour, x, y, sound)
    better = "higher" if name == LOG_DENSITY else "lower"
    title = f"{compared.method_title} ({better} is better)"
    return replace(frame, title=title, y_label=UTILITIES[name].title, marks=marks)


def _wall_plot(lines: list[Line], frame: Plot) -> Plot:
    marks = []
    for label, colour, members in lines:
        shares = {
            x: 100 * assessed.outcome.wall_share
            for x, assessed in members.items()
            if assessed.outcome and assessed.outcome.wall_share is not None
        }
        if shares:
            for shape in (Shape.LINE, Shape.DOTS):
                marks.append(Mark(shape, label, colour, x=list(shares), y=[*shares.values()]))
    title = "Draws within 10% of the bound"
    return replace(frame, title=title, y_label="% of draws", marks=marks, y_range=(-3, 103))


def _curves(compared: Assessments, families: Families, axis: Axis, swept: Swept) -> Chart:
    data = compared.data
    plots = []
    for label, members in families.items():
        for output in data.distinct_outputs:
            marks = [
                Mark(Shape.LINE, assessed.name, assessed.colour, x=axis.x, y=curve.mean[:, output])
                for assessed in members
                if (curve := assessed.outcome and assessed.outcome.curve)
            ]
            if data.truth:
                truth = data.truth.function(axis.rows)[:, output]
                marks.append(Mark(Shape.DASHED, "True curve", GREY, x=axis.x, y=truth))
            span = padded_limits(*data.likelihood.limits, 0.03) if data.likelihood.limits else None
            plots.append(
                Plot(
                    label,
                    axis.name,
                    data.output_label(output),
                    marks,
                    y_range=span,
                    levels=axis.levels,
                )
            )
    caption = "Posterior means. Darker lines have higher values of the setting."
    columns = len(data.distinct_outputs) if len(data.distinct_outputs) in (2, 3) else 3
    chart = Chart(
        f"curves-by-{swept.name}",
        "Predictions",
        plots,
        columns,
        caption,
        height=0.9,
        note=axis.note,
    )
    return with_axes_of(chart, data.coding)


def _movements(families: Families) -> list[str]:
    sentences = []
    for members in families.values():
        done = [model for model in members if model.outcome]
        if len(done) > 1:
            moved = describe_difference(done[-1], done[0])
            sentence = f"From {done[0].name} to {done[-1].name}, the curve moves {moved}."
            sentences.append(hedged(sentence, _doubts([done[0], done[-1]])))
    return sentences

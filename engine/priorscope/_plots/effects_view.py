"""The Effects view: the inputs' importance and effects, with the priors overlaid."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from priorscope._analysis import Effect, hedged
from priorscope._colours import GREY, level_colours
from priorscope._plots.answers import (
    Effects,
    answer_to,
    asked,
    doubts_of,
    effects_by_level_of,
    effects_of,
    in_words,
)
from priorscope._plots.chart import (
    Chart,
    Mark,
    Plot,
    Shape,
    padded_limits,
    rows_height,
    side_by_side,
)
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.groups import MOST_ON_ONE_PLOT
from priorscope._plots.view import PREDICTIONS, View, has_seen_data, posteriors

_MOST_INPUTS = 24
_MOST_INPUTS_BY_LEVEL = 6
_COLUMNS = 4
_LONGEST_AXIS_LABEL = 20  # letters, beyond which it would become a title
_MOST_LEVELS_AMONG_CURVES = 8  # a label with more is too tall to share a row with them


def _found(fits: Sequence[Fit], context: PlotContext) -> dict[Fit, Effects]:
    answers = {fit: asked(effects_of, fit, context.level) for fit in posteriors(fits)}
    return {fit: each for fit, each in answers.items() if isinstance(each, Effects)}


def _ranked(found: dict[Fit, Effects], context: PlotContext) -> tuple[list[int], str]:
    """The places of the inputs to show, and a note if those are not all."""
    count = len(context.data.coding.sources)
    total = sum(
        (each.importance.summary.mean[:, context.output] for each in found.values()),
        np.zeros(count),
    )
    note = f"The {_MOST_INPUTS} most important of {count} inputs." if count > _MOST_INPUTS else ""
    return np.argsort(-total, kind="stable")[:_MOST_INPUTS].tolist(), note


def _findings(fit: Fit, context: PlotContext) -> list[str]:
    """One run's words: on the inputs' importance, then on anything followed."""
    found = asked(effects_of, fit, context.level)
    if isinstance(found, str):
        return [found]
    doubts = doubts_of(fit)
    sentences = found.importance.sentences(context.data, context.output)
    findings = [" ".join(hedged(sentence, doubts) for sentence in sentences)]
    if context.view.follow:
        answer = asked(answer_to, fit, context.view.follow, context.level)
        if isinstance(answer, str):
            return [*findings, answer]
        sentence = hedged(answer.sentence(context.data, context.output), doubts)
        findings.append(" ".join([sentence, *answer.followed.notes]))
    return findings


def effects_in_words(fits: Sequence[Fit], context: PlotContext) -> Table:
    sentences = [(fit, words) for fit in posteriors(fits) for words in _findings(fit, context)]
    return in_words("effects", sentences)


def importance_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    found = _found(fits, context)
    order, note = _ranked(found, context)
    chosen = order, context.output
    interval = f"{context.view.level:g}% interval"
    marks = []
    top = 0.0
    for (fit, effects), offset in zip(found.items(), side_by_side(len(found)), strict=True):
        size = effects.importance.summary
        x = size.mean[chosen]
        y = np.asarray(-np.arange(len(order)) - offset, dtype=np.float64)
        is_noise = ~effects.importance.stands_out[chosen]
        top = max(top, float(size.upper[chosen].max()))
        marks.append(
            fit.mark(Shape.SPANS, interval, y=y, lower=size.lower[chosen], upper=size.upper[chosen])
        )
        doubt = "cannot be told from noise" if effects.importance.is_tested else "not tested"
        marks += fit.dots(x, y, is_noise, doubt)
    plot = Plot(
        x_label=f"Typical change in {context.output_labels[context.output]}, per sd of the input",
        marks=marks,
        x_range=(0, 1.04 * top or 1),
        y_range=(0.4 - len(order), 0.6),
        y_ticks={-float(row): context.data.coding.sources[at] for row, at in enumerate(order)},
        height=rows_height(len(order), len(found)),
    )
    caption = (
        "A hollow dot marks an input that cannot be told from noise. For a label, a periodic input "
        "or a jagged curve, the size is the prediction's standard deviation as that input varies."
    )
    return Chart("importance", "Which inputs matter", [plot], 1, caption, note=note)


class _Series(NamedTuple):
    """One curve of an input's plot: a run's, or that of one level's rows in a run."""

    fit: Fit  # with the curve's own title and colour
    key: str
    effect: Effect


def _effect_plot(name: str, title: str, series: Sequence[_Series], context: PlotContext) -> Plot:
    band = f"{context.view.level:g}% band"
    marks = []
    for fit, key, effect in series:
        mean, lower, upper = (part[:, context.output] for part in vars(effect.curve).values())
        if len(series) <= MOST_ON_ONE_PLOT:
            marks.append(fit.mark(Shape.BAND, band, band, x=effect.x, lower=lower, upper=upper))
        marks.append(fit.mark(Shape.LINE, keyed=key, x=effect.x, y=mean))
    ends = [end for mark in marks for end in mark["x"][[0, -1]]]
    low, high = (min(ends), max(ends)) if ends else context.data.input_range(name)
    levels = context.data.coding.levels(name)
    label = f"Effect on {context.output_labels[context.output]}"
    label = label if len(label) <= _LONGEST_AXIS_LABEL else "Effect"
    return Plot(title, name, label, marks, padded_limits(low, high, 0.03), levels=levels)


def _names_shown(found: dict[Fit, Effects], context: PlotContext) -> tuple[tuple[str, ...], str]:
    """The inputs to draw, from the most important down, and a note if those are not all."""
    order, note = _ranked(found, context)
    names = [context.data.coding.sources[place] for place in order]
    if not _grouping(context):
        return tuple(names), note
    others = [name for name in names if name != context.by]
    if len(others) > _MOST_INPUTS_BY_LEVEL:
        note = f"The {_MOST_INPUTS_BY_LEVEL} most important of the other inputs."
    return tuple(others[:_MOST_INPUTS_BY_LEVEL]), note


def _grouping(context: PlotContext) -> str | None:
    """A lone input has no others whose effects could differ between its levels."""
    return context.by if len(context.data.coding.sources) > 1 else None


def _by_level(
    fit: Fit, names: tuple[str, ...], context: PlotContext
) -> dict[str, dict[str, Effect]]:
    found = asked(effects_by_level_of, fit, names, context.by, context.level)
    return {} if isinstance(found, str) else found


def _plots(fits: Sequence[Fit], context: PlotContext) -> tuple[list[Plot], str]:
    """One for each input with the runs overlaid or, by level, one for each input in each run."""
    found = _found(fits, context)
    names, note = _names_shown(found, context)
    plots = []
    for name in names:
        if not _grouping(context):
            series = [_Series(fit, fit.title, own.curves[name]) for fit, own in found.items()]
            plots.append(_effect_plot(name, "", series, context))
            continue
        for fit in found:
            groups = _by_level(fit, names, context)
            series = [
                _Series(
                    replace(fit, title=f"{fit.title}, {level}", colour=colour),
                    f"{context.by} = {level}",
                    effects[name],
                )
                for (level, effects), colour in zip(
                    groups.items(), level_colours(len(groups)), strict=True
                )
                if name in effects
            ]
            plots.append(_effect_plot(name, fit.title * (len(found) > 1), series, context))
    return _on_one_scale(plots, has_rugs=not _grouping(context)), note


def _on_one_scale(plots: list[Plot], has_rugs: bool) -> list[Plot]:
    low, high = Plot(marks=[mark for plot in plots for mark in plot.marks]).limits[1]
    scaled = []
    for plot in plots:
        marks = list(plot.marks)
        if has_rugs and marks and not plot.levels:
            x = marks[0]["x"]
            y = np.full(len(x), low + 0.03 * (high - low))
            marks.insert(0, Mark(Shape.TICKS, "Where the rows lie (quantiles)", GREY, x=x, y=y))
        scaled.append(replace(plot, marks=marks, y_range=(low, high)))
    return scaled


def _chart(name: str, title: str, plots: list[Plot], note: str, context: PlotContext) -> Chart:
    rows = f"the rows of each level of {context.by}" if _grouping(context) else "the rows"
    caption = f"Accumulated local effects, centred over {rows}, with {context.view.level:g}% bands."
    columns = max(min(len(plots), _COLUMNS if len(plots) > 6 else 3), 1)
    title = f"{title} on {context.output_labels[context.output]}"
    return Chart(name, title, plots, columns, caption, 0.8, note=note)


def effects_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    plots, note = _plots(fits, context)
    plots = [plot for plot in plots if len(plot.levels) <= _MOST_LEVELS_AMONG_CURVES]
    return _chart("effects", "The effect of each input", plots, note, context)


def long_labels_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    plots, note = _plots(fits, context)
    plots = [plot for plot in plots if len(plot.levels) > _MOST_LEVELS_AMONG_CURVES]
    return _chart("effects-of-labels", "The effect of each level", plots, note, context)


def effect_sentences(fits: Sequence[Fit], context: PlotContext) -> Table:
    """One for each curve that is drawn."""
    found = _found(fits, context)
    names = _names_shown(found, context)[0]
    is_grouped = _grouping(context) is not None
    rows = []
    for name, (fit, own) in itertools.product(names, found.items()):
        groups = _by_level(fit, names, context) if is_grouped else {"": own.curves}
        for level, effects in groups.items():
            row = {"Input": name}
            row |= {"Model": fit.title} if len(found) > 1 else {}
            row |= {"Among": f"{context.by} = {level}"} if is_grouped else {}
            if name in effects:
                sentence = effects[name].sentences[context.output]
                rows.append(row | {"Finding": hedged(sentence, doubts_of(fit))})
    return Table("each-effect", "What each input does", pd.DataFrame(rows))


EFFECTS = View(
    "Effects",
    PREDICTIONS,
    (importance_chart, effects_chart, long_labels_chart, effect_sentences),
    {
        "An effect": "is how the prediction changes along one input, among rows that really have "
        "such values. Zero is the average prediction. It is a pattern in the data, and need not "
        "be a cause.",
        "Importance": "is the typical size of the prediction's slope along an input, for one "
        "standard deviation (sd) of that input. It is never negative, so even an input of pure "
        "noise has a little.",
        "Told from noise": "means that an effect keeps clear of zero, by more than chance would "
        "give among this many inputs.",
        "What if": "compares two scenarios, as in age=28 vs age=7. Inputs that you do not name "
        "stay as each row has them.",
    },
    about="Which inputs matter, and how each one moves the prediction.",
    in_words=effects_in_words,
    settings=("output", "by", "follow"),
    suits=has_seen_data,
    overlays=True,
)

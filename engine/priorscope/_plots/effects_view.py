"""The Effects view: the inputs' importance and effects, with the priors overlaid."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope._analysis import hedged
from priorscope._colours import GREY
from priorscope._plots.answers import Effects, answer_to, asked, doubts_of, effects_of, in_words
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
from priorscope._plots.view import PREDICTIONS, View, posteriors

_MOST_INPUTS, _MOST_NAMED_LEVELS, _COLUMNS = 24, 6, 4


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
        marks += fit.dots(x, y, is_noise, "cannot be told from noise")
    plot = Plot(
        x_label=f"Change in {context.output_labels[context.output]}, per sd of the input",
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


def _effect_plot(name: str, found: dict[Fit, Effects], context: PlotContext) -> Plot:
    levels, marks, band = context.data.coding.levels(name), [], f"{context.view.level:g}% band"
    for (fit, each), offset in zip(found.items(), side_by_side(len(found)), strict=True):
        effect = each.curves[name]
        x = effect.x + offset if levels else effect.x
        mean, lower, upper = (part[:, context.output] for part in vars(effect.curve).values())
        marks.append(
            fit.mark(Shape.WHISKERS if levels else Shape.BAND, band, x=x, lower=lower, upper=upper)
        )
        marks.append(fit.mark(Shape.DOTS if levels else Shape.LINE, keyed=fit.title, x=x, y=mean))
    if levels:
        ticks = {float(at): level for at, level in enumerate(levels)}
        ticks = dict([*ticks.items()][:: -(-len(levels) // _MOST_NAMED_LEVELS)])
        return Plot("", name, "Effect", marks, (-0.6, len(levels) - 0.4), x_ticks=ticks)
    ends = [end for mark in marks for end in mark["x"][[0, -1]]]
    low, high = (min(ends), max(ends)) if ends else context.data.input_range(name)
    return Plot("", name, "Effect", marks, padded_limits(low, high, 0.03))


def effects_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    found = _found(fits, context)
    order, note = _ranked(found, context)
    plots = [_effect_plot(context.data.coding.sources[at], found, context) for at in order]
    low, high = Plot(marks=[mark for plot in plots for mark in plot.marks]).limits[1]

    def on_one_scale(plot: Plot) -> Plot:
        if not (plot.marks and not plot.x_ticks):
            return replace(plot, y_range=(low, high))
        x = plot.marks[0]["x"]
        rug = Mark(
            Shape.TICKS,
            "Quantiles of the rows",
            GREY,
            x=x,
            y=np.full(len(x), low + 0.03 * (high - low)),
        )
        return replace(plot, marks=[rug, *plot.marks], y_range=(low, high))

    title = f"The effect of each input on {context.output_labels[context.output]}"
    caption = (
        f"Accumulated local effects, centred over the rows, with {context.view.level:g}% bands."
    )
    columns = min(len(plots), _COLUMNS if len(plots) > 6 else 3)
    return Chart("effects", title, [*map(on_one_scale, plots)], columns, caption, 0.8, note=note)


def effect_sentences(fits: Sequence[Fit], context: PlotContext) -> Table:
    """One for each input that is drawn."""
    found = _found(fits, context)
    names = [context.data.coding.sources[place] for place in _ranked(found, context)[0]]
    rows = [
        {"Input": name}
        | ({"Model": fit.title} if len(found) > 1 else {})
        | {"Finding": hedged(effects.curves[name].sentences[context.output], doubts_of(fit))}
        for name in names
        for fit, effects in found.items()
    ]
    return Table("each-effect", "What each input does", pd.DataFrame(rows))


EFFECTS = View(
    "Effects",
    PREDICTIONS,
    (importance_chart, effects_chart, effect_sentences),
    {
        "An effect": "is how the prediction changes along one input, among rows that really have "
        "such values. It stays with the data where inputs are correlated, as a slice does not. It "
        "is a pattern in the data, and need not be a cause.",
        "Importance": "is the root mean square slope along an input, times its standard "
        "deviation. It is never negative, so even an input of pure noise has a little. An input "
        "is told from noise only if its effect keeps clear of zero, by more than chance would give "
        "among this many inputs.",
        "A contrast.": "Under Follow, type two scenarios, as in age=28 vs age=7. Inputs that you "
        "do not name stay as each row has them.",
    },
    in_words=effects_in_words,
    settings=("output", "follow"),
    overlays=True,
)

"""The Sensitivity view: how far answers move with the prior's power, or with the bound."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from priorscope._analysis import NOTABLE_SHIFT, POWERS, Diagnosis, Sensitivity, sensitivity_sentence
from priorscope._colours import GREY
from priorscope._plots.answers import asked, in_words, sensitivities_of
from priorscope._plots.chart import Chart, Mark, Plot, Shape, rows_height, side_by_side
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.view import TRUST, View, posteriors

_KINDS = {"Effects and contrasts": ("followed", "effect"), "Predictions": ("prediction",)}
_LEVERS = {"prior": "the prior's power", "bound": "the bound"}
_MOST_ROWS = 24


def _shown(fit: Fit, context: PlotContext) -> list[Sensitivity]:
    """Of two classes, one stands for both."""
    found, outputs = (
        asked(sensitivities_of, fit, context.view.follow),
        context.data.distinct_outputs,
    )
    output = context.output if context.output in outputs else outputs[-1]
    return [] if isinstance(found, str) else [each for each in found if each.output == output]


def _plot(title: str, lever: str, found: dict[Fit, list[Sensitivity]], reach: float) -> Plot:
    """`lever` names the response to show."""
    labels = [*dict.fromkeys(each.label for own in found.values() for each in own)][:_MOST_ROWS]
    top, bottom, slight = 0.6, 0.4 - len(labels), [-NOTABLE_SHIFT, NOTABLE_SHIFT]
    marks = [Mark(Shape.PALE, "Slight", GREY, x=slight, lower=[bottom] * 2, upper=[top] * 2)]
    for (fit, own), offset in zip(found.items(), side_by_side(len(found)), strict=True):
        responses = {
            -labels.index(each.label) - offset: getattr(each, lever)
            for each in own
            if each.label in labels
        }
        if responses:
            y, (x, error) = (
                [*responses],
                np.array([(each.shift, 2 * each.error) for each in responses.values()]).T,
            )
            marks.append(fit.mark(Shape.SPANS, "two errors", y=y, lower=x - error, upper=x + error))
            marks.append(fit.mark(Shape.DOTS, keyed=fit.title, x=x, y=y))
    ticks = {-float(row): label for row, label in enumerate(labels)}
    label, height = (
        f"Shift in sd, as {_LEVERS[lever]} doubles",
        rows_height(len(labels), len(found)),
    )
    return Plot(
        title, label, "", marks, (-reach, reach), (bottom, top), y_ticks=ticks, height=height
    )


def sensitivity_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    shown, plots = {fit: _shown(fit, context) for fit in posteriors(fits)}, []
    for lever in _LEVERS:
        # A flat prior has no power to change, and other priors have no bound.
        known = {
            fit: own
            for fit, own in shown.items()
            if any(getattr(each, lever).error > 0 for each in own)
        }
        responses = [getattr(each, lever) for own in known.values() for each in own]
        reach = 1.05 * max(
            [2 * NOTABLE_SHIFT, *(abs(each.shift) + 2 * each.error for each in responses)]
        )
        for title, kinds in _KINDS.items() if known else ():
            chosen = {
                fit: [each for each in own if each.kind in kinds] for fit, own in known.items()
            }
            plots.append(_plot(title, lever, chosen, reach))
    caption = "The shift of each posterior mean, with two Monte Carlo errors on each side."
    title = f"How far the answers about {context.output_labels[context.output]} move"
    return Chart("sensitivity", title, plots or [Plot(height=0.1)], 2, caption)


def sensitivity_in_words(fits: Sequence[Fit], context: PlotContext) -> Table:
    found = {fit: asked(sensitivities_of, fit, context.view.follow) for fit in posteriors(fits)}
    sentences = [
        (fit, each if isinstance(each, str) else sensitivity_sentence(context.data, each))
        for fit, each in found.items()
    ]
    return in_words("sensitivity", sentences)


def sensitivity_row(each: Sensitivity) -> dict[str, object]:
    means = {
        f"At power {power:g}": mean for power, mean in zip(POWERS, each.scaled_means, strict=True)
    }
    return {
        "Quantity": each.label,
        "Mean": each.mean,
        "sd": each.sd,
        **means,
        "Prior": each.prior.distance,
        "Likelihood": each.likelihood.distance,
        "Diagnosis": str(each.diagnosis),
    }


def sensitivity_table(fits: Sequence[Fit], context: PlotContext) -> Table:
    rows = [
        {"Model": fit.title} | sensitivity_row(each)
        for fit in posteriors(fits)
        for each in _shown(fit, context)
        if each.kind == "followed" or each.diagnosis not in (Diagnosis.NONE, Diagnosis.UNCLEAR)
    ]
    return Table("sensitivities", "What is followed, or is sensitive", pd.DataFrame(rows))


SENSITIVITY = View(
    "Sensitivity",
    TRUST,
    (sensitivity_chart, sensitivity_table),
    {
        "Power-scaling": "makes the prior a little stronger or weaker, by reweighting the draws. "
        "A conclusion that stays in the shaded strip does not hang on it. In a hierarchy only the "
        "top level is scaled.",
        "Conflict": "means that both the prior and the data move an answer, so they pull "
        "different ways. In the table, over 0.05 counts as moving it.",
        "The bound": "stands in for a flat prior, which no power can change.",
        "Larger changes": "need new fits. Type a question under Follow, and the Sweep view "
        "follows it over any setting.",
    },
    in_words=sensitivity_in_words,
    settings=("output", "follow"),
    overlays=True,
)

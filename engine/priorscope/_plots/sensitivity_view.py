"""The Sensitivity view: how far answers move with the prior's power, or with the bound."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from priorscope._analysis import (
    NOTABLE_SHIFT,
    POWERS,
    Response,
    Sensitivity,
    most_moved,
    sensitivity_sentence,
)
from priorscope._colours import GREY
from priorscope._plots.answers import asked, doubts_of, in_words, sensitivities_of
from priorscope._plots.chart import Chart, Mark, Plot, Shape, rows_height, side_by_side
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.view import PRIOR, View, has_seen_data, posteriors

_KINDS = {"Effects and contrasts": ("followed", "effect"), "Predictions": ("prediction",)}
_LEVERS = {"prior": "the prior's power", "bound": "the bound"}
_MOST_ROWS = 24


def _shown(fit: Fit, context: PlotContext) -> list[Sensitivity]:
    """Those of the chosen output. Of two classes, one stands for both."""
    found = asked(sensitivities_of, fit, context.view.follow)
    if isinstance(found, str):
        return []
    return [quantity for quantity in found if quantity.output == _output(context)]


def _output(context: PlotContext) -> int:
    outputs = context.data.distinct_outputs
    return context.output if context.output in outputs else outputs[-1]


def _labels(shown: dict[Fit, list[Sensitivity]], kinds: tuple[str, ...]) -> tuple[list[str], int]:
    """The quantities to draw, and how many there are. Any that a sentence names are drawn."""
    urgency: dict[str, tuple[bool, bool, float]] = {}
    for quantities in shown.values():
        worst = most_moved(quantities)
        for quantity in quantities:
            if quantity.kind in kinds:
                is_named = quantity is worst or quantity.kind == "followed"
                size = np.nanmax(np.abs([quantity.prior.shift.size, quantity.bound.shift.size, 0]))
                own = is_named, quantity.is_moved, float(size)
                urgency[quantity.label] = max(own, urgency.get(quantity.label, own))
    kept = set(sorted(urgency, key=urgency.__getitem__, reverse=True)[:_MOST_ROWS])
    return [label for label in urgency if label in kept], len(urgency)


def _marks(fit: Fit, responses: dict[float, Response]) -> list[Mark]:
    """One fit's responses, by their heights. What may be Monte Carlo error alone is hollow."""
    y = np.array(list(responses))
    x, error, _ = np.array([response.shift for response in responses.values()]).T
    is_doubtful = np.array([response.shift.is_unclear for response in responses.values()])
    marks = [fit.mark(Shape.SPANS, "two errors", y=y, lower=x - 2 * error, upper=x + 2 * error)]
    marks += fit.dots(x, y, is_doubtful, "too few draws to tell")
    stretches = {
        height: response.stretch.size
        for height, response in responses.items()
        if response.stretch.is_notable
    }
    if stretches:
        what = "stretch of the 90% interval"
        marks.append(fit.mark(Shape.CROSSES, what, x=list(stretches.values()), y=list(stretches)))
    return marks


def _plot(title: str, lever: str, found: dict[Fit, list[Sensitivity]], labels: list[str]) -> Plot:
    """`lever` names the response to show."""
    top = 0.6
    bottom = 0.4 - len(labels)
    slight = [-NOTABLE_SHIFT, NOTABLE_SHIFT]
    marks = [Mark(Shape.PALE, "Slight", GREY, x=slight, lower=[bottom] * 2, upper=[top] * 2)]
    reach = 2 * NOTABLE_SHIFT
    for (fit, quantities), offset in zip(found.items(), side_by_side(len(found)), strict=True):
        responses = {}
        for quantity in quantities:
            response: Response = getattr(quantity, lever)
            reach = max(
                reach, response.notable_size, abs(response.shift.size) + 2 * response.shift.error
            )
            if quantity.label in labels:
                responses[-labels.index(quantity.label) - offset] = response
        if responses:
            marks += _marks(fit, responses)
    return Plot(
        title,
        f"Shift in sd, as {_LEVERS[lever]} doubles",
        marks=marks,
        x_range=(-1.05 * reach, 1.05 * reach),
        y_range=(bottom, top),
        y_ticks={-float(row): label for row, label in enumerate(labels)},
        height=rows_height(len(labels), len(found)),
    )


def sensitivity_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    shown = {fit: _shown(fit, context) for fit in posteriors(fits)}
    plots = []
    note = ""
    for lever in _LEVERS:
        # A flat prior has no power to change, and other priors have no bound.
        known = {
            fit: quantities
            for fit, quantities in shown.items()
            if any(getattr(quantity, lever).shift.error > 0 for quantity in quantities)
        }
        if not known:
            continue
        for title, kinds in _KINDS.items():
            labels, count = _labels(known, kinds)
            plots.append(_plot(title, lever, known, labels))
            if count > len(labels):
                note = f"The {len(labels)} of {count} effects that move most."
    caption = (
        "The shift of each posterior mean, with two Monte Carlo errors on each side. A hollow dot "
        "has too few draws to tell. A cross marks a 90% interval whose ends move in (left) or out "
        "(right) by more than the strip."
    )
    title = f"How far the answers about {context.output_labels[_output(context)]} move"
    return Chart("sensitivity", title, plots or [Plot(height=0.1)], 2, caption, note=note)


def sensitivity_in_words(fits: Sequence[Fit], context: PlotContext) -> Table:
    """The words are on the output that the chart shows, and on no other."""
    sentences = []
    for fit in posteriors(fits):
        words = asked(sensitivities_of, fit, context.view.follow)
        if not isinstance(words, str):
            words = sensitivity_sentence(context.data, _shown(fit, context), doubts_of(fit))
        sentences.append((fit, words))
    return in_words("sensitivity", sentences)


def sensitivity_row(quantity: Sensitivity) -> dict[str, object]:
    means = {
        f"At power {power:g}": mean
        for power, mean in zip(POWERS, quantity.scaled_means, strict=True)
    }
    return {
        "Quantity": quantity.label,
        "Mean": quantity.mean,
        "sd": quantity.sd,
        **means,
        "Shift in sd": quantity.response.shift.size,
        "Prior": quantity.prior.distance,
        "Likelihood": quantity.likelihood.distance,
        "Diagnosis": str(quantity.diagnosis),
    }


def sensitivity_table(fits: Sequence[Fit], context: PlotContext) -> Table:
    rows = [
        {"Model": fit.title} | sensitivity_row(quantity)
        for fit in posteriors(fits)
        for quantity in _shown(fit, context)
        if quantity.kind == "followed" or quantity.is_moved
    ]
    return Table(
        "sensitivities", "Your what-if, and any answer that is sensitive", pd.DataFrame(rows)
    )


SENSITIVITY = View(
    "Sensitivity",
    PRIOR,
    (sensitivity_chart, sensitivity_table),
    {
        "The prior's power": "makes it stronger or weaker: doubling it counts the prior twice. "
        "The plots show how far each answer then moves, in its own standard deviations (sd). An "
        "answer that stays in the shaded strip does not depend on the prior.",
        "The bound": "is doubled instead for a flat prior, which no power can change.",
        "Conflict": "means that the prior and the data pull an answer different ways, and by more "
        "than chance would: they lie over three standard errors apart.",
        "Larger changes": "need new fits. Type a question under What if, and the Sweep view "
        "answers it at each value of any setting.",
    },
    about="Would the answers change if the prior were a little stronger or weaker?",
    in_words=sensitivity_in_words,
    settings=("output", "follow"),
    suits=lambda fit: has_seen_data(fit) and bool(fit.settings and fit.settings.data_weight),
    overlays=True,
)

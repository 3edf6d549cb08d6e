"""The Beliefs view: the curve with and without the user's beliefs, and an account of each."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from priorscope._analysis import Account, chance
from priorscope._beliefs import Value
from priorscope._colours import BELIEF_COLOUR, GREY
from priorscope._errors import PriorscopeError
from priorscope._plots.belief_answers import account_sentence, accounts_of, conflicting
from priorscope._plots.belief_marks import with_beliefs_by_column
from priorscope._plots.chart import Chart, Mark, Plot, Shape, padded_limits, rows_height
from priorscope._plots.context import PlotContext
from priorscope._plots.curves import curve_marks, data_marks, plot_of_output, with_room_for_curves
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.input_axes import ticks_for
from priorscope._plots.view import PRIOR, View, in_columns, posteriors

_WITHOUT = "Without the beliefs"
_INTERVALS = {"asked": "Asked for", "before": "Prior", "plain": "Data alone", "after": "Posterior"}


def has_beliefs(fit: Fit) -> bool:
    return fit.is_posterior and bool(fit.settings and fit.settings.beliefs)


def _accounts(fit: Fit, _: PlotContext) -> list[Account] | str:
    """Or else why there are none."""
    if not has_beliefs(fit):
        return "It has no beliefs."
    if not (fit.snapshot and fit.snapshot.has_draws):
        return fit.problem or ""
    try:
        return accounts_of(fit)
    except PriorscopeError as error:
        return str(error)


def accounts_in(fit: Fit, context: PlotContext) -> list[Account]:
    found = context.once(_accounts, fit, is_rough=True)
    return [] if isinstance(found, str) else found


def _conflicts(fit: Fit, _: PlotContext) -> list[str]:
    plain = fit.plain.snapshot if fit.plain else None
    run = fit.snapshot
    if not (run and run.has_findings and plain and plain.converged):
        return []
    return conflicting(run, plain)


def conflicts_in(fit: Fit, context: PlotContext) -> list[str]:
    """The texts of the beliefs that the data conflict with.

    The list is empty until the run without beliefs has converged.
    """
    return context.once(_conflicts, fit, is_rough=True)


def _curves_column(fit: Fit, context: PlotContext) -> list[Plot]:
    output = context.output
    marks = list(data_marks(context, output, fit))
    if fit.plain and has_beliefs(fit):
        shapes = {Shape.BAND: Shape.PALE, Shape.LINE: Shape.DASHED}
        marks += [
            mark.restyled(
                shape=shapes[mark.shape],
                colour=GREY,
                key=_WITHOUT,
                label=f"{mark.label}, without beliefs",
            )
            for mark in curve_marks(fit.plain, context, False)[output]
            if mark.shape in shapes
        ]
    own = curve_marks(fit, context, False)[output]
    marks += [mark for mark in own if mark.shape is not Shape.PALE]
    return [plot_of_output(context, output, marks, note=fit.problem or "")]


def curves_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    fits = posteriors(fits)
    title = "With and without the beliefs"
    chart = in_columns("beliefs", title, _curves_column, fits, context, note=context.axis.note)
    plots = with_room_for_curves(chart.plots, fits, context)
    return replace(chart, plots=with_beliefs_by_column(plots, fits, context), height=1.1)


def _interval_plot(fit: Fit, account: Account, context: PlotContext) -> Plot:
    ends = np.array([getattr(account, name) for name in _INTERVALS])
    finite = ends[np.isfinite(ends)]
    limits = padded_limits(finite.min(), finite.max(), 0.08)
    marks = []
    colours = BELIEF_COLOUR, fit.colour, GREY, fit.colour
    for row, (name, colour) in enumerate(zip(_INTERVALS.values(), colours, strict=True)):
        if not math.isnan(ends[row, 0]):
            lower, upper = ends[row].clip(*limits)
            marks.append(
                Mark(Shape.SPANS, name, colour, keyed=False, y=-row, lower=lower, upper=upper)
            )
    belief = account.belief
    label = context.output_labels[belief.output]
    return Plot(
        belief.text,
        f"Difference in {label}" if isinstance(belief, Value) and belief.is_contrast else label,
        marks=marks,
        x_range=limits,
        y_range=(0.4 - len(_INTERVALS), 0.6),
        y_ticks=ticks_for(list(_INTERVALS.values())),
        height=rows_height(len(_INTERVALS), 1),
    )


def _intervals_column(fit: Fit, context: PlotContext) -> list[Plot]:
    values = [found for found in accounts_in(fit, context) if isinstance(found.belief, Value)]
    return [_interval_plot(fit, account, context) for account in values]


def intervals_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    title = "The intervals that were asked for, and the 95% intervals that result"
    return in_columns("belief-intervals", title, _intervals_column, posteriors(fits), context)


def _share(share: float) -> str | None:
    return None if math.isnan(share) else chance(share)


def _row(account: Account) -> dict[str, object]:
    return {
        "Belief": account.belief.text,
        "Prior, without beliefs": account.probability_in_words,
        "Posterior, without": _share(account.plain_kept),
        "Posterior, with": chance(account.kept),
        "Broken elsewhere": _share(account.broken_elsewhere),
        "Conflict": account.verdict.is_conflict if account.verdict else None,
    }


def accounts_table(fits: Sequence[Fit], context: PlotContext) -> Table:
    rows = [
        {"Model": fit.title} | _row(account)
        for fit in posteriors(fits)
        for account in accounts_in(fit, context)
    ]
    return Table("belief-accounts", "The share of curves that keep each belief", pd.DataFrame(rows))


def beliefs_in_words(fits: Sequence[Fit], context: PlotContext) -> Table:
    rows = []
    for fit in posteriors(fits):
        found = context.once(_accounts, fit, is_rough=True)
        if isinstance(found, str):
            rows += [("", fit.title, found)] if found else []
        else:
            rows += [(own.belief.text, fit.title, account_sentence(fit, own)) for own in found]
    frame = pd.DataFrame(rows, columns=["Belief", "Model", "Finding"])
    return Table("beliefs-in-words", "Beliefs, in words", frame)


BELIEFS = View(
    "Beliefs",
    PRIOR,
    (curves_chart, intervals_chart, accounts_table),
    {
        "A belief": "is something that you know about the curve. It makes the curves that break it "
        "less probable under the prior, so keeping it is no sign that it is true.",
        "Conflict": "means that the model without beliefs is sure, from the data, of something "
        "that the belief forbids. The model uses the belief all the same, so check it.",
        "An interval": "only reweights the prior, so the one that results may differ from the one "
        "that you asked for. The data then move it further, and can overrule it.",
        "Elsewhere": "means other rows, and the gaps between the points at which a belief is "
        "judged. No finite set of points can promise it everywhere.",
    },
    about="Do the curves keep your beliefs, and do the data agree with them?",
    in_words=beliefs_in_words,
    settings=("x_input", "output"),
    suits=has_beliefs,
    samples_priors=True,
    takes_beliefs=True,
    weighs_beliefs=True,
)

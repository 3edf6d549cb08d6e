"""The Correlations view: how a curve's values go together, before and after the data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from priorscope._analysis import GAUSSIAN_SHARE, Curves, DrawnCurves, Pair, correlations, hedged
from priorscope._arrays import Floats
from priorscope._colours import INK
from priorscope._plots.answers import doubts_of, in_words
from priorscope._plots.belief_answers import prior_sample
from priorscope._plots.chart import Chart, Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.view import PRIOR, View, posteriors

_CELLS = 40
_MOST_DOTS = 600
_LEAST_WORTH = 50
_STAGES = ("Before the data", "After the data")
_RINGS = (1.177, 2.448)  # in standard deviations: they hold 50% and 95% of a Gaussian
_REACH = 3.3  # of the axes, likewise
_SDS_IN_QUARTILES = 1.349


class _Joint(NamedTuple):
    across: Floats  # (cells,): the inputs of the map
    correlations: Floats  # (cells, cells)
    values: Floats  # (2, draws): at the two chosen inputs
    pair: Pair


def _joint(curves: Curves, worth: float, context: PlotContext) -> _Joint:
    """On the scale where a Gaussian process is Gaussian: log odds, logarithms or plain numbers.

    The curves are `worth` so many independent ones, if there are as many.
    """
    across = np.linspace(*context.x_range, _CELLS)
    places = np.r_[across, context.trace_at, context.pair_at]
    held = context.held_row.repeat(len(places), axis=0)
    rows = context.data.coding.placed_at(context.x_input, places, held)
    link = curves.likelihood.link(context.output)
    values = link.centre + link.spread * link.levels(curves.predict(rows))
    pair = Pair.of(values[-2], values[-1], min(worth, values.shape[1]))
    return _Joint(across, correlations(values[:_CELLS]), values[_CELLS:], pair)


def _before(fit: Fit, context: PlotContext) -> _Joint | None:
    """Of a fit that is shown before the data."""
    if context.axis.levels or not (fit.snapshot and fit.snapshot.has_findings):
        return None
    run = fit.snapshot
    is_independent = run.model.draws_exactly and not run.model.terms
    worth = np.inf if is_independent else max(run.standing.worth, _LEAST_WORTH)
    return _joint(prior_sample(run), worth, context)


def _after(fit: Fit, context: PlotContext) -> _Joint | None:
    if context.axis.levels or not (sample := fit.sample()):
        return None
    return _joint(DrawnCurves(*sample), _LEAST_WORTH, context)


def _joints(fit: Fit, context: PlotContext) -> list[_Joint | None]:
    return [context.once(_before, fit.before_the_data, is_rough=True), context.once(_after, fit)]


def _map(joint: _Joint, context: PlotContext, title: str) -> Plot:
    x, y = (axis.ravel() for axis in np.meshgrid(joint.across, joint.across))
    cells = {"x": x, "y": y, "value": joint.correlations.ravel()}
    image = Mark(Shape.IMAGE, "Correlation", "RdBu_r", keyed=False, limits=(-1, 1), **cells)
    chosen = Mark(Shape.RINGS, "The two chosen inputs", INK, x=context.trace_at, y=context.pair_at)
    limits = padded_limits(*context.x_range, 0.5 / (_CELLS - 1))
    return Plot(title, context.x_input, context.x_input, [image, chosen], limits, limits)


def _rings(joint: _Joint) -> tuple[Floats, Floats]:
    """Those of the Gaussian with the same quartiles, and the same correlation."""
    lower, middle, upper = np.quantile(joint.values, [0.25, 0.5, 0.75], axis=1)
    spreads = ((upper - lower) / _SDS_IN_QUARTILES)[:, None]
    along, across = np.sqrt((1 + np.clip(joint.pair.correlation, -1, 1) * np.array([1, -1])) / 2)
    angles = np.append(np.linspace(0, 2 * np.pi, 49), np.nan)
    summed = np.outer(_RINGS, along * np.cos(angles)).ravel()
    parted = np.outer(_RINGS, across * np.sin(angles)).ravel()
    x, y = middle[:, None] + spreads * np.array([summed + parted, summed - parted])
    return x, y


def _scatter(fit: Fit, joint: _Joint, context: PlotContext) -> Plot:
    x, y = joint.values[:, :: -(-joint.values.shape[1] // _MOST_DOTS)]
    ring_x, ring_y = _rings(joint)
    marks = [
        fit.mark(Shape.SPECKS, "one curve", "One curve", x=x, y=y),
        Mark(Shape.THIN, "Where a Gaussian has 50% and 95%", INK, x=ring_x, y=ring_y),
    ]
    # The same reach on both axes, which leaves out the wildest curves.
    lower, middle, upper = np.quantile(joint.values, [0.25, 0.5, 0.75], axis=1)
    reach = _REACH * float(np.max(upper - lower)) / _SDS_IN_QUARTILES
    x_range, y_range = (padded_limits(at - reach, at + reach, 0.02) for at in middle)
    first, second = (f"At {place}" for place in context.pair_places)
    return Plot(_what_is_paired(fit, context), first, second, marks, x_range, y_range)


def _what_is_paired(fit: Fit, context: PlotContext) -> str:
    label = context.output_labels[context.output]
    if context.data.likelihood.is_categorical:
        return f"Log odds of {context.data.output_names[context.output]}"
    is_log = context.data.likelihood.latent_label or (
        fit.settings and fit.settings.transform == "log"
    )
    return f"Log of {label}" if is_log else label


def correlations_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    """Each run has two columns: before the data, and after."""
    fits = posteriors(fits)
    maps = []
    scatters = []
    for fit in fits:
        for stage, joint in zip(_STAGES, _joints(fit, context), strict=True):
            note = "A label has no places between its levels." if context.axis.levels else ""
            maps.append(
                _map(joint, context, stage)
                if joint
                else Plot(stage, note=note or fit.problem or "")
            )
            scatters.append(_scatter(fit, joint, context) if joint else Plot())
    chart = Chart(
        "correlations", "How the curve's values go together", [*maps, *scatters], max(len(maps), 1)
    )
    headings = [fit.title for fit in fits for _ in _STAGES]
    return replace(chart, headings=headings, note=context.axis.note)


def _sentence(before: Pair, after: Pair, context: PlotContext) -> str:
    first, second = context.pair_places
    words = (
        (
            f"The curve's values at {first} and at {second} have a correlation of "
            f"{before.correlation:.2f} before the data, and {after.correlation:.2f} after."
        )
        .replace("of -", "of −")
        .replace("and -", "and −")
    )
    if before.is_gaussian:
        return f"{words} Under the prior, the change between them is spread as a Gaussian's is."
    return (
        f"{words} Under the prior, {before.small_share:.0%} of the curves change by almost the "
        "same amount between them. A Gaussian process with fixed scales would have "
        f"{GAUSSIAN_SHARE:.0%}."
    )


def correlations_in_words(fits: Sequence[Fit], context: PlotContext) -> Table:
    sentences = []
    for fit in posteriors(fits):
        before, after = _joints(fit, context)
        if before and after and context.trace_at != context.pair_at:
            doubts = [*doubts_of(fit), *doubts_of(fit.before_the_data)]
            sentences.append((fit, hedged(_sentence(before.pair, after.pair, context), doubts)))
    return in_words("correlations", sentences)


CORRELATIONS = View(
    "Correlations",
    PRIOR,
    (correlations_chart,),
    {
        "The maps": "show whether a curve that is high at one input tends to be high at another: "
        "red if so, and blue if it tends to be low. A wide red stripe means smooth curves.",
        "The dots": "are single curves, each placed by its values at the two chosen inputs.",
        "A Gaussian process": "with fixed scales fills the two rings evenly, and the map tells "
        "all there is to know of it. A small network does not. Many of its curves are level "
        "between the two inputs, and a few jump. Learnt scales have a like effect. To see one "
        "turn into the other, raise the Gaussian prior's hidden units to ∞.",
    },
    about="If the curve is high here, is it high there?",
    in_words=correlations_in_words,
    settings=("x_input", "output", "trace_at", "pair_at"),
    samples_priors=True,
)

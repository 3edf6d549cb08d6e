"""The Sampler view: the plane of two weights, with one iteration of a chain as it happened."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from priorscope._arrays import Floats
from priorscope._colours import chain_shades
from priorscope._errors import PriorscopeError
from priorscope._inference import Iteration, Snapshot, State, replayed_iteration
from priorscope._plots.chart import Chart, Limits, Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.contours import bounds_of, contour_marks, wall_marks
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.steps import recent_mark, step_marks, step_sentence
from priorscope._plots.view import INSIDE, View
from priorscope._posterior import NetworkModel, Plane

_MOST_DRAWS = 800
_MOST_COLUMNS = 2
_SHARE_OFF_THE_PLOT = 0.002  # of the draws, at each end
# In which the first chain may be repeated, to find its latest step.
_SECONDS_WHILE_LIVE = 0.3
_SECONDS_AT_REST = 5.0
_ELLIPSE = math.sqrt(-2 * math.log(1 - 0.9))  # in sds: it holds 90% of a Gaussian in the plane
_HAS_NO_WEIGHTS = "This model has no weights to draw."


def _has_weights(fit: Fit) -> bool:
    return bool(fit.has_prior and fit.snapshot and isinstance(fit.snapshot.model, NetworkModel))


def weight_names(model: NetworkModel) -> dict[str, int]:
    """Each free weight's place in a draw."""
    variables = model.variables.items()
    return {name: own.column for name, own in variables if own.column < model.layout.size}


def chosen_weights(model: NetworkModel, context: PlotContext) -> tuple[str, str]:
    """By default, the first unit's weight from the first input and its weight to the output."""
    names = weight_names(model)
    layout = model.layout
    places = np.arange(layout.size)
    beta = layout.beta(places)
    usual = (layout.gamma(places)[0, 1], beta[1, 0]) if layout.hidden else beta[1::-1, 0]
    by_place = {place: name for name, place in names.items()}
    view = context.view
    across = view.x_weight if view.x_weight in names else by_place[usual[0]]
    candidates = view.y_weight, by_place[usual[1]], by_place[usual[0]]
    return across, next(name for name in candidates if name in names and name != across)


class _Group(NamedTuple):
    """The runs of one model. The first is MCMC's, if there is one."""

    lead: Fit
    approximations: list[Fit]


def _groups(fits: Sequence[Fit]) -> list[_Group]:
    """Each run of chains has a plot to itself, and each approximation joins those of its model."""
    runs = {fit: fit.snapshot for fit in fits if fit.snapshot and fit.has_curve and fit.has_prior}
    models = {fit: (run.model.settings.by_mcmc, run.model.data.digest) for fit, run in runs.items()}
    searches = [fit for fit, run in runs.items() if run.method.searches]
    leads = [fit for fit in runs if fit not in searches]
    for fit in searches:
        if all(models[fit] != models[lead] for lead in leads):
            leads.append(fit)
    return [
        _Group(lead, [fit for fit in searches if models[fit] == models[lead]]) for lead in leads
    ]


def _step(fit: Fit, context: PlotContext) -> Iteration | str:
    """Or else why there is none."""
    run = fit.snapshot
    assert run
    if run.method.searches:
        return "Tick MCMC too, to see its draws and its steps."
    is_live = run.state in (State.WARMING_UP, State.SAMPLING)
    chosen = context.view.chain_step
    seconds = _SECONDS_WHILE_LIVE if is_live and not chosen else _SECONDS_AT_REST
    try:
        step = replayed_iteration(run, seconds, chosen)
    except PriorscopeError as error:
        return str(error)
    if chosen:
        return step or "That step is too far on to repeat."
    return step or "Its latest step is too far on to repeat. Press Next step for an early one."


def _pairs(run: Snapshot, places: tuple[int, int]) -> Floats:
    """As (chains, draws, 2)."""
    return run.thinned(_MOST_DRAWS)[..., list(places)]


def _chain_marks(fit: Fit, pairs: Floats) -> list[Mark]:
    shades = chain_shades(fit.colour, len(pairs))
    return [
        Mark(
            Shape.SPECKS,
            f"{fit.title}: chain {place + 1}",
            shade,
            keyed="The chains' draws",
            x=x,
            y=y,
        )
        for place, (shade, (x, y)) in enumerate(zip(shades, pairs.swapaxes(1, 2), strict=True))
    ]


def _ellipse(pairs: Floats, bounds: Floats) -> Floats:
    """Of the Gaussian with these draws' moments. Under a bound, that is one in artanh(θ / B)."""
    is_bounded = bool(np.isfinite(bounds).all())
    points = np.arctanh((pairs / bounds).clip(-1 + 1e-12, 1 - 1e-12)) if is_bounded else pairs
    variances, axes = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 97)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline = points.mean(axis=0) + _ELLIPSE * (circle * np.sqrt(variances.clip(0))) @ axes.T
    return np.asarray(bounds * np.tanh(outline) if is_bounded else outline)


def _approximation_mark(fit: Fit, places: tuple[int, int]) -> Mark:
    run = fit.snapshot
    assert run
    model = cast(NetworkModel, run.model)
    pairs = _pairs(run, places)[0]
    label = run.method.label()
    if run.method.is_gaussian and len(pairs) > 2:
        x, y = _ellipse(pairs, bounds_of(model, places)).T
        return fit.mark(Shape.LINE, "90% of its Gaussian", f"{label}: 90%", x=x, y=y)
    x, y = np.unique(pairs, axis=0).T
    return fit.mark(Shape.DOTS, "its networks", label, x=x, y=y)


def _rounded_outwards(values: Floats) -> Limits:
    """To round numbers, so that the axes hold still from one step to the next."""
    low, high = padded_limits(values.min(), values.max(), 0.08)
    unit = 2.0 ** math.floor(math.log2(high - low) - 2)
    return unit * math.floor(low / unit), unit * math.ceil(high / unit)


def _ranges(model: NetworkModel, places: tuple[int, int], points: Floats) -> list[Limits]:
    """With all of any wall, unless the points keep far from it."""
    bounds = bounds_of(model, places)
    if (abs(points) > bounds / 4).any():
        return [padded_limits(-bound, bound, 0.04) for bound in bounds]
    return [_rounded_outwards(values) for values in points.T]


def _plot(group: _Group, context: PlotContext) -> tuple[Plot, list[str]]:
    """And what to say of it."""
    fit = group.lead
    run = fit.snapshot
    assert run
    model = run.model
    if not isinstance(model, NetworkModel):
        return Plot(fit.title, note=_HAS_NO_WEIGHTS), []
    names = chosen_weights(model, context)
    places = cast(tuple[int, int], tuple(weight_names(model)[name] for name in names))
    pairs = _pairs(run, places)
    step = context.once(_step, fit)
    of_step = step_marks(step, places) if isinstance(step, Iteration) else []
    others = [_approximation_mark(other, places) for other in group.approximations]
    latest = (run.sampling if len(run.sampling) else run.warmup).draws[0, -1]
    if isinstance(step, Iteration) and context.view.chain_step:
        latest = step.draw
        of_step.insert(0, recent_mark(step, places))
    points = [np.quantile(pairs, [_SHARE_OFF_THE_PLOT, 1 - _SHARE_OFF_THE_PLOT], axis=(0, 1))]
    points += [latest[list(places)], *(np.column_stack(mark.outline()) for mark in others)]
    if isinstance(step, Iteration):  # a rejected path may have flown off, and can leave the plot
        paths = [attempt.path for attempt in step.attempts if attempt.is_accepted]
        points += [path[..., list(places)] for path in (step.start, *paths)]
    ranges = _ranges(model, places, np.vstack(points))
    plane = Plane(model, latest, places)
    contours = _contours(group, context, plane, ranges)
    draws = [] if run.method.searches else _chain_marks(fit, pairs)
    marks = [*draws, *contours, *wall_marks(model, places), *others, *of_step]
    subtitle = "the whole posterior" if plane.is_whole else "contours of a slice"
    words = [step_sentence(step) if isinstance(step, Iteration) else step]
    if not contours:
        subtitle = ""
        words.append("This network is too large for its contours to be drawn.")
    elif not plane.is_whole:
        words.append(
            "The contours are a slice: all other weights are held at one draw. The draws "
            "spread wider, since those weights vary too."
        )
    title = fit.title if not run.method.searches else model.settings.by_mcmc.title
    x_range, y_range = ranges
    return Plot(title, *names, marks, x_range, y_range, subtitle=subtitle), words


def _contours(
    group: _Group, context: PlotContext, plane: Plane, ranges: list[Limits]
) -> list[Mark]:
    """Those of a whole posterior do not change as the run goes on."""
    run = group.lead.snapshot
    assert run and isinstance(run.model, NetworkModel)
    model = run.model
    stamp = (model, *ranges) if plane.is_whole else (group.lead.stamp, *ranges)
    return context.kept(_contours, group.lead, stamp, lambda: contour_marks(model, plane, *ranges))


def _plots(fits: Sequence[Fit], context: PlotContext) -> list[tuple[Plot, list[str]]]:
    found = []
    for group in _groups(fits):
        stamp = [fit.stamp for fit in (group.lead, *group.approximations)]
        found.append(context.kept(_plot, group.lead, stamp, partial(_plot, group, context)))
    return found


def sampler_chart(fits: Sequence[Fit], context: PlotContext) -> Chart:
    plots = [plot for plot, _ in _plots(fits, context)]
    columns = min(max(len(plots), 1), _MOST_COLUMNS)
    return Chart("sampler", "The plane of two weights", plots, columns, height=1.4)


def _in_words(fits: Sequence[Fit], context: PlotContext) -> Table:
    rows = [(plot.title, text) for plot, words in _plots(fits, context) for text in words]
    return Table("sampler-in-words", "One step", pd.DataFrame(rows, columns=["Model", "Finding"]))


SAMPLER = View(
    "Sampler",
    INSIDE,
    (sampler_chart,),
    {
        "Each point": "is a network, placed by two of its weights. The chains should spend their "
        "time inside the contours.",
        "HMC": "rolls a ball over the density, in leapfrog steps, and reflects it off any bound. "
        "Metropolis tries one blind hop. Either may be rejected, and then the chain stays put.",
        "An ellipse": "holds 90% of an approximation's Gaussian. It can cover only one mode, and "
        "cannot bend along a ridge.",
        "With two weights": "the curve is β tanh(γx). Changing both signs gives the same curve, so "
        "every mode has a mirror image. A small γ with a large β gives nearly one line, and any "
        "large γ nearly one step. Those are the ridges, which only a bound or a prior can end.",
    },
    about="How does a sampler move? The posterior over two weights, and one iteration on it.",
    settings=("chain_step", "x_weight", "y_weight"),
    suits=_has_weights,
    wide_parts=1,
    in_words=_in_words,
    overlays=True,
    is_one_picture=True,
)

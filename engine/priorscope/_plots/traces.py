"""Lines and paths that are drawn once for each chain."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorscope._analysis import Quantity
from priorscope._arrays import Floats
from priorscope._colours import GREY, chain_shades
from priorscope._plots.chart import Mark, Plot, Shape, padded_limits
from priorscope._plots.context import PlotContext
from priorscope._plots.fit import Fit

_ROUND = "Round of the search"
_SHARE_OFF_THE_PLOT = 0.05
_LEAST_REACH = 0.5


def by_chain(fit: Fit, x: ArrayLike, values: Floats, shape: Shape = Shape.LINE) -> list[Mark]:
    return [
        Mark(shape, f"{fit.title}: chain {place + 1}", shade, keyed=False, x=x, y=values[place])
        for place, shade in enumerate(chain_shades(fit.colour, len(values)))
    ]


def objective_plot(fit: Fit) -> Plot:
    """What each start of a search has reached, round by round."""
    assert fit.settings
    title = fit.settings.method.objective
    run = fit.snapshot
    if run is None:
        return Plot("" if fit.problem else title, _ROUND)
    values = run.objectives
    if not np.isfinite(values).any():
        note = "This run has no record of its search." if run.state.is_result else "Finding a mode."
        return Plot(title, _ROUND, note=note)
    is_recorded = np.isfinite(values).any(axis=0)
    x = run.warmup.iterations[is_recorded]
    values = values[np.isfinite(values).any(axis=1)][:, is_recorded]
    shape = Shape.THIN if len(x) > 1 else Shape.DOTS
    shades = chain_shades(fit.colour, len(values))
    marks = [
        Mark(shape, f"{fit.title}: start {place + 1}", shade, keyed=False, x=x, y=values[place])
        for place, shade in enumerate(shades)
    ]
    # The worst early values would flatten the rest.
    sign = -1 if run.method.is_a_loss else 1
    later = sign * values[:, len(x) // 12 :]
    ends = sign * np.array([np.nanquantile(later, _SHARE_OFF_THE_PLOT), np.nanmax(later)])
    middle = ends.mean()
    reach = max(np.ptp(ends) / 2, _LEAST_REACH)
    return Plot(
        title, _ROUND, "", marks, y_range=padded_limits(middle - reach, middle + reach, 0.1)
    )


def trace_plot(fit: Fit, context: PlotContext, label: str, quantity: Quantity) -> Plot:
    """Each chain's path, with the warm-up shaded."""
    run = fit.snapshot
    show_warmup = context.view.show_warmup
    if run is None:
        return Plot("" if fit.problem else label, "Iteration")
    x, draws = run.trace(show_warmup)
    values = quantity.values(run.model, draws)
    if values is None or not values.size:
        note = "This model has no such parameter." if values is None else ""
        return Plot(label, "Iteration", note=note)
    settled = values[:, len(x) // 12 :]  # the climb from the start would flatten the rest
    low, high = padded_limits(settled.min(), settled.max(), 0.06)
    marks = by_chain(fit, x, values, Shape.FAINT if len(x) > 1 else Shape.DOTS)
    if show_warmup and run.warmup_length:
        edges = [0, min(run.warmup_length, x[-1])]
        heights: dict[str, Any] = {"lower": [low, low], "upper": [high, high]}
        marks.insert(
            0,
            Mark(
                Shape.BAND,
                "Search" if run.method.searches else "Warm-up",
                GREY,
                keyed=False,
                x=edges,
                **heights,
            ),
        )
    x_label = "Round of the search, then draw" if run.method.searches else "Iteration"
    return Plot(label, x_label, "", marks, y_range=(low, high))

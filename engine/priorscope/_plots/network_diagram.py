"""One network as a diagram: inputs, units with their own curves, and edges drawn by weight."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._colours import GREY, INK, chain_shades
from priorscope._errors import two_figures
from priorscope._models import NetworkModel
from priorscope._plots.chart import Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.fit import Fit

_MOST_NODES = 8  # on either side. The others have the smallest weights.
_MOST_UNITS = 12
_INPUTS_AT, _UNITS_FROM, _UNITS_TO, _OUTPUTS_AT = 0.04, 0.39, 0.61, 0.96
_SIGNS = {True: ("Positive weight", "#2F8FD8"), False: ("Negative weight", "#E8862A")}


def _heights(count: int) -> Floats:
    return 1 - (np.arange(count) + 0.5) / count


def _side(
    names: Sequence[str], units: Ints, weights: Floats, shown: int, is_input: bool, largest: float
) -> list[Mark]:
    """`weights` is (units, names). The one that the other plots show is always among them."""
    sizes = np.where(np.arange(len(names)) == shown, np.inf, np.abs(weights).sum(axis=0))
    kept = np.sort(np.argsort(-sizes)[:_MOST_NODES])
    near, far = (_INPUTS_AT, _UNITS_FROM) if is_input else (_OUTPUTS_AT, _UNITS_TO)
    text = Shape.LEFT_TEXT if is_input else Shape.RIGHT_TEXT
    marks, rise = [], min(0.075, 0.42 / len(kept))
    for place, y in zip(kept, _heights(len(kept)) - 0.03, strict=True):
        for unit, end in zip(units, _heights(len(units)), strict=True):
            if not weights[:, place].any():
                break
            weight, ends = weights[unit, place], [names[place], f"unit {unit + 1}"]
            (key, colour), label = _SIGNS[weight > 0], " → ".join(ends if is_input else ends[::-1])
            path: dict[str, Any] = {"x": [near, far], "y": [y, end], "value": [weight, weight]}
            marks.append(Mark(Shape.EDGE, label, colour, keyed=key, limits=(0, largest), **path))
        marks.append(Mark(Shape.DOTS, names[place], INK, keyed=False, x=near, y=y))
        marks.append(Mark(text, names[place], INK, keyed=False, x=round(near), y=y + rise))
    return marks


def _units(fit: Fit, units: Ints, values: Floats, floor: float) -> list[Mark]:
    """Each unit's output along the chosen input, in a box that spans its whole range."""
    half, x = min(0.42 / len(units), 0.17), np.linspace(_UNITS_FROM, _UNITS_TO, len(values))
    marks, shades = [], chain_shades(fit.colour, values.shape[1])
    for unit, middle in zip(units, _heights(len(units)), strict=True):
        box: dict[str, Any] = {"lower": [middle - half] * 2, "upper": [middle + half] * 2}
        y = middle + 0.85 * half * (2 * (values[:, unit] - floor) / (1 - floor) - 1)
        marks.append(Mark(Shape.PALE, f"Unit {unit + 1}", GREY, keyed=False, x=x[[0, -1]], **box))
        marks.append(Mark(Shape.LINE, f"Unit {unit + 1}", shades[unit], keyed=False, x=x, y=y))
    return marks


def network_plot(fit: Fit, model: NetworkModel, draw: Floats, context: PlotContext) -> Plot:
    """Biases have no edges. They show in where each unit's step lies."""
    layout, data = model.layout, model.data
    gamma, beta = layout.gamma(draw)[:, 1:], layout.beta(draw)[1:]
    largest = float(max(np.abs(gamma).max(), np.abs(beta).max()))
    outputs = [*data.output_names]
    if len(outputs) > layout.outputs:  # the last class's weights are all zero
        outputs[-1], beta = f"{outputs[-1]} (fixed at 0)", np.pad(beta, [(0, 0), (0, 1)])
    units = np.sort(np.argsort(-np.abs(beta).sum(axis=1))[:_MOST_UNITS])
    along = data.input_names.index(context.x_input)
    marks = [
        *_side(data.input_names, units, gamma, along, True, largest),
        *_side(outputs, units, beta, context.output, False, largest),
        *_units(fit, units, model.units(draw, context.axis.rows), model.activation.floor),
    ]
    title, nodes = f"Largest weight: {two_figures(largest)}", max(layout.inputs, layout.outputs)
    if nodes > _MOST_NODES or layout.hidden > _MOST_UNITS:
        title += ". Only the nodes with the largest weights are drawn."
    height = max(0.95, 0.1 * len(units), 0.15 * min(nodes, _MOST_NODES))
    return Plot(title, "", "", marks, (0, 1), (0, 1), height=height, has_axes=False)

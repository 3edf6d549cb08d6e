"""One network as a diagram: inputs, units with their own curves, and edges drawn by weight."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from priorscope._arrays import Floats
from priorscope._colours import GREY, INK, chain_shades
from priorscope._errors import two_figures
from priorscope._functions.network import Activation
from priorscope._plots.chart import Mark, Plot, Shape
from priorscope._plots.context import PlotContext
from priorscope._plots.fit import Fit
from priorscope._posterior import NetworkModel

_MOST_NODES = 8  # on either side. The others have the smallest weights.
_MOST_UNITS = 12
_INPUTS_AT, _UNITS_FROM, _UNITS_TO, _OUTPUTS_AT = 0.04, 0.39, 0.61, 0.96
_SIGNS = {True: ("Positive weight", "#2F8FD8"), False: ("Negative weight", "#E8862A")}


def _heights(count: int) -> Floats:
    return 1 - (np.arange(count) + 0.5) / count


class _Node(NamedTuple):
    place: int  # among the inputs, the units or the outputs
    name: str
    height: float


def _nodes(names: Sequence[str], sizes: Floats, most: int, shown: int = -1) -> list[_Node]:
    """Those with the largest weights. The one that the other plots show is always among them."""
    kept = np.sort(np.argsort(-np.where(np.arange(len(names)) == shown, np.inf, sizes))[:most])
    return [_Node(at, names[at], y) for at, y in zip(kept, _heights(len(kept)), strict=True)]


def _ends(nodes: list[_Node], x: float) -> list[Mark]:
    """The inputs, at the left, or the outputs."""
    text = Shape.RIGHT_TEXT if round(x) else Shape.LEFT_TEXT
    marks, rise = [], min(0.075, 0.42 / len(nodes))
    for _, name, y in nodes:
        marks.append(Mark(Shape.DOTS, name, INK, keyed=False, x=x, y=y))
        marks.append(Mark(text, name, INK, keyed=False, x=round(x), y=y + rise))
    return marks


def _edges(
    sources: list[_Node], ends: list[_Node], weights: Floats, x: list[float], largest: float
) -> list[Mark]:
    """`weights` has a row for each source."""
    marks = []
    for source, end in itertools.product(sources, ends):
        if weight := weights[source.place, end.place]:
            (key, colour), label = _SIGNS[weight > 0], f"{source.name} → {end.name}"
            path: dict[str, Any] = {"x": x, "y": [source.height, end.height], "value": [weight] * 2}
            marks.append(Mark(Shape.EDGE, label, colour, keyed=key, limits=(0, largest), **path))
    return marks


def _units(fit: Fit, units: list[_Node], values: Floats, activation: Activation) -> list[Mark]:
    """Each unit's output along the chosen input, in a box that spans its whole range."""
    half, x = min(0.42 / len(units), 0.17), np.linspace(_UNITS_FROM, _UNITS_TO, len(values))
    low, high = activation.floor, min(activation.ceiling, max(values.max(), 1.0))
    marks, shades = [], chain_shades(fit.colour, values.shape[1])
    for unit, name, middle in units:
        box: dict[str, Any] = {"lower": [middle - half] * 2, "upper": [middle + half] * 2}
        y = middle + 0.85 * half * (2 * (values[:, unit] - low) / (high - low) - 1)
        marks.append(Mark(Shape.PALE, name.capitalize(), GREY, keyed=False, x=x[[0, -1]], **box))
        marks.append(Mark(Shape.LINE, name.capitalize(), shades[unit], keyed=False, x=x, y=y))
    return marks


def network_plot(fit: Fit, model: NetworkModel, draw: Floats, context: PlotContext) -> Plot:
    """Biases have no edges. They show in where each unit's step lies."""
    layout, data = model.layout, model.data
    gamma, beta = layout.gamma(draw)[:, 1:], layout.beta(draw)[1:]
    largest = float(max(np.abs(gamma).max(initial=0), np.abs(beta).max()))
    names = [*data.output_names]
    if len(names) > layout.outputs:  # the last class's weights are all zero
        names[-1], beta = f"{names[-1]} (fixed at 0)", np.pad(beta, [(0, 0), (0, 1)])
    from_inputs = gamma.T if layout.hidden else beta
    along = int(np.ptp(context.axis.rows, axis=0).argmax())
    inputs, outputs = (
        [node._replace(height=node.height - 0.03) for node in side]
        for side in (
            _nodes(data.input_names, np.abs(from_inputs).sum(axis=1), _MOST_NODES, along),
            _nodes(names, np.abs(beta).sum(axis=0), _MOST_NODES, context.output),
        )
    )
    if layout.hidden:
        labels = [f"unit {unit + 1}" for unit in range(layout.hidden)]
        units = _nodes(labels, np.abs(beta).sum(axis=1), _MOST_UNITS)
        marks = [
            *_edges(inputs, units, gamma.T, [_INPUTS_AT, _UNITS_FROM], largest),
            *_edges(units, outputs, beta, [_UNITS_TO, _OUTPUTS_AT], largest),
            *_units(fit, units, model.units(draw, context.axis.rows), model.activation),
        ]
    else:
        marks = _edges(inputs, outputs, beta, [_INPUTS_AT, _OUTPUTS_AT], largest)
    marks += [*_ends(inputs, _INPUTS_AT), *_ends(outputs, _OUTPUTS_AT)]
    title, nodes = f"Largest weight: {two_figures(largest)}", max(layout.inputs, layout.outputs)
    if nodes > _MOST_NODES or layout.hidden > _MOST_UNITS:
        title += ". Only the nodes with the largest weights are drawn."
    height = max(0.95, 0.1 * min(layout.hidden, _MOST_UNITS), 0.15 * min(nodes, _MOST_NODES))
    return Plot(title, "", "", marks, (0, 1), (0, 1), height=height, has_axes=False)

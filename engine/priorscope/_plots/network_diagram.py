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
_MOST_DEEP_UNITS = 8  # in each of several layers, whose edges number the square of that
_INPUTS_AT = 0.04
_OUTPUTS_AT = 0.96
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


def _columns(layers: int) -> Floats:
    """The left and right edges of each layer's boxes. Margins leave room for the ends' names."""
    margin = 0.08 + 0.27 / layers
    return np.linspace(_INPUTS_AT + margin, _OUTPUTS_AT - margin, 2 * layers).reshape(layers, 2)


def _units(
    fit: Fit, units: list[_Node], values: Floats, activation: Activation, column: Floats
) -> list[Mark]:
    """Each unit's output along the chosen input, in a box that spans its whole range."""
    half = min(0.42 / len(units), 0.17)
    x = np.linspace(column[0], column[1], len(values))
    low = activation.floor
    high = min(activation.ceiling, max(values.max(), 1.0))
    shades = chain_shades(fit.colour, values.shape[1])
    marks = []
    for unit, name, middle in units:
        box: dict[str, Any] = {"lower": [middle - half] * 2, "upper": [middle + half] * 2}
        y = middle + 0.85 * half * (2 * (values[:, unit] - low) / (high - low) - 1)
        marks.append(Mark(Shape.PALE, name.capitalize(), GREY, keyed=False, x=x[[0, -1]], **box))
        marks.append(Mark(Shape.LINE, name.capitalize(), shades[unit], keyed=False, x=x, y=y))
    return marks


def network_plot(fit: Fit, model: NetworkModel, draw: Floats, context: PlotContext) -> Plot:
    """Biases have no edges. They show in where each unit's step lies."""
    layout = model.layout
    data = model.data
    names = [*data.output_names]
    beta = layout.beta(draw)[1:]
    if len(names) > layout.outputs:  # the last class's weights are all zero
        names[-1] = f"{names[-1]} (fixed at 0)"
        beta = np.pad(beta, [(0, 0), (0, 1)])
    tables = [*(layer[:, 1:].T for layer in layout.hidden_layers(draw)), beta]  # a row a source
    largest = float(max(np.abs(table).max() for table in tables))
    outgoing = [np.abs(table).sum(axis=1) for table in tables]
    along = int(np.ptp(context.axis.rows, axis=0).argmax())
    inputs, outputs = (
        [node._replace(height=node.height - 0.03) for node in side]
        for side in (
            _nodes(data.input_names, outgoing[0], _MOST_NODES, along),
            _nodes(names, np.abs(beta).sum(axis=0), _MOST_NODES, context.output),
        )
    )
    most = _MOST_UNITS if layout.layers == 1 else _MOST_DEEP_UNITS
    layers = [_nodes(layout.unit_names(at), sizes, most) for at, sizes in enumerate(outgoing[1:])]
    columns = _columns(layout.layers)[: len(layers)]
    gaps = np.array([_INPUTS_AT, *columns.ravel(), _OUTPUTS_AT]).reshape(-1, 2)
    marks = []
    joined = itertools.pairwise([inputs, *layers, outputs])
    for (sources, ends), table, gap in zip(joined, tables, gaps, strict=True):
        marks += _edges(sources, ends, table, gap.tolist(), largest)
    curves = model.units(draw, context.axis.rows)[1:]
    for units, values, column in zip(layers, curves, columns, strict=True):
        marks += _units(fit, units, values, model.activation, column)
    marks += [*_ends(inputs, _INPUTS_AT), *_ends(outputs, _OUTPUTS_AT)]
    title = f"Largest weight: {two_figures(largest)}"
    nodes = max(layout.inputs, layout.outputs)
    if nodes > _MOST_NODES or layout.hidden > most:
        title += ". Only the nodes with the largest weights are drawn."
    height = max(0.95, 0.1 * min(layout.hidden, most), 0.15 * min(nodes, _MOST_NODES))
    return Plot(title, "", "", marks, (0, 1), (0, 1), height=height, has_axes=False)

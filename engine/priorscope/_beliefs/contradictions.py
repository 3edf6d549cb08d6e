"""Find beliefs that no curve at all could keep together.

The unknowns are the predictions at a few places: those that the beliefs name, and the ends and
middles of their stretches. Every belief is linear in those, so a linear programme decides.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from priorscope._beliefs.points import domain_of
from priorscope._beliefs.reading import BeliefError
from priorscope._beliefs.statements import Belief, Bound, Length, Place, Shape, Size, Value
from priorscope._data import Dataset
from priorscope._errors import named

# A rise or a bend must be this much of the target's range, or a flat line would keep them all.
_STRICTNESS = 1e-4

type _Node = frozenset[tuple[str, float]]  # a place
type _Row = tuple[dict[tuple[int, _Node], float], float, float]  # a weighted sum, and its limits


def _node(place: Place) -> _Node:
    return frozenset(place.items())


def _groups(beliefs: Sequence[Belief]) -> set[_Node]:
    """All the rows, and each group of them to which a belief is confined."""
    confined = (belief.among for belief in beliefs if isinstance(belief, Bound | Shape))
    return {_node({}), *map(_node, confined)}


def _lines(beliefs: Sequence[Belief], data: Dataset) -> dict[tuple[str, _Node], list[float]]:
    """The values of an input at which to judge, for each setting of the others that is named."""
    stops: dict[str, set[float]] = defaultdict(set)
    for belief in beliefs:
        if isinstance(belief, Bound | Shape) and belief.input:
            stops[belief.input].update(domain_of(data, belief.input, belief.span))
    places = [place for belief in beliefs if isinstance(belief, Value) for place in belief.places]
    lines: dict[tuple[str, _Node], set[float]] = {}
    for name, ends in stops.items():
        middles = {(low + high) / 2 for low, high in itertools.pairwise(sorted(ends))}
        for group in _groups(beliefs):
            if name not in dict(group):
                lines.setdefault((name, group), ends | middles)
        for place in places:
            if name in place:
                others = _node(place) - {(name, place[name])}
                lines.setdefault((name, others), ends | middles).add(place[name])
    return {line: sorted(values) for line, values in lines.items()}


def _covers(bound: Bound, node: _Node, data: Dataset) -> bool:
    values = {name: value for name, value in node if name in data.numeric_inputs}
    if (bound.span and bound.input not in values) or not _node(bound.among) <= node:
        return False
    for name, value in values.items():
        low, high = domain_of(data, name, bound.span if name == bound.input else None)
        if not low <= value <= high:
            return False
    return True


def _shape_rows(shape: Shape, others: _Node, values: list[float], data: Dataset) -> Iterator[_Row]:
    low, high = domain_of(data, shape.input, shape.span)
    inside = [value for value in values if low <= value <= high]
    for first in range(len(inside) - shape.order):
        at = inside[first : first + shape.order + 1]
        width = at[-1] - at[0]
        weights = [-1.0, 1.0]
        margin = width / (high - low)
        if shape.order == 2:  # how far the chord lies above the middle value
            weights = [(at[2] - at[1]) / width, -1.0, (at[1] - at[0]) / width]
            margin = 4 * weights[0] * weights[2] * margin**2
        nodes = [(shape.output, others | {(shape.input, value)}) for value in at]
        signed = [shape.sign * weight for weight in weights]
        yield dict(zip(nodes, signed, strict=True)), _STRICTNESS * margin, math.inf


def _rows(beliefs: Sequence[Belief], data: Dataset) -> Iterator[_Row]:
    """In units of each output's range."""
    lines = _lines(beliefs, data)
    nodes = {others | {(name, at)} for (name, others), values in lines.items() for at in values}
    nodes |= {_node(at) for belief in beliefs if isinstance(belief, Value) for at in belief.places}
    nodes |= _groups(beliefs)
    for belief in beliefs:
        lowest, highest = data.output_range(belief.output)
        if isinstance(belief, Value | Bound):
            limits = [(end - lowest) / (highest - lowest or 1) for end in (belief.low, belief.high)]
        if isinstance(belief, Value):
            keys = [(belief.output, _node(place)) for place in belief.places]
            shift = lowest / (highest - lowest or 1) if belief.is_contrast else 0.0
            yield dict(zip(keys, (1.0, -1.0), strict=False)), limits[0] + shift, limits[1] + shift
        elif isinstance(belief, Bound):
            for node in nodes:
                if _covers(belief, node, data):
                    yield {(belief.output, node): 1.0}, limits[0], limits[1]
        elif isinstance(belief, Shape):
            for (name, others), values in lines.items():
                if name == belief.input and _node(belief.among) <= others:
                    yield from _shape_rows(belief, others, values, data)
    if data.likelihood.is_categorical:
        classes = {belief.output for belief in beliefs}
        least = 1.0 if len(classes) == len(data.output_names) else 0.0
        for node in nodes:
            yield {(output, node): 1.0 for output in classes}, least, 1.0


def _can_all_hold(beliefs: Sequence[Belief], data: Dataset) -> bool:
    from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import
    from scipy.sparse import coo_array

    rows = list(_rows(beliefs, data))
    if not rows:
        return True
    columns: dict[tuple[int, _Node], int] = {}
    entries = [
        (weight, row, columns.setdefault(key, len(columns)))
        for row, (weights, _, _) in enumerate(rows)
        for key, weight in weights.items()
    ]
    weights, *places = zip(*entries, strict=True)
    _, lows, highs = zip(*rows, strict=True)
    limits = LinearConstraint(coo_array((weights, places)), lows, highs)
    box = Bounds(*data.likelihood.limits or (-math.inf, math.inf))
    is_infeasible = milp(np.zeros(len(columns)), constraints=limits, bounds=box).status == 2
    return not is_infeasible


def _clash(beliefs: Sequence[Belief], why: str) -> BeliefError:
    texts = tuple(belief.text for belief in beliefs)
    return BeliefError.about(
        texts, f"The beliefs {named(texts)} contradict each other: {why}. Change or remove one."
    )


def _require_room(size: Size, beliefs: Sequence[Belief]) -> None:
    """A curve's standard deviation is at most half the gap between its floor and its ceiling."""
    bounds = [
        belief
        for belief in beliefs
        if isinstance(belief, Bound) and belief.output == size.output
        if not (belief.span or belief.among)
    ]
    for floor, ceiling in itertools.product(bounds, repeat=2):
        if 0 < ceiling.high - floor.low < 2 * size.amount:
            clashing = [belief for belief in beliefs if belief in (size, floor, ceiling)]
            raise _clash(clashing, "no curve can vary so far within those limits")


def require_consistent(beliefs: Sequence[Belief], data: Dataset) -> None:
    """Raises BeliefError, which names a set of beliefs in which each is part of the clash."""
    scales: dict[str | None, Belief] = {}
    for belief in beliefs:
        if isinstance(belief, Size | Length):
            along = belief.input if isinstance(belief, Length) else None
            if (earlier := scales.setdefault(along, belief)) is not belief:
                raise _clash([earlier, belief], "they set the same scale")
        if isinstance(belief, Size):
            _require_room(belief, beliefs)
    needed = [belief for belief in beliefs if isinstance(belief, Value | Bound | Shape)]
    if len(needed) < 2 or _can_all_hold(needed, data):
        return
    for belief in list(needed):
        others = [other for other in needed if other is not belief]
        if not _can_all_hold(others, data):
            needed = others
    raise _clash(needed, f"no curve can keep {'both' if len(needed) == 2 else 'them all'}")

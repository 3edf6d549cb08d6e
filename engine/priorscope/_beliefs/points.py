"""The inputs at which a belief is judged. They depend on the training rows, but not their order."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from priorscope._arrays import Floats, distinct_rows
from priorscope._beliefs.statements import Bound, Place, Shape, Span
from priorscope._data import Dataset, Scale, Scenario, gap_mark

STEPS = 33  # points on each line
LINES = 8  # rows along which a belief is judged, among several inputs
AVERAGED = 32  # rows that stand for all the others, where a place leaves inputs open
_WIDENING = 0.5  # of an input's range, on each side
_MOST_LINES = 16  # if they then reach every row, as with one number and a label
_MOST_CANDIDATES = 600


def _usual_inputs(data: Dataset) -> Floats:
    """A canvas has its corners, so that a belief stays put while points are added."""
    return data.outline.inputs if data.is_blank else data.usual_inputs


def range_of(data: Dataset, name: str) -> Span:
    """The lowest and the highest value of a numeric input, apart from any stray ones."""
    values = data.coding.values_along(name, _usual_inputs(data))
    return float(values.min()), float(values.max())


def domain_of(data: Dataset, name: str, span: Span | None) -> Span:
    """The stretch over which a belief holds. An end that it leaves open lies beyond the data."""
    lowest, highest = range_of(data, name)
    reach = _WIDENING * (highest - lowest or 1.0)
    low, high = span or (-math.inf, math.inf)
    return (
        lowest - reach if low == -math.inf else low,
        highest + reach if high == math.inf else high,
    )


def moved_to(data: Dataset, place: Place, inputs: Floats) -> Floats:
    """A copy of some rows, with the values that the place gives."""
    for name, value in place.items():
        inputs = data.coding.placed_at(name, value, inputs)
        if name in data.coding.marked:
            inputs = data.coding.placed_at(gap_mark(name), 0, inputs)
    return inputs


def candidates(data: Dataset, place: Place) -> tuple[Floats, Floats]:
    """The distinct training rows once moved to a place, or a sample of many, and their shares."""
    rows, places = distinct_rows(moved_to(data, place, _usual_inputs(data)))
    if len(rows) > _MOST_CANDIDATES:
        sampled = np.linspace(0, len(places) - 1, _MOST_CANDIDATES).astype(int)
        kept, places = np.unique(np.sort(places)[sampled], return_inverse=True)
        rows = rows[kept]
    return rows, np.bincount(places) / len(places)


def _distances(rows: Floats, with_squares: bool = False) -> Floats:
    """Rounded, so that ties fall alike on every machine."""
    scaled = Scale.of(rows).apply(rows)
    if with_squares:
        scaled = np.hstack([scaled, 0.6 * scaled.clip(-3, 3) ** 2])
    return np.asarray(cdist(scaled, scaled).round(9))


def far_apart(rows: Floats, count: int) -> Floats:
    """The most central row, then each that is the farthest from all before it."""
    if len(rows) <= count:
        return rows
    distances = _distances(rows)
    chosen = [int(distances.sum(axis=1).round(6).argmin())]
    while len(chosen) < count:
        chosen.append(int(distances[chosen].min(axis=0).argmax()))
    return rows[chosen]


def averaged_rows(data: Dataset, place: Place, most: int = AVERAGED) -> tuple[Floats, Floats]:
    """A few rows at a place, with shares, whose mean prediction is near that of all the rows.

    Each next row is the one that brings the chosen ones closest to all in energy distance.
    """
    rows, shares = candidates(data, place)
    if len(rows) <= most:
        return rows, shares
    distances = _distances(rows, with_squares=True)  # or the tails would be left out
    to_all = distances @ shares
    to_chosen = np.zeros(len(rows))
    counts = np.zeros(len(rows))
    for count in range(1, most + 1):
        best = (to_all - to_chosen / count).round(9).argmin()
        to_chosen += distances[best]
        counts[best] += 1
    return rows[counts > 0], counts[counts > 0] / most


def swept(data: Dataset, name: str, domain: Span, rows: Floats, steps: int = STEPS) -> Floats:
    """Lines through some rows along one input, as (steps, rows, inputs)."""
    return np.array([moved_to(data, {name: at}, rows) for at in np.linspace(*domain, steps)])


def _fixed_rows(data: Dataset, belief: Bound | Shape, name: str) -> Floats:
    rows, _ = candidates(data, {**belief.among, name: 0.0})
    return rows if len(rows) <= _MOST_LINES else far_apart(rows, LINES)


def _open_numbers(data: Dataset, belief: Bound | Shape) -> list[str]:
    return [name for name in data.numeric_inputs if name not in belief.among]


def _swept_input(data: Dataset, belief: Bound | Shape) -> str | None:
    """The one input along which a belief holds, unless it is a bound along several."""
    numbers = _open_numbers(data, belief)
    return belief.input or (numbers[0] if len(numbers) == 1 else None)


def lines_of(data: Dataset, belief: Bound | Shape) -> Floats:
    """The points of a belief that holds over a stretch, as (STEPS, lines, inputs).

    A bound that names no input has lines along the numbers, and one of the rows themselves.
    """
    numbers = _open_numbers(data, belief)
    if name := _swept_input(data, belief):
        domain = domain_of(data, name, belief.span)
        return swept(data, name, domain, _fixed_rows(data, belief, name))
    rows = far_apart(candidates(data, belief.among)[0], 2 * STEPS)
    lines = [np.resize(rows, (2, STEPS, rows.shape[1])).swapaxes(0, 1)]
    for line in range(max(LINES, min(len(numbers), _MOST_LINES)) if numbers else 0):
        name = numbers[line % len(numbers)]
        lines.append(swept(data, name, domain_of(data, name, None), rows[[line % len(rows)]]))
    return np.concatenate(lines, axis=1)


def other_lines(data: Dataset, belief: Bound | Shape, most: int) -> Floats:
    """Up to `most` lines through typical rows, at points that lie between the belief's own."""
    name = _swept_input(data, belief)
    if not name:
        rows = candidates(data, belief.among)[0]
        lines = min(-(-len(rows) // STEPS), most)
        return np.resize(rows, (lines, STEPS, rows.shape[1])).swapaxes(0, 1)
    low, high = domain_of(data, name, belief.span)
    half_step = (high - low) / (2 * STEPS)
    rows, _ = averaged_rows(data, {**belief.among, name: 0.0}, most)
    return swept(data, name, (low + half_step, high - half_step), rows)


def lines_among_data(data: Dataset, belief: Bound | Shape) -> Floats:
    """A belief's own lines, cut to the range of the data."""
    name = _swept_input(data, belief)
    if not name:
        return other_lines(data, belief, _MOST_LINES)
    low, high = domain_of(data, name, belief.span)
    lowest, highest = range_of(data, name)
    domain = max(low, lowest), min(high, highest)
    return swept(data, name, domain, _fixed_rows(data, belief, name))


def scenario_at(data: Dataset, place: Place) -> Scenario:
    """The same place, as `contrast` takes it."""
    point = moved_to(data, place, np.full((1, len(data.input_names)), np.nan))[0]
    label = ", ".join(data.coding.describe(name, point) for name in place)
    return Scenario(np.nan_to_num(point), ~np.isnan(point), label)

"""The values of an input at which its effect is given, and the pairs of them that sum it up."""

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._data import Dataset, level_of_each_row

FEW_LEVELS = 6
_BINS = 30
_WIDEST_BIN = 0.2  # of the input's range
_TYPICAL_ENDS = (0.1, 0.9)


def capped_counts(counts: Ints, bins: int) -> Floats:
    """How often each distinct value occurs, cut down so that no tie fills more than one bin."""
    if len(counts) <= bins:
        return np.ones(len(counts))
    largest = np.sort(counts)[::-1][:bins]
    # The rows in a bin, if the first so many values get a bin each and the rest share the others.
    sizes = (counts.sum() - largest.cumsum() + largest) / (bins - np.arange(bins))
    return np.asarray(np.minimum(counts, sizes[np.argmax(largest <= sizes)]))


def _bin_edges(x: Floats) -> Floats:
    values, counts = np.unique(x, return_counts=True)
    if len(values) <= _BINS + 1:
        return values
    weights = capped_counts(counts, _BINS).cumsum()
    places = np.searchsorted(weights, np.linspace(0, 1, _BINS + 1) * weights[-1])
    return np.unique(values[places])


def column_of(data: Dataset, name: str, period: float | None = None) -> Floats:
    """A number's usual values. With a period, each is moved to its place in the first cycle."""
    x = data.usual_inputs[:, data.coding.places(name)[0]]
    return x if period is None else x.min() + (x - x.min()) % period


def effect_points(data: Dataset, name: str, period: float | None = None) -> Floats:
    """The edges of a number's bins, each a value that some row has, or a label's places."""
    if levels := data.coding.levels(name):
        return np.arange(len(levels), dtype=float)
    x = np.sort(column_of(data, name, period))
    edges = _bin_edges(x)
    # One bin across a long, thin tail would hide all that happens there.
    even = np.linspace(x[0], x[-1], _BINS + 1)[1:-1]
    widths = np.diff(edges, prepend=edges[0])[np.searchsorted(edges, even)]
    in_wide_bins = even[widths > _WIDEST_BIN * (x[-1] - x[0])]
    return np.union1d(edges, x[np.searchsorted(x, in_wide_bins)])


def telling_ends(data: Dataset, name: str, points: Floats) -> list[tuple[int, int]]:
    """Pairs of places among an input's points, the most typical pair first.

    A number has one: a low and a high value. A label has its commonest level with each of the
    next few, since one pair could miss its effect.
    """
    if data.coding.levels(name):
        levels = level_of_each_row(data.usual_inputs[:, data.coding.places(name)])
        counts = np.bincount(levels, minlength=len(points))
        first, *others = np.argsort(-counts, kind="stable")[:FEW_LEVELS].tolist()
        return [(min(first, other), max(first, other)) for other in others]
    ends = np.quantile(column_of(data, name), _TYPICAL_ENDS, method="inverted_cdf")
    low, high = np.abs(points[:, None] - ends).argmin(axis=0).tolist()
    return [(low, high) if low < high else (0, len(points) - 1)]


def spell_point(data: Dataset, name: str, points: Floats, place: int) -> str:
    """One of an input's points, with enough figures to tell it from the others."""
    if levels := data.coding.levels(name):
        return levels[int(points[place])]
    spans = np.abs(points).max() / (np.ptp(points) or np.inf)
    return data.coding.spell(name, points[place], 4 + int(np.log10(max(spans, 1))))


def describe_ends(data: Dataset, name: str, points: Floats, ends: tuple[int, int]) -> str:
    low, high = (spell_point(data, name, points, place) for place in ends)
    return f"{name} from {low} to {high}"

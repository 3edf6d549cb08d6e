"""The small steps that an input's effect adds up, and the rows that take each of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from priorscope._analysis.effect_points import column_of, effect_points
from priorscope._analysis.level_steps import level_tree, shared_rows
from priorscope._analysis.related import related_inputs, standardised
from priorscope._analysis.what_if import Change
from priorscope._arrays import Floats, Ints
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset, level_of_each_row

WITNESSES = 32  # rows that every draw moves, whichever others it samples


@dataclass(frozen=True, eq=False)
class Steps:
    """Each step leads from a point that earlier steps have reached to a new one."""

    name: str
    places: list[int]  # of the column among the coded inputs
    points: Floats
    coded: Floats  # (points, places)
    shares: Floats  # of the rows, at each point
    pairs: Ints  # (steps, 2): the places among the points of each step's start and end
    members: Ints  # the rows that take each step, one step after another, shuffled within it
    counts: Ints  # of those, for each step
    has_slope: bool  # unlike a label, or a number with only two values

    def sample_sizes(self, most: int) -> Ints:
        """The rows that each step gets, if about `most` can be afforded in all."""
        if len(self.members) <= most:
            return self.counts
        return np.minimum(self.counts, max((most - WITNESSES) // len(self.counts), 1))

    def change(self, sizes: Ints, turn: int) -> Change:
        """So many rows of each step, which are others at each turn, and then the witnesses."""
        sampled_steps = np.repeat(np.arange(len(sizes)), sizes)
        ranks = np.arange(sizes.sum()) - (sizes.cumsum() - sizes - turn * sizes)[sampled_steps]
        witnesses = np.arange(WITNESSES)
        steps = np.append(sampled_steps, witnesses * len(sizes) // WITNESSES)
        within = np.append(ranks, witnesses) % self.counts[steps]
        rows = self.members[(self.counts.cumsum() - self.counts)[steps] + within]
        before, after = self.coded[self.pairs[steps].T]
        return Change(self.places, rows, before, after)

    def accumulated(self, changes: Floats) -> Floats:
        """From each step's change, (steps, ...), to a curve whose mean over the rows is zero."""
        curve = np.zeros((len(self.points), *changes.shape[1:]))
        for (start, end), change in zip(self.pairs, changes, strict=True):
            curve[end] = curve[start] + change
        return np.asarray(curve - np.tensordot(self.shares, curve, 1))


def steps_of(
    data: Dataset, names: Sequence[str], periods: Mapping[str, float] | None = None
) -> list[Steps]:
    """The steps of some of the user's input columns. An input with a period gets one cycle."""
    periods = periods or {}
    points = {name: effect_points(data, name, periods.get(name)) for name in names}
    stepwise = [
        name
        for name in names
        if data.coding.levels(name) or (len(points[name]) == 2 and name not in periods)
    ]
    inputs = standardised(data.usual_inputs) if stepwise else data.usual_inputs
    related = related_inputs(inputs, [data.coding.places(name) for name in stepwise])
    related_to = dict(zip(stepwise, related, strict=True))
    found = []
    for name in names:
        stop_if_cancelled()
        if name in related_to:
            others = inputs[:, related_to[name]]
            found.append(_between_levels(data, name, points[name], others))
        else:
            found.append(_across_bins(data, name, points[name], periods.get(name)))
    return found


def _across_bins(data: Dataset, name: str, edges: Floats, period: float | None) -> Steps:
    places = data.coding.places(name)
    x = column_of(data, name, period)
    bins = (np.searchsorted(edges, x) - 1).clip(0)
    order = np.random.default_rng(0).permutation(len(x))
    members = order[np.argsort(bins[order], kind="stable")]
    # An input can be constant within a fold. Its one step then goes nowhere.
    starts = np.arange(max(len(edges) - 1, 1))
    pairs = np.column_stack([starts, np.minimum(starts + 1, len(edges) - 1)])
    position = np.interp(x, edges, np.arange(len(edges)))
    along = position - bins
    shares = np.bincount(bins, 1 - along, len(edges)) + np.bincount(pairs[bins, 1], along)
    counts = np.bincount(bins)
    return Steps(name, places, edges, edges[:, None], shares / len(x), pairs, members, counts, True)


def _between_levels(data: Dataset, name: str, points: Floats, others: Floats) -> Steps:
    """A number with two values counts as a label, so that 0 and 1 give what "no" and "yes" do."""
    places = data.coding.places(name)
    if data.coding.levels(name):
        levels = level_of_each_row(data.usual_inputs[:, places])
        coded = np.eye(len(points))[:, 1:]
    else:
        levels = np.searchsorted(points, data.usual_inputs[:, places[0]])
        coded = points[:, None]
    sizes = np.bincount(levels, minlength=len(points))
    by_level = np.split(np.argsort(levels, kind="stable"), sizes.cumsum()[:-1])
    pairs = level_tree(others, by_level)
    rng = np.random.default_rng(0)
    moved = [rng.permutation(shared_rows(others, by_level[a], by_level[b])) for a, b in pairs]
    counts = np.array([len(rows) for rows in moved])
    shares = sizes / len(levels)
    members = np.concatenate(moved)
    return Steps(name, places, points, coded, shares, np.array(pairs), members, counts, False)

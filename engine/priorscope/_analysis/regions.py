"""Points among the training rows, between any clusters of them, and beyond them."""

import weakref
from enum import StrEnum

import numpy as np

from priorscope._arrays import Floats
from priorscope._data import Dataset

_POINTS = 96  # in each region, at most
_PAIRS = 400
_MOST_ROWS = 1000  # from which distances are measured
# A point halfway between two rows lies in a hole if it is this far from every row.
_LEAST_DEPTH = 0.3  # in the inputs' sds
_LEAST_SPACINGS = 2.5  # times the gap between neighbours that nine rows in ten are within
_LEAST_SHARE = 0.1  # of those points, so that a stray row is no cluster
_BEYOND = (1.2, 2.0)  # half-ranges from the middle: 10% to 50% of the range past either end


class Region(StrEnum):
    AMONG = "among the data"
    BETWEEN = "between the clusters"
    BEYOND = "beyond the data"


_found: "weakref.WeakKeyDictionary[Dataset, dict[Region, Floats]]" = weakref.WeakKeyDictionary()


def regions_of(data: Dataset) -> dict[Region, Floats]:
    """Each one's inputs. Only numbers are moved, so every label keeps some row's level."""
    if data not in _found:
        _found[data] = _regions(data)
    return _found[data]


def _spread_over(rows: Floats, most: int) -> Floats:
    return np.asarray(rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)])


def _distances(points: Floats, rows: Floats) -> Floats:
    squares = (points**2).sum(axis=1)[:, None] + (rows**2).sum(axis=1) - 2 * points @ rows.T
    return np.asarray(np.sqrt(squares.clip(0)))


def _regions(data: Dataset) -> dict[Region, Floats]:
    rows = data.distinct_inputs
    regions = {Region.AMONG: _spread_over(rows, _POINTS)}
    numbers = [name for name in data.numeric_inputs if name not in data.categories]
    places = [data.input_names.index(name) for name in numbers]
    places = [place for place in places if np.ptp(rows[:, place])]
    if not places:
        return regions
    rng = np.random.default_rng(0)
    if len(holes := _holes(_spread_over(rows, _MOST_ROWS), places, rng)):
        regions[Region.BETWEEN] = _spread_over(holes, _POINTS)
    return regions | {Region.BEYOND: _pushed_out(rows, places, rng)}


def _holes(rows: Floats, places: list[int], rng: np.random.Generator) -> Floats:
    points, others = rows[rng.integers(len(rows), size=(2, _PAIRS))]
    points[:, places] = (points[:, places] + others[:, places]) / 2
    centre = rows[:, places].mean(axis=0)
    spread = rows[:, places].std(axis=0).clip(1e-300)
    known = (rows[:, places] - centre) / spread
    between_rows = _distances(known, known)
    spacings = np.where(between_rows > 1e-6, between_rows, np.inf).min(axis=1)
    spacing = np.quantile(spacings, 0.9, method="lower")
    depths = _distances((points[:, places] - centre) / spread, known).min(axis=1)
    is_deep = depths > max(_LEAST_DEPTH, _LEAST_SPACINGS * spacing)
    return np.asarray(points[is_deep & (is_deep.mean() >= _LEAST_SHARE)])


def _pushed_out(rows: Floats, places: list[int], rng: np.random.Generator) -> Floats:
    """Rows that are moved straight away from the middle of the box that holds them all."""
    half_ranges = np.ptp(rows[:, places], axis=0) / 2
    middle = rows[:, places].min(axis=0) + half_ranges
    reaches = abs((rows[:, places] - middle) / half_ranges).max(axis=1)
    chosen = rng.choice(np.flatnonzero(reaches > 0), _POINTS)
    points = rows[chosen]
    stretches = np.linspace(*_BEYOND, _POINTS) / reaches[chosen]
    points[:, places] = middle + (points[:, places] - middle) * stretches[:, None]
    return np.asarray(points)

"""From the data's own units to those in which priors apply, and back."""

from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Flags, Floats
from priorscope._data.input_coding import differ_only_by_rounding

_MAD_OF_NORMAL = 0.6744897501960817
_LARGEST_LOG = 240.0  # in size, so that even squares of the prior's wildest curves are finite
WILD_SDS = 8.0
_MOST_WILD_SHARE = 0.03
_MOST_STRAY_SHARE = 0.01
_STRAY_INFLATION = 1.2  # of the standard deviation
_FEWEST_ROWS = 8  # among which one can be called wild


def median(column: Floats, weights: Floats | None = None) -> float:
    """With whole weights, it is the median of the values repeated so many times."""
    if weights is None:
        return float(np.median(column))
    lower = np.quantile(column, 0.5, weights=weights, method="inverted_cdf")
    upper = -np.quantile(-column, 0.5, weights=weights, method="inverted_cdf")
    return float((lower + upper) / 2)


def _of_chosen(weights: Floats | None, chosen: Flags) -> Floats | None:
    return None if weights is None else weights[chosen]


def _limit_of_the_bulk(distances: Floats, weights: Floats | None) -> float:
    """The distance beyond which lie as many cases as may be wild."""
    count = len(distances) if weights is None else weights.sum()
    most = max(1, int(_MOST_WILD_SHARE * count))
    if weights is None:
        return float(np.partition(distances, -most - 1)[-most - 1])
    order = np.argsort(-distances)
    return float(distances[order[np.argmax(weights[order].cumsum() > most)]])


def wild_values(column: Floats, weights: Floats | None = None) -> Flags:
    """Which few values, if any, lie over eight of the others' standard deviations from those."""
    is_wild = np.zeros(len(column), dtype=np.bool_)
    if (len(column) if weights is None else weights.sum()) < _FEWEST_ROWS:
        return is_wild
    distances = np.abs(column - median(column, weights))
    is_far = distances > _limit_of_the_bulk(distances, weights)
    bulk = column[~is_far]
    if differ_only_by_rounding(bulk.min(), bulk.max()):  # as in a rare indicator
        return is_wild
    scale = Scale.of(bulk[:, None], _of_chosen(weights, ~is_far))
    return np.asarray(is_far & (np.abs(scale.apply(column)) > WILD_SDS))


def stray_values(column: Floats) -> Flags:
    """Wild values that are so few, and widen the column so much, that they look like slips."""
    is_wild = wild_values(column)
    is_few = is_wild.sum() <= max(1, _MOST_STRAY_SHARE * len(column))
    if is_wild.any() and is_few and column.std() > _STRAY_INFLATION * column[~is_wild].std():
        return is_wild
    return np.zeros_like(is_wild)


@dataclass(frozen=True, eq=False)
class Scale:
    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, columns: Floats, weights: Floats | None = None) -> "Scale":
        """Each column's mean and standard deviation. A row counts as often as its weight."""
        ordered = np.sort(columns, axis=0)  # so that not even rounding depends on the rows' order
        if weights is not None:
            lightest_first = np.argsort(weights)
            order = np.argsort(columns[lightest_first], axis=0, kind="stable")
            weights = weights[lightest_first][order]
        centre = np.average(ordered, axis=0, weights=weights)
        spread = np.sqrt(np.average((ordered - centre) ** 2, axis=0, weights=weights))
        # A rare indicator can be constant within one fold.
        is_constant = differ_only_by_rounding(ordered[0], ordered[-1])
        return cls(centre, np.where(is_constant, 1.0, spread))

    @classmethod
    def without_wild_values(cls, columns: Floats, weights: Floats | None = None) -> "Scale":
        """Each column's mean and standard deviation, apart from any wild values in it."""
        scales = []
        for column in columns.T:
            is_tame = ~wild_values(column, weights)
            scales.append(cls.of(column[is_tame, None], _of_chosen(weights, is_tame)))
        centre = np.concatenate([scale.centre for scale in scales])
        return cls(centre, np.concatenate([scale.spread for scale in scales]))

    @classmethod
    def robust(cls, columns: Floats, weights: Floats | None = None) -> "Scale":
        """The median, and the median distance from it, which for normal data gives their sd."""
        centre = np.array([median(column, weights) for column in columns.T])
        spread = np.ones(len(centre))
        for place, distances in enumerate(np.abs(columns - centre).T):
            is_apart = distances > 0  # or a column of mostly zeros would have no spread
            if is_apart.any():
                typical = median(distances[is_apart], _of_chosen(weights, is_apart))
                spread[place] = typical / _MAD_OF_NORMAL
        return cls(centre, spread)

    @classmethod
    def identity(cls, count: int) -> "Scale":
        return cls(np.zeros(count), np.ones(count))

    def apply(self, columns: Floats) -> Floats:
        return (columns - self.centre) / self.spread

    def restore(self, values: Floats) -> Floats:
        """The reverse of `apply`, for values of shape (rows, columns, draws)."""
        return values * self.spread[:, None] + self.centre[:, None]

    def apply_to_draws(self, values: Floats) -> Floats:
        """The reverse of `restore`."""
        return np.moveaxis(self.apply(np.moveaxis(values, 1, -1)), -1, 1)

    def log_slopes(self, columns: Floats) -> Floats:
        """For each row, what turns a log density on this scale into one in the data's units."""
        return np.full(len(columns), -np.log(self.spread).sum())


class LogScale(Scale):
    """The centre and the spread are those of the logarithms."""

    def apply(self, columns: Floats) -> Floats:
        return super().apply(np.log(columns))

    def restore(self, values: Floats) -> Floats:
        return np.asarray(np.exp(super().restore(values).clip(-_LARGEST_LOG, _LARGEST_LOG)))

    def log_slopes(self, columns: Floats) -> Floats:
        return np.asarray(super().log_slopes(columns) - np.log(columns).sum(axis=1))

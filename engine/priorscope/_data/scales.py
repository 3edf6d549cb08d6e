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


def wild_values(column: Floats) -> Flags:
    """Which few values, if any, lie over eight of the others' standard deviations from those."""
    is_wild = np.zeros(len(column), dtype=np.bool_)
    if len(column) < _FEWEST_ROWS:
        return is_wild
    distances = np.abs(column - np.median(column))
    most = max(1, int(_MOST_WILD_SHARE * len(column)))
    is_far = distances > np.partition(distances, -most - 1)[-most - 1]
    bulk = np.sort(column[~is_far])  # so that not even rounding depends on the rows' order
    if differ_only_by_rounding(bulk[0], bulk[-1]):  # as in a rare indicator
        return is_wild
    return np.asarray(is_far & (np.abs(column - bulk.mean()) > WILD_SDS * bulk.std()))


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
    def of(cls, columns: Floats) -> "Scale":
        ordered = np.sort(columns, axis=0)  # so that not even rounding depends on the rows' order
        # A rare indicator can be constant within one fold.
        is_constant = differ_only_by_rounding(ordered[0], ordered[-1])
        return cls(ordered.mean(axis=0), np.where(is_constant, 1.0, ordered.std(axis=0)))

    @classmethod
    def without_wild_values(cls, columns: Floats) -> "Scale":
        """Each column's mean and standard deviation, apart from any wild values in it."""
        scales = [cls.of(column[~wild_values(column), None]) for column in columns.T]
        centre = np.concatenate([scale.centre for scale in scales])
        return cls(centre, np.concatenate([scale.spread for scale in scales]))

    @classmethod
    def robust(cls, columns: Floats) -> "Scale":
        """The median, and the median distance from it, which for normal data gives their sd."""
        centre = np.median(columns, axis=0)
        distances = np.abs(columns - centre)
        # Rows at the median itself are passed over, or a column of mostly zeros would have none.
        typical = [
            np.median(each[each > 0]) if each.any() else _MAD_OF_NORMAL for each in distances.T
        ]
        return cls(centre, np.array(typical) / _MAD_OF_NORMAL)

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

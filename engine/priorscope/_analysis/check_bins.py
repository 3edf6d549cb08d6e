"""Checked rows in bins along each input, the groups and the prediction, and a test across bins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from scipy.special import chdtrc

from priorscope._analysis.checks import HeldOut
from priorscope._analysis.effect_points import capped_counts
from priorscope._arrays import Floats, Ints
from priorscope._data import Dataset, level_of_each_row

_BINS = 5
_FEWEST_IN_BIN = 5
_TIED = 1e-9  # of the predictions' range


class Kind(Enum):
    NUMBER = auto()
    LABEL = auto()
    GROUPS = auto()


@dataclass(frozen=True, eq=False)
class Along:
    """The checked rows in bins along one variable."""

    name: str
    kind: Kind
    bins: Ints
    bin_names: list[str]
    other_bins: Ints | None = None  # across which a pattern must show as well

    def means(self, values: Floats) -> Floats:
        return np.bincount(self.bins, values) / np.bincount(self.bins)

    def extremes(self, values: Floats) -> tuple[int, int]:
        """The bins whose sums of centred values lie the most errors below and above zero."""
        scores = self.means(values) * np.sqrt(np.bincount(self.bins))
        return int(scores.argmin()), int(scores.argmax())

    def place(self, chosen: int) -> str:
        return f"{self.name} is {self.bin_names[chosen]}"


def _along_number(data: Dataset, name: str, x: Floats) -> Along:
    """Fifths, except that tied rows stay together and a common value has a bin to itself."""
    values, places, counts = np.unique(x, return_inverse=True, return_counts=True)
    weights = capped_counts(counts, _BINS)
    fifths = ((weights.cumsum() - weights / 2) / weights.sum() * _BINS).astype(int)
    _, firsts, bins = np.unique(fifths, return_index=True, return_inverse=True)
    lasts = np.append(firsts[1:], len(values)) - 1
    bin_names = [
        " to ".join(dict.fromkeys(data.coding.spell(name, end) for end in ends))
        for ends in zip(values[firsts], values[lasts], strict=True)
    ]
    return Along(name, Kind.NUMBER, bins[places], bin_names)


def _along_levels(name: str, kind: Kind, levels: Ints, level_names: Sequence[str]) -> Along:
    """A bin for each level, and one for all the rare ones."""
    is_rare = np.bincount(levels)[levels] < _FEWEST_IN_BIN
    if len(np.unique(levels[is_rare])) > 1:
        levels = np.where(is_rare, len(level_names), levels)
    present, bins = np.unique(levels, return_inverse=True)
    names = [*level_names, "one of its rare levels"]
    return Along(name, kind, bins, [names[level] for level in present])


def _is_usable(along: Along) -> bool:
    return bool((np.bincount(along.bins) >= _FEWEST_IN_BIN).sum() > 1)


def along_columns(data: Dataset, held: HeldOut) -> list[Along]:
    """One for each of the user's input columns, and one for any groups."""
    found = []
    for name, levels in data.coding.columns:
        coded = held.rows.inputs[:, data.coding.places(name)]
        if levels:
            found.append(_along_levels(name, Kind.LABEL, level_of_each_row(coded), levels))
        else:
            found.append(_along_number(data, name, coded[:, 0]))
    is_an_input = len(data.group_columns) == 1 and data.group_columns[0] in data.coding.labelled
    if data.group_columns and not is_an_input:
        name = ", ".join(data.group_columns)
        found.append(_along_levels(name, Kind.GROUPS, held.rows.groups, data.group_names))
    return [along for along in found if _is_usable(along)]


def along_prediction(data: Dataset, held: HeldOut, output: int) -> list[Along]:
    """Bins of the prediction, if it varies enough to have some.

    A held-out prediction leans away from its row's outcome, and a fitted one towards it. Either
    alone can make a pattern out of nothing, so a pattern must show along both.
    """
    fitted = held.fitted[:, output]
    unit = _TIED * np.ptp(fitted) or 1.0
    along = _along_number(data, "the prediction", np.round(fitted / unit) * unit)
    other_bins = _along_number(data, along.name, held.means[:, output]).bins
    return [replace(along, other_bins=other_bins)] if _is_usable(along) else []


def _p_value(bins: Ints, errors: Floats, variances: Floats) -> float:
    """Whether the bins' errors differ by more than their variances explain."""
    sums = np.bincount(bins, errors)
    spreads = np.bincount(bins, variances).clip(1e-12)
    squares = (sums**2 / spreads).sum() - sums.sum() ** 2 / spreads.sum()
    return float(chdtrc(len(sums) - 1, max(squares, 0))) if len(sums) > 1 else 1.0


def least_even(
    candidates: list[Along], errors: Floats, variances: Floats, significance: float
) -> Along | None:
    """That along which errors with no mean are the least even, if chance cannot explain it.

    The prediction follows the inputs, so an input that shows the pattern is named before it.
    """
    flagged = []
    for along in candidates:
        p_value = _p_value(along.bins, errors, variances)
        if along.other_bins is not None:
            p_value = max(p_value, _p_value(along.other_bins, errors, variances))
        if p_value * len(candidates) < significance:
            flagged.append(((along.other_bins is not None, p_value), along))
    return min(flagged, key=lambda pair: pair[0])[1] if flagged else None

"""Turn the input columns into numbers: labels become indicators."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from priorscope._arrays import Flags, Floats, Ints
from priorscope._errors import PriorscopeError, listing, quoted, unknown
from priorscope._tables import (
    MISSING,
    MOST_INPUTS,
    Dates,
    TimeKind,
    looks_numeric,
    matched,
    number_in,
    require_small,
    spell_dates,
    to_whole_seconds,
    unit_of,
)

MOST_LEVELS = 100
GAP_LEVEL = "(missing)"
_MARK_LEVELS = ("no", "yes")
_ROUNDING = 16 * float(np.finfo(float).eps)
_LARGEST_VALUE = 1e100  # squares and sums of anything larger can overflow


def is_text(column: "pd.Series[float]") -> bool:
    return column.dtype.kind != "f"


def is_constant(column: "pd.Series[float]") -> bool:
    """Numbers that differ only by rounding, such as 0.3 and 0.1 + 0.2, count as one."""
    if is_text(column):
        return column.nunique() < 2
    return bool(differ_only_by_rounding(column.min(), column.max()))


def differ_only_by_rounding(lowest: ArrayLike, highest: ArrayLike) -> Flags:
    return np.isclose(lowest, highest, rtol=_ROUNDING, atol=1e-150)


def in_order(labels: Sequence[str]) -> tuple[str, ...]:
    """Sorted, so that the order of the rows does not matter. Numbers come first, by value."""
    values = pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce").fillna(math.inf)
    return tuple(label for _, label in sorted(zip(values, labels, strict=True)))


def holds_mistyped_numbers(column: "pd.Series[float]") -> bool:
    """Coding such a column as labels, or leaving it out, would hide a slip of the pen."""
    counts = column.value_counts()
    numbers = [count for cell, count in counts.items() if looks_numeric(str(cell))]
    words = [count for cell, count in counts.items() if not looks_numeric(str(cell), True)]
    share = sum(words) / max(sum(words) + sum(numbers), 1)
    is_mostly_numbers = share <= 0.1 or (share <= 0.5 and (len(words) <= 2 or len(counts) <= 30))
    return bool(numbers) and is_mostly_numbers


def level_of_each_row(indicators: Floats) -> Ints:
    """The place of each row's level among a label's, from the label's (rows, indicators)."""
    return np.where(indicators.any(axis=1), indicators.argmax(axis=1) + 1, 0)


def gap_mark(name: str) -> str:
    """The name of the column that says where a numeric input had a gap."""
    return f"{name} is missing"


@dataclass(frozen=True)
class InputCoding:
    """The first level is the baseline. An indicator for it would make the inputs collinear."""

    columns: tuple[tuple[str, tuple[str, ...]], ...]  # each with its levels; a number has none
    dates: Mapping[str, Dates] = field(default_factory=dict)  # the numbers that count days
    fills: Mapping[str, float] = field(default_factory=dict)  # what a gap in each number becomes
    marked: tuple[str, ...] = ()  # the numbers whose gaps have a column of their own

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        names: Sequence[str],
        dates: Mapping[str, Dates],
        fills: Mapping[str, float],
        marked: tuple[str, ...],
    ) -> "InputCoding":
        columns = []
        for name in names:
            column = table[name]
            has_labels = is_text(column)
            if has_labels and column.nunique() > MOST_LEVELS:
                raise PriorscopeError(
                    f"Input {quoted(name)} has {column.nunique():,} different labels, and the "
                    f"limit is {MOST_LEVELS}. Merge rare ones, or leave it out."
                )
            levels = in_order(list(column.unique())) if has_labels else ()
            columns.append((name, tuple(sorted(levels, key=GAP_LEVEL.__eq__))))
        columns += [(gap_mark(name), _MARK_LEVELS) for name in marked]
        coding = cls(tuple(columns), dates, fills, marked)
        if len(coding.names) > MOST_INPUTS:
            raise PriorscopeError(
                f"There are {len(coding.names):,} inputs, indicators included, and the limit is "
                f"{MOST_INPUTS:,}. Choose fewer."
            )
        require_small(len(table), len(coding.names))
        if len(set(coding.names)) < len(coding.names) or len(set(coding.sources)) < len(columns):
            raise PriorscopeError("A column has the name of another's indicator. Rename it.")
        return coding

    @cached_property
    def table_columns(self) -> tuple[str, ...]:
        """The sources that a user's table has, which are all but the marks of gaps."""
        return self.sources[: len(self.sources) - len(self.marked)]

    @cached_property
    def sources(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.columns)

    @cached_property
    def labelled(self) -> tuple[str, ...]:
        """The table's columns that hold labels."""
        return tuple(name for name in self.table_columns if self.levels(name))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(
            coded
            for name, levels in self.columns
            for coded in ([f"{name}[{level}]" for level in levels[1:]] if levels else [name])
        )

    @cached_property
    def _by_source(self) -> dict[str, tuple[tuple[str, ...], range]]:
        """Each column's levels and places, so that finding one does not visit all the others."""
        found = {}
        first = 0
        for name, levels in self.columns:
            width = len(levels) - 1 if levels else 1
            found[name] = levels, range(first, first + width)
            first += width
        return found

    def levels(self, name: str) -> tuple[str, ...]:
        """A label's levels. A number has none, and nor has one of a label's indicators."""
        return self._by_source[name][0] if name in self._by_source else ()

    def values_along(self, name: str, inputs: Floats) -> Floats:
        """Where each row stands on one input's axis. A label's levels stand at 0, 1, 2…"""
        if not self.levels(name):
            return inputs[:, self.names.index(name)]
        return level_of_each_row(inputs[:, self.places(name)]).astype(float)

    def placed_at(self, name: str, values: ArrayLike, inputs: Floats) -> Floats:
        """A copy of some rows, moved to these values on one input's axis."""
        moved = inputs.copy()
        if levels := self.levels(name):
            moved[:, self.places(name)] = np.eye(len(levels))[
                np.asarray(values).round().astype(int), 1:
            ]
        else:
            moved[:, self.names.index(name)] = values
        return moved

    def places(self, source: str) -> list[int]:
        """The places among `names` of the inputs that one column becomes."""
        return list(self._by_source[source][1])

    def describe(self, source: str, point: Floats) -> str:
        """One column's name, and its value at a point."""
        own = point[self.places(source)]
        levels = self.levels(source)
        value = levels[np.append(0.5, own).argmax()] if levels else self.spell(source, own[0])
        if source in self.marked and self.is_gap(source, point[None]):
            value = GAP_LEVEL
        return f"{source} = {value}"

    def family(self, name: str) -> tuple[str, ...]:
        """The indicators, at most one of which can be 1, among which this input is. Else none."""
        families = (
            InputCoding(((column, levels),)).names for column, levels in self.columns if levels
        )
        return next((names for names in families if name in names), ())

    def apply(self, table: pd.DataFrame, role: str) -> Floats:
        table = self._filled(table)
        parts = [
            _indicators(table, name, levels, role)
            if levels
            else numeric_columns(table, (name,), role)
            for name, levels in self.columns
        ]
        return np.column_stack(parts)

    def _filled(self, table: pd.DataFrame) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        for name, fill in self.fills.items():
            is_gap = table[name].isna()
            if name in self.marked:
                columns[gap_mark(name)] = np.array(_MARK_LEVELS, object)[is_gap.to_numpy(int)]
            if is_gap.any():
                columns[name] = table[name].mask(is_gap, fill).infer_objects()
        return table.assign(**columns) if columns else table

    def lacks_an_input(self, table: pd.DataFrame) -> Flags:
        """The rows with a gap that is neither filled in nor a level of its own."""
        needed = [
            name
            for name in self.table_columns
            if name in table and name not in self.fills and GAP_LEVEL not in self.levels(name)
        ]
        return table[needed].isna().any(axis="columns").to_numpy()

    def is_gap(self, name: str, inputs: Floats) -> Flags:
        """The rows in which a marked number was filled in."""
        return inputs[:, self.places(gap_mark(name))[0]] > 0

    def restore(self, inputs: Floats) -> pd.DataFrame:
        """The reverse of `apply`."""
        columns = {}
        start = 0
        for name, levels in self.columns:
            block = inputs[:, start : start + (len(levels) - 1 if levels else 1)]
            places = np.column_stack([1 - block.sum(axis=1), block]).argmax(axis=1)
            columns[name] = np.array(levels, dtype=object)[places] if levels else block[:, 0]
            if name in self.dates:
                columns[name] = np.array(spell_dates(block[:, 0], self.dates[name].kind), object)
            start += block.shape[1]
        table = pd.DataFrame(columns)
        for name in self.marked:
            table[name] = table[name].mask(self.is_gap(name, inputs))
        return table[list(self.table_columns)]

    def time_kind(self, name: str) -> TimeKind | None:
        return self.dates[name].kind if name in self.dates else None

    def spell(self, name: str, value: float, figures: int = 4) -> str:
        """One value of an input, for people to read."""
        if levels := self.levels(name):
            return levels[round(value)]
        if (kind := self.time_kind(name)) is None:
            is_plain_when_whole = 10**figures <= abs(value) < 1e7
            return f"{value:.0f}" if is_plain_when_whole else f"{value:.{figures}g}"
        return spell_dates(to_whole_seconds(value), kind)[0]


def _indicators(table: pd.DataFrame, name: str, levels: tuple[str, ...], role: str) -> Floats:
    if name not in table.columns:
        raise unknown("column", name, table.columns)
    labels = table[name].map(matched(table[name].dropna().unique(), levels)).astype(object)
    if GAP_LEVEL in levels:
        is_gap = table[name].isna() | table[name].astype(str).str.lower().isin(MISSING)
        labels = labels.mask(labels.isna() & is_gap, GAP_LEVEL)
    places = pd.Index(levels, dtype=object).get_indexer(pd.Index(labels))
    if (places < 0).any():
        raise PriorscopeError(
            f"{role} {quoted(name)} must be one of {listing(levels)}, but "
            f"{_first_of(table[name][places < 0])}. Correct it, or remove the row."
        )
    return np.eye(len(levels))[places, 1:]


def _first_of(bad: "pd.Series[float]") -> str:
    found = "no value" if pd.isna(bad.iloc[0]) else quoted(bad.iloc[0])
    return f"{bad.index.name or 'row'} {bad.index[0]} has {found}"


def _odd_ones_out(column: "pd.Series[float]") -> "pd.Series[float]":
    """The cells that are not written as most are."""
    styles = pd.Series(
        [
            (unit_of(cell), number_in(cell, ".") is None, number_in(cell, ",") is None)
            for cell in map(str, column)
        ],
        column.index,
    )
    counts = Counter(styles)
    telling = [style for style in counts if any(style)] or list(counts)
    return (
        column[styles.isin([min(reversed(telling), key=counts.__getitem__)])] if telling else column
    )


def numeric_columns(table: pd.DataFrame, names: tuple[str, ...], role: str) -> Floats:
    """The named columns as finite floats, or an error that points to the first bad cell."""
    for name in names:
        if name not in table.columns:
            raise unknown("column", name, table.columns)
        column = table[name]
        if is_text(column):
            bad = column[[not looks_numeric(str(cell), or_missing=True) for cell in column]]
            remedy = (
                "Correct it, list it as a missing-value code (--missing), or mark the column as "
                "categories."
            )
            if role in ("The weight", "The exposure"):
                remedy = "Correct it, or choose a column of numbers."
            if not len(bad):
                bad = _odd_ones_out(column.dropna())
                remedy = "Write all its numbers with one decimal mark and one unit."
        else:
            bad = column[~(column.abs() < _LARGEST_VALUE)]
            remedy = "Correct it, or remove the row."
            if role.lower().endswith("input") and bad.isna().any():
                remedy = "Correct it, remove the row, or fit with the gaps filled (--gaps fill)."
        if len(bad):
            raise PriorscopeError(
                f"{role} {quoted(name)} needs finite numbers, but {_first_of(bad)}. {remedy}"
            )
    return table[list(names)].to_numpy(dtype=float)

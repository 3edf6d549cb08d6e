"""Rows of data as arrays, in the data's own units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from priorscope._arrays import Flags, Floats, Ints, distinct_rows
from priorscope._errors import so_many


@dataclass(frozen=True, eq=False)
class Rows:
    inputs: Floats  # (rows, r)
    outputs: Floats  # (rows, outputs): the targets, or an indicator for each class
    groups: Ints  # which noise parameters apply
    numbers: Ints  # each row's place in its table, from 1
    clusters: Ints  # rows with the same value stay in the same fold
    weights: Floats | None = None  # how many cases each row stands for, if not one
    exposures: Floats | None = None  # over how many units each row's events were counted

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, chosen: Flags | Ints | slice) -> "Rows":
        return Rows(**{name: column[chosen] for name, column in self.columns.items()})

    @property
    def columns(self) -> dict[str, Any]:
        """The arrays that these rows have, by name."""
        return {name: column for name, column in vars(self).items() if column is not None}

    @property
    def cases(self) -> Floats:
        """The weight of each row."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def per_unit(self) -> Floats:
        """The outputs for one unit of exposure, which is what a model's curve estimates."""
        return self.outputs if self.exposures is None else self.outputs / self.exposures[:, None]

    def exposed(self, rates: Floats) -> Floats:
        """From predictions for one unit, as (rows, ...), to those for these rows' exposures."""
        return for_exposures(rates, self.exposures)

    def part(self, cases: Floats) -> "Rows":
        """So many of each row's cases. Rows with none are left out."""
        rows = self if self.weights is None else replace(self, weights=cases.astype(float))
        return rows[cases > 0]

    def followed_by(self, others: "Rows") -> "Rows":
        pairs = {name: (column, others.columns[name]) for name, column in self.columns.items()}
        return Rows(**{name: np.concatenate(pair) for name, pair in pairs.items()})

    def order(self, *leading: Ints) -> Ints:
        """The places of the rows when sorted, by any `leading` key first.

        Models sort their rows, so that not even rounding depends on the order in which they came.
        """
        last = [column for column in (self.weights, self.exposures) if column is not None]
        return np.lexsort((*last, *self.outputs.T, *self.inputs.T, *leading))

    def merged(self) -> tuple[Floats, Floats]:
        """One row for each distinct input, in sorted order, with its cases' outputs summed."""
        distinct, place = distinct_rows(self.inputs)
        sums = np.zeros((len(distinct), self.outputs.shape[1]))
        np.add.at(sums, place, self.outputs * self.cases[:, None])
        return distinct, sums

    def in_proportion(self, count: int) -> Ints:
        """The places of so many evenly spaced cases, in which rows recur as their weights say."""
        ends = self.cases.cumsum()
        return np.asarray(np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count))


def counted(rows: Rows) -> str:
    """How many rows there are, and how many cases if that differs."""
    words = so_many(len(rows), "row")
    return (
        words if rows.weights is None else f"{words}, weighted as {rows.weights.sum():,.10g} cases"
    )


def for_exposures(rates: Floats, exposures: Floats | None) -> Floats:
    """Multiply predictions for one unit, as (rows, ...), by each row's exposure if it has one."""
    return rates if exposures is None else np.asarray((rates.T * exposures).T)

"""Rows of data as arrays, in the data's own units."""

from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Flags, Floats, Ints, distinct_rows


@dataclass(frozen=True, eq=False)
class Rows:
    inputs: Floats  # (rows, r)
    outputs: Floats  # (rows, outputs): the targets, or an indicator for each class
    groups: Ints  # which noise parameters apply
    numbers: Ints  # each row's place in its table, from 1
    clusters: Ints  # rows with the same value stay in the same fold

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, chosen: Flags | Ints | slice) -> "Rows":
        return Rows(*(column[chosen] for column in vars(self).values()))

    def merged(self) -> tuple[Floats, Floats]:
        """One row for each distinct input, in sorted order, with its outputs summed."""
        distinct, place = distinct_rows(self.inputs)
        sums = np.zeros((len(distinct), self.outputs.shape[1]))
        np.add.at(sums, place, self.outputs)
        return distinct, sums

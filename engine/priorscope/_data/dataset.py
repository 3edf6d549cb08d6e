"""Data ready for fitting, in their own units."""

import hashlib
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from priorscope._arrays import Flags, Floats, Ints
from priorscope._data.source import Truth
from priorscope._settings import REGRESSION, DataSettings

_PROBES = 12


@dataclass(frozen=True, eq=False)
class Scale:
    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, columns: Floats) -> "Scale":
        ordered = np.sort(columns, axis=0)  # so that not even rounding depends on the rows' order
        is_constant = ordered[0] == ordered[-1]  # as a rare indicator can be within one fold
        return cls(ordered.mean(axis=0), np.where(is_constant, 1.0, ordered.std(axis=0)))

    @classmethod
    def identity(cls, count: int) -> "Scale":
        return cls(np.zeros(count), np.ones(count))

    def apply(self, columns: Floats) -> Floats:
        return (columns - self.centre) / self.spread

    def restore(self, values: Floats) -> Floats:
        """The reverse of `apply`, for values of shape (rows, columns, draws)."""
        return values * self.spread[:, None] + self.centre[:, None]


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
        distinct, place = np.unique(self.inputs, axis=0, return_inverse=True)
        sums = np.zeros((len(distinct), self.outputs.shape[1]))
        np.add.at(sums, place, self.outputs)
        return distinct, sums


@dataclass(frozen=True, eq=False)
class Dataset:
    settings: DataSettings
    title: str
    task: str
    target: tuple[str, ...]
    input_names: tuple[str, ...]
    output_names: tuple[str, ...]  # the targets, or the classes
    group_columns: tuple[str, ...]
    group_names: tuple[str, ...]
    train: Rows
    test: Rows
    rows_dropped: int
    truth: Truth | None

    @property
    def is_regression(self) -> bool:
        return self.task == REGRESSION

    def holding_out(self, chosen: Flags) -> "Dataset":
        """Make these training rows the test rows. The scales then follow from the others alone."""
        return replace(self, train=self.train[~chosen], test=self.train[chosen])

    def has_same_outcomes(self, other: "Dataset") -> bool:
        """Whether predictions for the two can be compared row by row. The inputs may differ."""
        pairs = (self.train, other.train), (self.test, other.test)
        return self.task == other.task and all(
            np.array_equal(ours.outputs, theirs.outputs)
            and np.array_equal(ours.numbers, theirs.numbers)
            for ours, theirs in pairs
        )

    @cached_property
    def digest(self) -> str:
        """The same for data that give the same runs, under the same names."""
        names = self.task, self.target, self.input_names, self.output_names, self.group_names
        digest = hashlib.sha256(repr((names, self.settings.standardize, len(self.test))).encode())
        for column in (*astuple(self.train), *astuple(self.test)):
            digest.update(column.tobytes())
        return digest.hexdigest()

    @cached_property
    def output_scale(self) -> Scale:
        if self.is_regression and self.settings.standardize:
            return Scale.of(self.train.outputs)
        return Scale.identity(len(self.output_names))

    @cached_property
    def input_scale(self) -> Scale:
        """From the data's units to those in which the priors and the bound apply."""
        if self.settings.standardize:
            return Scale.of(self.train.inputs)
        return Scale.identity(len(self.input_names))

    @cached_property
    def probes(self) -> Floats:
        """The training inputs at which convergence is judged.

        The first is the most central, and each next one is the farthest from all before it.
        """
        distinct = np.unique(self.train.inputs, axis=0)
        points = Scale.of(self.train.inputs).apply(distinct)
        chosen = [int(np.linalg.norm(points, axis=1).argmin())]
        distance = np.full(len(points), np.inf)
        while len(chosen) < min(_PROBES, len(points)):
            distance = np.minimum(distance, np.linalg.norm(points - points[chosen[-1]], axis=1))
            chosen.append(int(distance.argmax()))
        return distinct[chosen]

    @property
    def distinct_outputs(self) -> range:
        """With two classes, one probability says everything."""
        count = len(self.output_names)
        return range(1, 2) if count == 2 and not self.is_regression else range(count)

    def output_label(self, output: int) -> str:
        name = self.output_names[output]
        if self.is_regression:
            return name
        return (
            f"P({self.target[0]} = {name})" if len(name) < 4 or name[0].isdigit() else f"P({name})"
        )

    def place_label(self, point: Floats) -> str:
        pairs = [f"{name} = {x:.4g}" for name, x in zip(self.input_names, point, strict=True)]
        return ", ".join(pairs[:2]) + (", …" if len(pairs) > 2 else "")

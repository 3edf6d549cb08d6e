"""Data ready for fitting, in their own units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from priorscope._arrays import Floats, Ints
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
        return cls(ordered.mean(axis=0), ordered.std(axis=0))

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
    groups: Ints

    def __len__(self) -> int:
        return len(self.inputs)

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

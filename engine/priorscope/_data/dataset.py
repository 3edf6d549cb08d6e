"""Data ready for fitting, in their own units."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from priorscope._arrays import Flags, Floats, distinct_rows
from priorscope._data.input_coding import InputCoding
from priorscope._data.level_order import Orders
from priorscope._data.rows import Rows
from priorscope._data.scales import LogScale, Scale, stray_values
from priorscope._data.source import Truth
from priorscope._data.target_kind import TARGET_KINDS, TargetKind
from priorscope._errors import TooFewRows
from priorscope._settings import PRIOR_CARDS, DataSettings, ModelSettings
from priorscope._tables import Conventions

_PROBES = 12
_DAYS_WITHOUT_CLOCK = 20


# That of points spread evenly from 0 to 10, so that the prior stays put while points are added.
_CANVAS_SCALE = Scale(np.array([5.0]), np.array([10 / 12**0.5]))


@dataclass(frozen=True, eq=False)
class Dataset:
    settings: DataSettings
    title: str
    task: str
    target: tuple[str, ...]
    coding: InputCoding
    output_names: tuple[str, ...]  # the targets, or the classes
    group_columns: tuple[str, ...]
    group_names: tuple[str, ...]
    train: Rows
    test: Rows
    rows_dropped: int
    truth: Truth | None
    notes: tuple[str, ...] = ()  # on how the table was read, and what was left out
    is_blank: bool = False  # whether it began as an empty canvas
    unedited: Rows | None = None  # the training rows before any were left out or added
    conventions: Conventions = field(default_factory=Conventions)  # of the table's file
    table: pd.DataFrame | None = None  # the columns in use, as read. A saved run has none.
    orders: Orders = field(default_factory=dict)  # of that table's labels, where it declares any

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        return self.coding.names

    @property
    def first_input(self) -> str:
        """A number by preference, since a curve along an indicator says little."""
        numbers = (name for name, levels in self.coding.columns if not levels)
        return next(numbers, self.input_names[0])

    @property
    def outline(self) -> Rows:
        """The rows that set the axes, which must hold still while points are edited."""
        return self.train if self.unedited is None else self.unedited

    @cached_property
    def usual_inputs(self) -> Floats:
        """The inputs of the training rows that have no stray value. Effects average over these."""
        inputs = self.train.inputs
        is_stray = np.zeros(len(inputs), dtype=np.bool_)
        for name, levels in self.coding.columns:
            if not levels:
                is_stray |= stray_values(inputs[:, self.coding.places(name)[0]])
        # Among many inputs with long tails, most rows would have one.
        return inputs[~is_stray] if 0 < is_stray.sum() <= len(inputs) // 4 else inputs

    def require_rows(self) -> None:
        """Edits may have left too few to set a scale by, or to fit without a proper prior."""
        scaled = self.train.outputs.T if self.likelihood.is_standardised else ()
        needed = [self.train.inputs, *scaled]
        if len(self.train) < 2 or not all(np.ptp(each, axis=0).any() for each in needed):
            raise TooFewRows("It needs at least 2 points that differ. Add points.")

    @property
    def likelihood(self) -> type[TargetKind]:
        return TARGET_KINDS[self.task]

    def summarised(self) -> "Dataset":
        """Itself, with the figures that visit every row worked out, so that nobody waits later."""
        for name in "digest", "outline_digest", "medians", "distinct_inputs", "_extremes":
            getattr(self, name)
        return self

    @cached_property
    def outline_digest(self) -> str:
        """The same for one table's rows, however they are edited."""
        return self.digest if self.unedited is None else replace(self, train=self.unedited).digest

    def holding_out(self, chosen: Flags) -> "Dataset":
        """Make these training rows the test rows. The scales then follow from the others alone."""
        return replace(self, train=self.train[~chosen], test=self.train[chosen])

    def has_same_outcomes(self, other: "Dataset") -> bool:
        """Whether predictions for the two can be compared row by row. The inputs may differ."""
        pairs = (self.train, other.train), (self.test, other.test)
        return self.task == other.task and all(
            np.array_equal(ours.outputs, theirs.outputs)
            and (
                np.array_equal(ours.numbers, theirs.numbers)
                or np.array_equal(ours.inputs, theirs.inputs)
            )
            for ours, theirs in pairs
        )

    @cached_property
    def digest(self) -> str:
        """The same for data that give the same runs, under the same names."""
        names = self.task, self.target, self.input_names, self.output_names, self.group_names
        scaling = self.settings.standardize, self.settings.target_scale, self.is_blank
        digest = hashlib.sha256(repr((names, scaling, len(self.test))).encode())
        for column in (*vars(self.train).values(), *vars(self.test).values()):
            digest.update(column.tobytes())
        return digest.hexdigest()

    @cached_property
    def output_scale(self) -> Scale:
        return self._scale_of_targets(self.train.outputs, ignores_wild_values=False)

    def _scale_of_targets(self, targets: Floats, ignores_wild_values: bool) -> Scale:
        if not (self.likelihood.is_standardised and self.settings.standardize):
            return Scale.identity(len(self.output_names))
        if self.is_blank:
            return _CANVAS_SCALE
        if self.settings.target_scale == "robust":
            return Scale.robust(targets)
        return Scale.without_wild_values(targets) if ignores_wild_values else Scale.of(targets)

    def target_scale(self, model: ModelSettings) -> Scale:
        """From the targets' units to those in which this model fits them."""
        ignores_wild_values = PRIOR_CARDS[model.prior].ignores_wild_values
        if model.transform == "none":
            return self._scale_of_targets(self.train.outputs, ignores_wild_values)
        of_logs = self._scale_of_targets(np.log(self.train.outputs), ignores_wild_values)
        return LogScale(of_logs.centre, of_logs.spread)

    def input_scale_for(self, model: ModelSettings) -> Scale:
        """From the inputs' units to those in which this model's prior applies."""
        is_from_rows = self.settings.standardize and not self.is_blank
        if is_from_rows and PRIOR_CARDS[model.prior].ignores_wild_values:
            return Scale.without_wild_values(self.train.inputs)
        return self.input_scale

    @cached_property
    def input_scale(self) -> Scale:
        """From the data's units to those in which the priors and the bound apply."""
        if self.settings.standardize:
            return _CANVAS_SCALE if self.is_blank else Scale.of(self.train.inputs)
        return Scale.identity(len(self.input_names))

    @cached_property
    def distinct_inputs(self) -> Floats:
        """Those of the training rows, in sorted order."""
        return distinct_rows(self.train.inputs)[0]

    @cached_property
    def probes(self) -> Floats:
        """The training inputs at which convergence is judged.

        The first is the most central, and each next one is the farthest from all before it.
        """
        distinct = self.distinct_inputs
        points = Scale.of(self.train.inputs).apply(distinct)
        chosen = [int(np.linalg.norm(points, axis=1).argmin())]
        distance = np.full(len(points), np.inf)
        while len(chosen) < min(_PROBES, len(points)):
            distance = np.minimum(distance, np.linalg.norm(points - points[chosen[-1]], axis=1))
            chosen.append(int(distance.argmax()))
        return distinct[chosen]

    @property
    def distinct_outputs(self) -> range:
        return self.likelihood.distinct_outputs(len(self.output_names))

    def output_label(self, output: int) -> str:
        return self.likelihood.label(self, output)

    @cached_property
    def _extremes(self) -> Floats:
        inputs = self.outline.inputs
        return np.array([inputs.min(axis=0), inputs.max(axis=0)])

    def input_range(self, name: str, margin: float = 0) -> tuple[float, float]:
        """With this share of it added on each side, unless the input is an indicator."""
        low, high = self._extremes[:, self.input_names.index(name)].tolist()
        reach = margin * (high - low) if name in self.coding.sources else 0
        return low - reach, high + reach if high > low else high + 1

    @cached_property
    def medians(self) -> Floats:
        medians = np.median(self.outline.inputs, axis=0)
        is_indicator = ~np.isin(self.input_names, self.coding.sources)
        return np.where(is_indicator, np.floor(medians), medians)  # a half would be no level at all

    def output_range(self, output: int) -> tuple[float, float]:
        return self.likelihood.output_range(self.outline.outputs[:, output])

    def value_label(self, name: str, value: float) -> str:
        """An input's name and value. Dates that span weeks need no time of day."""
        if name in self.coding.dates:
            days = np.ptp(self.input_range(name))
            value = math.floor(value) if days > _DAYS_WITHOUT_CLOCK else value
        return f"{name} = {self.coding.spell(name, value)}"

    def place_label(self, point: Floats) -> str:
        pairs = [self.value_label(*pair) for pair in zip(self.input_names, point, strict=True)]
        return ", ".join(pairs[:2]) + (", …" if len(pairs) > 2 else "")

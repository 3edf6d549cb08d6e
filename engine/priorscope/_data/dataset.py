"""Data ready for fitting, in their own units."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from priorscope._arrays import Flags, Floats, Ints, distinct_rows
from priorscope._data.amounts import is_whole
from priorscope._data.input_coding import InputCoding
from priorscope._data.level_order import Orders
from priorscope._data.rows import Rows
from priorscope._data.scales import LogScale, Scale, median, stray_values
from priorscope._data.source import Truth
from priorscope._data.target_kind import TARGET_KINDS, TargetKind
from priorscope._errors import PriorscopeError, TooFewRows, quoted, unknown
from priorscope._settings import PRIOR_CARDS, DataSettings, ModelSettings
from priorscope._tables import Conventions

_PROBES = 12
_MOST_REPEATED = 20_000  # cases into which weighted rows are spread out, unless they are more rows
_CASES_FOR_A_ROW = 10  # on average, where weights are not whole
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
    weight_column: str | None = None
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
        """A number by preference, since a label gives points and no curve."""
        return (self.numeric_inputs or self.coding.sources)[0]

    @cached_property
    def numeric_inputs(self) -> tuple[str, ...]:
        return tuple(name for name, levels in self.coding.columns if not levels)

    @cached_property
    def categories(self) -> dict[str, dict[str, float]]:
        """The inputs that sort the rows into groups: labels, and numbers with only two values.

        Each has the names of its levels, with their places on its axis.
        """
        inputs = self.outline.inputs
        has_two_values = ((inputs == self._extremes[0]) | (inputs == self._extremes[1])).all(axis=0)
        found = {}
        for name, levels in self.coding.columns:
            place = self.coding.places(name)[0]
            if levels:
                found[name] = {level: float(at) for at, level in enumerate(levels)}
            elif has_two_values[place] and not self.is_blank:
                ends = self._extremes[:, place].tolist()
                found[name] = {self.coding.spell(name, end, 10): end for end in ends}
        return found

    def levels_of(self, name: str) -> dict[str, float]:
        """One of `categories`. Raises PriorscopeError for any other name."""
        if name in self.categories:
            return self.categories[name]
        if name not in self.coding.sources:
            raise unknown("input", name, self.coding.sources)
        raise PriorscopeError(
            f"{quoted(name)} is a number with more than two values, so it makes no groups. Choose "
            "a label, or mark the column as categories."
        )

    @property
    def outline(self) -> Rows:
        """The rows that set the axes, which must hold still while points are edited."""
        return self.train if self.unedited is None else self.unedited

    @cached_property
    def is_tallied(self) -> bool:
        """Whether the weights count separate cases, so that a row's cases may be held out apart.

        Otherwise a row, or a cluster of them, stays whole whatever its weight.
        """
        weights = self.train.weights
        return weights is not None and not self.settings.fold_by and is_whole(weights)

    def repeats(self, rows: Rows) -> Floats:
        """How many separate cases each of these rows holds."""
        return rows.cases if self.is_tallied else np.ones(len(rows))

    def left_out_weights(self, rows: Rows) -> Floats:
        """What leaving one case out takes from the weight of each of these rows."""
        return rows.cases / self.repeats(rows)

    def separate_cases(self, rows: Rows) -> Ints:
        """The row of each separate case among these, or of an even sample of very many."""
        if not self.is_tallied:
            return np.arange(len(rows))
        return rows.in_proportion(min(int(rows.cases.sum()), max(len(rows), _MOST_REPEATED)))

    def _repeated(self, rows: Rows) -> Rows:
        """Rows that recur as often as their weights say, for plain averages and quantiles."""
        if rows.weights is None or not len(rows):
            return rows
        count = rows.weights.sum() if is_whole(rows.weights) else _CASES_FOR_A_ROW * len(rows)
        places = rows.in_proportion(min(int(count), max(len(rows), _MOST_REPEATED)))
        return replace(rows[places], weights=None)

    @cached_property
    def typical_rows(self) -> Rows:
        """The training rows, repeated in proportion to any weights."""
        return self._repeated(self.train)

    @cached_property
    def typical_exposure(self) -> float:
        """Which is also that of an added point."""
        rows = self.outline
        return (
            1.0
            if rows.exposures is None
            else float(np.average(rows.exposures, weights=rows.weights))
        )

    @cached_property
    def usual_inputs(self) -> Floats:
        """The inputs of the training rows that have no stray value. Effects average over these."""
        inputs = self.typical_rows.inputs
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
        if len(self.train) < 2 or not all(np.ptp(values, axis=0).any() for values in needed):
            raise TooFewRows("It needs at least 2 points that differ. Add points.")

    @property
    def likelihood(self) -> type[TargetKind]:
        return TARGET_KINDS[self.task]

    def summarised(self) -> "Dataset":
        """Itself, with the figures that visit every row worked out, so that nobody waits later."""
        for name in "digest", "outline_digest", "medians", "distinct_inputs", "categories":
            getattr(self, name)
        return self

    @cached_property
    def outline_digest(self) -> str:
        """The same for one table's rows, however they are edited."""
        return self.digest if self.unedited is None else replace(self, train=self.unedited).digest

    def holding_out(self, cases: Floats | Flags) -> "Dataset":
        """Make so many of each training row's cases the test rows.

        The scales, and the medians that fill gaps, then follow from the other cases alone.
        """
        held = np.asarray(cases, dtype=float)
        train = self.train.part(self.train.cases - held)
        return replace(self, train=train, test=self.train.part(held)).refilled()

    def refilled(self) -> "Dataset":
        """The same data, with their gaps filled from the training rows that they now have."""
        coding = self.coding
        if not coding.marked:
            return self
        fills = dict(coding.fills)
        train, test = (replace(rows, inputs=rows.inputs.copy()) for rows in (self.train, self.test))
        for name in coding.marked:
            (place,) = coding.places(name)
            known = train[~coding.is_gap(name, train.inputs)]
            if len(known):
                fills[name] = median(known.inputs[:, place], known.weights)
            for rows in train, test:
                rows.inputs[coding.is_gap(name, rows.inputs), place] = fills[name]
        return replace(self, coding=replace(coding, fills=fills), train=train, test=test)

    def has_same_outcomes(self, other: "Dataset") -> bool:
        """Whether predictions for the two can be compared row by row. The inputs may differ."""
        pairs = (self.train, other.train), (self.test, other.test)
        return self.task == other.task and all(
            np.array_equal(ours.outputs, theirs.outputs)
            and np.array_equal(ours.cases, theirs.cases)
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
        amounts = self.weight_column, self.settings.exposure, self.is_tallied, self.coding.fills
        digest = hashlib.sha256(repr((names, scaling, amounts, len(self.test))).encode())
        for column in (*self.train.columns.values(), *self.test.columns.values()):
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
            return Scale.robust(targets, self.train.weights)
        scale_of = Scale.without_wild_values if ignores_wild_values else Scale.of
        return scale_of(targets, self.train.weights)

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
        scale = self.input_scale
        if is_from_rows and PRIOR_CARDS[model.prior].ignores_wild_values:
            scale = Scale.without_wild_values(self.train.inputs, self.train.weights)
        stretches = dict(model.gains.stretches) if model.gains else {}
        divisors = np.array([stretches.get(name, 1.0) for name in self.input_names])
        return Scale(scale.centre, scale.spread / divisors)

    @cached_property
    def input_scale(self) -> Scale:
        """From the data's units to those in which the priors and the bound apply."""
        if self.settings.standardize:
            return (
                _CANVAS_SCALE if self.is_blank else Scale.of(self.train.inputs, self.train.weights)
            )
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

    @property
    def per_unit(self) -> str:
        """Words that follow a target's name where its curve is a rate."""
        return f" per unit of {self.settings.exposure}" if self.settings.exposure else ""

    def outcome_label(self, output: int) -> str:
        """The name of what each row has."""
        return self.likelihood.label(self, output)

    def output_label(self, output: int) -> str:
        """The name of what the curve estimates."""
        return self.outcome_label(output) + self.per_unit

    @cached_property
    def _extremes(self) -> Floats:
        inputs = self.outline.inputs
        return np.array([inputs.min(axis=0), inputs.max(axis=0)])

    def input_range(self, name: str, margin: float = 0) -> tuple[float, float]:
        """With this share of it added on each side, if the input is a number."""
        if levels := self.coding.levels(name):
            return 0.0, len(levels) - 1.0
        low, high = self._extremes[:, self.input_names.index(name)].tolist()
        reach = margin * (high - low) if name in self.coding.sources else 0
        return low - reach, high + reach if high > low else high + 1

    @cached_property
    def medians(self) -> Floats:
        medians = np.median(self._repeated(self.outline).inputs, axis=0)
        is_indicator = ~np.isin(self.input_names, self.coding.sources)
        return np.where(is_indicator, np.floor(medians), medians)  # a half would be no level at all

    def output_range(self, output: int) -> tuple[float, float]:
        return self.likelihood.output_range(self.outline.per_unit[:, output])

    def value_label(self, name: str, value: float) -> str:
        """An input's name and value. Dates that span weeks need no time of day."""
        if name in self.coding.dates:
            days = np.ptp(self.input_range(name))
            value = math.floor(value) if days > _DAYS_WITHOUT_CLOCK else value
        return f"{name} = {self.coding.spell(name, value)}"

    def place_label(self, point: Floats) -> str:
        sources = self.coding.sources
        values = {name: self.coding.values_along(name, point[None])[0] for name in sources[:2]}
        pairs = [self.value_label(name, value) for name, value in values.items()]
        return ", ".join(pairs) + (", …" if len(sources) > 2 else "")

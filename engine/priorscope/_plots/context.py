"""The plots' settings, resolved against the current data."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from priorscope._analysis import (
    Axis,
    Parameter,
    Prediction,
    anchor,
    followed_in,
    held_note,
    place_of,
    require_axis,
)
from priorscope._arrays import Floats
from priorscope._beliefs import Belief
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, unknown
from priorscope._hierarchy import title_of
from priorscope._plots.fit import Fit
from priorscope._settings import PlotSettings

Made = TypeVar("Made")


@dataclass(frozen=True, eq=False)
class PlotContext:
    data: Dataset
    view: PlotSettings
    stated: Mapping[str, bool] | None = None  # on the page: its beliefs, and whether each is on

    _made: dict[tuple[object, str], tuple[object, Any]] = field(default_factory=dict, compare=False)

    def once(
        self, make: Callable[[Fit, "PlotContext"], Made], fit: Fit, is_rough: bool = False
    ) -> Made:
        """What `make` gives for this fit, worked out again only once its draws have changed.

        While a run goes on, what `is_rough` waits until they have doubled.
        """
        stamp = fit.rough_stamp if is_rough else fit.stamp
        return self.kept(make, fit, stamp, lambda: make(fit, self))

    def kept(self, name: object, fit: Fit, stamp: object, make: Callable[[], Made]) -> Made:
        """What `make` gave last under this name for this fit, unless the stamp has changed."""
        last, made = self._made.get((name, fit.key), (self, None))
        if last != stamp:
            stop_if_cancelled()
            self._made[name, fit.key] = stamp, (made := make())
        return cast(Made, made)

    def forget_all_but(self, keys: Collection[str]) -> None:
        """A stamp holds its run's model, which must not outlive the run."""
        for each in [each for each in list(self._made) if each[1] and each[1] not in keys]:
            self._made.pop(each, None)
        if self.view.before:
            self._without_before.forget_all_but(keys)

    @property
    def after_the_data(self) -> "PlotContext":
        return self._without_before if self.view.before else self

    @cached_property
    def _without_before(self) -> "PlotContext":
        return PlotContext(self.data, self.view.with_values({"before": False}), self.stated)

    @property
    def level(self) -> float:
        return self.view.level / 100

    @property
    def margin(self) -> float:
        return self.view.beyond / 100

    @property
    def x_range(self) -> tuple[float, float]:
        return self.data.input_range(self.x_input, self.margin)

    @cached_property
    def axis(self) -> Axis:
        return Axis.along(self.data, self.x_input, self.held, self.margin)

    def held_note(self, *varied: str | None) -> str:
        """Where the inputs are held that are neither across the plots nor `varied` otherwise."""
        return held_note(self.data, [self.x_input, *filter(None, varied)], self.axis.rows[0])

    @property
    def by(self) -> str | None:
        """The input whose levels get curves of their own."""
        return self.view.by if self.view.by in self.data.categories else None

    def at_level(self, name: str, place: float) -> "PlotContext":
        """The same plots with one input held at this place on its axis."""
        point = self.data.coding.placed_at(name, place, self.held_row)
        held = dict(zip(self.data.input_names, point[0].tolist(), strict=True))
        return PlotContext(self.data, self.view.with_values({"held": held, "by": None}))

    @property
    def layout(self) -> str:
        can_map = self.x_input != self.y_input and not self.data.coding.levels(self.x_input)
        return "columns" if self.view.layout == "map" and not can_map else self.view.layout

    @property
    def x_input(self) -> str:
        name = self.view.x_input
        is_known = name in self.data.input_names or name in self.data.coding.sources
        return name if name and is_known else self.data.first_input

    @property
    def y_input(self) -> str:
        names = (*self.data.numeric_inputs, *self.data.input_names)
        others = [name for name in names if name != self.x_input] or [self.x_input]
        return self.view.y_input if self.view.y_input in others else others[0]

    @property
    def output_labels(self) -> list[str]:
        return [self.data.output_label(output) for output in range(len(self.data.output_names))]

    @property
    def output(self) -> int:
        labels = self.output_labels
        return labels.index(self.view.output) if self.view.output in labels else len(labels) - 1

    @cached_property
    def held(self) -> dict[str, float]:
        """A value for every input, although those on an axis ignore theirs."""
        point = anchor(self.data, dict(self._sound_held))
        return dict(zip(self.data.input_names, point.tolist(), strict=True))

    @property
    def held_row(self) -> Floats:
        """The same as a table of inputs with one row."""
        return np.array([[*self.held.values()]])

    @property
    def _sound_held(self) -> tuple[tuple[str, float | str], ...]:
        return tuple(pair for pair in self.view.held if not _problem(place_of, self.data, *pair))

    def held_at(self, name: str) -> float:
        """One input's place on its own axis."""
        return float(self.data.coding.values_along(name, self.held_row)[0])

    @property
    def trace_at(self) -> float:
        low, high = self.x_range
        given = self.view.trace_at
        return self.held_at(self.x_input) if given is None else min(max(given, low), high)

    @property
    def trace_place(self) -> str:
        return self.data.value_label(self.x_input, self.trace_at)

    @property
    def pair_at(self) -> float:
        """By default a quarter of the axis away from `trace_at`, towards its farther end."""
        low, high = self.x_range
        if self.view.pair_at is not None:
            return min(max(self.view.pair_at, low), high)
        step = (high - low) / 4
        return self.trace_at + (step if self.trace_at - low < high - self.trace_at else -step)

    @property
    def pair_places(self) -> tuple[str, str]:
        return self.trace_place, self.data.value_label(self.x_input, self.pair_at)

    @property
    def trace_point(self) -> tuple[float, ...]:
        point = self.data.coding.placed_at(self.x_input, self.trace_at, self.held_row)
        return tuple(point[0].tolist())

    @property
    def traced_name(self) -> str:
        return self.view.traced or self.output_labels[self.output]

    @property
    def traced(self) -> Prediction | Parameter:
        if self.traced_name not in self.output_labels:
            return Parameter(self.traced_name)
        return Prediction(self.output_labels.index(self.traced_name), self.trace_point)

    @property
    def traced_caption(self) -> str:
        if isinstance(self.traced, Parameter):
            return title_of(self.traced_name)
        return f"{self.traced_name} at {self.trace_place}"

    def unknown_names(self, traceable: Sequence[str]) -> dict[str, str]:
        """What is wrong with each view setting that names something which does not exist."""
        data = self.data
        view = self.view
        weights = [name for name in traceable if name.startswith(("γ: ", "ω: ", "β: "))]
        listed = [
            ("y_input", "input", view.y_input, data.input_names),
            ("output", "prediction", view.output, self.output_labels),
            ("traced", "prediction or parameter", view.traced, traceable),
            ("x_weight", "weight", view.x_weight, weights),
            ("y_weight", "weight", view.y_weight, weights),
        ]
        wrong = {
            field: str(unknown(kind, name, known))
            for field, kind, name, known in listed
            if name is not None and name not in known
        }
        return self._problems_with_the_data | wrong

    @cached_property
    def _problems_with_the_data(self) -> dict[str, str]:
        data = self.data
        view = self.view
        problems = {
            "x_input": view.x_input and _problem(require_axis, data, view.x_input),
            "held": _problem(anchor, data, dict(view.held)),
            "by": view.by and _problem(data.levels_of, view.by),
        }
        if view.follow and len(data.train):
            problems["follow"] = _problem(followed_in, data, view.follow)
        return {field: problem for field, problem in problems.items() if problem}

    def facing(self, belief: Belief) -> dict[str, str]:
        """The view settings that must change for a belief's own curve to be in sight."""
        changes = {}
        numbers = [name for name in belief.inputs if name in self.data.numeric_inputs]
        if numbers and self.x_input not in numbers:
            changes["x_input"] = numbers[0]
        if belief.output != self.output and len(self.data.distinct_outputs) > 1:
            changes["output"] = self.output_labels[belief.output]
        return changes

    def without(self, fields: Iterable[str]) -> dict[str, object]:
        """The view settings that leave these unset, apart from the held inputs that do exist."""
        return {field: self._sound_held if field == "held" else None for field in fields}


def _problem(check: Callable[..., object], *arguments: object) -> str:
    """Why the check refuses the arguments, if it does."""
    try:
        check(*arguments)
    except PriorscopeError as error:
        return str(error)
    return ""

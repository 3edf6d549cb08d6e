"""The plots' settings, resolved against the current data."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

from priorscope._analysis import Axis, Parameter, Prediction, anchor, followed_in
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, unknown
from priorscope._plots.fit import Fit
from priorscope._settings import PlotSettings

Made = TypeVar("Made")


@dataclass(frozen=True, eq=False)
class PlotContext:
    data: Dataset
    view: PlotSettings

    _made: dict[tuple[object, str], tuple[object, Any]] = field(default_factory=dict, compare=False)

    def once(
        self, make: Callable[[Fit, "PlotContext"], Made], fit: Fit, is_rough: bool = False
    ) -> Made:
        """What `make` gives for this fit, worked out again only once its draws have changed.

        While a run goes on, what `is_rough` waits until they have doubled.
        """
        now = fit.rough_stamp if is_rough else fit.stamp
        stamp, made = self._made.get((make, fit.key), (self, None))
        if stamp != now:
            stop_if_cancelled()
            self._made[make, fit.key] = now, (made := make(fit, self))
        return cast(Made, made)

    def forget_all_but(self, keys: Collection[str]) -> None:
        """A stamp holds its run's model, which must not outlive the run."""
        for each in [each for each in list(self._made) if each[1] and each[1] not in keys]:
            self._made.pop(each, None)

    @property
    def after_the_data(self) -> "PlotContext":
        if not self.view.before:
            return self
        return PlotContext(self.data, self.view.with_values({"before": False}))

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

    @property
    def layout(self) -> str:
        can_map = len(self.data.input_names) > 1
        return "columns" if self.view.layout == "map" and not can_map else self.view.layout

    @property
    def x_input(self) -> str:
        names = self.data.input_names
        return self.view.x_input if self.view.x_input in names else self.data.first_input

    @property
    def y_input(self) -> str:
        others = [name for name in self.data.input_names if name != self.x_input] or [self.x_input]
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
        point = anchor(self.data, dict(self.view.held))
        return dict(zip(self.data.input_names, point.tolist(), strict=True))

    @property
    def trace_at(self) -> float:
        low, high = self.x_range
        given = self.view.trace_at
        return self.held[self.x_input] if given is None else min(max(given, low), high)

    @property
    def trace_place(self) -> str:
        return self.data.value_label(self.x_input, self.trace_at)

    @property
    def trace_point(self) -> tuple[float, ...]:
        return tuple((self.held | {self.x_input: self.trace_at}).values())

    @property
    def traced_name(self) -> str:
        return self.view.traced or self.output_labels[-1]

    @property
    def traced(self) -> Prediction | Parameter:
        if self.traced_name not in self.output_labels:
            return Parameter(self.traced_name)
        return Prediction(self.output_labels.index(self.traced_name), self.trace_point)

    @property
    def traced_caption(self) -> str:
        if isinstance(self.traced, Parameter):
            return self.traced_name
        return f"{self.traced_name} at {self.trace_place}"

    def unknown_names(self, traceable: Sequence[str]) -> dict[str, str]:
        """What is wrong with each view setting that names something which does not exist."""
        inputs, view = self.data.input_names, self.view
        checks = [
            ("x_input", "input", view.x_input, inputs),
            ("y_input", "input", view.y_input, inputs),
            *(("held", "input", name, inputs) for name, _ in view.held),
            ("output", "prediction", view.output, self.output_labels),
            ("traced", "prediction or parameter", view.traced, traceable),
        ]
        wrong = {
            field: str(unknown(kind, name, known))
            for field, kind, name, known in checks
            if name is not None and name not in known
        }
        return wrong | ({"follow": self._follow_problem} if self._follow_problem else {})

    @cached_property
    def _follow_problem(self) -> str:
        try:
            if self.view.follow and len(self.data.train):
                followed_in(self.data, self.view.follow)
        except PriorscopeError as error:
            return str(error)
        return ""

    def without(self, fields: Iterable[str]) -> dict[str, object]:
        """The view settings that leave these unset, apart from the held inputs that do exist."""
        held = tuple(pair for pair in self.view.held if pair[0] in self.data.input_names)
        return {field: held if field == "held" else None for field in fields}

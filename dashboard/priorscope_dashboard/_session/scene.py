"""The view settings resolved against the current data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from priorscope._analysis.chains import Parameter, Prediction
from priorscope._analysis.slices import anchor, input_range
from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset
from priorscope._errors import unknown
from priorscope._plots.differences import Axis
from priorscope_dashboard._session.view_settings import ViewSettings

# Shared by the live views and their exports, which must show the same numbers.
SINGLE_DRAWS, MAP_CELLS, SPREAD_BINS = 20, 48, 30
RANK_BINS, LAGS, CHAIN_MEAN_DRAWS = 20, 41, 1600


@dataclass(frozen=True)
class PlotContext:
    data: Dataset
    view: ViewSettings

    @cached_property
    def axes(self) -> object:
        """Plots must be built afresh when this changes. Editing a point leaves it alone."""
        outputs = [self.data.output_range(each) for each in range(len(self.data.output_names))]
        return self.x_input, input_range(self.data, self.x_input), self.output_labels, outputs

    @cached_property
    def axis(self) -> Axis:
        return Axis.along(self.data, self.x_input, self.held)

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
    def off_axis(self) -> list[str]:
        mapped = self.layout == "map" and self.view.tab == "fit"
        axes = (self.x_input, self.y_input) if mapped else (self.x_input,)
        return [name for name in self.data.input_names if name not in axes]

    @property
    def trace_at(self) -> float:
        low, high = input_range(self.data, self.x_input)
        given = self.view.trace_at
        return self.held[self.x_input] if given is None else min(max(given, low), high)

    @property
    def trace_place(self) -> str:
        return self.data.value_label(self.x_input, self.trace_at)

    @property
    def trace_point(self) -> tuple[float, ...]:
        return tuple((self.held | {self.x_input: self.trace_at}).values())

    @property
    def line(self) -> tuple[Floats, Floats]:
        """Values along the horizontal axis, and the rows of inputs that they stand for."""
        return self.axis.x, self.axis.rows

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

    def unknown_names(self, traceable: Sequence[str], runs: Sequence[str]) -> dict[str, str]:
        """What is wrong with each view setting that names something which does not exist."""
        inputs, view = self.data.input_names, self.view
        checks = [
            ("x_input", "input", view.x_input, inputs),
            ("y_input", "input", view.y_input, inputs),
            *(("held", "input", name, inputs) for name, _ in view.held),
            ("output", "prediction", view.output, self.output_labels),
            ("traced", "prediction or parameter", view.traced, traceable),
            ("against", "run", view.against, runs),
        ]
        return {
            field: str(unknown(kind, name, known))
            for field, kind, name, known in checks
            if name is not None and name not in known
        }

    def without(self, fields: Iterable[str]) -> dict[str, object]:
        """The view settings that leave these unset, apart from the held inputs that do exist."""
        held = tuple(pair for pair in self.view.held if pair[0] in self.data.input_names)
        return {field: held if field == "held" else None for field in fields}

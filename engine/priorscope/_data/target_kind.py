"""How a kind of target is read, labelled, drawn and scored. Each likelihood inherits this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from priorscope._arrays import Floats, Ints
from priorscope._data.input_coding import numeric_columns
from priorscope._data.rows import Rows
from priorscope._errors import listing
from priorscope._registry import Registry, listed_in
from priorscope._settings import RESIDUALS, ModelSettings

if TYPE_CHECKING:
    from priorscope._data.dataset import Dataset

_RANGES = 5
_MOST_SHOWN = 1200


@dataclass(frozen=True, eq=False)
class Score:
    """How well the posterior mean predicts some rows."""

    name: str
    value: float
    brief: str
    sentence: str
    confusion: Ints | None = None  # (observed class, predicted class)


class TargetKind:
    """All that depends on the task, but on no model. The defaults suit numbers."""

    title: ClassVar[str]
    latent_label: ClassVar[str | None] = None  # of a network's output, unless that is the mean
    data_label: ClassVar[str] = "Data"
    utilities: ClassVar[tuple[str, ...]] = ("log-density", "squared-error", "absolute-error")
    edit_hints: ClassVar[Mapping[str, str]] = {
        "add": "Click on a plot to add a point there.",
        "remove": "Click on a point to leave it out.",
    }
    limits: ClassVar[tuple[float, float] | None] = None  # that every prediction lies within
    is_categorical: ClassVar[bool] = False
    takes_exposure: ClassVar[bool] = False
    is_standardised: ClassVar[bool] = False
    has_residuals: ClassVar[bool] = False  # noise, with a σ, that is added to the curve
    residuals: ClassVar[Mapping[str, str]] = {"normal": ""}  # the titles of its residual models
    transforms: ClassVar[tuple[str, ...]] = ("none",)
    unused_slots: ClassVar[tuple[str, ...]] = ("noise",)  # of widths
    number_meaning: ClassVar[str] = ""  # of what `as_numbers` gives, if that is not the outcome

    @classmethod
    def refusal(cls, data: "Dataset", settings: ModelSettings) -> str | None:
        """Why this residual model or transform makes no sense here."""
        if settings.residual not in cls.residuals:
            if RESIDUALS[settings.residual].is_for_counts:
                return "The negative binomial is for counts. Set the task to counts."
            others = listing(name for name in cls.residuals if name != "normal")
            remedy = f"its default, or choose {others}" if others else "its default"
            return f"{cls.title} have no residuals. Leave the residual model at {remedy}."
        if settings.transform not in cls.transforms:
            return f"{cls.title} cannot be transformed. Leave the transform at its default."
        return None

    @classmethod
    def residual_meaning(cls, name: str) -> str:
        return RESIDUALS[name].meaning

    @classmethod
    def read(cls, table: pd.DataFrame, target: tuple[str, ...]) -> tuple[tuple[str, ...], Floats]:
        """The outputs' names, and their values as (rows, outputs)."""
        return target, numeric_columns(table, target, "For regression, the target")

    @classmethod
    def as_ordered(
        cls, names: tuple[str, ...], outputs: Floats, order: Sequence[str]
    ) -> tuple[tuple[str, ...], Floats]:
        """What `read` gave, in any order that the file declares for the target's labels."""
        return names, outputs

    @classmethod
    def as_numbers(cls, outputs: Floats) -> NDArray[Any]:
        """From (rows, outputs, ...) to one number for each target, as (rows, targets, ...)."""
        return outputs

    @classmethod
    def as_columns(cls, data: "Dataset", outputs: Floats) -> NDArray[Any]:
        """The reverse of `read`, as (rows, targets)."""
        return outputs

    @classmethod
    def clicked(cls, output: int, height: float) -> float:
        """The outcome of a point that is added at this height on an output's plot."""
        return height

    @classmethod
    def added(cls, data: "Dataset", outcomes: Floats) -> Floats:
        """The outputs of points that were added with these outcomes."""
        return cls.read(pd.DataFrame(outcomes, columns=list(data.target)), data.target)[1]

    @classmethod
    def strata(cls, outputs: Floats) -> Ints:
        """What folds and test rows spread evenly over: here, fifths of the first target."""
        edges = np.quantile(outputs[:, 0], np.arange(1, _RANGES) / _RANGES)
        return np.searchsorted(edges, outputs[:, 0])

    @classmethod
    def label(cls, data: "Dataset", output: int) -> str:
        return data.output_names[output]

    @classmethod
    def curve_meaning(cls, data: "Dataset", settings: ModelSettings) -> str:
        """What the fitted curve estimates, in a sentence or two."""
        target = " and ".join(data.target)
        return f"The curve estimates the mean {target}{data.per_unit} at these inputs."

    @classmethod
    def distances(cls, column: Floats, height: float, ends: tuple[float, float]) -> Floats:
        """How far each case is from a click at this height on its plot, in heights of the plot."""
        return np.asarray((column - height) / (ends[1] - ends[0]))

    @classmethod
    def distinct_outputs(cls, count: int) -> range:
        """Those that the others do not determine."""
        return range(count)

    @classmethod
    def output_range(cls, column: Floats) -> tuple[float, float]:
        return float(column.min()), float(column.max())

    @classmethod
    def heights(cls, column: Floats) -> Floats:
        """Where each case stands on its output's plot. NaN leaves it off."""
        return column

    @classmethod
    def summarised(cls, x: Floats, rows: Rows) -> tuple[Floats, Floats, Floats]:
        """The dots that stand for the data: their x, their heights, and the cases in each."""
        shown = slice(None, None, len(x) // _MOST_SHOWN + 1)
        return x[shown], rows.per_unit[shown], rows.cases[shown]

    @classmethod
    def score(cls, rows: Rows, predict: Callable[[Floats], Floats]) -> Score:
        """Here the squared error, summed over the targets."""
        errors = rows.outputs - rows.exposed(predict(rows.inputs))
        value = float(np.average(errors**2, axis=0, weights=rows.weights).sum())
        return Score("Squared error", value, f"{value:,.4g}", f"squared error {value:,.4g}")


TARGET_KINDS: Registry[type[TargetKind]] = listed_in("_likelihoods", "likelihoods")

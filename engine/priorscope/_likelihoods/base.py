"""What every likelihood provides. The defaults suit outcomes that are numbers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

from priorscope._arrays import Floats, Ints
from priorscope._data import Dataset, Rows, numeric_columns
from priorscope._errors import PriorscopeError, listing
from priorscope._hierarchy import Variable
from priorscope._network import Layout, Network, Region, outputs_under
from priorscope._settings import RESIDUALS, ModelSettings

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


class Likelihood(ABC):
    """The class reads, labels and scores a target. An instance serves one model's training rows.

    `state` is the likelihood's own part of some draws, as (draws, size).
    """

    title: ClassVar[str]
    latent_label: ClassVar[str | None] = None  # of a network's output, unless that is the mean
    data_label: ClassVar[str] = "Data"
    utilities: ClassVar[tuple[str, ...]] = ("log-density", "squared-error", "absolute-error")
    edit_hints: ClassVar[Mapping[str, str]] = {
        "add": "Click on a plot to add a point there.",
        "remove": "Click on a point to leave it out.",
    }
    is_categorical: ClassVar[bool] = False
    is_standardised: ClassVar[bool] = False
    has_residuals: ClassVar[bool] = False  # noise, with a σ, that is added to the curve
    residuals: ClassVar[Mapping[str, str]] = {"normal": ""}  # the titles of its residual models
    shares_curvature: ClassVar[bool] = False  # a row's outputs are independent and equally precise

    has_log_link: ClassVar[bool] = False  # a prediction is the exponential of an output
    size = 0  # its own parameters in each draw

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.data, self.scale = data, data.target_scale(settings)
        # Sorted, so that not even rounding depends on the order in which the rows came.
        rows = data.train[np.lexsort((*data.train.outputs.T, *data.train.inputs.T))]
        self.inputs, self.observed, self.cases = rows.inputs, rows.outputs, np.ones(len(rows))

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings) -> str | None:
        """Why this residual model or transform makes no sense here."""
        if settings.residual not in cls.residuals:
            if RESIDUALS[settings.residual].is_for_counts:
                return "The negative binomial is for counts. Set the task to counts."
            others = listing(name for name in cls.residuals if name != "normal")
            remedy = f"its default, or choose {others}" if others else "its default"
            return f"{cls.title} have no residuals. Leave the residual model at {remedy}."
        if settings.transform != "none" and not cls.has_residuals:
            return f"{cls.title} cannot be transformed. Leave the transform at its default."
        return None

    @classmethod
    def read(cls, table: pd.DataFrame, target: tuple[str, ...]) -> tuple[tuple[str, ...], Floats]:
        """The outputs' names, and their values as (rows, outputs)."""
        return target, numeric_columns(table, target, "For regression, the target")

    @classmethod
    def as_columns(cls, data: Dataset, outputs: Floats) -> NDArray[Any]:
        """The reverse of `read`, as (rows, targets)."""
        return outputs

    @classmethod
    def clicked(cls, output: int, height: float) -> float:
        """The outcome of a point that is added at this height on an output's plot."""
        return height

    @classmethod
    def added(cls, data: Dataset, outcomes: Floats) -> Floats:
        """The outputs of points that were added with these outcomes."""
        return cls.read(pd.DataFrame(outcomes, columns=list(data.target)), data.target)[1]

    @classmethod
    def strata(cls, outputs: Floats) -> Ints:
        """What folds and test rows spread evenly over: here, fifths of the first target."""
        edges = np.quantile(outputs[:, 0], np.arange(1, _RANGES) / _RANGES)
        return np.searchsorted(edges, outputs[:, 0])

    @classmethod
    def label(cls, data: Dataset, output: int) -> str:
        return data.output_names[output]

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
    def summarised(cls, x: Floats, outputs: Floats) -> tuple[Floats, Floats, Floats]:
        """The dots that stand for the data: their x, their heights, and the cases in each."""
        shown = slice(None, None, len(x) // _MOST_SHOWN + 1)
        return x[shown], outputs[shown], np.ones(len(x[shown]))

    @classmethod
    def score(cls, rows: Rows, predict: Callable[[Floats], Floats]) -> Score:
        """Here the squared error, summed over the targets."""
        value = float(np.mean((rows.outputs - predict(rows.inputs)) ** 2, axis=0).sum())
        return Score("Squared error", value, f"{value:,.4g}", f"squared error {value:,.4g}")

    @abstractmethod
    def kernel(self, state: Floats, rng: Generator, precision_power: float) -> Any:
        """A NamedTuple that implements `interface`, with the workspace of one chain.

        Its parameters live in `state`. The prior has a factor of any precision to this power.
        """

    @abstractmethod
    def expected(self, outputs: Floats) -> Floats:
        """The outcomes that a network's outputs lead one to expect, as (rows, outputs, draws)."""

    def means(self, network: Network, weights: Floats, rows: int) -> Floats:
        """Those under each set of weights."""
        return self.expected(outputs_under(network, weights, rows))

    @abstractmethod
    def log_densities(self, state: Floats, rows: Rows, means: Floats) -> Floats:
        """Of the rows' outcomes, as (rows, draws)."""

    def simulate(
        self, state: Floats, inputs: Floats, means: Floats, rng: Generator
    ) -> Floats | None:
        """New outcomes about `means`, whose last axis goes through the draws one or more times.

        Rows may share their random numbers, which keeps a band smooth.
        """
        return None

    def replicate(self, state: Floats, rows: Rows, means: Floats, rng: Generator) -> Floats:
        """For each draw, a whole new set of outcomes for these very rows."""
        outcomes = self.simulate(state, rows.inputs, means, rng)
        if outcomes is None:
            raise PriorscopeError(f"{self.title} cannot be simulated.")
        return outcomes

    def average_outputs(self) -> Floats:
        """The constant outputs of a network that predicts the average outcome at every row."""
        return np.zeros(1)

    def top_log_density(self, state: Floats) -> Floats:
        """The log prior of its parameters, or of the top level of their hierarchy."""
        return np.zeros(len(state))

    def variables(self, first_column: int) -> list[Variable]:
        return []

    def network_outputs(self, is_identified: bool) -> int:
        """How many outputs a network needs, if its weights must be identified or not."""
        return len(self.data.output_names)

    def region(self, bound: float, layout: Layout) -> Region:
        """Here a plain box."""
        return Region(bound, layout.size, layout.size, layout.outputs)

    def contrast(self, output: int) -> Floats:
        """The mixture of a network's outputs that decides one prediction, in the data's units."""
        return np.asarray(np.eye(len(self.data.output_names))[output] * self.scale.spread)

    def at_maximum(self, fitted: Floats, log_likelihood: float) -> tuple[list[float], float]:
        """Its best parameters for a maximum-likelihood curve, and the log-likelihood with them."""
        return [], log_likelihood

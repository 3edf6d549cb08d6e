"""What every likelihood provides. The defaults suit outcomes that are numbers."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._data import Dataset, LogScale, Rows, Scale, TargetKind
from priorscope._errors import PriorscopeError
from priorscope._functions.network import Layout, Network, Region, outputs_under
from priorscope._hierarchy import Variable
from priorscope._likelihoods.link import Link, LinkKind
from priorscope._registry import Registry, listed_in
from priorscope._settings import ModelSettings


class Likelihood(TargetKind, ABC):
    """How one model's training rows arise from a function's outputs.

    `state` is the likelihood's own part of some draws, as (draws, size).
    """

    has_log_link: ClassVar[bool] = False  # a prediction is the exponential of an output
    size = 0  # its own parameters in each draw
    sigma_count = 0  # how many σ its outputs have between them, if they are a curve plus noise

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.data = data
        self.scale = data.target_scale(settings)
        self.rows = data.train[data.train.order()]
        self.inputs = self.rows.inputs
        self.observed = self.rows.outputs
        self.cases = self.rows.cases  # each row's term in the log-likelihood counts so many times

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
        """Of one case of each row's outcome, as (rows, draws)."""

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

    def log_precisions(self, state: Floats) -> Floats:
        """Of the noise in each draw, for a prior that has a power of that precision as a factor."""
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

    def link(self, output: int) -> Link:
        """The scale on which beliefs about one prediction are judged."""
        data = self.data
        centre = float(self.scale.centre[output])
        fitted = spread = float(self.scale.spread[output])
        is_logarithm = isinstance(self.scale, LogScale)
        targets = (data.outline if data.is_blank else data.train).per_unit[:, [output]]
        if self.is_standardised and not data.settings.standardize:
            spread = _spread_of(np.log(targets) if is_logarithm else targets)
        link = Link(LinkKind.IDENTITY, output, output, fitted / spread, centre, spread, spread)
        if is_logarithm or self.has_log_link:
            link = replace(link, kind=LinkKind.LOG, unit=_spread_of(targets))
        outputs = np.tile([-1.0, 1.0], (1, len(data.output_names), 1)) / link.gain
        if not np.allclose(link.levels(self.expected(outputs)), [-1, 1], atol=0.01):
            raise PriorscopeError(f"{self.title} take no beliefs, since their link is not known.")
        return link

    def linear_predictors(self) -> dict[int, tuple[str, Floats]]:
        """What a linear model's terms add up to, for each prediction that has coefficients.

        Each has a name, and the mixture of a network's outputs that gives it, as for `contrast`.
        """
        is_logarithm = self.has_log_link or isinstance(self.scale, LogScale)
        prefix = "log " if is_logarithm else ""
        return {
            output: (prefix + self.data.output_label(output), self.contrast(output))
            for output in range(len(self.data.output_names))
        }

    def fit(self, kernel: Any, outputs: Floats, weight: float, leverages: Floats) -> None:
        """Move its parameters towards their most probable values, given a network's outputs.

        `outputs` and `leverages` are (rows, outputs). A leverage is the share of a degree of
        freedom that the curve has spent on one outcome. With them, this maximises the evidence.
        """

    def log_hyperprior(self, kernel: Any) -> float:
        """The log prior of the kernel's present parameters, up to a constant."""
        return 0.0

    def coordinates_of(self, kernel: Any) -> Floats:
        """The kernel's present parameters, as `place_likelihood` takes them."""
        return np.zeros(0)

    def curvatures(self, kernel: Any, learnt: Floats) -> Floats:
        """Its second derivatives in the outputs, given those that `learn_quadratic` has written."""
        return learnt


def _spread_of(column: Floats) -> float:
    return float(Scale.without_wild_values(column).spread[0])


LIKELIHOODS: Registry[type[Likelihood]] = listed_in("_likelihoods", "likelihoods")

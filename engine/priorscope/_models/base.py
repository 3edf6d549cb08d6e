"""What runs and views need from any model. Inputs and predictions are in the data's own units."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Flags, Floats, Ints, array_bytes
from priorscope._compiled import single_threaded_blas
from priorscope._data import Dataset, Rows
from priorscope._hierarchy import Variable
from priorscope._likelihoods import Likelihood
from priorscope._models.first_layer import FirstLayer
from priorscope._registry import PRIORS
from priorscope._samplers import ACCEPTANCE, LIKELIHOOD, LOG_LIKELIHOOD, Stretch, advance
from priorscope._settings import FEW_CHAINS, ModelSettings, SamplerSettings

_SHORT_WARMUP = 100


class Advancing(Protocol):
    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None: ...


@dataclass(frozen=True)
class Chain:
    """All the state of one chain. Only one thread may advance it at a time."""

    transition: Any
    target: Any
    rng: Generator

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        advance(self.transition, self.target, self.rng, stretch, draws, abandon)


@dataclass(frozen=True)
class IndependentDraws:
    """What stands in for a chain where each draw can be made afresh."""

    make: Callable[[Generator], Floats]  # the parameters, then their log-likelihood
    rng: Generator

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        with single_threaded_blas():
            for place in range(stretch.start // stretch.stride, stretch.stop // stretch.stride):
                if abandon[0]:
                    return
                draws[place, :ACCEPTANCE], draws[place, ACCEPTANCE] = self.make(self.rng), 1.0


class BlasChain(Chain):
    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        with single_threaded_blas():
            super().advance(stretch, draws, abandon)


@dataclass(frozen=True, eq=False)
class Forecast:
    """What each draw expects of some rows whose outcomes are known."""

    log_densities: Floats  # (rows, draws)
    means: Floats  # (rows, outputs, draws)
    variances: Floats | None = None  # (rows, draws): of the function about those, as fitted


class Model(ABC):
    """A posterior distribution. It holds no mutable state, so threads may share it."""

    draw_size: int  # parameters in each draw
    likelihood: Likelihood
    likelihood_start: int  # the column at which the likelihood's own parameters begin
    most_draws = 1_000_000  # that summaries can afford to predict from
    usual_warmup = 500
    costed_steps = 100  # the leapfrog steps that `iteration_cost` assumes
    setup_seconds = 0.0  # a rough guess at the work that comes before any chain starts
    caution = ""  # what anyone who reads its predictions must know
    most_joint_rows = 1_000_000  # at which `predict` is quick
    holds_function = True  # whether a draw fixes the curve of which it records the likelihood

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.data = data
        self.settings = settings

    @abstractmethod
    def list_variables(self) -> list[Variable]:
        """The weights and hyperparameters that a user may look at."""

    @abstractmethod
    def new_workspace(self, rng: Generator) -> Any:
        """The arrays of one chain, as nested tuples."""

    @abstractmethod
    def new_chain(self, sampler: SamplerSettings, rng: Generator) -> Advancing:
        """Start a chain at a random point."""

    @abstractmethod
    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        """A curve for each draw: (draws, parameters) and (rows, r) give (rows, outputs, draws)."""

    def first_layer(self, draws: Floats) -> FirstLayer | None:
        """The draws' curves as functions of weighted sums of the inputs, if they are such."""
        return None

    def forecast(self, draws: Floats, rows: Rows) -> Forecast:
        """For rows treated as new cases."""
        means, state = self.predict(draws, rows.inputs), self.likelihood_state(draws)
        return Forecast(self.likelihood.log_densities(state, rows, means), means)

    def replicate(self, draws: Floats, rows: Rows, forecast: Forecast, rng: Generator) -> Floats:
        """New outcomes that follow a forecast, as (rows, outputs, draws)."""
        return self.likelihood.replicate(self.likelihood_state(draws), rows, forecast.means, rng)

    def log_prior(self, draws: Floats) -> Floats:
        """Up to a constant. Of a hierarchy, only the top level, with widths as log precisions."""
        return self.likelihood.top_log_density(self.likelihood_state(draws))

    def reweighted(self, chain: Chain, weight: float) -> Chain:
        """The same chain in the same place, with another weight of the data."""
        chain.transition.walker.terms[LIKELIHOOD] *= weight / chain.target.weight
        return replace(chain, target=chain.target._replace(weight=weight))

    @property
    def for_evidence(self) -> "Model":
        """The simplest model that has the same."""
        return self

    @property
    def approximate_evidence(self) -> float | None:
        """Its logarithm, on the fitted scale, if the model is itself an approximation."""
        return None

    @property
    @abstractmethod
    def iteration_cost(self) -> float:
        """A rough guess from the model's size, in microseconds for one chain."""

    def require_workable(self) -> None:  # noqa: B027 (most models have nothing to check)
        """Raise PriorscopeError if the prior does not exist here. Finding out can be slow."""

    def can_temper(self, sampler: SamplerSettings) -> bool:
        return False

    def tempered(self, chain: Chain, sampler: SamplerSettings) -> Advancing:
        """The same chain, made better at crossing between modes and slower within one."""
        return chain

    def warmup_length(self, sampler: SamplerSettings) -> int:
        if sampler.warmup is not None:
            return sampler.warmup
        if self.draws_independently:
            return 0
        return self.usual_warmup if sampler.chains <= FEW_CHAINS else _SHORT_WARMUP

    def forecast_own_rows(self, draws: Floats, chosen: slice | Ints) -> Forecast:
        """For training rows, such that dividing a draw's weight by the density leaves a row out."""
        return self.forecast(draws, self.data.train[chosen])

    def pointwise(self, draws: Floats, inputs: Floats) -> Floats:
        """Like `predict`, but right only row by row. It may go through the draws several times."""
        return self.predict(draws, inputs)

    def separately(self, draws: Floats, inputs: Floats, seed: int = 0) -> Floats:
        """Like `predict`, with one value for each draw, but right only row by row.

        `seed` settles whatever a draw leaves open, so calls that are put together need their own.
        """
        return self.predict(draws, inputs)

    def likelihood_state(self, draws: Floats) -> Floats:
        return draws[..., self.likelihood_start : self.likelihood_start + self.likelihood.size]

    def unit_contributions(self, draw: Floats, inputs: Floats, output: int) -> Floats:
        """The weighted hidden units, as (rows, units). With `output_bias` they add up to one
        output: a number in its own units, or else a logit or a logarithm.
        """
        return np.empty((len(inputs), 0))

    def output_bias(self, draw: Floats, output: int) -> float:
        """The constant that `unit_contributions` leave out."""
        return 0.0

    def mean(self, draws: Floats, inputs: Floats) -> Floats:
        return np.asarray(self.predict(draws, inputs).mean(axis=-1))

    def at_probes(self, draws: Floats) -> Floats:
        """Predictions where convergence is judged."""
        return self.predict(draws, self.data.probes)

    def identified_variables(self) -> list[Variable]:
        """Those that mean the same in every chain and that convergence is also judged on."""
        return []

    def shares_of_bound(self, draws: Floats) -> Floats | None:
        """How far each draw reaches towards the truncation bound, if there is one."""
        return None

    def wall_share(self, draws: Floats) -> float | None:
        """The share of draws within 10% of that bound."""
        shares = self.shares_of_bound(draws)
        return None if shares is None else float(np.mean(shares > 0.9))

    def integration_error(self, draws: Floats) -> float | None:
        """The standard error of the log prior density, if that is itself an estimate."""
        return None

    @cached_property
    def workspace_bytes(self) -> int:
        # Zeros take no memory until they are written to, so a workspace is cheap to lay out.
        return array_bytes(self.new_workspace(np.random.default_rng(0)))

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.list_variables()}

    @property
    def draws_exactly(self) -> bool:
        """With the data switched off, a prior made of widths needs no Markov chain."""
        return self.settings.data_weight == 0 and PRIORS[self.settings.prior].draws_exactly

    @property
    def draws_independently(self) -> bool:
        return self.draws_exactly

    @property
    def fits_data(self) -> bool:
        """False for a prior alone, whose numbers can be far larger than any in the data."""
        return self.settings.data_weight > 0 or self.likelihood.is_categorical

    @property
    def has_mean(self) -> bool:
        """Whether the mean of the draws is a sound summary. If not, their median stands in.

        A few draws of a prior, or of an exponential, can carry the mean far outside the band.
        """
        is_exponential = self.likelihood.has_log_link or self.settings.transform == "log"
        return self.fits_data and not is_exponential

    def log_likelihoods(self, draws: Floats) -> Floats:
        return np.asarray(draws[..., LOG_LIKELIHOOD] + self.change_of_units)

    @cached_property
    def change_of_units(self) -> float:
        """From a log-likelihood as draws record it, on the fitted scale, to the data's units."""
        return float(self.likelihood.scale.log_slopes(self.data.train.outputs).sum())

    def with_log_likelihood(self, draw: Floats) -> Floats:
        """As a chain records it."""
        log_densities = self.forecast(draw[None], self.data.train).log_densities
        return np.append(draw, log_densities.sum() - self.change_of_units)

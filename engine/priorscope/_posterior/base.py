"""What methods of inference need from any model, besides its predictions."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, array_bytes
from priorscope._beliefs import require_consistent
from priorscope._hierarchy import Variable
from priorscope._posterior.blocks import ACCEPTANCE, LOG_LIKELIHOOD
from priorscope._posterior.predictor import Predictor
from priorscope._priors import PRIORS


class Model(Predictor):
    """A posterior distribution. It holds no mutable state, so threads may share it."""

    setup_seconds = 0.0  # a rough guess at the work that comes before any method can start

    @abstractmethod
    def new_workspace(self, rng: Generator) -> Any:
        """The arrays in which one thread works out its density, as nested tuples."""

    @property
    @abstractmethod
    def iteration_cost(self) -> float:
        """A rough guess from the model's size, in microseconds for an iteration of one chain."""

    def require_workable(self) -> None:
        """Raise PriorscopeError if the prior does not exist here. Finding out can be slow."""
        require_consistent(self.beliefs, self.data)

    def list_variables(self) -> list[Variable]:
        """The weights and hyperparameters that a user may look at."""
        return self.likelihood.variables(self.blocks.starts["likelihood"])

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.list_variables()}

    def identified_variables(self) -> list[Variable]:
        """The variables that mean the same in every chain, on which convergence is judged too."""
        return []

    def log_prior(self, draws: Floats) -> Floats:
        """Up to a constant, with the factor of any beliefs.

        Of a hierarchy it has only the top level, with widths as log precisions.
        """
        of_likelihood = self.likelihood.top_log_density(self.likelihood_state(draws))
        return of_likelihood + self.log_belief(draws)

    def log_likelihoods(self, draws: Floats) -> Floats:
        """Of the training rows under each draw, in the data's units."""
        return np.asarray(draws[..., LOG_LIKELIHOOD] + self.change_of_units)

    @cached_property
    def change_of_units(self) -> float:
        """From a log-likelihood as draws record it, on the fitted scale, to the data's units."""
        rows = self.data.train
        return float(rows.cases @ self.likelihood.scale.log_slopes(rows.outputs))

    def as_draws(self, parameters: Floats, means: Floats | None = None) -> Floats:
        """Whole draws, with their log-likelihoods. Give any known `means` at the training rows."""
        draws = np.zeros((len(parameters), self.blocks.width))
        draws[:, : self.blocks.size] = parameters
        rows = self.data.train
        means = self.predict(draws, rows.inputs) if means is None else means
        log_densities = self._forecast_about(means, draws, rows).log_densities
        draws[:, LOG_LIKELIHOOD] = rows.cases @ log_densities - self.change_of_units
        draws[:, ACCEPTANCE] = 1.0
        return draws

    def as_draw(self, parameters: Floats, means: Floats | None = None) -> Floats:
        return np.asarray(self.as_draws(parameters[None], means)[0])

    def shares_of_bound(self, draws: Floats) -> Floats | None:
        """How far each draw reaches towards the truncation bound, if there is one."""
        return None

    def integration_error(self, draws: Floats) -> float | None:
        """The standard error of the log prior density, if that is itself an estimate."""
        return None

    @cached_property
    def workspace_bytes(self) -> int:
        # Zeros take no memory until they are written to, so a workspace is cheap to lay out.
        return array_bytes(self.new_workspace(np.random.default_rng(0)))

    @property
    def is_prior_alone(self) -> bool:
        """Whether the data are switched off, under a prior that can be drawn from directly."""
        return self.settings.data_weight == 0 and PRIORS[self.settings.prior].draws_exactly

    @property
    def draws_exactly(self) -> bool:
        """Whether its draws need no Markov chain. Those under beliefs may."""
        return self.is_prior_alone and not self.terms

    def log_belief(self, draws: Floats) -> Floats:
        """The logarithm of the beliefs' factor."""
        costs = [term.costs(self.at_term(draws, term)) for term in self.terms]
        return -sum(costs, np.zeros(len(draws)))

"""Maximum likelihood: the best of many searches for Lee's network, with no prior and no bound."""

import itertools
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._data import Dataset, Scale
from priorscope._errors import TooWide, so_many
from priorscope._functions.network import extents
from priorscope._inference.base import Figure
from priorscope._inference.snapshot import Snapshot, Standing, State
from priorscope._inference.stepwise import Stepwise
from priorscope._posterior import LOG_LIKELIHOOD, Density, NetworkModel, bias_refusal
from priorscope._settings import ModelSettings

STARTS = 24
RELATIVE_TOLERANCE = 1e-9
MOST_ITERATIONS = 1000
MOST_HIDDEN = 20
_LEAST_GAIN = 1e-4  # in log-likelihood, from new σ's
# On standardised inputs, a weight this large makes a step or a certainty that data cannot pin down.
_RUNAWAY_WEIGHT = 50.0


class MaximumLikelihood(Stepwise):
    """Each iteration of its warm-up is one search, and gives the best fit so far."""

    title = "Maximum likelihood"
    is_point_estimate = True
    uses_prior = False
    searches = True
    optimises_scales = True
    can_be_reweighted = False
    warmup_length = STARTS

    _is_at_limit = False  # of the search that found the best fit

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        if settings.prior != ModelSettings.prior or settings.data_weight != 1:
            return f"{cls.title} takes no prior, and no weight of the data. Leave them out."
        if settings.beliefs:
            return f"{cls.title} takes no prior, and so no beliefs. Leave them out, or use MCMC."
        if settings.residual != ModelSettings.residual:
            return f"{cls.title} takes only the default residual model. For others, use MCMC."
        return data.likelihood.refusal(data, settings) or bias_refusal(data, settings)

    @classmethod
    def compose(cls, data: Dataset, settings: ModelSettings) -> NetworkModel:
        if settings.hidden > MOST_HIDDEN:
            raise TooWide(f"{cls.title} is found for at most {MOST_HIDDEN} hidden units.")
        # The maximum does not depend on the inputs' units, and standard ones suit the optimiser.
        return NetworkModel(data, settings.essential(), Scale.of(data.train.inputs))

    def draws(self, rng: Generator) -> Iterator[Floats]:
        rng = np.random.default_rng(0)  # the maximum is no matter of chance, so it takes no seed
        density = Density(self.model, rng)
        best = None
        for _ in range(STARTS):
            weights, is_at_limit = self._maximise(density, self.model.scattered_weights(rng))
            draw = density.draw_at(weights)
            if best is None or draw[LOG_LIKELIHOOD] > best[LOG_LIKELIHOOD]:
                best = draw
                self._is_at_limit = is_at_limit
            yield best
        yield from itertools.repeat(best)

    def _maximise(self, density: Density, weights: Floats) -> tuple[Floats, bool]:
        """The weights that one start leads to, and whether the search ran out of steps.

        One σ has no bearing on the best weights. Several take turns with them.
        """
        has_turns = self.model.likelihood.sigma_count > 1
        steps_left = MOST_ITERATIONS
        if has_turns:
            density.fit_likelihood(weights)
        while True:
            search = _search(density, weights, steps_left)
            weights = search.x
            steps_left -= max(search.nit, 1)
            density.fit_likelihood(weights)
            gain = density.at(weights).log_likelihood + search.fun
            if steps_left <= 0 or not (has_turns and gain > _LEAST_GAIN):
                return weights, steps_left <= 0

    def assess(self, run: Snapshot) -> Standing:
        return Standing(is_settled=True, is_at_limit=self._is_at_limit)

    @classmethod
    def describe(cls, run: Snapshot) -> str:
        if run.is_provisional and run.state.is_final:
            return super().describe(run)
        words = [f"Best of {STARTS} starts{'' if run.state.is_final else ', so far'}."]
        if run.state is State.AT_LIMIT:
            words.append(
                f"Its search was still improving at the limit of {MOST_ITERATIONS:,} steps."
            )
        return " ".join([*words, *cls.doubts(run)])

    @classmethod
    def doubts(cls, run: Snapshot) -> list[str]:
        if not (run.has_draws and is_diverging(run)):
            return []
        return [f"The weights are diverging: the largest is {largest_weight(run):,.0f}."]

    @classmethod
    def figures(cls, run: Snapshot) -> list[Figure]:
        if not run.has_draws:
            return []
        value = f"{highest_log_likelihood(run):,.2f}"
        return [Figure("Log-likelihood", value, "The highest found from any start.")]

    @classmethod
    def effort(cls, run: Snapshot) -> str:
        return f"L-BFGS from {so_many(min(run.iteration, STARTS), 'start')}"


def _search(density: Density, start: Floats, most_steps: int) -> Any:
    """Climb the likelihood with its own parameters held still. For numbers it is least squares."""
    from scipy.optimize import minimize  # slow to import, and first curves need not wait for it

    def loss(weights: Floats) -> tuple[float, Floats]:
        here = density.at(weights)
        return -here.log_likelihood, -here.gradient

    options: Any = {"ftol": RELATIVE_TOLERANCE, "maxiter": most_steps, "maxcor": 20}
    return minimize(loss, start, jac=True, method="L-BFGS-B", options=options)


def highest_log_likelihood(run: Snapshot) -> float:
    """In the data's units."""
    return float(run.model.log_likelihoods(run.draws[0, -1]))


def largest_weight(run: Snapshot) -> float:
    return float(extents(cast(NetworkModel, run.model).region, run.draws[0, -1]))


def is_diverging(run: Snapshot) -> bool:
    """Whether the maximum seems to lie at infinity: runaway weights, or a perfect fit."""
    is_perfect = not run.model.likelihood.size and highest_log_likelihood(run) > -0.01
    return largest_weight(run) > _RUNAWAY_WEIGHT or is_perfect

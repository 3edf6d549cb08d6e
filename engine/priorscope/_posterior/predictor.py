"""Turn draws into predictions. Inputs and predictions are in the data's own units."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._beliefs import Belief, Bound, Shape, Term, Value, read_belief, term_of
from priorscope._data import Dataset, Rows
from priorscope._functions.network import FirstLayer
from priorscope._functions.process import COVARIANCES
from priorscope._likelihoods import Likelihood
from priorscope._posterior.blocks import Blocks
from priorscope._priors import periods_in
from priorscope._settings import ModelSettings


@dataclass(frozen=True, eq=False)
class Forecast:
    """What each draw expects of some rows whose outcomes are known."""

    log_densities: Floats  # (rows, draws)
    means: Floats  # (rows, outputs, draws), for each row's own exposure
    variances: Floats | None = None  # (rows, σ's, draws): of the function about those, as fitted


class Predictor(ABC):
    """The part of a model that bands, scores, effects and checks use. Draws are (draws, width)."""

    blocks: Blocks
    likelihood: Likelihood
    most_draws = 1_000_000  # that summaries can afford to predict from
    most_joint_rows = 1_000_000  # at which `predict` is quick
    holds_function = True  # whether a draw fixes the curve of which it records the likelihood

    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        self.data = data
        self.settings = settings

    @cached_property
    def beliefs(self) -> list[Belief]:
        return [read_belief(text, self.data) for text in self.settings.beliefs]

    @cached_property
    def terms(self) -> list[Term]:
        """The factors by which its beliefs multiply the prior."""
        conditions = (
            belief for belief in self.beliefs if isinstance(belief, Value | Bound | Shape)
        )
        return [
            term_of(belief, self.data, self.likelihood.link(belief.output)) for belief in conditions
        ]

    @abstractmethod
    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        """A curve for each draw, at inputs of shape (rows, r), as (rows, outputs, draws).

        For counts, it is the rate for one unit of exposure.
        """

    def pointwise(self, draws: Floats, inputs: Floats) -> Floats:
        """Like `predict`, but right only row by row. It may go through the draws several times."""
        return self.predict(draws, inputs)

    def separately(self, draws: Floats, inputs: Floats, seed: int = 0) -> Floats:
        """Like `predict`, with one value for each draw, but right only row by row.

        `seed` settles whatever a draw leaves open, so calls that are put together need their own.
        """
        return self.predict(draws, inputs)

    def mean(self, draws: Floats, inputs: Floats) -> Floats:
        return np.asarray(self.pointwise(draws, inputs).mean(axis=-1))

    def at_probes(self, draws: Floats) -> Floats:
        """Predictions where convergence is judged."""
        return self.predict(draws, self.data.probes)

    def at_term(self, draws: Floats, term: Term) -> Floats:
        """Predictions at the points of one of its own terms."""
        return self.predict(draws, term.points)

    def first_layer(self, draws: Floats) -> FirstLayer | None:
        """The draws' curves as functions of weighted sums of the inputs, if they are such."""
        return None

    def likelihood_state(self, draws: Floats) -> Floats:
        """The likelihood's own parameters, such as the noise's."""
        return self.blocks.of(draws, "likelihood")

    def forecast(self, draws: Floats, rows: Rows) -> Forecast:
        """For rows that are treated as new cases."""
        return self._forecast_about(self.predict(draws, rows.inputs), draws, rows)

    def _forecast_about(self, predictions: Floats, draws: Floats, rows: Rows) -> Forecast:
        means = rows.exposed(predictions)
        state = self.likelihood_state(draws)
        return Forecast(self.likelihood.log_densities(state, rows, means), means)

    def forecast_own_rows(self, draws: Floats, chosen: slice | Ints) -> Forecast:
        """For training rows, such that dividing a draw's weight by the density leaves a row out."""
        return self.forecast(draws, self.data.train[chosen])

    def replicate(self, draws: Floats, rows: Rows, forecast: Forecast, rng: Generator) -> Floats:
        """New outcomes that follow a forecast, as (rows, outputs, draws)."""
        return self.likelihood.replicate(self.likelihood_state(draws), rows, forecast.means, rng)

    @property
    def periods(self) -> dict[str, float]:
        """The inputs along which every curve repeats itself, each with its period."""
        return dict(periods_in(self.data, self.settings)) if self.settings.uses("period") else {}

    def has_telling_slope(self, name: str) -> bool:
        """Whether the slope along a numeric input says how much that input matters."""
        covariance = COVARIANCES[self.settings.covariance]
        is_jagged = self.settings.uses("covariance") and not covariance.derivatives
        return not (is_jagged or name in self.periods)

    @property
    def fits_data(self) -> bool:
        """False for a prior alone, whose numbers can be far larger than any in the data."""
        return self.settings.data_weight > 0 or self.likelihood.limits is not None

    @property
    def has_mean(self) -> bool:
        """Whether the mean of the draws is a sound summary. If not, their median stands in.

        A few draws of a prior, or of an exponential, can carry the mean far outside the band.
        """
        is_exponential = self.likelihood.has_log_link or self.settings.transform == "log"
        return self.fits_data and not is_exponential

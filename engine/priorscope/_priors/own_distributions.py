"""A user's prior as a SciPy distribution for each slot.

Kernels cannot call SciPy, so each log density is tabulated, and is linear between its knots.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from priorscope._arrays import Floats, Ints
from priorscope._compiled import implements, kernel
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._functions.network import slot_of
from priorscope._priors import interface
from priorscope._priors.gaussian import Gaussian
from priorscope._priors.own import WEIGHT_SLOTS, OwnPrior
from priorscope._settings import ModelSettings, Width

# Half the knots are quantiles, which crowd at any edge of the support. The others reach far into
# the tails, where a posterior may lie. For a Gaussian, the error is under 1e-4 within 4 sd.
_KNOTS, _FARTHEST_LOGIT, _FARTHEST_SINH = 8193, 30.0, 20.0
_QUARTILES_OF_NORMAL = 1.3489795003921634


class Table(NamedTuple):
    quantiles: Floats  # at evenly spaced logits
    knots: Floats
    log_densities: Floats
    spread: float


def distribution_for(given: Mapping[str, Any], slot: str, sources: int) -> Any:
    """A slot that was left out is as under the Gaussian prior."""
    from scipy import stats  # slow to import

    if slot not in given:
        return stats.norm(0, Width.parse(Gaussian.widths[slot], slot).for_sources(sources))
    return given[slot] if hasattr(given[slot], "logpdf") else given[slot](sources)


def tabulated(given: Mapping[str, Any], slot: str, sources: int) -> Table:
    try:
        law = distribution_for(given, slot, sources)
        quantile = law.ppf if hasattr(law, "ppf") else law.icdf
        with np.errstate(all="ignore"):
            lower, median, upper = map(float, quantile(np.array([0.25, 0.5, 0.75])))
            quantiles = quantile(expit(np.linspace(-1, 1, _KNOTS) * _FARTHEST_LOGIT))
            spread = (upper - lower) / _QUARTILES_OF_NORMAL
            tails = median + spread * np.sinh(np.linspace(-1, 1, _KNOTS) * _FARTHEST_SINH)
            knots = np.sort(np.concatenate([quantiles, tails]))
            log_densities = law.logpdf(knots)
        if not (spread > 0 and np.isfinite(quantiles).all() and np.isfinite(log_densities).any()):
            raise ValueError("its quantiles or densities are not finite, so check its parameters")
    except Exception as error:
        raise PriorscopeError(
            f"The distribution of {slot} cannot be used: {error}. Give one continuous distribution "
            "of one number, such as scipy.stats.t(3, scale=2)."
        ) from None
    # A pole at the edge of the support is cut off at the nearest knot.
    log_densities = np.where(np.isfinite(log_densities), log_densities, -np.inf)
    return Table(quantiles, knots, log_densities, math.hypot(spread, median))


class OwnDistributions(OwnPrior):
    formula = "Independent weights, with a distribution for each slot"
    distributions: ClassVar[Mapping[str, Any]]
    most_drawn = Gaussian.most_drawn

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        for slot in cls.distributions if sampler == "microcanonical" else ():
            if np.isfinite(distribution_for(cls.distributions, slot, 1).support()).any():
                return (
                    f"{cls.named()} limits its {slot}, and the microcanonical sampler cannot keep "
                    "limits. Use the tuned sampler."
                )
        return super().refusal(data, settings, sampler)

    def _sources(self, slot: str) -> int:
        units = max(self.layout.hidden, 1)
        counts = {"hidden_weights": units, "output_weights": units}
        return self.layout.inputs if slot == "input_weights" else counts.get(slot, 1)

    @cached_property
    def _tables(self) -> "Tables":
        layout = self.layout
        tables = [tabulated(self.distributions, slot, self._sources(slot)) for slot in WEIGHT_SLOTS]
        slots = np.zeros(layout.size, dtype=np.int64)
        for part, places in layout.parts(slots).items():
            places[:] = WEIGHT_SLOTS.index(slot_of(part))
        quantiles, knots, log_densities, spreads = map(np.array, zip(*tables, strict=True))
        return Tables(spreads[slots] ** -2.0, slots, quantiles, knots, log_densities, np.zeros(0))

    @property
    def limits(self) -> tuple[Floats, Floats]:
        ends = self._tables.quantiles[:, [0, -1]][self._tables.slots]
        return ends[:, 0] * self.gains, ends[:, 1] * self.gains

    @cached_property
    def support(self) -> tuple[Floats, Floats]:
        laws = [
            distribution_for(self.distributions, slot, self._sources(slot)) for slot in WEIGHT_SLOTS
        ]
        has_edges = np.isfinite([law.support() for law in laws])[self._tables.slots]
        lowest, highest = self.limits
        return np.where(has_edges[:, 0], lowest, -np.inf), np.where(
            has_edges[:, 1], highest, np.inf
        )

    def own_kernel(self) -> "Tables":
        return self._tables._replace(slopes=np.zeros(self.layout.size))

    def suited(self, start: Floats, attempt: int, rng: Generator) -> Floats:
        """A weight that its distribution all but rules out is drawn from its middle instead."""
        quantiles = self._tables.quantiles[self._tables.slots]
        middle = _KNOTS // 2 + rng.integers(-_KNOTS // 30, _KNOTS // 30, len(start))
        is_likely = (quantiles[:, _KNOTS // 3] < start) & (start < quantiles[:, -_KNOTS // 3])
        drawn = quantiles[range(len(start)), middle]
        return np.asarray(np.where(is_likely & (attempt == 0), start, drawn) * self.gains)


class Tables(NamedTuple):
    precisions: Floats  # (d,)
    slots: Ints  # (d,): each weight's table
    quantiles: Floats  # (slots, quantiles)
    knots: Floats  # (slots, knots)
    log_densities: Floats  # (slots, knots)
    slopes: Floats  # (d,): at the θ last evaluated


@kernel
def _last_knot_below(knots: Floats, value: float) -> int:
    low, count = 0, len(knots) - 1
    while count > 1:
        half = count // 2
        low, count = (low + half if knots[low + half] <= value else low), count - half
    return low


@implements(interface.weights_log_prior, Tables)
def _log_prior(prior: Tables, likelihood: Any, theta: Floats) -> float:
    result = 0.0
    for index, weight in enumerate(theta):
        knots, heights = prior.knots[prior.slots[index]], prior.log_densities[prior.slots[index]]
        at = _last_knot_below(knots, weight)
        slope = (heights[at + 1] - heights[at]) / (knots[at + 1] - knots[at])
        if not (knots[at] <= weight < knots[at + 1] and math.isfinite(slope)):
            return -math.inf
        prior.slopes[index] = slope
        result += heights[at] + slope * (weight - knots[at])
    return result


@implements(interface.prior_backward, Tables)
def _backward(prior: Tables, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    for index, slope in enumerate(prior.slopes):
        gradient[index] += slope


@implements(interface.draw_weights, Tables)
def _draw(prior: Tables, theta: Floats, rng: Generator) -> None:
    for index, slot in enumerate(prior.slots):
        share = 0.5 + 0.5 * rng.logistic() / _FARTHEST_LOGIT
        place = min(max(share * (_KNOTS - 1), 0.0), _KNOTS - 1.5)
        low, high = prior.quantiles[slot, int(place)], prior.quantiles[slot, int(place) + 1]
        theta[index] = low + (high - low) * (place - int(place))

"""Vehtari and Lampinen (2001): a Gaussian process with a relevance for each input.

It has no weights, so it is a whole model: `_posterior/process.py` or `sampled_process.py`.
"""

from typing import ClassVar

from priorscope._beliefs import Belief, Length, Shape, domain_of
from priorscope._data import Dataset
from priorscope._errors import unknown
from priorscope._functions.process import COVARIANCES
from priorscope._priors.base import Prior
from priorscope._settings import RESIDUALS, ModelSettings

_MOST_ROWS = 1200
_MOST_CLASSIFIED = 600


class ProcessPrior(Prior):
    title = "Gaussian process"
    group = "Priors that learn their scale from the data"
    colour = "#9A9A2E"
    formula = "Cov = η² exp(−Σ ρᵤ² (xᵤ − x′ᵤ)²)"
    meaning = "No network: a prior directly on smooth curves."
    caveat = (
        "It is equally smooth everywhere, and its cost grows with the cube of the rows. "
        "The limit is 1,200, or 600 distinct ones for classes."
    )
    widths: ClassVar = {
        "scale": "0.05:0.5",
        "relevance": "0.05:0.5:1",
        "jitter": "0.01",
        "noise": "0.05:0.5",
    }
    residual_titles: ClassVar = {"t": "per-case variances"}
    fixed_widths = ("jitter",)
    settings_used = ("covariance", "period")

    @classmethod
    def formula_in(cls, settings: ModelSettings) -> str:
        covariance = COVARIANCES[settings.covariance]
        gap = "(p/π)² sin²(πΔᵤ/p)" if covariance.is_periodic else "(xᵤ − x′ᵤ)²"
        return f"Cov = η² {covariance.formula}, with r² = 2 Σ ρᵤ² {gap}"

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        if reason := _refusal_of_periods(data, settings):
            return reason
        if data.likelihood.is_categorical:
            return _refusal_of_classes(data, sampler)
        if settings.beliefs and sampler != "tuned":
            return "Under beliefs, the Gaussian process has only the tuned sampler. Use that."
        if not data.likelihood.has_residuals:
            return (
                f"The Gaussian process is for numbers and classes. For {data.task}, use ARD, or "
                "the Gaussian prior with infinitely many units."
            )
        if RESIDUALS[settings.residual].varies:
            return (
                "Varying noise is for networks. Use ARD, or give the process Student-t residuals."
            )
        if len(data.train) > _MOST_ROWS:
            return (
                f"The Gaussian process takes at most {_MOST_ROWS:,} rows, and these data have "
                f"{len(data.train):,}. Use a sample of them, or ARD."
            )
        return None

    @classmethod
    def belief_refusal(cls, belief: Belief, data: Dataset, settings: ModelSettings) -> str | None:
        covariance = COVARIANCES[settings.covariance]
        order = belief.order if isinstance(belief, Shape) else int(isinstance(belief, Length))
        if order > covariance.derivatives:
            return (
                f"Under the {covariance.title} covariance, curves have no "
                f"{'slope' if order == 1 else 'second derivative'} anywhere. Use a smoother one."
            )
        periods = dict(periods_in(data, settings)) if settings.uses("period") else {}
        if isinstance(belief, Shape) and belief.input in periods:
            low, high = domain_of(data, belief.input, belief.span)
            if high - low >= periods[belief.input]:
                return (
                    f"The curve repeats every {periods[belief.input]:g} along {belief.input}. End "
                    "the belief with a shorter stretch, as in 'from A to B'."
                )
        return None


def _numbers(data: Dataset) -> list[str]:
    return [name for name, levels in data.coding.columns if not levels]


def periods_in(data: Dataset, settings: ModelSettings) -> list[tuple[str, float]]:
    """Each periodic input and its period. A period without a name is the only number's."""
    return [(name or _numbers(data)[0], period) for name, period in settings.period]


def _refusal_of_periods(data: Dataset, settings: ModelSettings) -> str | None:
    numbers = _numbers(data)
    if not COVARIANCES[settings.covariance].is_periodic:
        return "A period is for the periodic covariance. Choose that." if settings.period else None
    if not numbers:
        return "The periodic covariance needs an input that is a number. Choose another covariance."
    example = f"as in {numbers[0]}=12"
    if not settings.period:
        return f"The periodic covariance needs a period, in the input's own units, {example}."
    for name, _ in settings.period:
        if not name and len(numbers) > 1:
            return f"Say which input the period belongs to, {example}."
        if name and name not in numbers:
            return str(unknown("numeric input for a period", name, numbers))
    if len(dict(periods_in(data, settings))) < len(settings.period):
        return "An input is given two periods. Give it one."
    return None


def _refusal_of_classes(data: Dataset, sampler: str) -> str | None:
    if sampler != "tuned":
        return "For classes, the Gaussian process has only the tuned sampler. Use that."
    if (rows := len(data.distinct_inputs)) > _MOST_CLASSIFIED:
        return (
            f"For classes, the Gaussian process takes at most {_MOST_CLASSIFIED} distinct rows, "
            f"and these data have {rows:,}. Use a sample of them, or ARD."
        )
    return None

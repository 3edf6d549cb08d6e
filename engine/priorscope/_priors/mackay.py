"""MacKay (1992): Gaussian weights, whose widths maximise Laplace's approximation to the evidence.

Its posterior is that approximation too: `_inference/approximate/laplace.py`.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from priorscope._arrays import Floats
from priorscope._beliefs import Belief, Length, Size
from priorscope._data import Dataset
from priorscope._functions.network import Layout
from priorscope._likelihoods import Likelihood
from priorscope._priors.gaussian import Gaussian
from priorscope._settings import ModelSettings, Width

_LOG_PRECISION_LIMIT = 650.0  # as wide as doubles allow, since its scales follow the data's units


class MacKay(Gaussian):
    title = "MacKay's approximation"
    group = "Priors that learn their scale from the data"
    colour = "#3FA535"
    formula = "w ~ N(0, scale²), with the scales that maximise the evidence"
    meaning = "Not exact: one best network, with a Gaussian spread around it."
    caveat = (
        "It ignores other modes and the uncertainty of the scales, so its bands are often too "
        "narrow. Even its prior has seen the data."
    )
    widths: ClassVar[Mapping[str, str]] = {}
    takes_residuals = False
    may_lack_biases = False
    usual_inference = "laplace-approximation"
    most_hidden = 20
    most_drawn = 0
    most_weights = 1000

    @classmethod
    def named(cls) -> str:
        return cls.title

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        if settings.residual != "normal":
            return (
                f"{cls.title} takes only the default residual model. For others, use the "
                "hierarchical prior."
            )
        return super().refusal(data, settings, sampler)

    @classmethod
    def belief_refusal(cls, belief: Belief, data: Dataset, settings: ModelSettings) -> str | None:
        if isinstance(belief, Size | Length):
            return (
                f"In {cls.title}, the data choose the scales. To set them, use the Gaussian prior."
            )
        return None

    @classmethod
    def points_needed(cls, data: Dataset, settings: ModelSettings) -> int:
        """Fewer say nothing about the widths."""
        return 3

    def __init__(
        self, settings: ModelSettings, layout: Layout, likelihood: Likelihood, inputs: Floats
    ) -> None:
        super().__init__(settings, layout, likelihood, inputs)
        self.tree.limits = (-_LOG_PRECISION_LIMIT, _LOG_PRECISION_LIMIT)

    def width(self, slot: str, sources: int) -> Width:
        """A ν of zero leaves a width wholly free."""
        return replace(Width.parse(Gaussian.widths[slot], slot), group_dof=0)

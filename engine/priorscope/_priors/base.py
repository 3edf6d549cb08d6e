"""What every prior provides."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._hierarchy import Tree, Variable
from priorscope._likelihoods import Likelihood
from priorscope._network import Activation, Layout, Network
from priorscope._registry import ACTIVATIONS
from priorscope._settings import SLOTS, ModelSettings, Width


class Prior:
    """A prior's card, the settings that it uses, and what it refuses."""

    title: ClassVar[str]
    group: ClassVar[str] = "Other priors"  # its heading on the page
    colour: ClassVar[str]  # which must show on a white page and on a dark one
    formula: ClassVar[str]
    meaning: ClassVar[str]
    caveat: ClassVar[str]
    settings_used: ClassVar[tuple[str, ...]] = ()  # of those that are specific to some priors
    widths: ClassVar[Mapping[str, str]] = {}  # by slot: the defaults, in FBM's notation
    fixed_widths: ClassVar[tuple[str, ...]] = ()  # the slots that take no ν
    takes_residuals: ClassVar[bool] = True  # other than normal ones
    residual_titles: ClassVar[Mapping[str, str]] = {}  # where it has its own
    draws_exactly: ClassVar[bool] = True  # without the data, it needs no Markov chain
    ignores_wild_values: ClassVar[bool] = False  # when the columns are standardised for it
    most_hidden: ClassVar[int] = 20  # units in a posterior
    most_drawn: ClassVar[int] = 0  # units in the prior alone, if that may have more
    definition: ClassVar[object] = None  # of a user's own prior

    @classmethod
    def named(cls) -> str:
        """As the subject of a sentence."""
        return f"The {cls.title} prior"

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        """Why it makes no sense with these, and what to use instead."""
        return None

    @classmethod
    def points_needed(cls, data: Dataset, settings: ModelSettings) -> int:
        """The fewest distinct rows on which it exists, for a canvas that is being filled."""
        return 0

    @classmethod
    def require_suitable_width(cls, slot: str, text: str) -> None:
        """A width may not turn one prior into another, which would show it under the wrong name."""
        if not cls.widths:
            raise PriorscopeError(f"{cls.named()} has no widths. Leave them out.")
        if slot not in cls.widths:
            raise unknown(f"{cls.title} width", slot, cls.widths)
        given, usual = Width.parse(text, slot), Width.parse(cls.widths[slot], slot)
        if slot in cls.fixed_widths and not given.is_fixed:
            remedy = "It is fixed here, so leave out ν"
        elif slot in ("input_weights", "relevance") and given.has_subgroups != usual.has_subgroups:
            remedy = f"It {'needs a' if usual.has_subgroups else 'takes no'} ν for each input"
        else:
            return
        raise PriorscopeError(
            f"{SLOTS[slot].label}: {quoted(text)} does not suit the {cls.title} prior. "
            f"{remedy}, as in {cls.widths[slot]}."
        )


class WeightPrior(Prior, ABC):
    """A prior on a network's weights. An instance serves one model."""

    settings_used: ClassVar[tuple[str, ...]] = ("hidden", "activation")
    usual_activation: ClassVar[str] = "tanh"
    is_approximate: ClassVar[bool] = False  # its posterior is Laplace's approximation
    needs_identified_weights: ClassVar[bool] = False
    is_costly: ClassVar[bool] = False  # so that moves use a rough density, and are then corrected
    most_hidden: ClassVar[int] = 100
    most_weights: ClassVar[int] = 4000

    bound = math.inf

    @classmethod
    def activation_in(cls, settings: ModelSettings) -> Activation:
        return ACTIVATIONS[settings.activation or cls.usual_activation]

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        if settings.is_infinite:
            return f"{cls.named()} cannot have infinitely many units. Use the Gaussian prior."
        if settings.hidden > (most := max(cls.most_hidden, cls.most_drawn)):
            return (
                f"{cls.named()} takes at most {most} hidden units. Use fewer, or a prior "
                "with widths, such as the Gaussian or ARD."
            )
        return None

    def __init__(
        self, settings: ModelSettings, layout: Layout, likelihood: Likelihood, inputs: Floats
    ) -> None:
        """`inputs` are the likelihood's rows, on the scale where the prior applies."""
        self.settings, self.layout = settings, layout
        self.likelihood, self.inputs = likelihood, inputs
        self.activation = self.activation_in(settings)
        self.tree = Tree()  # its widths

    @property
    def size(self) -> int:
        """Its hyperparameters, which each draw records."""
        return len(self.tree)

    @property
    def has_hyperparameters(self) -> bool:
        """Whether any of those are sampled."""
        return bool(self.tree.free_nodes)

    def variables(self, first_column: int) -> list[Variable]:
        return self.tree.variables(first_column)

    def top_log_density(self, weights: Floats, state: Floats) -> Floats:
        """If it `has_hyperparameters`: the log density of what has nothing sampled above it."""
        raise NotImplementedError

    @abstractmethod
    def kernel(self, network: Network, state: Floats, rng: Generator) -> Any:
        """A NamedTuple that implements `interface`, for one chain. Draws record `state`."""

    @property
    def directions(self) -> Floats:
        """Ways in which the tree's widths should be stretched together, as (directions, nodes)."""
        return np.zeros((0, len(self.tree)))

    @property
    def precision_power(self) -> float:
        """It has a factor of the noise's precision to this power."""
        return 0.0

    @property
    def relative_cost(self) -> float:
        """Of an iteration, against the cheapest prior's."""
        return 1.0

    def suited(self, start: Floats, attempt: int, rng: Generator) -> Floats:
        """A chain's scattered starting point, changed if it may lie outside the support."""
        return start

    @property
    def start_problem(self) -> str:
        """What was wrong at each starting point, if none would do, and a remedy."""
        return "the posterior density was zero in double precision. Standardise the data"

    def require_workable(self) -> None:
        """Raise PriorscopeError if the prior does not exist here. Finding out may be slow."""

    def integration_error(self, weights: Floats) -> float | None:
        """The standard error of the log density, if that is itself an estimate."""
        return None

"""What every prior provides."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._beliefs import Belief
from priorscope._data import Dataset
from priorscope._functions.network import ACTIVATIONS, Activation, Layout, Network, Region, slot_of
from priorscope._hierarchy import Tree, Variable
from priorscope._likelihoods import Likelihood
from priorscope._settings import PRIOR_CARDS, ModelSettings, PriorCard, PriorRegistry


class Prior(PriorCard):
    """A prior's card, and the data and settings that it refuses."""

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        """Why it makes no sense with these, and what to use instead."""
        return None

    @classmethod
    def belief_refusal(cls, belief: Belief, data: Dataset, settings: ModelSettings) -> str | None:
        """Why none of its curves can keep a belief, if that is plain without a search."""
        return None

    @classmethod
    def points_needed(cls, data: Dataset, settings: ModelSettings) -> int:
        """The fewest distinct rows on which it exists, for a canvas that is being filled."""
        return 0


PRIORS = cast("PriorRegistry[type[Prior]]", PRIOR_CARDS)


class Gauged(NamedTuple):
    """The weights at a mode, and how well the data determine them."""

    mode: Floats  # (d,)
    covariance: Floats  # (d, d): of Laplace's approximation
    determined: Floats  # (d,): MacKay's γ, from 0 for a weight that follows its prior to 1


class WeightPrior(Prior, ABC):
    """A prior on a network's weights. An instance serves one model."""

    settings_used: ClassVar[tuple[str, ...]] = ("hidden", "layers", "activation", "biases")
    usual_activation: ClassVar[str] = "tanh"
    needs_identified_weights: ClassVar[bool] = False
    is_costly: ClassVar[bool] = False  # so that moves use a rough density, and are then corrected
    has_kinks: ClassVar[bool] = False  # at which modes lie, so that they have no curvature
    most_hidden: ClassVar[int] = 100
    most_weights: ClassVar[int] = 4000

    bound = math.inf
    body_bound = math.inf  # that of the hidden layers, which only a belief sets apart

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
                "with no bound, such as the Gaussian or ARD."
            )
        return None

    def __init__(
        self, settings: ModelSettings, layout: Layout, likelihood: Likelihood, inputs: Floats
    ) -> None:
        """`inputs` are the likelihood's rows, on the scale where the prior applies."""
        self.settings = settings
        self.layout = layout
        self.likelihood = likelihood
        self.inputs = inputs
        self.activation = self.activation_in(settings)
        self.tree = Tree()  # its widths

    @cached_property
    def gains(self) -> Floats:
        """The factor on each weight, from any beliefs about size and length."""
        gains = np.ones(self.layout.size)
        for part, weights in self.layout.parts(gains).items():
            weights[:] = self.settings.gain(slot_of(part))
        return gains

    @property
    def region(self) -> Region:
        region = self.likelihood.region(self.bound, self.layout)
        if self.body_bound == self.bound:
            return region
        return region._replace(body_size=self.layout.beta_start, body_bound=self.body_bound)

    @property
    def limits(self) -> tuple[Floats, Floats]:
        """The lowest and the highest value of each weight, in a box that holds the support."""
        highest = np.full(self.layout.size, self.bound)
        self.layout.body(highest)[:] = self.body_bound
        return -highest, highest

    @property
    def support(self) -> tuple[Floats, Floats]:
        """Like `limits`, but infinite wherever the density has no edge."""
        return self.limits

    @property
    def hidden_edges(self) -> str:
        """Any edges of its support that `support` and `region` leave out, and then a remedy."""
        return ""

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

    @cached_property
    def held(self) -> Ints:
        """The places of the weights that stay at zero."""
        return np.flatnonzero(self.layout.is_bias & (not self.settings.has_biases))

    def curvature(self, kernel: Any, weights: Floats) -> Floats:
        """Minus the Hessian of its log density, or a positive definite stand-in, as (d, d)."""
        return np.diag(kernel.precisions)

    def start_scales(self, kernel: Any, spreads: Floats) -> None:
        """Set any scales that are learnt, so that each weight has about this standard deviation."""

    def fit_scales(self, kernel: Any, weights: Gauged) -> None:
        """Move any scales that are learnt towards those that maximise the evidence."""

    def log_scale_density(self, kernel: Any) -> float:
        """What `weights_log_prior` leaves out: its normaliser, and the scales' own log density."""
        return 0.0

    @property
    def coordinate_count(self) -> int:
        """The length of what `place_weights` takes."""
        return self.layout.size + len(self.tree.free_nodes)

    def coordinates_of(self, kernel: Any, weights: Floats) -> Floats:
        """The reverse of `place_weights`, under the kernel's present scales."""
        return np.asarray(weights * np.sqrt(kernel.precisions))

    @property
    def directions(self) -> Floats:
        """Ways in which the tree's widths should be stretched together, as (directions, nodes)."""
        return np.zeros((0, len(self.tree)))

    @property
    def precision_power(self) -> float:
        """It has a factor of the noise's precision to this power."""
        return 0.0

    @property
    def reads_rows(self) -> bool:
        """Whether its density may depend on the network's pass over the training rows."""
        return not self.draws_exactly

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

"""What users' own priors share, and the stand-in for one that is not defined here."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import Indirect, entry_point, indirect
from priorscope._errors import PriorscopeError, quoted
from priorscope._functions.network import Network
from priorscope._priors.base import PRIORS, WeightPrior
from priorscope._priors.gaussian import Gaussian
from priorscope._priors.interface import prior_backward, weights_log_prior
from priorscope._priors.rescaled import rescaled
from priorscope._settings import ModelSettings

WEIGHT_SLOTS = Gaussian.fixed_widths
_COLOURS = ("#D1495B", "#3D8B8B", "#B07AA1", "#7A8F2E", "#C77C2E", "#5C7AEA")
_STEP = 0.05  # of a weight's rough scale. It spans many knots of a tabulated density.
_FLATTEST = 1e-2  # curvature, as a share of the rough precision


@entry_point
def _fill_gradients(prior: Indirect, points: Floats, gradients: Floats) -> None:
    """NaN outside the support. A user's prior asks nothing of the likelihood, so none is given."""
    for index in range(len(points)):
        if weights_log_prior(prior, prior, points[index]) > -math.inf:
            prior_backward(prior, prior, points[index], gradients[index])
        else:
            for place in range(gradients.shape[1]):
                gradients[index, place] = math.nan


class OwnPrior(WeightPrior):
    """It has no hyperparameters, so a saved run's draws can be read without it."""

    group = "Your own"
    meaning = "A prior of your own."
    caveat = ""
    widths: ClassVar[Mapping[str, str]] = {"noise": Gaussian.widths["noise"]}

    @classmethod
    def named(cls) -> str:
        return f"The prior {quoted(cls.title)}"

    @classmethod
    def subclass(cls, name: str, **attributes: Any) -> "type[OwnPrior]":
        colour = _COLOURS[sum(name.encode()) % len(_COLOURS)]
        return type(cls.__name__, (cls,), {"title": name, "colour": colour} | attributes)

    @abstractmethod
    def own_kernel(self) -> Any:
        """The kernel of the prior as it was defined."""

    def kernel(self, network: Network, state: Floats, rng: Generator) -> Any:
        own = self.own_kernel()
        return rescaled(own, self.gains) if self.settings.gains else own

    def curvature(self, kernel: Any, weights: Floats) -> Floats:
        """By differences of its gradient. Where the density bends upwards, that counts as down."""
        spreads = kernel.precisions**-0.5
        steps = np.diag(_STEP * spreads)
        gradients = np.zeros((2 * len(weights), len(weights)))
        _fill_gradients(indirect(kernel), np.vstack([weights - steps, weights + steps]), gradients)
        below, above = np.split(gradients * spreads, 2)
        bends = np.nan_to_num((below - above) / (2 * _STEP))
        sizes, axes = np.linalg.eigh(bends + bends.T)
        scaled = (axes * abs(sizes / 2).clip(_FLATTEST)) @ axes.T
        return np.asarray(scaled / np.outer(spreads, spreads))

    @property
    def reads_rows(self) -> bool:
        return False

    def __reduce__(self) -> tuple[Any, ...]:
        """Its class was made at run time, so a pickle names it by its key in the registry.

        The settings go first, since unpickling them defines the prior.
        """
        return _empty_prior, (self.settings,), vars(self)


def _empty_prior(settings: ModelSettings) -> object:
    return object.__new__(PRIORS[settings.prior])


class _Absent(OwnPrior):
    formula = "Not known here"
    meaning = "A user's own prior, whose plug-in is not loaded."
    draws_exactly = False
    most_drawn = Gaussian.most_drawn

    def own_kernel(self) -> Any:
        raise PriorscopeError(
            f"{self.named()} is not defined here, or has been edited since. Define it as it was, "
            "with --plugin or priorscope.Prior."
        )


absent_prior = _Absent.subclass

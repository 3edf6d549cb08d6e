"""What users' own priors share, and the stand-in for one that is not defined here."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._errors import PriorscopeError, quoted
from priorscope._functions.network import Network
from priorscope._priors.base import PRIORS, WeightPrior
from priorscope._priors.gaussian import Gaussian
from priorscope._priors.rescaled import rescaled
from priorscope._settings import ModelSettings

WEIGHT_SLOTS = Gaussian.fixed_widths
_COLOURS = ("#D1495B", "#3D8B8B", "#B07AA1", "#7A8F2E", "#C77C2E", "#5C7AEA")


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

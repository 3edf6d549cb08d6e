"""Every prior, likelihood, view and so on, by the name that users give it.

An entry is imported when it is first used, so that listing the names takes no time.
"""

import functools
import pkgutil
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:
    from priorscope._data.catalog import Bundled
    from priorscope._likelihoods.base import Likelihood
    from priorscope._likelihoods.utilities import Utility
    from priorscope._network.activation import Activation
    from priorscope._papers.base import Reproduction
    from priorscope._plots.view import View
    from priorscope._priors.base import Prior
    from priorscope._samplers.plans import Sampler

Entry = TypeVar("Entry")
OWN_NAME = re.compile(r"[a-z][a-z0-9-]{0,39}")
OWN_KEY = re.compile(OWN_NAME.pattern + r"_[0-9a-f]{8}")


class Registry(Mapping[str, Entry]):
    def __init__(self, package: str, places: dict[str, str]) -> None:
        """Each place is a module of the package, a colon, and a name in that module."""
        self._package, self._places = package, places
        self._imported: dict[str, Entry] = {}

    def __getitem__(self, name: str) -> Entry:
        if name not in self._imported:
            place = f"priorscope.{self._package}.{self._places[name]}"
            self._imported[name] = pkgutil.resolve_name(place)
        return self._imported[name]

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class PriorRegistry(Registry["type[Prior]"]):
    """It also holds users' own priors, each under its name and a fingerprint of its definition.

    So a run never passes for one of a prior that has since been edited. A key that nobody has
    defined here gives a prior that can describe a saved run, but cannot sample.
    """

    def __init__(self, package: str, places: dict[str, str]) -> None:
        super().__init__(package, places)
        self._latest: dict[str, str] = {}  # the key of each own prior, by its plain name

    def is_built_in(self, name: str) -> bool:
        return name in self._places

    def add(self, key: str, prior: "type[Prior]") -> None:
        self._imported[key] = prior

    def give_name(self, name: str, key: str) -> None:
        """From now on the plain name stands for the prior with this key."""
        self._latest = self._latest | {name: key}

    def key_of(self, given: object) -> object:
        """An own prior may be given as itself, or by its plain name."""
        key = getattr(given, "_key", given)
        return self._latest.get(key, key) if isinstance(key, str) else key

    def __getitem__(self, name: str) -> "type[Prior]":
        if name in self and not (name in self._places or name in self._imported):
            return _absent_prior(name)
        return super().__getitem__(name)

    def __contains__(self, name: object) -> bool:
        return name in self._places or bool(isinstance(name, str) and OWN_KEY.fullmatch(name))

    def __iter__(self) -> Iterator[str]:
        return iter([*self._places, *self._latest.values()])

    def __len__(self) -> int:
        return len(self._places) + len(self._latest)


@functools.lru_cache(64)
def _absent_prior(key: str) -> "type[Prior]":
    make = pkgutil.resolve_name("priorscope._priors.own:absent_prior")
    return cast("type[Prior]", make(key.partition("_")[0]))


PRIORS = PriorRegistry(
    "_priors",
    {
        "flat": "flat:Flat",
        "jeffreys": "jeffreys:Jeffreys",
        "independence-jeffreys": "independence_jeffreys:IndependenceJeffreys",
        "reference": "reference:Reference",
        "gaussian": "gaussian:Gaussian",
        "laplace": "laplace:Laplace",
        "student-t": "student_t:StudentT",
        "hierarchical": "hierarchical:Hierarchical",
        "ard": "ard:Ard",
        "moderate-ard": "moderate_ard:ModerateArd",
        "horseshoe": "horseshoe:Horseshoe",
        "muller-rios-insua": "muller_rios_insua:MullerRiosInsua",
        "mackay": "mackay:MacKay",
        "gp": "gp:SquaredExponential",
    },
)
LIKELIHOODS: "Registry[type[Likelihood]]" = Registry(
    "_likelihoods",
    {
        "classification": "classification:Classification",
        "regression": "regression:Regression",
        "counts": "counts:Counts",
    },
)
VIEWS: "Registry[View]" = Registry(
    "_plots",
    {
        "fit": "fit_view:FIT",
        "prior": "prior_view:PRIOR_VIEW",
        "effects": "effects_view:EFFECTS",
        "units": "units_view:UNITS",
        "hyperparameters": "hyperparameters_view:HYPERPARAMETERS",
        "diagnostics": "diagnostics_view:DIAGNOSTICS",
        "checks": "checks_view:CHECKS",
        "sensitivity": "sensitivity_view:SENSITIVITY",
    },
)
ACTIVATIONS: "Registry[Activation]" = Registry(
    "_network", {"logistic": "sigmoids:LOGISTIC", "tanh": "sigmoids:TANH", "relu": "relu:RELU"}
)
SAMPLERS: "Registry[Sampler]" = Registry(
    "_samplers",
    {name: f"plans:{name.upper()}" for name in ("tuned", "hmc", "metropolis", "appendix")},
)
UTILITIES: "Registry[Utility]" = Registry(
    "_likelihoods",
    {
        "log-density": "utilities:LOG_PREDICTIVE_DENSITY",
        "error-rate": "utilities:ERROR_RATE",
        "brier": "utilities:BRIER",
        "squared-error": "utilities:SQUARED_ERROR",
        "absolute-error": "utilities:ABSOLUTE_ERROR",
    },
)
CATALOG: "Registry[Bundled]" = Registry(
    "_data",
    {
        "iris": "catalog:IRIS",
        "equation-8": "catalog:EQUATION_8",
        "ripley": "catalog:RIPLEY",
        "pima": "catalog:PIMA",
        "liver": "catalog:LIVER",
        "liver-drinks": "catalog:LIVER_DRINKS",
        "foliage": "catalog:FOLIAGE",
        "motorcycle": "catalog:MOTORCYCLE",
        "concrete": "catalog:CONCRETE",
        "robot-arm": "catalog:ROBOT_ARM",
        "robot-arm-6": "catalog:ROBOT_ARM_6",
    },
)
REPRODUCTIONS: "Registry[Reproduction]" = Registry(
    "_papers",
    {
        "figure-1": "catalog:FIGURE_1",
        "figure-2": "catalog:FIGURE_2",
        "figure-3": "catalog:FIGURE_3",
        "figure-4": "catalog:FIGURE_4",
        "iris-four-inputs": "catalog:IRIS_FOUR_INPUTS",
        "table-1": "catalog:TABLE_1",
        "table-1-averaged": "catalog:TABLE_1_AVERAGED",
        "robot-arm": "catalog:ROBOT_ARM",
        "concrete": "catalog:CONCRETE",
        "foliage": "catalog:FOLIAGE",
    },
)

"""The priors by name, to which users can add their own while a program runs."""

import functools
import re
from collections.abc import Iterator
from typing import cast

from priorscope._registry import Registry, listed_in

OWN_NAME = re.compile(r"[a-z][a-z0-9-]{0,39}")
OWN_KEY = re.compile(OWN_NAME.pattern + r"_[0-9a-f]{8}")


class PriorRegistry[Card](Registry[Card]):
    """The built-in priors, and users' own, each under its name and a fingerprint of its code.

    So a run never passes for one of a prior that has since been edited. A key that nobody has
    defined here gives a prior that can describe a saved run, but cannot sample.
    """

    def __init__(self) -> None:
        super().__init__("_priors", "priors")
        self._latest: dict[str, str] = {}  # the key of each own prior, by its plain name

    def is_built_in(self, name: str) -> bool:
        return name in self._places

    def add(self, key: str, prior: Card) -> None:
        self._imported[key] = prior

    def give_name(self, name: str, key: str) -> None:
        """From now on the plain name stands for the prior with this key."""
        self._latest = self._latest | {name: key}

    def key_of(self, given: object) -> object:
        """An own prior may be given as itself, or by its plain name."""
        key = getattr(given, "_key", given)
        return self._latest.get(key, key) if isinstance(key, str) else key

    def __getitem__(self, name: str) -> Card:
        if name in self and not (name in self._places or name in self._imported):
            return cast(Card, _absent_prior(name))
        return super().__getitem__(name)

    def __contains__(self, name: object) -> bool:
        return name in self._places or bool(isinstance(name, str) and OWN_KEY.fullmatch(name))

    def __iter__(self) -> Iterator[str]:
        return iter([*self._places, *self._latest.values()])

    def __len__(self) -> int:
        return len(self._places) + len(self._latest)


@functools.lru_cache(64)
def _absent_prior(key: str) -> object:
    return listed_in("_priors", "stand-ins")["own"](key.partition("_")[0])

"""Find the priors, views and other pieces that a package lists in its own `pieces.toml`.

A piece is imported when it is first used, so that listing the names takes no time.
"""

import functools
import pkgutil
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any


class Registry[Piece](Mapping[str, Piece]):
    """The pieces of one kind, by the names that users give them."""

    def __init__(self, package: str, kind: str) -> None:
        listing = Path(__file__).parent.joinpath(*package.split("."), "pieces.toml")
        self._package = package
        self._places: dict[str, str] = tomllib.loads(listing.read_text("utf-8"))[kind]
        self._imported: dict[str, Piece] = {}

    def __getitem__(self, name: str) -> Piece:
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


@functools.cache
def listed_in(package: str, kind: str) -> Registry[Any]:
    """The one registry of a package's pieces of this kind."""
    return Registry(package, kind)

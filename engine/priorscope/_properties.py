"""A cached property for which one thread does not wait on another."""

# ruff: noqa: TID251
import contextlib
import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's has one lock for all instances, so a large table would hold up the rest."""

        def __init__(self, function):
            super().__init__(function)
            self.lock = contextlib.nullcontext()

"""A draw is one row of numbers, which is divided into named blocks."""

import math
from collections.abc import Mapping

import numpy as np

from priorscope._arrays import Floats

# Every draw ends in these, at the same places.
LOG_LIKELIHOOD = -3
ACCEPTANCE = -2
DIVERGING = -1
_STATISTICS = ("log_likelihood", "acceptance", "diverging")


class Blocks:
    """The name and the shape of each block of parameters, in order. The statistics follow them."""

    def __init__(self, **parameters: tuple[int, ...]) -> None:
        self.shapes = parameters | dict.fromkeys(_STATISTICS, ())
        self.starts: dict[str, int] = {}
        self.width = 0  # of a whole draw
        for name, shape in self.shapes.items():
            self.starts[name] = self.width
            self.width += math.prod(shape)

    @property
    def size(self) -> int:
        """The number of parameters."""
        return self.width - len(_STATISTICS)

    def of(self, draws: Floats, name: str) -> Floats:
        """A view of one block: from (..., width) to (..., *its shape)."""
        shape = self.shapes[name]
        columns = draws[..., self.starts[name] : self.starts[name] + math.prod(shape)]
        return columns.reshape((*draws.shape[:-1], *shape))

    def named(self, draws: Floats) -> dict[str, Floats]:
        """Views of all the blocks."""
        return {name: self.of(draws, name) for name in self.shapes}

    def joined(self, blocks: Mapping[str, Floats]) -> Floats:
        """The reverse of `named`. Raises ValueError if a block has the wrong shape."""
        leading = blocks["log_likelihood"].shape
        for name, shape in self.shapes.items():
            if blocks[name].shape != leading + shape:
                raise ValueError(f"The block {name} has the shape {blocks[name].shape}.")
        draws = np.empty((*leading, self.width))
        for name, view in self.named(draws).items():
            view[...] = blocks[name]
        return draws

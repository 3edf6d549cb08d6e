"""A network cut after its first weighted sums, so that changing one input is cheap."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._data import Scale


@dataclass(frozen=True, eq=False)
class FirstLayer:
    """The sums through which some draws of a network see their inputs.

    Changing one input adds a multiple of its weights to the sums, whatever the number of inputs.
    """

    weights: Floats  # (draws, sums, inputs + 1), biases first, for inputs on the fitted scale
    scale: Scale  # of the inputs
    predict: Callable[[Floats], Floats]  # from (draws, sums, rows) to (rows, outputs, draws)

    def sums(self, inputs: Floats) -> Floats:
        """The sums at inputs of shape (rows, inputs), as (draws, sums, rows)."""
        extended = np.column_stack([np.ones(len(inputs)), self.scale.apply(inputs)])
        return np.tensordot(self.weights, extended.T, 1)

    def shifts(self, places: list[int], changes: Floats) -> Floats:
        """What changes of shape (rows, places) in some inputs add to the sums."""
        own_weights = self.weights[..., np.add(places, 1)]
        return np.tensordot(own_weights, (changes / self.scale.spread[places]).T, 1)

"""What a network asks of its hidden units' function Ψ."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from priorscope._arrays import Floats, Matrix, Vector
from priorscope._compiled import (
    LANES,
    Indirect,
    Lanes,
    fill,
    indirect,
    indirect_method,
    load,
    method,
    store,
)
from priorscope._properties import cached_property


@method
def activate(activation: Any, z: Lanes) -> tuple[Lanes, Lanes]:
    """Ψ(z) and Ψ′(z)."""
    raise NotImplementedError


@indirect_method
def fill_units(
    activation: Any, theta: Vector, inputs: Matrix, gamma: Matrix, basis: Matrix, slopes: Matrix
) -> None:
    """Activate z_j = γ_j · (1, x), skipping units whose weights are still those in `gamma`."""
    hidden, width = gamma.shape
    for j in range(hidden):
        changed = False
        for h in range(width):
            changed |= gamma[j, h] != theta[j * width + h]
            gamma[j, h] = theta[j * width + h]
        if not changed:
            continue
        for i in range(0, inputs.shape[1], LANES):
            z = fill(theta[j * width])
            for h in range(1, width):
                z += theta[j * width + h] * load(inputs, h, i)
            value, slope = activate(activation, z)
            store(basis, j + 1, i, value)
            store(slopes, j, i, slope)


@dataclass(frozen=True, eq=False)
class Activation:
    title: str
    formula: str
    function: Callable[[Floats], Floats]
    floor: float  # Ψ(−∞), which the moves of one unit use as a guide
    kernel: Any  # a NamedTuple that implements `activate`

    @cached_property
    def linked(self) -> Indirect:
        return indirect(self.kernel)

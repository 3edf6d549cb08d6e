"""What a network asks of its hidden units' function Ψ."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from priorscope._arrays import Floats, Tile
from priorscope._compiled import (
    LANES,
    Indirect,
    Lanes,
    indirect,
    indirect_method,
    load,
    method,
    store,
)
from priorscope._properties import cached_property


@method
def activate(activation: Any, z: Lanes) -> Lanes:
    """Ψ(z)."""
    raise NotImplementedError


@method
def slope_at(activation: Any, value: Lanes) -> Lanes:
    """Ψ′(z), where Ψ(z) is `value`."""
    raise NotImplementedError


@indirect_method
def activate_units(activation: Any, units: Tile) -> None:
    """Turn each z into Ψ(z)."""
    for j in range(len(units)):
        for i in range(0, units.shape[1], LANES):
            store(units, j, i, activate(activation, load(units, j, i)))


@indirect_method
def multiply_by_slopes(activation: Any, units: Tile, gradient: Tile) -> None:
    """Turn a gradient with respect to each Ψ(z) into one with respect to z."""
    for j in range(len(units)):
        for i in range(0, units.shape[1], LANES):
            store(gradient, j, i, load(gradient, j, i) * slope_at(activation, load(units, j, i)))


@dataclass(frozen=True, eq=False)
class Activation:
    title: str
    formula: str
    function: Callable[[Floats], Floats]
    floor: float  # Ψ(−∞), which the moves of one unit use as a guide
    kernel: Any  # a NamedTuple that implements `activate` and `slope_at`

    @cached_property
    def linked(self) -> Indirect:
        return indirect(self.kernel)

"""What a network asks of its hidden units' function Ψ."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from priorscope._arrays import Floats, SingleTile, Tile
from priorscope._compiled import (
    LANES,
    SINGLES,
    Indirect,
    Lanes,
    Singles,
    indirect,
    indirect_method,
    load,
    method,
    store,
)
from priorscope._registry import Registry, listed_in


@method
def activate(activation: Any, z: Lanes) -> Lanes:
    """Ψ(z)."""
    raise NotImplementedError


@method
def activate_roughly(activation: Any, z: Singles) -> Singles:
    """Ψ(z) in single precision."""
    raise NotImplementedError


@method
def slope_at(activation: Any, value: Lanes) -> Lanes:
    """Ψ′(z), where Ψ(z) is `value`."""
    raise NotImplementedError


@method
def slope_and_bend(activation: Any, z: Lanes) -> tuple[Lanes, Lanes]:
    """Ψ′(z) and Ψ″(z)/Ψ′(z), from z itself, so that both hold far into the tails."""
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


@indirect_method
def fill_slopes(activation: Any, slopes: Tile, bends: Tile) -> None:
    """Turn each z into Ψ′(z), and write Ψ″(z)/Ψ′(z) beside it."""
    for j in range(len(slopes)):
        for i in range(0, slopes.shape[1], LANES):
            slope, bend = slope_and_bend(activation, load(slopes, j, i))
            store(slopes, j, i, slope)
            store(bends, j, i, bend)


@indirect_method
def activate_singles(activation: Any, units: SingleTile) -> None:
    """As `activate_units`, in single precision."""
    for j in range(len(units)):
        for i in range(0, units.shape[1], SINGLES):
            store(units, j, i, activate_roughly(activation, load(units, j, i)))


@indirect_method
def multiply_singles_by_slopes(activation: Any, units: SingleTile, gradient: SingleTile) -> None:
    """As `multiply_by_slopes`, in single precision."""
    for j in range(len(units)):
        for i in range(0, units.shape[1], SINGLES):
            store(gradient, j, i, load(gradient, j, i) * slope_at(activation, load(units, j, i)))


@dataclass(frozen=True, eq=False)
class Activation:
    title: str
    function: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    # E[Ψ(z) Ψ(z′)] for zero-mean Gaussian z and z′, from their two variances and their covariance.
    product_mean: Callable[[Floats, Floats, Floats], Floats]
    floor: float  # Ψ(−∞), which the moves of one unit use as a guide
    ceiling: float  # Ψ(∞)
    kernel: Any  # a NamedTuple that implements the four methods above
    is_homogeneous: bool = False  # Ψ(cz) = cΨ(z), so a unit's scale is not identified

    @cached_property
    def middle(self) -> float:
        return float(self.function(np.zeros(1))[0])

    @cached_property
    def linked(self) -> Indirect:
        return indirect(self.kernel)


ACTIVATIONS: Registry[Activation] = listed_in("_functions.network", "activations")

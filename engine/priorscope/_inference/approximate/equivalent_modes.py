"""Count the modes that give the very same network, of which Laplace's evidence sees only one."""

import math

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._posterior import NetworkModel


def log_equivalent_modes(model: NetworkModel, mode: Floats, factor: Floats) -> float:
    """The logarithm of the number of separate modes that give the very same network.

    Units may trade places, and one with an odd activation may change its signs. So k distinct tanh
    units have k!·2ᵏ modes. A unit that is not in use, or that repeats another, adds fewer: an image
    within two standard deviations of the mode is part of the same peak.
    """
    places = np.arange(model.layout.size)
    into = model.layout.hidden_layers(places)
    out_of = [*(layer[:, 1:].T for layer in into[1:]), model.layout.beta(places)[1:]]
    signs = (1, -1) if model.activation.floor == -model.activation.ceiling else (1,)
    layers = zip(into, out_of, strict=False)
    return sum(_log_images(mode, factor, np.hstack(tables), signs) for tables in layers)


def _log_images(mode: Floats, factor: Floats, of_unit: Ints, signs: tuple[int, ...]) -> float:
    """That logarithm for one layer. `of_unit` has the places of each unit's weights, in and out."""
    hidden = len(of_unit)

    def is_same_peak(first: int, second: int, sign: int) -> bool:
        image = mode.copy()
        image[of_unit[first]] = sign * mode[of_unit[second]]
        image[of_unit[second]] = sign * mode[of_unit[first]]
        return bool(np.linalg.norm(factor.T @ (image - mode)) < 2)

    alike: list[list[int]] = []
    for unit in range(hidden):
        for units in alike:
            if any(is_same_peak(unit, units[0], sign) for sign in signs):
                units.append(unit)
                break
        else:
            alike.append([unit])
    orders = math.lgamma(hidden + 1) - sum(math.lgamma(len(units) + 1) for units in alike)
    in_use = sum(not is_same_peak(unit, unit, -1) for unit in range(hidden))
    return orders + in_use * math.log(len(signs))

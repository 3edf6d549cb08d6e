"""A network's HMC: masses that follow the hyperparameters, and a path that warm-up learns."""

import math
from typing import Any, NamedTuple

from priorscope._arrays import Flags, Floats
from priorscope._compiled import kernel, outlined
from priorscope._functions.network import body_size
from priorscope._inference.mcmc.hmc import Dynamics
from priorscope._inference.mcmc.masses import (
    Metric,
    learn_curvature,
    learn_unit_curvature,
    learning_rate,
    set_scales,
    set_unit_mass,
)
from priorscope._likelihoods import stiffness
from priorscope._posterior import TIGHTENING

# The share of accepted paths that should end on their way back. Far fewer than NUTS would have,
# since the other moves and the Gibbs steps need their share of the time.
_WANTED_TURNS = 0.04
_FEWEST_LEAPS = 3.0
_CRAMPED_STEP = 0.05
_CRAMPED_CONTACT = 0.1


class Trajectories(NamedTuple):
    refits: Flags  # (1,): whether they run in the whitened coordinates
    contact: Floats  # (1,): the share of warm-up that the chain has spent in its beliefs' walls
    log_leaps: Floats  # (1,)
    most_leaps: float  # that warm-up may choose, or NaN if it has no say
    dynamics: Dynamics
    metric: Metric
    unit_curvature: Floats  # (r + 1, r + 1), if the dynamics has a mass matrix for each unit


@kernel
def _stiffness(target: Any) -> float:
    """Without the data, the noise has no bearing on the weights."""
    return stiffness(target.likelihood) if target.weight > 0.0 else 1.0


@kernel
def _unit_stiffness(target: Any) -> float:
    """A unit's input weights matter in proportion to the variance of its output weights."""
    outputs = len(target.network.outputs)
    variance = 0.0
    precisions = target.precisions[body_size(target.network) + outputs :]
    for precision in precisions:
        variance += 1.0 / precision
    return _stiffness(target) * variance / len(precisions)


@outlined
def set_masses(trajectories: Trajectories, target: Any) -> None:
    dynamics = trajectories.dynamics
    split = body_size(target.network)
    set_scales(trajectories.metric, dynamics, _stiffness(target))
    if dynamics.units > 0:
        curvature = trajectories.unit_curvature
        set_unit_mass(curvature, target.precisions, dynamics, _unit_stiffness(target))
    for index in range(split, len(dynamics.scales) if trajectories.refits[0] else split):
        dynamics.scales[index] = 1.0  # ξ is nearly standard normal


@kernel
def learn_masses(trajectories: Trajectories, target: Any, position: Floats, age: int) -> None:
    """From the gradient that the dynamics holds, less the prior's part, which masses add back."""
    dynamics = trajectories.dynamics
    for index, precision in enumerate(target.precisions):
        dynamics.gradient[index] += precision * position[index]
    if dynamics.units > 0:
        learn_unit_curvature(trajectories.unit_curvature, dynamics, _unit_stiffness(target), age)
    learn_curvature(trajectories.metric, dynamics, _stiffness(target), age)


@kernel
def is_refit_cramped(trajectories: Trajectories, depth: float, step: float, age: int) -> bool:
    """Whether walls that the data press against have cut the steps of refitted paths short.

    A refit then drags the curve into the walls, and plain HMC is many times quicker.
    """
    contact = trajectories.contact
    contact[0] += learning_rate(age) * ((depth > 0.0) - contact[0])
    return age >= 3 * TIGHTENING and step < _CRAMPED_STEP and bool(contact[0] > _CRAMPED_CONTACT)


@kernel
def path_length(trajectories: Trajectories) -> int:
    return round(math.exp(trajectories.log_leaps[0]))


@kernel
def tune_length(trajectories: Trajectories, has_turned: bool, age: int) -> None:
    """A Robbins-Monro update, after an accepted trajectory."""
    if math.isnan(trajectories.most_leaps):
        return
    change = 3.0 * (age + 10.0) ** -0.6 * (_WANTED_TURNS - has_turned)
    length = math.exp(trajectories.log_leaps[0] + change)
    trajectories.log_leaps[0] = math.log(min(max(length, _FEWEST_LEAPS), trajectories.most_leaps))

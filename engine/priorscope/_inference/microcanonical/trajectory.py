"""One chain's unending trajectory, in legs of a few steps, between which it tunes itself.

No Metropolis test follows a leg. The step is held to where the energy errors are small, and a leg
is undone only if its error shows that the dynamics have broken down.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._compiled import copy, entry_point, kernel, outlined
from priorscope._inference.base import Stretch
from priorscope._inference.microcanonical.adam import Adam, climb
from priorscope._inference.microcanonical.joint import Joint, depth_at, gibbs_steps, wall_normal
from priorscope._inference.microcanonical.particle import (
    POSITION,
    SCALES,
    SQUARES,
    WALL_FORCE,
    Particle,
    leap,
    refresh,
    update_force,
)
from priorscope._posterior import ACCEPTANCE, DIVERGING, LOG_LIKELIHOOD, record

_ENERGY_VARIANCE = 5e-4  # of a step's error, for each coordinate. The bias grows with it.
_MEMORY = 100.0  # steps in which the direction is mostly forgotten
_LONGEST_LEG = 16  # steps
_LEGS_BETWEEN_GIBBS = 4
_BROKEN = 30.0  # times the error's intended sd
_LEAST_MASS = 0.5  # half that which the prior alone gives a coordinate
_MOST_PUSHES = 50  # out of the walls
_SHALLOW = 0.5  # a depth in the walls, in nats, that the exact posterior often has

# The entries of `Trajectory.state`.
_LOG_STEP, _CAUTION, _LEGS, _DENSITY = range(4)


class Trajectory(NamedTuple):
    particle: Particle
    adam: Adam
    climbs: int  # iterations at the start of the warm-up that are Adam's
    steps: int  # in an iteration
    is_step_fixed: bool
    state: Floats  # the step is e^(_LOG_STEP − _CAUTION)
    masses: Floats  # each coordinate's mean squared force
    start: Floats  # the position at which the present leg began


@kernel
def _step(trajectory: Trajectory) -> float:
    return math.exp(trajectory.state[_LOG_STEP] - trajectory.state[_CAUTION])


@outlined
def _settle(trajectory: Trajectory, joint: Joint, rng: Generator) -> None:
    trajectory.state[_DENSITY] = update_force(trajectory.particle, joint, _step(trajectory), rng)


@outlined
def _tune(trajectory: Trajectory, steps: int, variance: float) -> None:
    """After a leg with this mean squared energy error, which grows as the step's sixth power."""
    state = trajectory.state
    vectors = trajectory.particle.vectors
    rate = 3.0 / (10.0 + state[_LEGS])
    state[_LEGS] += 1.0
    if not trajectory.is_step_fixed:
        wanted = _ENERGY_VARIANCE * trajectory.particle.size
        gap = math.log(wanted / (variance + 1e-300)) / 6.0 - state[_CAUTION]
        state[_LOG_STEP] += 3.0 * rate * min(max(gap, -1.0), 1.0)
    state[_CAUTION] *= 0.5
    for index, mass in enumerate(trajectory.masses):
        trajectory.masses[index] += rate * (vectors[SQUARES, index] / steps - mass)
        vectors[SCALES, index] = 1.0 / math.sqrt(trajectory.masses[index] + _LEAST_MASS)


@outlined
def _run_leg(trajectory: Trajectory, joint: Joint, steps: int, rng: Generator) -> bool:
    """Returns whether the leg was kept. One that is not is tried again with a shorter step."""
    particle = trajectory.particle
    state = trajectory.state
    limit = _BROKEN * math.sqrt(_ENERGY_VARIANCE * particle.size) + 5.0
    copy(particle.vectors[POSITION, : particle.size], trajectory.start)
    for index in range(particle.size):
        particle.vectors[SQUARES, index] = 0.0
    refresh(particle, math.exp(-steps / _MEMORY), rng)
    step = _step(trajectory)
    squares = 0.0
    for _ in range(steps):
        state[_DENSITY], error = leap(particle, joint, state[_DENSITY], step, rng)
        if not abs(error) < limit:
            copy(trajectory.start, particle.vectors[POSITION])
            state[_CAUTION] = min(state[_CAUTION] + 1.0, 30.0)
            refresh(particle, 0.0, rng)
            _settle(trajectory, joint, rng)
            return False
        squares += error * error
    _tune(trajectory, steps, squares / steps)
    return True


@outlined
def _sample(trajectory: Trajectory, joint: Joint, rng: Generator, abandon: Flags) -> float:
    """One iteration. Returns the share of its legs that were kept."""
    legs = -(-trajectory.steps // _LONGEST_LEG)
    kept = 0
    for first in range(0, legs, _LEGS_BETWEEN_GIBBS):
        _settle(trajectory, joint, rng)
        for leg in range(first, min(first + _LEGS_BETWEEN_GIBBS, legs)):
            if not abandon[0]:
                kept += _run_leg(trajectory, joint, (trajectory.steps + leg) // legs, rng)
        gibbs_steps(joint, rng)
    return kept / legs


@outlined
def _leave_walls(trajectory: Trajectory, joint: Joint) -> None:
    """Place the weights where they keep the beliefs, near the particle, which stays where it is.

    A particle that is turning round lies far deeper in a softened wall than any true draw would.
    """
    vectors = trajectory.particle.vectors
    position = trajectory.start
    normal = vectors[WALL_FORCE]
    copy(vectors[POSITION, : len(position)], position)
    for _ in range(_MOST_PUSHES):
        depth = depth_at(joint, position)
        if not depth > _SHALLOW:
            return
        # A wall's depth is quadratic, so 2 × depth / steepness reaches its edge.
        push = 3.0 * depth / wall_normal(joint, vectors[SCALES], normal)
        if not math.isfinite(push):
            return
        for index in range(len(joint.curve.theta)):
            position[index] += push * normal[index] * vectors[SCALES, index] ** 2


@entry_point
def advance_trajectory(
    trajectory: Trajectory,
    joint: Joint,
    rng: Generator,
    stretch: Stretch,
    draws: Floats,
    abandon: Flags,
) -> None:
    """Run a stretch into its rows of `draws`. Setting abandon[0] ends it, and the chain, early."""
    for count in range(stretch.start + 1, stretch.stop + 1):
        kept = 1.0
        if stretch.warming_up and count <= trajectory.climbs:
            update_force(trajectory.particle, joint, trajectory.adam.rates[0], rng)
            for step in range((count - 1) * trajectory.steps, count * trajectory.steps):
                if not abandon[0]:
                    climb(trajectory.adam, trajectory.particle, joint, step + 1, rng)
                if step % _LONGEST_LEG == 0:
                    gibbs_steps(joint, rng)
        else:
            kept = _sample(trajectory, joint, rng, abandon)
        if abandon[0]:
            return
        if count % stretch.stride == 0:
            _leave_walls(trajectory, joint)
            draw = draws[count // stretch.stride - 1]
            draw[LOG_LIKELIHOOD] = record(joint.curve.target, joint.curve.theta, draw)
            draw[ACCEPTANCE] = kept
            draw[DIVERGING] = kept < 1.0

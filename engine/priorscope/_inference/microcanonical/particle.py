"""A point that moves at constant speed, and is turned by the density's gradient.

These are the microcanonical dynamics of Robnik, De Luca, Silverstein and Seljak (2023).
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import LANES, fill, kernel, load, outlined, store, total, workspace
from priorscope._inference.microcanonical.joint import Joint, evaluate_joint, wall_normal
from priorscope._posterior import wall_depth

# The rows of `Particle.vectors`. A coordinate moves at its scale times its part of the direction.
POSITION, DIRECTION, FORCE, WALL_FORCE, SCALES, SQUARES = range(6)
_BOUNCING_STIFFNESS = 2.0  # times 1 / step², as in `hmc.add_wall_force`


class Particle(NamedTuple):
    vectors: Floats  # (6, coordinates), padded with zeros. SQUARES sums the squared forces.
    size: int


def new_particle(position: Floats) -> Particle:
    size = len(position)
    vectors = workspace(6, size)
    vectors[POSITION, :size] = position
    vectors[SCALES, :size] = 1.0
    return Particle(vectors, size)


@outlined
def update_force(particle: Particle, joint: Joint, step: float, rng: Generator) -> float:
    """Returns the log density without any walls, whose push is held to what the step can follow."""
    vectors = particle.vectors
    density = evaluate_joint(joint, vectors[POSITION], vectors[FORCE], rng)
    depth = wall_depth(joint.curve.target)
    share = 0.0
    if depth > 0.0:
        steepness = wall_normal(joint, vectors[SCALES], vectors[WALL_FORCE])
        share = min(1.0, 2.0 * _BOUNCING_STIFFNESS * depth / (step * step * steepness))
    for i in range(0, vectors.shape[1], LANES):
        push = share * load(vectors, WALL_FORCE, i) if depth > 0.0 else fill(0.0)
        store(vectors, WALL_FORCE, i, push)
        store(vectors, FORCE, i, load(vectors, FORCE, i) + push)
    return density


@outlined
def _turn(particle: Particle, distance: float) -> float:
    """Turn the direction u towards the force g, and return the change in kinetic energy.

    With e = g/|g|, δ = distance × |g|/(d − 1), ζ = exp(−δ) and p = u · e, u becomes the unit vector
    along e (1 − ζ)(1 + ζ + p (1 − ζ)) + 2ζu.
    """
    vectors = particle.vectors
    squares = products = fill(0.0)
    for i in range(0, vectors.shape[1], LANES):
        force = load(vectors, FORCE, i) * load(vectors, SCALES, i)
        squares += force * force
        products += force * load(vectors, DIRECTION, i)
    strength = math.sqrt(total(squares)) + 1e-300
    p = total(products) / strength
    delta = distance * strength / (particle.size - 1)
    zeta = math.exp(-delta)
    length = 1.0 + p + (1.0 - p) * zeta * zeta
    of_force = (1.0 - zeta) * (1.0 + zeta + p * (1.0 - zeta)) / (length * strength)
    of_direction = 2.0 * zeta / length
    for i in range(0, vectors.shape[1], LANES):
        force = load(vectors, FORCE, i) * load(vectors, SCALES, i)
        store(vectors, DIRECTION, i, of_force * force + of_direction * load(vectors, DIRECTION, i))
    return (particle.size - 1) * (delta + math.log(0.5 * length))


@outlined
def _drift(particle: Particle, distance: float) -> float:
    """Returns the work that the walls' present force does on the way."""
    vectors = particle.vectors
    work = fill(0.0)
    for i in range(0, vectors.shape[1], LANES):
        shift = distance * load(vectors, DIRECTION, i) * load(vectors, SCALES, i)
        store(vectors, POSITION, i, load(vectors, POSITION, i) + shift)
        work += shift * load(vectors, WALL_FORCE, i)
    return total(work)


@kernel
def _wall_power(particle: Particle) -> float:
    """The work that the walls do over a unit of distance. This also adds to `SQUARES`."""
    vectors = particle.vectors
    power = fill(0.0)
    for i in range(0, vectors.shape[1], LANES):
        force = load(vectors, FORCE, i)
        store(vectors, SQUARES, i, load(vectors, SQUARES, i) + force * force)
        velocity = load(vectors, DIRECTION, i) * load(vectors, SCALES, i)
        power += velocity * load(vectors, WALL_FORCE, i)
    return total(power)


@outlined
def leap(
    particle: Particle, joint: Joint, density: float, step: float, rng: Generator
) -> tuple[float, float]:
    """One leapfrog step from a point of this log density. Returns the next, and the energy error.

    Each coordinate moves about `step` times its scale.
    """
    distance = step * math.sqrt(particle.size)
    error = _turn(particle, 0.5 * distance)
    error -= 0.5 * _drift(particle, distance)
    new_density = update_force(particle, joint, step, rng)
    error -= 0.5 * distance * _wall_power(particle)
    error += _turn(particle, 0.5 * distance)
    return new_density, error - (new_density - density)


@outlined
def refresh(particle: Particle, kept: float, rng: Generator) -> None:
    """Mix the direction with a random one, keeping this share of it."""
    direction = particle.vectors[DIRECTION]
    noise = math.sqrt((1.0 - kept * kept) / particle.size)
    squares = 0.0
    for index in range(particle.size):
        direction[index] = kept * direction[index] + noise * rng.standard_normal()
        squares += direction[index] ** 2
    for index in range(particle.size):
        direction[index] /= math.sqrt(squares)

"""Start a microcanonical chain on a network."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.starting import starting_point
from priorscope._inference.microcanonical.adam import new_adam
from priorscope._inference.microcanonical.joint import Joint, new_part
from priorscope._inference.microcanonical.lengths import steps_in_iteration
from priorscope._inference.microcanonical.particle import new_particle
from priorscope._inference.microcanonical.trajectory import Trajectory, advance_trajectory
from priorscope._posterior import NetworkModel, NetworkTarget, VaryingNoiseModel, evaluate
from priorscope._settings import SamplerSettings

_CLIMBING_STEPS = 500
_LEARNING_RATE = 0.02
_FIRST_HEAD = 0.1  # times a scattered one, so that each chain starts from a nearly level curve
_FIRST_STEP = 0.01


@dataclass(frozen=True)
class MicrocanonicalChain:
    trajectory: Trajectory
    joint: Joint
    rng: Generator

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        advance_trajectory(self.trajectory, self.joint, self.rng, stretch, draws, abandon)


def _first_weights(model: NetworkModel, target: NetworkTarget, rng: Generator) -> Floats:
    scattered = starting_point(model, target, rng).position
    level = scattered[None].copy()
    model.layout.beta(level)[:] *= _FIRST_HEAD
    terms = np.zeros((1, 2))
    evaluate(target, level, terms, np.zeros_like(level))
    return level[0] if np.isfinite(terms).all() else scattered


def new_microcanonical_chain(
    model: NetworkModel, sampler: SamplerSettings, rng: Generator
) -> MicrocanonicalChain:
    target = model.new_target(rng)
    theta = _first_weights(model, target, rng)
    parts = [(new_part(target, model.prior, theta), model.prior)]
    if isinstance(model, VaryingNoiseModel):
        noise_target, weights = model.new_noise_target(target, rng)
        prior = model.likelihood.prior
        parts.append((new_part(noise_target, prior, weights), prior))
    position = np.concatenate(
        [prior.coordinates_of(part.target.prior.kernel, part.theta) for part, prior in parts]
    )
    is_weight = np.concatenate([np.arange(part.size) < len(part.theta) for part, _ in parts])
    steps = sampler.path_length or steps_in_iteration(len(model.inputs), model.layout)
    trajectory = Trajectory(
        particle=new_particle(position),
        adam=new_adam(is_weight, _LEARNING_RATE),
        climbs=math.ceil(_CLIMBING_STEPS / steps),
        steps=steps,
        is_step_fixed=sampler.step_size is not None,
        state=np.array([math.log(sampler.step_size or _FIRST_STEP), 0.0, 0.0, 0.0]),
        masses=np.zeros(len(position)),
        start=position,
    )
    return MicrocanonicalChain(trajectory, Joint(parts[0][0], parts[-1][0], len(parts) > 1), rng)

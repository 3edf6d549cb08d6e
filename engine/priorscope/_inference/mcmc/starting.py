"""Start a Markov chain on each kind of model."""

import itertools
import math
from dataclasses import dataclass
from functools import singledispatch

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Flags, Floats
from priorscope._blas import single_threaded_blas
from priorscope._errors import PriorscopeError
from priorscope._inference.base import Stream, Stretch
from priorscope._inference.mcmc.alternation import Alternation
from priorscope._inference.mcmc.assembly import (
    latent_transition,
    network_transition,
    process_transition,
)
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.walker import PRIOR, Walker, new_walker
from priorscope._inference.stepwise import IteratedStream
from priorscope._posterior import (
    GaussianProcess,
    InfiniteNetwork,
    Model,
    NetworkModel,
    NetworkTarget,
    SampledProcess,
    VaryingNoiseModel,
    WideNetwork,
    evaluate,
    loosen,
    prepare,
)
from priorscope._settings import SamplerSettings

_START_ROUNDS = 60
_STARTS_PER_ROUND = 4
_TRIAL_DRAWS = 1000
_LEAST_SHARE_KEPT = 0.01


@singledispatch
def new_chain(model: Model, sampler: SamplerSettings, rng: Generator) -> Stream:
    """A chain at a random point."""
    raise NotImplementedError


def starting_point(model: NetworkModel, target: NetworkTarget, rng: Generator) -> Walker:
    """The most probable under the prior of a few random points. The likelihood has no say."""
    terms = np.zeros((_STARTS_PER_ROUND, 2))
    for attempt in range(_START_ROUNDS):
        # Steeper units are less alike.
        steepness = 1.5 ** (attempt % 10) / (1 - model.activation.floor)
        with single_threaded_blas():  # a fork hangs in OpenBLAS if its threads are at work
            points = np.array([model.scattered_weights(rng, steepness) for _ in terms])
        if model.draws_exactly:
            return new_walker(points[0], terms[0])
        points = np.array([model.prior.suited(point, attempt, rng) for point in points])
        evaluate(target, points, terms, np.zeros_like(points))
        best = terms[:, PRIOR].argmax()
        if math.isfinite(terms[best].sum()):
            return new_walker(points[best], terms[best])
    raise PriorscopeError(
        f"No starting point was found: at every one tried, {model.prior.start_problem}."
    )


def _is_drawn_by_rejection(model: NetworkModel, rng: Generator) -> bool:
    """Exact draws serve a prior alone, unless its beliefs would reject nearly all of them."""
    if not (model.is_prior_alone and model.terms):
        return model.is_prior_alone
    return model.share_kept(_TRIAL_DRAWS, rng) > _LEAST_SHARE_KEPT


def chain_on(
    model: NetworkModel, target: NetworkTarget, sampler: SamplerSettings, rng: Generator
) -> Chain:
    is_exact = _is_drawn_by_rejection(model, rng)
    if model.terms and not is_exact:
        loosen(target.beliefs.kernel.believing)
    walker = starting_point(model, target, rng)
    transition = network_transition(sampler, walker, is_exact, model.prior, target)
    return Chain(transition, target, rng)


@new_chain.register
def _network_chain(model: NetworkModel, sampler: SamplerSettings, rng: Generator) -> Chain:
    return chain_on(model, model.new_target(rng), sampler, rng)


@new_chain.register
def _varying_chain(model: VaryingNoiseModel, sampler: SamplerSettings, rng: Generator) -> Chain:
    target = model.new_target(rng)
    of_curve = chain_on(model, target, sampler, rng).transition
    noise_target, weights = model.new_noise_target(target, rng)
    walker = Walker(weights, weights.copy(), np.zeros(2))
    prior = model.likelihood.prior
    of_noise = network_transition(sampler, walker, model.is_prior_alone, prior, noise_target)
    return Chain(Alternation(of_curve.walker, of_curve, of_noise, noise_target), target, rng)


@new_chain.register
def _wide_draws(model: WideNetwork, sampler: SamplerSettings, rng: Generator) -> Stream:
    draw = model.new_drawer(rng)
    return IteratedStream(draw() for _ in itertools.count())


@dataclass(frozen=True)
class _InfiniteChain:
    """A chain on an infinite network's linear model, which records the network's own draws."""

    model: InfiniteNetwork
    linear_chain: Stream

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        linear_draws = np.zeros((stretch.stop // stretch.stride, self.model.linear.blocks.width))
        self.linear_chain.advance(stretch, linear_draws, abandon)
        if abandon[0]:
            return
        with single_threaded_blas():
            for place in range(stretch.start // stretch.stride, len(linear_draws)):
                draws[place] = self.model.draw_from_linear(linear_draws[place])


@new_chain.register
def _infinite_chain(model: InfiniteNetwork, sampler: SamplerSettings, rng: Generator) -> Stream:
    return _InfiniteChain(model, new_chain(model.linear, sampler, rng))


@new_chain.register
def _process_chain(model: GaussianProcess, sampler: SamplerSettings, rng: Generator) -> Chain:
    target, position = model.new_workspace(rng)
    walker = Walker(position, position.copy(), np.zeros(2))
    transition = process_transition(sampler, walker, model.draws_exactly, model.is_free)
    return Chain(transition, target, rng, uses_blas=True)


@new_chain.register
def _sampled_chain(model: SampledProcess, sampler: SamplerSettings, rng: Generator) -> Chain:
    target = model.new_workspace(rng)
    with single_threaded_blas():
        prepare(target)
    loosen(target.beliefs.believing)
    walker = new_walker(rng.standard_normal(len(target.white) * len(model.points)), np.zeros(2))
    is_free = np.isfinite(model.tree.shapes)
    logs = target.tree.log_precisions
    transition = latent_transition(
        sampler, walker, model.draws_exactly, logs, is_free, bool(model.terms)
    )
    return Chain(transition, target, rng, uses_blas=True)

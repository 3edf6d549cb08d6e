"""A chain on a large Gaussian process, where each density costs a Cholesky factorisation.

It first climbs to a mode from its own random starts. With normal noise it then jumps between points
that a `Surrogate` proposes, at one density each, where a trajectory would need several gradients.

The stand-in learns from its first jumps. Later it learns only while the chain is stuck, or where it
fell far short, since a chain would stick there. A chain that sticks beside a far greater mode
starts again at that mode. All this can happen only so often, so the moves settle, and are exact.

Jumps rarely leave their own mode. Chains that stay apart are therefore told to add trajectories.
"""

import math

import numpy as np

from priorscope._arrays import Flags, Floats
from priorscope._blas import single_threaded_blas
from priorscope._compiled import workspace
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.mode_search import Mode, climb, find_mode, mode_above
from priorscope._inference.mcmc.surrogate import Surrogate
from priorscope._posterior import (
    ACCEPTANCE,
    DIVERGING,
    LOG_LIKELIHOOD,
    GaussianProcess,
    Model,
    draw_process_latent,
    process_density,
    process_gradient,
    record_process,
)
from priorscope._settings import SamplerSettings

SEARCH_ITERATIONS = 8  # what the search for a mode costs, in iterations of HMC
_FEWEST_ROWS = 300
_MOST_JUMPING = 20  # hyperparameters
# Hot jumps reach farther. They find the posterior's side lobes, and free a chain that lies in one.
_HOT = 1.7
_HOT_SHARE = 0.15
_LESSONS = 60
_SURPRISE = 2.0  # nats by which the stand-in may fall short without being taught
_PATIENCE = 12  # jumps in a row that fail, after which a chain counts as stuck
_MOST_SEARCHES = 3  # by a stuck chain
_TUNING_TRAJECTORIES = 100


def starts_at_a_mode(model: Model, sampler: SamplerSettings) -> bool:
    is_large = isinstance(model, GaussianProcess) and len(model.features) >= _FEWEST_ROWS
    return sampler.method == "tuned" and is_large and model.fits_data


class ModalChain:
    def __init__(self, chain: Chain, model: GaussianProcess, sampler: SamplerSettings) -> None:
        """`chain` makes the moves for t noise, many hyperparameters, or a trajectory as given."""
        self._chain = chain
        self._target = chain.target
        self._is_free = model.is_free
        self._other_start = model.new_workspace(chain.rng)[1][model.is_free]
        self._position: Floats = chain.transition.walker.position
        needs_paths = len(chain.target.noise.grid) or sampler.step_size or sampler.path_length
        self._jumps = not needs_paths and model.is_free.sum() <= _MOST_JUMPING
        self._root = workspace(*chain.target.signal.values.shape)
        self._surrogate: Surrogate | None = None
        self._has_climbed = False
        self._density = -math.inf
        self._lessons_left = 0
        self._searches_left = _MOST_SEARCHES
        self._failed_jumps = 0
        self._trajectories = 0
        self.adds_trajectories = False

    def advance(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        with single_threaded_blas():
            if stretch.start == stretch.stop:
                self._compile(draws[0])
            elif not self._has_climbed:
                self._climb(abandon)
            if self._surrogate:
                self._jump_through(stretch, draws, abandon)
            else:
                self._chain.advance(stretch, draws, abandon)

    def _compile(self, draw: Floats) -> None:
        self._move_to(self._position[self._is_free])
        draw_process_latent(self._target, self._position, self._root, np.random.default_rng(0))
        self._gradient(self._position)
        record_process(self._target, self._position, draw.copy())

    def _whole(self, free: Floats) -> Floats:
        theta = self._position.copy()
        theta[self._is_free] = free
        return theta

    def _gradient(self, theta: Floats) -> Floats:
        gradient = np.zeros_like(theta)
        process_gradient(self._target, theta, gradient)
        return gradient[self._is_free]

    def _value_and_gradient(self, free: Floats) -> tuple[float, Floats]:
        theta = self._whole(free)
        density = process_density(self._target, theta)
        return density, self._gradient(theta) if density > -math.inf else np.zeros_like(free)

    def _move_to(self, free: Floats) -> None:
        self._position[self._is_free] = free
        self._density = process_density(self._target, self._position)

    def _climb(self, abandon: Flags) -> None:
        self._has_climbed = True
        start = self._position[self._is_free]
        if not self._jumps:
            self._move_to(climb(self._value_and_gradient, start, lambda _: abandon[0]))
            return
        self._start_at(find_mode(self._value_and_gradient, start, self._other_start, abandon))

    def _start_at(self, mode: Mode) -> None:
        self._surrogate = Surrogate(mode)
        self._lessons_left = _LESSONS
        self._move_to(mode.point)
        draw_process_latent(self._target, self._position, self._root, self._chain.rng)

    def _search_again(self, own: Mode, abandon: Flags) -> None:
        """Candidates gather about the chain's own mode, so one that strays to another sticks."""
        self._searches_left -= 1
        found = mode_above(self._value_and_gradient, self._position[self._is_free], abandon)
        if own.is_negligible_beside(found):
            self._start_at(found)

    def _jump(self, surrogate: Surrogate) -> bool:
        """The function is drawn given the proposal, so that the two are accepted together."""
        is_learning = self._lessons_left > 0 or self._failed_jumps >= _PATIENCE
        self._lessons_left -= 1
        rng = self._chain.rng
        here = self._position[self._is_free]
        temperature = _HOT if rng.random() < _HOT_SHARE else 1.0
        there = surrogate.propose(here, temperature, rng)
        if there is None:
            return False
        theta = self._whole(there)
        density = process_density(self._target, theta)
        foreseen = (surrogate.log_density(there) - surrogate.log_density(here)) / temperature
        is_accepted = density - self._density - foreseen > -rng.standard_exponential()
        if is_accepted:
            self._position[:] = theta
            self._density = density
            draw_process_latent(self._target, theta, self._root, rng)
        is_surprise = density > surrogate.log_density(there) + _SURPRISE
        if (is_learning or is_surprise) and density > -math.inf:
            surrogate.learn(there, density, self._gradient(theta))
        return bool(is_accepted)

    def _follow_trajectory(self, scratch: Floats, abandon: Flags) -> bool:
        """Make one iteration of HMC, and say whether it diverged.

        The first ones tune it, whatever the run's phase, and are not held against the chain.
        """
        self._trajectories += 1
        age = self._trajectories
        iteration = Stretch(age - 1, age, age, warming_up=age <= _TUNING_TRAJECTORIES)
        self._chain.advance(iteration, scratch, abandon)
        self._move_to(self._position[self._is_free])
        return bool(scratch[0, DIVERGING]) and not iteration.warming_up

    def _jump_through(self, stretch: Stretch, draws: Floats, abandon: Flags) -> None:
        for count in range(stretch.start + 1, stretch.stop + 1):
            if abandon[0] or not (surrogate := self._surrogate):
                return
            is_accepted = self._jump(surrogate)
            self._failed_jumps = 0 if is_accepted else self._failed_jumps + 1
            if self._failed_jumps == _PATIENCE and self._searches_left:
                self._search_again(surrogate.mode, abandon)
            has_diverged = False
            if self.adds_trajectories:
                has_diverged = self._follow_trajectory(np.zeros_like(draws[:1]), abandon)
            if count % stretch.stride == 0:
                draw = draws[count // stretch.stride - 1]
                draw[LOG_LIKELIHOOD] = record_process(self._target, self._position, draw)
                draw[ACCEPTANCE] = is_accepted
                draw[DIVERGING] = has_diverged

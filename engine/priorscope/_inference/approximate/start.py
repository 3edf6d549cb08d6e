"""One search for a mode of the weights, and for the scales and the noise that go with it.

A hierarchy's joint mode is degenerate, with its scales at zero. So in each round the weights climb,
and MacKay's updates then move the scales and the noise towards where Laplace's approximation to the
evidence, times their own prior, is highest.
"""

import math

import numpy as np
from numpy.random import Generator
from scipy.linalg import LinAlgError

from priorscope._arrays import Floats, arrays_in
from priorscope._compiled import entry_point
from priorscope._errors import PriorscopeError
from priorscope._inference.approximate.fences import fences_of, slacks_at
from priorscope._inference.approximate.peak import Peak
from priorscope._likelihoods import update_likelihood
from priorscope._posterior import NetworkModel, NetworkTarget, VaryingNoiseModel, evaluate

_STEPS = 20  # in each round
_STEEPNESS = 0.5
_TRIES = 60
# Rounds before any scale moves, so that units find their work first and any walls tighten.
_FIRST_ROUNDS = 3
_FIRST_ROUNDS_WITH_BELIEFS = 8
_LOOSEST_WALLS = 1e-4
_FENCED_ROUNDS = 20  # over which the barrier weakens
_WEAKEST_BARRIER = 1e-6
# It has settled once the last three rounds agree closely, or the last ten roughly.
_TOLERANCES = {3: 1e-6, 10: 0.003}
# The updates ignore how the Hessian moves with the mode, and on noisy classes they can run away
# from the highest evidence. A search that ends so far below its best goes back there.
_MOST_FALL = 1.0
_PATIENCE = 10  # rounds


@entry_point
def _pass_on_noise(noise: NetworkTarget, rng: Generator) -> None:
    update_likelihood(noise.likelihood, noise.network.outputs, noise.weight, rng)


def first_weights(
    model: NetworkModel, target: NetworkTarget, size: float, rng: Generator
) -> Floats:
    """Scattered ones inside the prior's support, for a target that varies by about `size`."""
    fences = fences_of(model.prior)
    terms = np.zeros((1, 2))
    for attempt in range(_TRIES):
        theta = model.scattered_weights(rng, _STEEPNESS * 1.5 ** (attempt % 10))
        if not model.settings.uses("bound"):
            model.layout.beta(theta)[:] *= size
        theta = model.prior.suited(theta, attempt, rng)
        evaluate(target, theta[None], terms, np.zeros((1, len(theta))))
        if np.isfinite(terms).all() and (slacks_at(fences, theta) > 0).all():
            return theta
    raise PriorscopeError(
        f"No starting point was found: at every one tried, {model.prior.start_problem}."
    )


class Start:
    """It climbs the weights of `target`, and leaves the scales and the noise as they are."""

    def __init__(self, model: NetworkModel, target: NetworkTarget, weights: Floats) -> None:
        self.model = model
        self.target = target
        self.curve = Peak(target, model.prior, weights)
        self.objectives: list[float] = []  # after each round
        self.is_settled = False
        self.first_rounds = _FIRST_ROUNDS_WITH_BELIEFS if model.terms else _FIRST_ROUNDS
        # Before this round, objectives cannot be compared with later ones.
        self._steady_from = _FENCED_ROUNDS if len(self.curve.fences.limits) else self.first_rounds

    @property
    def parameters(self) -> Floats:
        """The weights, and then the prior's and the likelihood's state."""
        return np.append(self.curve.weights, self.target.hyperparameters)

    @property
    def objective(self) -> float:
        return self.objectives[-1] if self.objectives else -math.inf

    @property
    def is_over(self) -> bool:
        has_failed = bool(self.objectives) and self.objective == -math.inf
        return self.is_settled or has_failed

    def improve(self) -> None:
        """Take one round."""
        age = len(self.objectives)
        self.curve.fences.strength[0] = _WEAKEST_BARRIER ** min(age / _FENCED_ROUNDS, 1)
        if self.model.terms:
            looseness = max(1 - (age + 1) / self.first_rounds, 0)
            self.target.beliefs.kernel.believing.tightness[0] = _LOOSEST_WALLS**looseness
        try:
            with np.errstate(all="ignore"):
                objective = self._round(age)
        except LinAlgError:
            objective = math.nan
        if not math.isfinite(objective):
            self.objectives.append(-math.inf)
            return
        self.objectives.append(objective + self.target.weight * self.model.change_of_units)
        steady = self.objectives[self._steady_from :]
        self.is_settled = any(
            len(steady) >= count and max(steady[-count:]) - min(steady[-count:]) < tolerance
            for count, tolerance in _TOLERANCES.items()
        )

    def _round(self, age: int) -> float:
        self.curve.climb(_STEPS)
        return self.curve.height


class LearningStart(Start):
    """It also learns the noise, and any scales, which begin at `spreads`.

    Its objective is the log posterior of the weights and the noise. Where the prior has scales to
    learn it is theirs, with the weights integrated out.
    """

    def __init__(self, model: NetworkModel, spreads: Floats, size: float, rng: Generator) -> None:
        target = model.new_target(rng)
        model.prior.start_scales(target.prior.kernel, spreads)
        super().__init__(model, target, first_weights(model, target, size, rng))
        self._rng = rng
        self._is_learning = True
        self._best_state: list[Floats] = []
        self.noise = None
        likelihood = model.likelihood
        if isinstance(model, VaryingNoiseModel):
            of_noise, weights = model.new_noise_target(target, rng)
            self.noise = Peak(of_noise, model.likelihood.prior, weights)
            _pass_on_noise(of_noise, rng)
        elif likelihood.sigma_count:  # the noise starts with a tenth of the targets' variance
            gaps = (likelihood.average_outputs() - likelihood.observed) / math.sqrt(10)
            for _ in range(3):  # since a t needs several updates
                likelihood.fit(target.likelihood.kernel, likelihood.observed + gaps, 1.0, 0 * gaps)

    def improve(self) -> None:
        super().improve()
        if self._is_learning and self.model.prior.has_hyperparameters:
            self._keep_to_the_best()

    def _keep_to_the_best(self) -> None:
        candidates = self.objectives[self.first_rounds - 1 :]
        if not candidates or max(candidates) == -math.inf:
            return
        kernels = [self.target.prior.kernel, self.target.likelihood.kernel]
        kernels += [self.noise.target.prior.kernel] if self.noise else []
        state = [self.curve.weights, self.target.hyperparameters, *arrays_in(kernels)]
        since_best = len(candidates) - 1 - int(np.argmax(candidates))
        has_fallen = self.objective < max(candidates) - _MOST_FALL
        if not since_best:
            self._best_state = [array.copy() for array in state]
        elif has_fallen and (self.is_over or since_best >= _PATIENCE):
            for array, kept in zip(state, self._best_state, strict=True):
                array[...] = kept
            self._is_learning = False
            self.objectives.pop()
            self._steady_from = len(self.objectives)
            for peak in filter(None, [self.curve, self.noise]):
                peak.regauge()
            super().improve()

    def _round(self, age: int) -> float:
        model = self.model
        curve = self.curve
        target = self.target
        learns = self._is_learning and age >= self.first_rounds
        if learns:
            model.prior.fit_scales(target.prior.kernel, curve.gauged)
            kernel = target.likelihood.kernel
            model.likelihood.fit(kernel, curve.outputs, target.weight, curve.leverages)
        if self.noise:
            self._improve_noise(self.noise, learns)
        result = super()._round(age) + model.likelihood.log_hyperprior(target.likelihood.kernel)
        if model.prior.has_hyperparameters:
            result += curve.log_volume
        if self.noise:
            squares = self.noise.target.precisions @ self.noise.weights**2
            result += self.noise.log_volume - 0.5 * float(squares)
        return result

    def _improve_noise(self, noise: Peak, learns: bool) -> None:
        """As in Bishop and Qazaz (1997), each squared residual gains the curve's variance there."""
        if not learns:
            noise.climb(0)
            return
        squares = (self.model.likelihood.observed - self.curve.outputs) ** 2 + self.curve.variances
        self.target.likelihood.kernel.noise.squares[:, : len(squares)] = squares.T
        noise.prior.fit_scales(noise.target.prior.kernel, noise.gauged)
        noise.climb(_STEPS)
        _pass_on_noise(noise.target, self._rng)

"""Variational inference: the Gaussian, in the model's coordinates, that maximises the ELBO.

The ELBO is E[log density] plus the Gaussian's entropy. Its gradient comes from pairs of opposite
draws, without the entropy's score (Roeder and others, 2017), so it has no noise where the posterior
is itself such a Gaussian. Each start is a rough mode.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._errors import PriorscopeError
from priorscope._inference.approximate.ascent import Ascent, networks_in_a_step
from priorscope._inference.approximate.base import Approximation, Progress
from priorscope._inference.approximate.coordinates import (
    Joint,
    coordinates_of,
    evaluate_points,
    new_part,
)
from priorscope._inference.approximate.modes import new_search
from priorscope._inference.approximate.start import LearningStart
from priorscope._settings import ModelSettings

_ROUNDS_OF_SCALES = 3  # in the search for a rough mode
_WIDEST_START = 0.1  # sd of any coordinate
_DRAWS_SHOWN = 32
_MOST_TRIES = 20  # at a batch of draws, of which some may have no density
_NO_DRAWS = np.zeros((0, 0))


def joint_of(start: LearningStart) -> Joint:
    """It shares the start's arrays, and spoils them once it is evaluated."""
    curve = new_part(start.target, start.model.prior, start.curve.weights)
    if not start.noise:
        return Joint(curve, curve, False)
    return Joint(curve, new_part(start.noise.target, start.noise.prior, start.noise.weights), True)


def centre_of(start: LearningStart) -> Floats:
    joint = joint_of(start)
    rest = start.model.likelihood.coordinates_of(start.target.likelihood.kernel)
    if start.noise:
        rest = coordinates_of(joint.noise, start.noise.prior)
    return np.append(coordinates_of(joint.curve, start.model.prior), rest)


def _first_sds(start: LearningStart, size: int) -> Floats:
    """Each weight's with the others held still, and for the rest what the rows could tell of σ."""
    sds = np.full(size, start.model.likelihood.cases.sum() ** -0.5)
    sds[: len(start.curve.weights)] = start.curve.conditional_sds * start.target.precisions**0.5
    return np.minimum(sds, _WIDEST_START)


class Gaussians(Ascent):
    """One for each start. A point is its mean, plus standard normals times a covariance's root."""

    starts_at_modes = True
    fewest_networks: ClassVar[int]  # in a step

    def __init__(self, starts: list[LearningStart], rng: Generator) -> None:
        super().__init__(len(starts))
        model = starts[0].model
        self.rng = rng
        self.means = np.array([centre_of(start) for start in starts])
        self.begin(np.array([_first_sds(start, self.means.shape[1]) for start in starts]))
        self._joint = joint_of(starts[0])
        self._networks = networks_in_a_step(model, self.fewest_networks)
        self._constant = model.settings.data_weight * model.change_of_units
        self._draw_size = len(starts[0].parameters)

    @abstractmethod
    def begin(self, sds: Floats) -> None:
        """Set up independent coordinates with these standard deviations, as (starts, D)."""

    @abstractmethod
    def offsets(self, normals: Floats) -> Floats:
        """From standard normals to distances from the means, both (starts, draws, D)."""

    @abstractmethod
    def known_parts(self) -> Floats:
        """The logarithm of each root's determinant."""

    @abstractmethod
    def move(self, normals: Floats, even: Floats, odd: Floats, rate: float) -> None:
        """Take a step.

        For each pair of opposite draws, `even` is the mean of the density's gradients, and `odd` is
        half their difference. Both are shaped like `normals`.
        """

    def step(self, rate: float) -> Floats:
        starts, size = self.means.shape
        normals = self.rng.standard_normal((starts, max(self._networks // starts // 2, 1), size))
        offsets = self.offsets(normals)
        points = self.means[:, None] + np.array([offsets, -offsets])
        densities = np.zeros(points.shape[:-1])
        forces = np.zeros(points.shape)
        flat = points.reshape(-1, size), densities.reshape(-1), forces.reshape(-1, size)
        evaluate_points(self._joint, *flat, _NO_DRAWS, self.rng)
        gaps = (densities[0] + densities[1] + (normals * normals).sum(axis=2)) / 2
        even = (forces[0] + forces[1]) / 2
        odd = forces[0] - even
        is_sound = np.isfinite(gaps + odd.sum(axis=2))
        if not is_sound.all():  # such pairs have no say
            for values in gaps, normals, even, odd:
                values[~is_sound] = 0.0
        self.move(normals, even, odd, rate)
        return np.asarray(gaps.sum(axis=1) / is_sound.sum(axis=1) + self._constant)

    def sample(self, count: int) -> Floats:
        """The parameters of draws from the first, less any that have no density."""
        normals = self.rng.standard_normal((1, count, self.means.shape[1]))
        points = self.means[0] + self.offsets(normals)[0]
        densities = np.zeros(count)
        draws = np.zeros((count, self._draw_size))
        evaluate_points(self._joint, points, densities, np.zeros(points.shape), draws, self.rng)
        return np.asarray(draws[densities > -math.inf])


class Variational(Approximation):
    objective = "ELBO"
    objective_meaning = (
        "The evidence lower bound, up to a constant. Under one prior and network, the higher it "
        "is, the nearer the Gaussian is to the posterior."
    )
    is_gaussian = True
    family: ClassVar[type[Gaussians]]

    @classmethod
    def draws_while_searching(cls, settings: ModelSettings) -> int:
        return _DRAWS_SHOWN

    def compile_kernels(self, rng: Generator) -> None:
        start = new_search(self.model, rng, count=1).best
        start.curve.compile_kernels()
        evaluate_points(joint_of(start), _NO_DRAWS, np.zeros(0), _NO_DRAWS, _NO_DRAWS, rng)

    def search(self, rng: Generator) -> Iterator[Progress]:
        modes = new_search(self.model, rng)
        for best in modes.rounds(modes.best.first_rounds + _ROUNDS_OF_SCALES):
            yield Progress(best.parameters)
        starts = [start for start in modes.starts if start.objective > -math.inf]
        starts.sort(key=lambda start: -start.objective)
        most = networks_in_a_step(self.model, self.family.fewest_networks) // 4
        self._gaussians = gaussians = self.family(starts[:most], rng)
        for _ in gaussians.rounds():
            yield Progress(self.sample(1, rng)[0], gaussians.objectives)
        self.is_settled = gaussians.is_settled

    def sample(self, count: int, rng: Generator) -> Floats:
        for _ in range(_MOST_TRIES):
            if len(draws := self._gaussians.sample(count)):
                return draws
        raise PriorscopeError(
            f"{self.title} drifted to where the posterior density is zero in double precision. "
            "Standardise the data, or use fewer units."
        )

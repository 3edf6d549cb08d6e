"""Laplace's approximation: Gaussian weights about a mode, in the network linearised there."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular

from priorscope._analysis import judge
from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._inference.approximate.base import Approximation, Progress
from priorscope._inference.approximate.equivalent_modes import log_equivalent_modes
from priorscope._inference.approximate.laplace_beliefs import believed_weights
from priorscope._inference.approximate.map import Map
from priorscope._inference.approximate.modes import new_search
from priorscope._inference.approximate.start import Start
from priorscope._inference.base import Figure
from priorscope._inference.building import new_model
from priorscope._inference.snapshot import Snapshot, Standing
from priorscope._posterior import LinearisedNetwork, Model, NetworkModel, linearised_model
from priorscope._priors import PRIORS, WeightPrior
from priorscope._settings import ModelSettings


class LaplaceApproximation(Approximation):
    """Its search is MAP's, without any beliefs. Their factor then multiplies the Gaussian."""

    title = "Laplace's approximation"
    meaning = "A Gaussian about the most probable network, as wide as its curvature allows."
    caution = "The draws are from Laplace's approximation, and not from the exact posterior."
    objective = Map.objective
    objective_meaning = Map.objective_meaning
    is_gaussian = True
    has_sound_bands = True
    optimises_scales = True
    can_be_reweighted = True  # its draws are the linearised network's posterior

    model: LinearisedNetwork

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        if reason := super().refusal(data, settings, sampler):
            return reason
        prior = PRIORS[settings.prior]
        if settings.uses("bound"):
            return (
                f"{cls.title} needs a peak. {prior.named()} leaves ridges, which end only at its "
                "bound. Use full-rank VI, or a prior with scales."
            )
        if issubclass(prior, WeightPrior) and prior.has_kinks:
            return (
                f"{cls.title} needs the curvature at a mode. {prior.named()} has a sharp point at "
                "zero, where many weights of a mode lie. Use full-rank VI, or another prior."
            )
        return None

    @classmethod
    def compose(cls, data: Dataset, settings: ModelSettings) -> LinearisedNetwork:
        model = linearised_model(data, settings)
        cls.require_suitable(model)
        if np.isfinite(model.prior.support).any():
            raise PriorscopeError(
                f"{model.prior.named()} limits some weights, and the Gaussian of {cls.title} would "
                "pass those limits. Use full-rank VI, or MCMC."
            )
        return model

    def compile_kernels(self, rng: Generator) -> None:
        new_search(_searched(self.model), rng, count=1).best.curve.compile_kernels()

    def search(self, rng: Generator) -> Iterator[Progress]:
        modes = new_search(_searched(self.model))
        for best in modes.rounds():
            yield Progress(np.append(best.parameters, best.curve.weights), modes.objectives)
        self._mode = modes.best
        self._believed = believed_weights(self.model, modes.best, rng)
        self.is_settled = modes.best.is_settled

    def sample(self, count: int, rng: Generator) -> Floats:
        mode = self._mode
        centre = mode.curve.weights
        normals = rng.standard_normal((count, len(centre)))
        if self.model.terms:
            weights = np.array(list(itertools.islice(self._believed, count)))
        elif self.model.is_prior_alone:  # at the widths that the data chose
            weights = normals / np.sqrt(mode.target.precisions)
        else:
            weights = centre + solve_triangular(mode.curve.factor, normals.T, "T", lower=True).T
        weights[:, self.model.prior.held] = 0.0
        rest = np.append(mode.target.hyperparameters, centre)
        return np.hstack([weights, np.tile(rest, (count, 1))])

    def assess(self, run: Snapshot) -> Standing:
        standing = super().assess(run)
        if not self.model.terms:
            return standing
        halves = run.draws[0, len(run.sampling) % 2 :].reshape(2, -1, run.draws.shape[2])
        return replace(standing, worth=min(standing.worth, judge(self.model, halves, 0).worth))

    @classmethod
    def figures(cls, run: Snapshot) -> list[Figure]:
        if not run.model.terms or run.is_provisional:
            return super().figures(run)
        meaning = "Under beliefs a chain makes the draws. They are worth so many independent ones."
        return [*super().figures(run), Figure("ESS", f"{run.standing.worth:,.0f}", meaning)]

    @classmethod
    def shows_sensitivity(cls, model: Model) -> bool:
        """A hyperprior has no say in draws whose scales are held still."""
        assert isinstance(model, LinearisedNetwork)
        return model.has_chosen_scales or not model.prior.has_hyperparameters

    @classmethod
    def evidence_replicates(cls, data: Dataset, settings: ModelSettings, effort: float) -> int:
        if PRIORS[settings.prior].usual_inference != settings.method_name:
            raise PriorscopeError(
                f"{cls.title} gives the evidence only of MacKay's prior. For others, use MCMC."
            )
        if new_model(data, settings).terms:  # which also refuses what cannot be fitted
            raise PriorscopeError(
                f"{cls.title} gives no evidence under beliefs. Use the hierarchical prior."
            )
        return 1

    @classmethod
    def estimate_evidence(
        cls, data: Dataset, settings: ModelSettings, effort: float, seed: Sequence[int]
    ) -> Iterator[float | None]:
        modes = new_search(cls.compose(data, replace(settings, data_weight=1.0)))
        for _ in modes.rounds():
            yield None
        yield log_evidence(modes.best)


def _searched(model: LinearisedNetwork) -> NetworkModel:
    """Without beliefs. Even MacKay's prior alone takes its scales from the data."""
    settings = replace(model.settings, beliefs=(), data_weight=model.settings.data_weight or 1.0)
    return model if settings == model.settings else type(model)(model.data, settings)


def log_evidence(mode: Start) -> float:
    """Under MacKay's prior, in the data's units."""
    return mode.objective + log_equivalent_modes(mode.model, mode.curve.weights, mode.curve.factor)

"""Laplace's approximation: Gaussian weights about a mode, in the network linearised there."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from scipy.linalg import solve_triangular

from priorscope._analysis import judge
from priorscope._arrays import Floats, Ints
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._inference.base import METHODS, Figure
from priorscope._inference.building import new_model
from priorscope._inference.evidence_search import MOST_UPDATES, Mode, improving_modes, start_count
from priorscope._inference.laplace_beliefs import believed_weights
from priorscope._inference.snapshot import Snapshot, Standing, State
from priorscope._inference.stepwise import Stepwise
from priorscope._posterior import LinearisedNetwork, NetworkModel, model_refusal
from priorscope._priors import PRIORS
from priorscope._settings import ModelSettings, SamplerSettings

_MOST_WORK = 200_000_000  # rows × outputs × weights²
_SECONDS_FOR_WORK = 4e-7  # over all the starts
_FEWEST_DRAWS = 512


class LaplaceApproximation(Stepwise):
    """Each iteration of its warm-up is one search for a mode. Its later draws are independent."""

    title = "Laplace's approximation"
    caution = "The draws are from Laplace's approximation, and not from the exact posterior."
    is_approximate = True
    searches = True

    model: LinearisedNetwork

    def __init__(self, model: LinearisedNetwork, sampler: SamplerSettings) -> None:
        super().__init__(model, sampler)
        self.warmup_length = start_count(model, model.prior.nodes)
        self.first_assessment = max(_FEWEST_DRAWS, sampler.ess)
        self._is_at_limit = False

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        if METHODS[PRIORS[settings.prior].usual_inference] is not cls:
            return f"{cls.title} is for MacKay's prior, whose scales it chooses. Use that, or MCMC."
        return model_refusal(data, settings, sampler)

    @classmethod
    def compose(cls, data: Dataset, settings: ModelSettings) -> LinearisedNetwork:
        model = LinearisedNetwork(data, settings)
        if _work(model) > _MOST_WORK:
            raise PriorscopeError(
                f"For {model.prior.title}, rows × outputs × weights² may be at most "
                f"{_MOST_WORK:,}, and it is {_work(model):,}. Use fewer rows, inputs or hidden "
                "units."
            )
        return model

    @property
    def seconds_to_first_draw(self) -> float:
        """A mode is of no use until all the searches have been made."""
        return _SECONDS_FOR_WORK * _work(self.model) if self.model.layout.hidden else 0.0

    def draws(self, rng: Generator) -> Iterator[Floats]:
        model = self.model
        for mode in improving_modes(model, model.prior.nodes, model.settings.data_weight or 1.0):
            yield self._draw(mode, mode.weights)
        self._is_at_limit = not mode.is_settled
        if model.terms:
            for weights in believed_weights(model, mode, rng):
                yield self._draw(mode, weights)
        while True:
            normals = rng.standard_normal(model.layout.size)
            if model.draws_exactly:  # from the prior, at the widths that the data chose
                yield self._draw(mode, normals / np.sqrt(mode.precisions[model.prior.nodes]))
            else:
                distance = solve_triangular(mode.factor, normals, trans="T", lower=True)
                yield self._draw(mode, mode.weights + distance)

    def _draw(self, mode: Mode, weights: Floats) -> Floats:
        return self.model.as_draw(
            np.hstack([weights, np.log(mode.precisions), mode.state, mode.weights])
        )

    def assess(self, run: Snapshot) -> Standing:
        worth = float(len(run.sampling))
        if self.model.terms:  # whose draws come from a chain
            halves = run.draws[0, len(run.sampling) % 2 :].reshape(2, -1, run.draws.shape[2])
            worth = min(worth, judge(self.model, halves, 0).worth)
        return Standing(is_settled=True, worth=worth, is_at_limit=self._is_at_limit)

    @classmethod
    def describe(cls, run: Snapshot) -> str:
        if run.state is State.AT_LIMIT:
            return (
                f"The search for the scales stopped at its limit of {MOST_UPDATES} updates, while "
                "the evidence was still changing. Fewer units, or the hierarchical prior, may suit "
                "these data better."
            )
        return "The search for the scales has settled." if run.converged else super().describe(run)

    @classmethod
    def figures(cls, run: Snapshot) -> list[Figure]:
        if run.model.terms:
            meaning = (
                "Under beliefs a chain makes the draws. They are worth so many independent ones."
            )
            return [Figure("ESS", f"{run.standing.worth:,.0f}", meaning)]
        meaning = "Each is drawn afresh from the approximation, so there are no chains to compare."
        return [Figure("Draws", f"{len(run.sampling):,}", meaning, "independent ones")]

    @classmethod
    def effort(cls, run: Snapshot) -> str:
        return f"{cls.title} at the best mode that was found, seed {run.sampler.seed}"

    @classmethod
    def evidence_replicates(cls, data: Dataset, settings: ModelSettings, effort: float) -> int:
        if new_model(data, settings).terms:  # which also refuses what cannot be fitted
            raise PriorscopeError(
                f"{cls.title} gives no evidence under beliefs. Use the hierarchical prior."
            )
        return 1

    @classmethod
    def estimate_evidence(
        cls, data: Dataset, settings: ModelSettings, effort: float, seed: Sequence[int]
    ) -> Iterator[float | None]:
        model = cls.compose(data, settings)
        for mode in improving_modes(model, model.prior.nodes, 1.0):  # noqa: B007 (the last is best)
            yield None
        yield mode.log_evidence + log_equivalent_modes(model, mode) + model.change_of_units


def _work(model: NetworkModel) -> int:
    return len(model.inputs) * model.layout.outputs * model.layout.size**2


def log_equivalent_modes(model: NetworkModel, mode: Mode) -> float:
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
    return sum(_log_images(mode, np.hstack(tables), signs) for tables in layers)


def _log_images(mode: Mode, of_unit: Ints, signs: tuple[int, ...]) -> float:
    """That logarithm for one layer. `of_unit` has the places of each unit's weights, in and out."""
    hidden = len(of_unit)

    def is_same_peak(first: int, second: int, sign: int) -> bool:
        image = mode.weights.copy()
        image[of_unit[first]] = sign * mode.weights[of_unit[second]]
        image[of_unit[second]] = sign * mode.weights[of_unit[first]]
        return bool(np.linalg.norm(mode.factor.T @ (image - mode.weights)) < 2)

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

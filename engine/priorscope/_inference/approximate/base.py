"""What the approximations share: a search that ends once it has settled, and then cheap draws."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, TooWide, so_many
from priorscope._inference.approximate.modes import STARTS, hessian_work, new_search
from priorscope._inference.base import Figure, Inference, Stream
from priorscope._inference.snapshot import Snapshot, Standing, State
from priorscope._inference.stepwise import IteratedStream
from priorscope._posterior import NetworkModel, exact_model, model_refusal
from priorscope._priors import PRIORS, WeightPrior
from priorscope._settings import MCMC, ModelSettings, SamplerSettings

MOST_ITERATIONS = 500
_MOST_WORK = 10**10
_MOST_JACOBIAN_ENTRIES = 20_000_000
_SECONDS_FOR_WORK = 1e-9  # of a first round, over all the starts
_FEWEST_DRAWS = 512
_DRAWS_AT_ONCE = 64
_ENTRIES_AT_ONCE = 2_000_000  # rows × draws


class Progress(NamedTuple):
    """One iteration of a search."""

    parameters: Floats  # of a draw from what it has found so far
    objectives: Floats = np.zeros(0)  # of each start, or none while it prepares


class Approximation(Inference):
    """A method for networks. Each iteration of its warm-up is one round of its search."""

    is_approximate = True
    searches = True
    can_be_reweighted = False
    has_sound_bands = False
    warmup_length = MOST_ITERATIONS
    objective_meaning: ClassVar[str]

    model: NetworkModel

    def __init__(self, model: NetworkModel, sampler: SamplerSettings) -> None:
        super().__init__(model, sampler)
        self.first_assessment = 1 if self.is_point_estimate else max(_FEWEST_DRAWS, sampler.ess)
        self.is_settled = False
        self._objectives = np.full(self.start_count(model.settings), -math.inf)

    @abstractmethod
    def search(self, rng: Generator) -> Iterator[Progress]:
        """Yield after each round, at most `MOST_ITERATIONS` times. Then set `is_settled`."""

    @abstractmethod
    def sample(self, count: int, rng: Generator) -> Floats:
        """The parameters of so many draws, once the search is over."""

    def compile_kernels(self, rng: Generator) -> None:
        """Call each one that the search will, while no clock is running."""
        new_search(self.model, rng, count=1).best.curve.compile_kernels()

    def start(self, rng: Generator) -> Stream:
        self.compile_kernels(rng.spawn(1)[0])
        return IteratedStream(self._later_draws(rng), self._searched_draws(rng))

    def _searched_draws(self, rng: Generator) -> Iterator[Floats]:
        for progress in self.search(rng):
            objectives = progress.objectives
            if len(objectives) > len(self._objectives):
                objectives = np.sort(objectives)[-len(self._objectives) :]
            self._objectives[: len(objectives)] = objectives
            yield self._as_draws(progress.parameters[None])[0]

    def _later_draws(self, rng: Generator) -> Iterator[Floats]:
        count = min(max(_ENTRIES_AT_ONCE // len(self.model.inputs), 1), _DRAWS_AT_ONCE)
        batches = (self._as_draws(self.sample(count, rng)) for _ in itertools.count())
        return itertools.chain.from_iterable(batches)

    def _as_draws(self, parameters: Floats) -> Floats:
        objectives = np.tile(self._objectives, (len(parameters), 1))
        with np.errstate(all="ignore"):  # an early round's curves can be wild
            return self.model.as_draws(np.hstack([parameters, objectives]))

    def assess(self, run: Snapshot) -> Standing:
        worth = math.inf if self.is_point_estimate else float(len(run.sampling))
        return Standing(is_settled=True, worth=worth, is_at_limit=not self.is_settled)

    @classmethod
    def start_count(cls, settings: ModelSettings) -> int:
        return STARTS

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        prior = PRIORS[settings.prior]
        if settings.is_infinite or not issubclass(prior, WeightPrior):
            return (
                f"{cls.title} works on a network's weights, and a Gaussian process has none. Use "
                "MCMC, or a network with a finite number of units."
            )
        if prior.usual_inference == MCMC and settings.data_weight == 0:
            return "With the data at weight 0 there is no posterior to approximate. Use MCMC."
        if prior.usual_inference not in (MCMC, settings.method_name):
            return (
                f"{prior.named()} has a method of its own. For others, use the hierarchical prior."
            )
        if prior.is_costly:
            return (
                f"{cls.title} follows the density's gradient. {prior.named()} holds integrals that "
                "have none. Use MCMC, or a Jeffreys prior."
            )
        return model_refusal(data, settings)

    @classmethod
    def compose(cls, data: Dataset, settings: ModelSettings) -> NetworkModel:
        model = exact_model(data, settings)
        assert isinstance(model, NetworkModel)
        cls.require_suitable(model)
        return model

    @classmethod
    def require_suitable(cls, model: NetworkModel) -> None:
        """Raise PriorscopeError for what only the composed model can tell."""
        if edges := model.prior.hidden_edges:
            raise PriorscopeError(f"{cls.title} cannot keep {edges}, or use MCMC.")
        size = model.layout.size
        entries = len(model.inputs) * model.layout.outputs * size
        if hessian_work(model) > _MOST_WORK or entries > _MOST_JACOBIAN_ENTRIES:
            raise TooWide(
                f"{cls.title} starts from the Hessian, and that of {size:,} weights on "
                f"{so_many(len(model.inputs), 'row')} is too large. Use fewer rows, inputs or "
                "hidden units, or use MCMC."
            )

    @property
    def seconds_to_first_draw(self) -> float:
        return _SECONDS_FOR_WORK * hessian_work(self.model)

    @property
    def workspace_count(self) -> int:
        """Each start also holds a few matrices, and one at a time holds Jacobians."""
        model = self.model
        size = model.layout.size
        entries = 3 * size * (STARTS * size + len(model.inputs) * model.layout.outputs)
        return STARTS + math.ceil(8 * entries / model.workspace_bytes)

    @classmethod
    def describe(cls, run: Snapshot) -> str:
        if run.state is State.AT_LIMIT:
            return (
                "The search stopped at its limit, while it was still improving. Fewer units, or "
                "another prior, may suit these data better."
            )
        if run.converged:
            return "The search has settled."
        return super().describe(run) if run.state.is_final else "The search is still going on."

    @classmethod
    def figures(cls, run: Snapshot) -> list[Figure]:
        best = run.best_objective
        return (
            [] if best is None else [Figure(cls.objective, f"{best:,.1f}", cls.objective_meaning)]
        )

    @classmethod
    def effort(cls, run: Snapshot) -> str:
        rounds = so_many(min(run.iteration, run.warmup_length), "round")
        return f"{cls.title}, {rounds} from several starts, seed {run.sampler.seed}"

    @classmethod
    def progress(cls, run: Snapshot) -> float:
        """Most searches end far short of their limit."""
        return 0.97 * (1 - math.exp(-run.iteration / 60)) if run.is_provisional else 0.97

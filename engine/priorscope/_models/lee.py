"""Lee's classification network under a default prior."""

import math
from functools import cached_property

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset
from priorscope._errors import PriorscopeError
from priorscope._kernels.evaluate import class_probabilities, evaluate
from priorscope._kernels.fisher import new_fisher
from priorscope._kernels.lee import LeeTarget
from priorscope._kernels.network import new_network
from priorscope._kernels.region import Region
from priorscope._kernels.softmax import new_softmax
from priorscope._kernels.walker import Walker, new_walker
from priorscope._models.base import Chain, Model
from priorscope._models.layout import Layout
from priorscope._models.rank import require_full_rank
from priorscope._models.starts import scattered_weights
from priorscope._models.sweeps import new_sweep
from priorscope._settings import ModelSettings, SamplerSettings

_MOST_WEIGHTS = 2000
_MOST_JACOBIAN_ENTRIES = 5e7
_START_ROUNDS, _STARTS_PER_ROUND = 60, 4


class LeeNetwork(Model):
    def __init__(self, data: Dataset, settings: ModelSettings) -> None:
        super().__init__(data, settings)
        merged = data.train.merged()
        self.inputs = data.input_scale.apply(merged.inputs)
        self.counts = merged.outputs
        self.layout = Layout(len(data.input_names), settings.hidden, len(data.output_names) - 1)
        self._require_workable_size()
        require_full_rank(self.prior, self.layout, self.inputs, data.input_names)

    def _require_workable_size(self) -> None:
        size = self.layout.size
        if size > _MOST_WEIGHTS:
            raise PriorscopeError(
                f"The network has {size:,} weights, and the limit is {_MOST_WEIGHTS:,}. "
                "Use fewer inputs or hidden units."
            )
        entries = size * len(self.inputs) * self.layout.outputs
        if self.prior.blocks and entries > _MOST_JACOBIAN_ENTRIES:
            raise PriorscopeError(
                f"The {self.prior.title} prior needs a Jacobian of {entries:,} entries, and the "
                f"limit is {_MOST_JACOBIAN_ENTRIES:,.0f}. Use fewer rows, inputs or hidden units."
            )
        highest = 0.25**self.layout.hidden  # each unit's variance is at most ¼
        if self.settings.independence_limit >= highest:
            raise PriorscopeError(
                f"With {self.layout.hidden} hidden units, det(ΓᵀΓ/n) stays below {highest:.3g}. "
                "Set the independence limit well under that."
            )

    @cached_property
    def parameter_names(self) -> list[str]:
        return self.layout.names(self.data.input_names, self.data.output_names)

    def describe(self) -> str:
        settings = self.settings
        return f"{self.prior.title} prior, hidden units {settings.hidden}, bound {settings.bound:g}"

    def new_target(self, bound: float | None = None) -> LeeTarget:
        layout = self.layout
        network = new_network(self.inputs, layout.hidden, layout.outputs)
        return LeeTarget(
            network=network,
            softmax=new_softmax(self.counts),
            fisher=new_fisher(network, [layout.span(block) for block in self.prior.blocks]),
            region=Region(
                bound or self.settings.bound, layout.beta_start, layout.size, layout.outputs
            ),
            independence_limit=self.settings.independence_limit,
            basis_products=np.zeros((layout.hidden + 1, layout.hidden + 1)),
        )

    def new_chain(self, sampler: SamplerSettings, rng: Generator) -> Chain:
        target = self.new_target()
        sweep = new_sweep(sampler, self.layout, self.inputs, target, self._start(target, rng))
        return Chain(sweep, target, rng)

    def _start(self, target: LeeTarget, rng: Generator) -> Walker:
        """The best-conditioned of a few random points. The likelihood has no say."""
        terms = np.zeros((_STARTS_PER_ROUND, 2))
        for attempt in range(_START_ROUNDS):
            steepness = 1.5 ** (attempt % 10)  # steeper units are less alike
            points = np.array(
                [
                    scattered_weights(self.layout, self.inputs, self.settings.bound, rng, steepness)
                    for _ in range(_STARTS_PER_ROUND)
                ]
            )
            evaluate(target, points, terms, np.zeros_like(points))
            best = terms[:, 1].argmax()
            if math.isfinite(terms[best].sum()):
                return new_walker(points[best], terms[best])
        cause, remedy = "the Fisher information was singular in double precision", "use fewer units"
        if self.settings.independence_limit > 0:
            cause, remedy = "the units fell short of the independence limit", "lower the limit"
        raise PriorscopeError(
            f"No starting point was found: at every one tried, {cause}. Raise the bound, or "
            f"{remedy}."
        )

    def predict(self, draws: Floats, inputs: Floats) -> Floats:
        classes = self.layout.outputs + 1
        network = new_network(self.data.input_scale.apply(inputs), self.layout.hidden, classes - 1)
        result = np.empty((len(inputs), classes, len(draws)))
        softmax = new_softmax(np.zeros((len(inputs), classes)))
        class_probabilities(network, softmax, np.array(draws, order="C"), result)
        return result

    def extents(self, draws: Floats) -> Floats:
        """The smallest bound whose region holds each draw."""
        beta = self.layout.beta(draws)
        ranges = np.maximum(beta.max(axis=-1), 0) - np.minimum(beta.min(axis=-1), 0)
        steepest = np.abs(self.layout.gamma(draws)).max(axis=(-2, -1))
        return np.asarray(np.maximum(steepest, ranges.max(axis=-1)))

    def wall_share(self, draws: Floats) -> float:
        return float(np.mean(self.extents(draws) > 0.9 * self.settings.bound))

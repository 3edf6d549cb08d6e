"""What Lee's priors share: a bound, the independence limit, and Fisher determinants."""

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled import (
    LANES,
    cholesky,
    fill,
    implements,
    kernel,
    load,
    log_diagonal,
    to_lanes,
    total,
)
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, so_many
from priorscope._functions.network import Block, Layout, Network
from priorscope._likelihoods import Likelihood, information_root, root_backward
from priorscope._priors.base import WeightPrior
from priorscope._priors.fisher import (
    Fisher,
    determinant_backward,
    fill_jacobian,
    half_log_determinant,
    new_fisher,
)
from priorscope._priors.interface import prior_backward, weights_log_prior
from priorscope._priors.rank import require_full_rank
from priorscope._settings import ModelSettings

_MOST_JACOBIAN_ENTRIES = 5e7


class TruncatedPrior(WeightPrior):
    """Inside the bound, the product of √det of some blocks of the Fisher information."""

    group = "Lee's default priors, which need only a bound on the weights"
    blocks: ClassVar[tuple[Block, ...]] = ()
    settings_used: ClassVar[tuple[str, ...]] = (
        *WeightPrior.settings_used,
        "bound",
        "independence_limit",
    )
    usual_activation = "logistic"
    needs_identified_weights = True
    takes_residuals = False
    draws_exactly = False
    scales_evenly = False
    may_be_deep = False
    most_hidden = 20
    most_weights = 2000

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        if settings.residual != "normal":
            return (
                f"The {cls.title} prior is defined for normal noise and for Poisson counts. For "
                "other residuals, use a prior with no bound, such as the Gaussian or ARD."
            )
        if settings.depth > 1 and not cls.may_be_deep:
            return (
                f"Lee derives the {cls.title} prior for one hidden layer. For more, use the flat "
                "prior, or one with scales such as the Gaussian."
            )
        needs_whole_information = cls.is_costly or Block.ALL in cls.blocks
        has_free_scales = settings.hidden and cls.activation_in(settings).is_homogeneous
        if needs_whole_information and has_free_scales:
            return (
                f"The {cls.title} prior does not exist for ReLU units, which can be rescaled "
                "without changing the curve. Use another activation, or independence Jeffreys."
            )
        if sampler == "appendix":
            return (
                f"Persistent HMC takes its step sizes from the prior's scales, and the "
                f"{cls.title} prior has none. Use the tuned sampler."
            )
        return super().refusal(data, settings, sampler)

    @classmethod
    def points_needed(cls, data: Dataset, settings: ModelSettings) -> int:
        """Each block of the information needs as many numbers as it has weights."""
        layout = Layout(len(data.input_names), int(settings.hidden), len(data.distinct_outputs))
        blocks = (Block.ALL,) if cls.is_costly else cls.blocks
        sizes = [stop - start for start, stop in map(layout.span, blocks)]
        if not sizes and data.likelihood.has_residuals and len(data.train):
            return layout.size + 1  # or the curve passes through every point, and σ falls to zero
        return -(-max(sizes, default=0) // layout.outputs)

    def __init__(
        self, settings: ModelSettings, layout: Layout, likelihood: Likelihood, inputs: Floats
    ) -> None:
        super().__init__(settings, layout, likelihood, inputs)
        self.bound = settings.bound * (settings.gains.height if settings.gains else 1.0)
        self.body_bound = settings.bound * settings.gain("input_weights")
        self.independence_limit = settings.independence_limit if layout.hidden else 0.0
        self.filled_blocks = tuple(block for block in self.blocks if range(*layout.span(block)))
        self._require_small()

    def _require_small(self) -> None:
        entries = self.layout.size * len(self.inputs) * self.layout.outputs
        if self.blocks and entries > _MOST_JACOBIAN_ENTRIES:
            raise PriorscopeError(
                f"The {self.title} prior needs a Jacobian of {entries:,} entries, and the "
                f"limit is {_MOST_JACOBIAN_ENTRIES:,.0f}. Use fewer rows, inputs or hidden units."
            )
        # A unit's standard deviation is at most half its range.
        highest = ((self.activation.ceiling - self.activation.floor) / 2) ** (
            2 * self.layout.hidden
        )
        if self.independence_limit >= highest:
            raise PriorscopeError(
                f"With {so_many(self.layout.hidden, 'hidden unit')}, det(ΓᵀΓ/n) stays below "
                f"{highest:.3g}. "
                "Set the independence limit well under that."
            )

    def require_workable(self) -> None:
        self._require_reach()
        require_full_rank(self, self.filled_blocks)

    def _require_reach(self) -> None:
        """Refuse a bound within which no curve comes up to the data, even on average."""
        if self.layout.hidden:
            sources = self.layout.hidden * self.activation.ceiling
        else:
            sources = float(np.abs(self.inputs.mean(axis=0)).sum())
        needed = float(np.abs(self.likelihood.average_outputs()).max()) / (1 + sources)
        if self.settings.data_weight > 0 and needed > self.bound:
            raise PriorscopeError(
                f"Within a bound of {self.bound:g}, no curve can reach the target's average. "
                f"Raise the bound to {math.ceil(2 * needed):,} or more, or use a prior with no "
                "bound."
            )

    @property
    def start_problem(self) -> str:
        if self.independence_limit > 0:
            return "the units fell short of the independence limit. Lower it, or raise the bound"
        return (
            "the Fisher information was singular in double precision. Raise the bound, or use "
            "fewer units"
        )

    @property
    def hidden_edges(self) -> str:
        return "the independence limit. Set it to 0" if self.independence_limit else ""

    @property
    def reads_rows(self) -> bool:
        return bool(self.blocks or self.is_costly or self.independence_limit)

    @property
    def relative_cost(self) -> float:
        return 1 + self.layout.size * self.layout.outputs / 6 if self.blocks else 1.0

    @property
    def row_shares(self) -> Floats:
        cases = self.likelihood.cases
        return to_lanes(cases[:, None] / cases.sum())

    def kernel(self, network: Network, state: Floats, rng: Generator) -> Any:
        layout = self.layout
        return TruncatedKernel(
            precisions=3 / self.limits[1] ** 2,  # that of a uniform on ±B
            network=network,
            fisher=new_fisher(network, [layout.span(block) for block in self.filled_blocks]),
            independence_limit=self.independence_limit,
            shares=self.row_shares,
            products=np.zeros((layout.sources + 1, layout.sources + 1)),
        )


class TruncatedKernel(NamedTuple):
    precisions: Floats
    network: Network
    fisher: Fisher
    independence_limit: float  # the least det(ΓᵀΓ/n); zero switches the limit off
    shares: Floats  # (1, rows): each row's share of the n cases
    products: Floats  # (k + 1, k + 1)


@kernel
def basis_products(basis: Floats, shares: Floats, products: Floats) -> None:
    """The lower triangle of ΓᵀΓ/n."""
    for a in range(len(basis)):
        for b in range(a + 1):
            entry = fill(0.0)
            for i in range(0, basis.shape[1], LANES):
                entry += load(shares, 0, i) * load(basis, a, i) * load(basis, b, i)
            products[a, b] = total(entry)


@kernel
def fisher_log_prior(fisher: Fisher, network: Network, likelihood: Any, theta: Floats) -> float:
    information_root(likelihood, fisher.root)
    fill_jacobian(fisher, network, theta)
    return half_log_determinant(fisher)


@implements(weights_log_prior, TruncatedKernel)
def _log_prior(prior: TruncatedKernel, likelihood: Any, theta: Floats) -> float:
    network = prior.network
    if prior.independence_limit > 0.0:
        size = len(network.basis)
        basis_products(network.basis, prior.shares, prior.products)
        if not cholesky(prior.products, size, 0.0):
            return -math.inf
        if 2.0 * log_diagonal(prior.products, size) < math.log(prior.independence_limit):
            return -math.inf
    if len(prior.fisher.blocks) == 0:
        return 0.0
    return fisher_log_prior(prior.fisher, network, likelihood, theta)


@implements(prior_backward, TruncatedKernel)
def _backward(prior: TruncatedKernel, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    if len(prior.fisher.blocks) > 0:
        determinant_backward(prior.fisher, prior.network, theta, gradient)
        root_backward(likelihood, prior.fisher.elasticity, prior.network.output_gradient)

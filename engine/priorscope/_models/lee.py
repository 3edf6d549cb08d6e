"""Lee's truncated logistic network under the flat or a Jeffreys prior."""

from typing import Any

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._compiled.lanes import to_lanes
from priorscope._data.dataset import Dataset, Scale
from priorscope._errors import PriorscopeError
from priorscope._models.network import NetworkModel
from priorscope._network.kernel import Network
from priorscope._priors.base import Block
from priorscope._priors.fisher import new_fisher
from priorscope._priors.rank import require_full_rank
from priorscope._priors.truncated import DefaultPrior
from priorscope._settings.run import ModelSettings

_MOST_JACOBIAN_ENTRIES = 5e7


class LeeNetwork(NetworkModel):
    def __init__(
        self, data: Dataset, settings: ModelSettings, input_scale: Scale | None = None
    ) -> None:
        super().__init__(data, settings, input_scale)
        if Block.ALL in self.prior.blocks:  # det I has a factor τ^d
            self.noise_prior_power = self.layout.size / 2
        self._require_small()

    def _require_small(self) -> None:
        entries = self.layout.size * len(self.inputs) * self.layout.outputs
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

    def require_workable(self) -> None:
        require_full_rank(self.prior, self.layout, self.inputs, self.data.input_names)

    @property
    def row_shares(self) -> Floats:
        cases = np.ones(len(self.inputs)) if self.noise else self.observed.sum(axis=1)
        return to_lanes(cases[:, None] / cases.sum())

    def _new_prior(self, network: Network, state: Floats, rng: Generator) -> Any:
        layout = self.layout
        return DefaultPrior(
            precisions=np.full(layout.size, 3 / self.bound**2),  # that of a uniform on ±B
            fisher=new_fisher(network, [layout.span(block) for block in self.prior.blocks]),
            independence_limit=self.settings.independence_limit,
            shares=self.row_shares,
            products=np.zeros((layout.hidden + 1, layout.hidden + 1)),
        )

    def extents(self, draws: Floats) -> Floats:
        """The smallest bound whose region holds each draw."""
        largest = np.abs(draws[..., : self.layout.size]).max(axis=-1)
        if self.noise:
            return np.asarray(largest)
        return np.asarray(
            np.maximum(largest, np.ptp(self.layout.beta(draws), axis=-1).max(axis=-1))
        )

    def wall_share(self, draws: Floats) -> float:
        return float(np.mean(self.extents(draws) > 0.9 * self.bound))

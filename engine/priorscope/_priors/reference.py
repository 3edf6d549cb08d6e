"""Lee (2005), §3.3: the Berger-Bernardo prior, with γ of interest and β a nuisance."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._functions.network import Block, Network, new_network
from priorscope._likelihoods import new_softmax
from priorscope._priors.fisher import new_fisher
from priorscope._priors.rank import require_full_rank
from priorscope._priors.reference_kernel import (
    EXPECTATION,
    LOG_Z,
    Integral,
    ReferenceKernel,
    integrate,
)
from priorscope._priors.truncated import TruncatedPrior
from priorscope._settings import ModelSettings

MOST_OUTPUT_WEIGHTS = 12
MOST_WORK = 400_000  # distinct rows × (classes − 1) × weights²
_LEVELS, _NARROWEST_LOGITS = 4, 2.0
_ERROR_DRAWS, _ERROR_REPLICATES = 8, 4


class Reference(TruncatedPrior):
    title = "Reference"
    colour = "#CC79A7"
    formula = "π(γ, β) ∝ √det I(β | γ) × exp(½ E(γ)) / Z(γ)"
    meaning = "Chosen so that the data have the greatest possible say."
    caveat = (
        "Z and E are integrals over the output weights, estimated at fixed points. That adds "
        "a small error, and limits it to 12 output weights."
    )
    blocks = (Block.OUTPUT,)
    settings_used = (*TruncatedPrior.settings_used, "integration_points")
    is_costly = True

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        if not data.likelihood.is_categorical:
            return "Lee derives the reference prior for classes only. Use a Jeffreys prior."
        if not settings.hidden:
            return (
                "The reference prior is about the hidden units' input weights, and there are none. "
                "Use the Jeffreys prior, which it would equal."
            )
        return super().refusal(data, settings, sampler)

    def _require_small(self) -> None:
        layout = self.layout
        output_weights = layout.size - layout.beta_start
        if output_weights > MOST_OUTPUT_WEIGHTS:
            raise PriorscopeError(
                f"The reference prior integrates over the output weights. There are "
                f"{output_weights}, and the limit is {MOST_OUTPUT_WEIGHTS}. Use fewer hidden units."
            )
        work = len(self.inputs) * layout.outputs * layout.size**2
        if work > MOST_WORK:
            raise PriorscopeError(
                f"For the reference prior, distinct rows × (classes − 1) × weights² may be at most "
                f"{MOST_WORK:,}, and it is {work:,}. Use fewer rows, inputs or hidden units."
            )
        super()._require_small()

    def require_workable(self) -> None:
        require_full_rank(self, (Block.ALL,))
        super().require_workable()

    @property
    def relative_cost(self) -> float:
        return super().relative_cost * (5 + self.settings.integration_points / 6)

    def _normals(self, replicate: int) -> Floats:
        from scipy.stats import qmc  # slow to import, and only this prior needs it

        size, outputs = self.layout.hidden + 1, self.layout.outputs
        each = -(-self.settings.integration_points // _LEVELS)
        sequences = [
            qmc.Sobol(size * outputs, seed=np.random.default_rng([replicate, level]))
            for level in range(_LEVELS)
        ]
        uniforms = [sobol.random_base2((each - 1).bit_length())[:each] for sobol in sequences]
        normals = ndtri(np.stack(uniforms, axis=1).clip(1e-12)).reshape(-1, size, outputs)
        between_classes = np.linalg.cholesky((np.eye(outputs) + 1) / 2)
        return np.ascontiguousarray(normals @ between_classes.T)

    def new_integral(self, replicate: int = 0) -> Integral:
        layout = self.layout
        network = new_network(self.inputs, layout, self.activation)
        return Integral(
            network=network,
            softmax=new_softmax(self.likelihood.observed),
            outputs_block=new_fisher(network, [layout.span(Block.OUTPUT)]),
            whole=new_fisher(network, [layout.span(Block.ALL)]),
            region=self.region,
            shares=self.row_shares,
            normals=self._normals(replicate),
            logit_scales=np.geomspace(
                _NARROWEST_LOGITS, _NARROWEST_LOGITS + self.bound / 2, _LEVELS
            ),
            factors=np.zeros((_LEVELS + 1, layout.hidden + 1, layout.hidden + 1)),
            log_heights=np.zeros(_LEVELS),
            theta=np.zeros(layout.size),
            result=np.zeros(2),
        )

    def kernel(self, network: Network, state: Floats, rng: Generator) -> Any:
        base, integral = super().kernel(network, state, rng), self.new_integral()
        points = np.array([len(integral.normals)], dtype=np.int64)
        remembered = np.full((2, self.layout.beta_start + 2), np.nan)
        return ReferenceKernel(base.precisions, base, integral, points, remembered)

    def integrals(self, draws: Floats, replicate: int = 0) -> tuple[Floats, Floats]:
        """log Z and E for each draw. Other replicates scramble the points differently."""
        results = np.zeros((len(draws), 2))
        weights = np.array(draws[:, : self.layout.size], order="C")
        integrate(self.new_integral(replicate), weights, results)
        return results[:, LOG_Z], results[:, EXPECTATION]

    def integration_error(self, draws: Floats) -> float | None:
        chosen = draws[:: max(1, len(draws) // _ERROR_DRAWS)]
        estimates = [self.integrals(chosen, replicate) for replicate in range(_ERROR_REPLICATES)]
        variances = np.var([0.5 * e - log_z for log_z, e in estimates], axis=0, ddof=1)
        known = variances[np.isfinite(variances)]
        return float(np.sqrt(known.mean())) if len(known) else None

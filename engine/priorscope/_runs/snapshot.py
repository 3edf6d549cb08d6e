"""An immutable picture of a run at one moment."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from priorscope._analysis import (
    FAR_APART_RHAT,
    FEWEST_TRUSTED_DRAWS,
    RHAT_LIMIT,
    Check,
    Disagreement,
    disagreement,
)
from priorscope._arrays import Floats, Ints
from priorscope._models import Model
from priorscope._samplers import ACCEPTANCE
from priorscope._settings import FEW_CHAINS, SamplerSettings

_WARMUP_SHARE_OF_PROGRESS = 0.2
_MOST_TRACED, _DRAWS_FOR_GAPS = 240, 2048
# Iterations after warm-up. Stalled chains are tempered, if they can be, before they are given up.
TEMPERING_START = 4096
_PATIENCE_WITH_TEMPERING = 8 * TEMPERING_START
FAIR_TRIAL = 1024
# Chains have stalled if their R-hat is above the first of a pair, after the second's iterations.
_STALLED_AT = ((FAR_APART_RHAT, FAIR_TRIAL), (1.5, 256))


class State(StrEnum):
    PREPARING = "preparing"
    WARMING_UP = "warming up"
    SAMPLING = "sampling"
    PAUSED = "paused"
    CONVERGED = "converged"
    TIMED_OUT = "timed out"  # or out of iterations
    CANCELLED = "cancelled"
    FAILED = "failed"

    @property
    def is_final(self) -> bool:
        return self in (State.CONVERGED, State.TIMED_OUT, State.CANCELLED, State.FAILED)


@dataclass(frozen=True, eq=False)
class Phase:
    draws: Floats  # (chains, draws, parameters + statistics), read-only
    stride: int
    offset: int  # iterations before this phase

    def __len__(self) -> int:
        return int(self.draws.shape[1])

    @property
    def iterations(self) -> Ints:
        return self.offset + self.stride * np.arange(1, len(self) + 1)


@dataclass(frozen=True, eq=False)
class Snapshot:
    model: Model
    sampler: SamplerSettings
    state: State
    warmup_length: int
    iteration: int  # for each chain, warm-up included
    warmup: Phase
    sampling: Phase
    check: Check | None
    integration_error: float | None
    cpu_seconds: float
    work_seconds: float
    error: Exception | None
    is_repeatable: bool = False  # whether a new run with these settings ends on these very draws

    @property
    def converged(self) -> bool:
        return self.state is State.CONVERGED

    @property
    def sampled_iterations(self) -> int:
        """Of each chain, after the warm-up."""
        return max(self.iteration - self.warmup_length, 0)

    @property
    def is_out_of_iterations(self) -> bool:
        limit = self.sampler.max_iterations
        return limit is not None and self.sampled_iterations >= limit

    @property
    def is_provisional(self) -> bool:
        """True while `draws` still come from the warm-up."""
        return len(self.sampling) < min(len(self.warmup), 8)

    @property
    def chains_disagree(self) -> bool:
        """For good, as far as this run goes, so that its draws are an ensemble and no posterior."""
        is_over = self.state.is_final or self.is_stalled
        is_apart = self.check is not None and self.check.rhat > RHAT_LIMIT
        return is_over and is_apart and not self.is_provisional

    @property
    def is_stalled(self) -> bool:
        """Whether the chains are so far apart, after so long, that waiting is of no use."""
        if not (self.check and self.check.is_stalled):
            return False
        iterations = self.sampled_iterations
        if self.model.can_temper(self.sampler) and iterations < _PATIENCE_WITH_TEMPERING:
            return False
        return any(self.check.rhat > rhat and iterations >= least for rhat, least in _STALLED_AT)

    @property
    def has_many_chains(self) -> bool:
        """So many that they are meant as an ensemble, and are too short to come to agree."""
        return self.sampler.chains > FEW_CHAINS

    @cached_property
    def disagreement(self) -> Disagreement | None:
        if not (self.chains_disagree and self.model.fits_data):
            return None
        return disagreement(self.model, self.thinned(min(_DRAWS_FOR_GAPS, self.model.most_draws)))

    @property
    def draws(self) -> Floats:
        """The posterior sample, or the warm-up's later half until there is one."""
        if self.is_provisional:
            return self.warmup.draws[:, len(self.warmup) // 2 :]
        return self.sampling.draws

    @property
    def has_draws(self) -> bool:
        return self.draws.size > 0

    def thinned(self, most: int | None = None) -> Floats:
        """`draws`, evenly thinned to about `most` in all, or to what the model can afford."""
        chains, count, _ = self.draws.shape
        return self.draws[:, :: max(1, -(-chains * count // (most or self.model.most_draws)))]

    def pooled(self, most: int | None = None) -> Floats:
        return self.thinned(most).reshape(-1, self.draws.shape[-1])

    def trace(self, with_warmup: bool) -> tuple[Floats, Floats]:
        """Iterations and their draws, spaced evenly enough to stay readable."""
        phases = [self.warmup, self.sampling] if with_warmup else [self.sampling]
        most = min(_MOST_TRACED, self.model.most_draws / self.sampler.chains)
        spacing = sum(len(phase) * phase.stride for phase in phases) / most
        # Powers of two keep the same points from one frame to the next.
        steps = [1 << int(spacing / phase.stride).bit_length() for phase in phases]
        pairs = list(zip(phases, steps, strict=True))
        iterations = np.concatenate([phase.iterations[::step] for phase, step in pairs])
        draws = np.concatenate([phase.draws[:, ::step] for phase, step in pairs], axis=1)
        return iterations.astype(float), draws

    @cached_property
    def acceptance(self) -> float | None:
        return float(self.draws[:, :, ACCEPTANCE].mean()) if self.has_draws else None

    @cached_property
    def wall_share(self) -> float | None:
        return self.model.wall_share(self.pooled(2000)) if self.has_draws else None

    @property
    def progress(self) -> float:
        """From 0 to 1, by the criterion that is farthest from being met."""
        if self.converged:
            return 1.0
        warmed = min(self.iteration / self.warmup_length, 1.0) if self.warmup_length else 1.0
        met = 0.0
        if self.check is not None:
            met = min(
                self.check.ess / self.sampler.ess,
                (RHAT_LIMIT - 1) / max(self.check.rhat - 1, 1e-9),
                self.check.draws / FEWEST_TRUSTED_DRAWS,
                0.97,
            )
        return _WARMUP_SHARE_OF_PROGRESS * warmed + (1 - _WARMUP_SHARE_OF_PROGRESS) * met

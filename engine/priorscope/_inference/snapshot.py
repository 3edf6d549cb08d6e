"""An immutable picture of a run at one moment."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from priorscope._analysis import (
    FEWEST_DRAWS,
    RHAT_LIMIT,
    Check,
    Disagreement,
    disagreement,
)
from priorscope._arrays import Floats, Ints
from priorscope._posterior import ACCEPTANCE, Model
from priorscope._settings import FEW_CHAINS, SamplerSettings

if TYPE_CHECKING:
    from priorscope._inference.base import Inference

_MOST_TRACED = 240
_DRAWS_FOR_GAPS = 2048
_DRAWS_FOR_WALL = 2000


class State(StrEnum):
    PREPARING = "preparing"
    WARMING_UP = "warming up"
    SAMPLING = "sampling"
    PAUSED = "paused"
    CONVERGED = "converged"
    TIMED_OUT = "timed out"  # or out of iterations
    AT_LIMIT = "at its limit"  # a search that had not settled by its last step
    CANCELLED = "cancelled"
    FAILED = "failed"

    @property
    def is_final(self) -> bool:
        return self.is_result or self in (State.CANCELLED, State.FAILED)

    @property
    def is_result(self) -> bool:
        """Whether the run came to an end by its own rules."""
        return self.is_complete or self is State.TIMED_OUT

    @property
    def is_complete(self) -> bool:
        """Whether the method did all that it had to do."""
        return self in (State.CONVERGED, State.AT_LIMIT)


@dataclass(frozen=True)
class Standing:
    """What a method of inference made of a run's draws, when it last assessed them."""

    is_settled: bool = False  # the method trusts them, and at most needs more of them
    worth: float = math.inf  # in independent draws, which must reach the run's ESS target
    is_at_limit: bool = False  # its search stopped for want of steps, and cannot go on
    is_stalled: bool = False  # waiting is of no use
    check: Check | None = None  # of Markov chains
    integration_error: float | None = None  # of the log prior density

    def meets(self, ess_target: int) -> bool:
        return self.is_settled and self.worth >= ess_target


@dataclass(frozen=True, eq=False)
class Phase:
    """The draws that were kept of the warm-up, or of what followed it."""

    draws: Floats  # (streams, draws, width), read-only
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
    iteration: int  # for each stream, warm-up included
    warmup: Phase
    sampling: Phase
    standing: Standing
    cpu_seconds: float
    work_seconds: float
    error: Exception | None
    is_repeatable: bool = False  # whether a new run with these settings ends on these very draws

    @property
    def method(self) -> "type[Inference]":
        return cast("type[Inference]", self.model.settings.method_under(self.sampler.method))

    @property
    def check(self) -> Check | None:
        return self.standing.check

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
        fewest = 1 if self.method.is_point_estimate else 8
        return len(self.sampling) < min(len(self.warmup), fewest)

    @property
    def chains_disagree(self) -> bool:
        """For good, as far as this run goes, so that its draws are an ensemble and no posterior."""
        is_over = self.state.is_final or self.is_stalled
        is_apart = self.check is not None and self.check.rhat > RHAT_LIMIT
        return is_over and is_apart and not self.is_provisional

    @property
    def is_stalled(self) -> bool:
        return self.standing.is_stalled

    @property
    def has_many_chains(self) -> bool:
        """So many that they are meant as an ensemble, and are too short to come to agree."""
        return len(self.draws) > FEW_CHAINS

    @cached_property
    def disagreement(self) -> Disagreement | None:
        if not (self.chains_disagree and self.model.fits_data):
            return None
        return disagreement(self.model, self.thinned(min(_DRAWS_FOR_GAPS, self.model.most_draws)))

    @property
    def draws(self) -> Floats:
        """The result, as (streams, draws, width). Until there is one, the best of the warm-up."""
        if not self.is_provisional:
            return self.sampling.draws
        if self.method.searches:
            return self.warmup.draws[:, -self.method.draws_while_searching(self.model.settings) :]
        return self.warmup.draws[:, len(self.warmup) // 2 :]

    @property
    def objectives(self) -> Floats:
        """What a search had reached after each round, as (starts, rounds). NaN where unknown."""
        if not self.method.objective:
            return np.zeros((0, len(self.warmup)))
        values = self.model.blocks.of(self.warmup.draws[0], "objectives").T
        return np.where(values > -math.inf, -values if self.method.is_a_loss else values, np.nan)

    @property
    def best_objective(self) -> float | None:
        """In the latest round."""
        latest = self.objectives[:, -1:]
        known = latest[np.isfinite(latest)]
        if not known.size:
            return None
        return float(known.min() if self.method.is_a_loss else known.max())

    @property
    def has_draws(self) -> bool:
        return self.draws.size > 0

    @property
    def has_findings(self) -> bool:
        """Whether it has enough draws from after the warm-up for a finding to rest on."""
        return self.has_draws and not self.is_provisional and self.draws.shape[1] >= FEWEST_DRAWS

    @property
    def ran_out_with_findings(self) -> bool:
        """Whether its time or iterations ended it, with enough draws from after the warm-up."""
        return self.state is State.TIMED_OUT and self.has_findings

    def thinned(self, most: int | None = None) -> Floats:
        """`draws`, evenly thinned to about `most` in all, or to what the model can afford."""
        chains, count, _ = self.draws.shape
        return self.draws[:, :: max(1, -(-chains * count // (most or self.model.most_draws)))]

    def pooled(self, most: int | None = None) -> Floats:
        return self.thinned(most).reshape(-1, self.draws.shape[-1])

    def trace(self, with_warmup: bool) -> tuple[Floats, Floats]:
        """Iterations and their draws, spaced evenly enough to stay readable."""
        phases = [self.warmup, self.sampling] if with_warmup else [self.sampling]
        most = min(_MOST_TRACED, self.model.most_draws / len(self.draws))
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
        """The share of draws within 10% of the truncation bound, if there is one."""
        shares = (
            self.model.shares_of_bound(self.pooled(_DRAWS_FOR_WALL)) if self.has_draws else None
        )
        return None if shares is None else float(np.mean(shares > 0.9))

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return 1.0 if self.state.is_complete else self.method.progress(self)

"""One fit and what to measure on it. A job is a value, so any process gives the same outcome."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from priorscope._analysis import (
    Answer,
    Band,
    Scores,
    curve_of,
    draws_for_effects,
    estimate_at,
    followed_in,
    hyperparameter_records,
    pareto_limit,
    profile_of,
    score_leaving_one_out,
    score_new_rows,
)
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._inference import (
    METHODS,
    Snapshot,
    bic,
    describe,
    highest_log_likelihood,
    is_diverging,
    largest_weight,
    new_inference,
    new_model,
    nic,
)
from priorscope._posterior import Model, NetworkModel
from priorscope._runs import NO_REPLAY, Visitor, last_of, start_run
from priorscope._settings import (
    MAXIMUM_LIKELIHOOD,
    NO_TIME_LIMIT,
    ModelSettings,
    SamplerSettings,
)
from priorscope._studies.outcome import Outcome
from priorscope._studies.reliability import doubts_about

LEAVE_ONE_OUT = "loo"
TRAINING = "training"
TEST = "test"
_MOST_DRAWS = 4096
_FEWEST_DRAWS = 200
_DRAWS_FOR_PROFILE = 2048
_MOST_REFITS = 10
_MOST_SAMPLED_VALUES = 40_000


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    data: Dataset
    model: ModelSettings
    sampler: SamplerSettings
    scored: tuple[str, ...] = ()
    line: Floats | None = None  # the inputs at which to take the curve
    finished: Snapshot | None = None  # a run that makes sampling needless
    is_compared: bool = False  # whether its hyperparameters and training predictions are wanted
    follow: str | None = None  # a prediction, an effect or a contrast to estimate
    replicate: int | None = None  # asks for this estimate of the evidence, in place of a fit
    effort: float = 1.0  # of that
    is_profiled: bool = False  # for the gap between an approximation and MCMC

    @cached_property
    def key(self) -> str:
        line = None if self.line is None else self.line.tobytes()
        length = self.finished and self.finished.iteration
        fitted = self.data.digest, self.model, self.sampler, length
        parts = (
            fitted,
            self.scored,
            line,
            self.is_compared,
            self.follow,
            self.replicate,
            self.effort,
            self.is_profiled,
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    @property
    def is_point_estimate(self) -> bool:
        return self.model.method.is_point_estimate

    @property
    def is_approximate(self) -> bool:
        return self.model.method_under(self.sampler.method).is_approximate

    def approximates(self, other: "Job") -> bool:
        """Whether the other job fits the same model to the same data, by an exact method."""
        is_same = (self.model.by_mcmc, self.data.digest) == (
            other.model.essential(),
            other.data.digest,
        )
        return self.is_approximate and not other.is_approximate and is_same

    def perform(self, visitor: Visitor | None) -> Outcome:
        if self.replicate is not None:
            return self._weigh((self.sampler.seed, self.replicate), visitor)
        run = self.finished or self._sample(self.sampler, visitor)
        model = run.model
        check = run.check
        draws = _scored_draws(run)
        agree = run.state.is_complete
        scores = self._scores(model, draws, agree)
        if LEAVE_ONE_OUT in scores and agree:
            limit = pareto_limit(draws.shape[0] * draws.shape[1])
            scores[LEAVE_ONE_OUT] = self._refit(scores[LEAVE_ONE_OUT], limit, visitor)
        outcome = Outcome(
            converged=run.converged,
            message=describe(run),
            draws=draws.shape[0] * draws.shape[1],
            doubts=doubts_about(run),
            rhat=check.rhat if check and math.isfinite(check.rhat) else None,
            ess=check.ess if check else None,
            wall_share=run.wall_share,
            scores=scores,
            curve=None if self.line is None else curve_of(model, draws, self.line, agree),
            followed=self._followed(run) if self.follow else None,
        )
        if self.model.method_name == MAXIMUM_LIKELIHOOD:
            outcome = self._with_maximum(outcome, run)
        if not self.is_compared:
            return outcome
        return replace(
            outcome,
            hyperparameters=hyperparameter_records(model, run.draws, 0.95),
            fitted=estimate_at(model, draws, self.data.train.inputs, agree),
            sample=None if self.finished else _small_sample(run),
            profile=run_profile(run) if self.is_profiled else None,
        )

    def _with_maximum(self, outcome: Outcome, run: Snapshot) -> Outcome:
        figures = {
            "log-likelihood": highest_log_likelihood(run),
            "largest weight": largest_weight(run),
        }
        if self.is_compared:
            figures |= {"BIC": bic(run), "NIC": nic(run), "diverging": float(is_diverging(run))}
        model = cast(NetworkModel, run.model)
        draw = run.draws[0, -1]
        units = None if self.line is None else model.unit_contributions(draw, self.line, 0)
        return replace(outcome, figures=figures, units=units)

    def _weigh(self, seed: tuple[int, int], visitor: Visitor | None) -> Outcome:
        method = METHODS[self.model.method_name]
        log = last_of(method.estimate_evidence(self.data, self.model, self.effort, seed), visitor)
        assert log is not None
        return Outcome(converged=True, message="", draws=0, figures={"log evidence": log})

    def _followed(self, run: Snapshot) -> Band:
        draws = run.pooled(draws_for_effects(run.model))
        followed = followed_in(self.data, self.follow or "")
        return Answer.of(run.model, draws, followed, 0.95).summary

    def _scores(self, model: Model, draws: Floats, agree: bool) -> dict[str, Scores]:
        rows = {TRAINING: self.data.train, TEST: self.data.test}
        return {
            name: score_leaving_one_out(model, draws, agree)
            if name == LEAVE_ONE_OUT
            else score_new_rows(model, draws, rows[name], agree)
            for name in self.scored
        }

    def _refit(self, scores: Scores, limit: float, visitor: Visitor | None) -> Scores:
        """Leave out in earnest the few rows that reweighting cannot."""
        rows = np.flatnonzero(scores.pareto_k > limit).tolist()
        sampler = (
            replace(self.sampler, max_seconds=NO_TIME_LIMIT) if self.finished else self.sampler
        )
        if len(rows) > _MOST_REFITS:
            return scores
        for row in rows:
            is_this_row = np.arange(len(self.data.train)) == row
            without = self.data.holding_out(
                is_this_row * self.data.left_out_weights(self.data.train)
            )
            try:
                run = replace(self, data=without)._sample(sampler, visitor)
            except PriorscopeError:  # the model needs that row, which so stays unreliable
                break
            if not run.state.is_complete:
                break
            refit = score_new_rows(run.model, _scored_draws(run), without.test)
            scores = scores.with_refit(row, refit)
        return scores

    def _sample(self, sampler: SamplerSettings, visitor: Visitor | None) -> Snapshot:
        if sampler.max_iterations is None and sampler.max_seconds == NO_TIME_LIMIT:
            limit = new_inference(new_model(self.data, self.model), sampler).iteration_limit
            sampler = replace(sampler, max_iterations=limit)
        run = start_run(self.data, self.model, sampler, visitor, speed=NO_REPLAY)
        try:
            while not (snapshot := run.wait(0.1)).state.is_final:
                stop_if_cancelled()
        finally:
            run.cancel()
        if snapshot.error is not None:
            raise snapshot.error
        return snapshot


def run_profile(run: Snapshot) -> Floats:
    return profile_of(run.model, run.pooled(min(_DRAWS_FOR_PROFILE, run.model.most_draws)))


def _scored_draws(run: Snapshot) -> Floats:
    return run.thinned(max(min(_MOST_DRAWS, 5 * run.model.most_draws), _FEWEST_DRAWS))


def _small_sample(run: Snapshot) -> Floats:
    most = np.clip(_MOST_SAMPLED_VALUES // run.model.blocks.size, _FEWEST_DRAWS, _MOST_DRAWS // 4)
    return run.pooled(min(int(most), run.model.most_draws)).copy()

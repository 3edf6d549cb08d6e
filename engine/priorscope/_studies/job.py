"""One fit and what to measure on it. A job is a value, so any process gives the same outcome."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from priorscope._analysis import (
    FEWEST_TRUSTED_DRAWS,
    Answer,
    Band,
    Scores,
    bic,
    climb,
    curve_of,
    draws_for_effects,
    estimate_at,
    followed_in,
    hyperparameter_records,
    nic,
    pareto_limit,
    score_leaving_one_out,
    score_new_rows,
)
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._models import Model, improving_fits, new_model
from priorscope._runs import Snapshot, Visitor, describe, last_of, start_run
from priorscope._settings import FEW_CHAINS, NO_TIME_LIMIT, ModelSettings, SamplerSettings
from priorscope._studies.outcome import Outcome
from priorscope._studies.reliability import doubts_about

LEAVE_ONE_OUT, TRAINING, TEST = "loo", "training", "test"
_MOST_DRAWS, _FEWEST_DRAWS = 4096, 200
_MICROSECONDS_FOR_A_CHAIN = 10e6
_ITERATION_RANGE = (256, 65_536)
_MOST_REFITS, _MOST_SAMPLED_VALUES = 10, 40_000
_NO_REPLAY = 1e12  # iterations a second


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    data: Dataset
    model: ModelSettings
    sampler: SamplerSettings | None  # None asks for maximum likelihood
    scored: tuple[str, ...] = ()
    line: Floats | None = None  # the inputs at which to take the curve
    finished: Snapshot | None = None  # a run that makes sampling needless
    is_compared: bool = False  # whether its hyperparameters and training predictions are wanted
    follow: str | None = None  # a prediction, an effect or a contrast to estimate
    replicate: int | None = None  # asks for this estimate of the evidence, in place of a fit
    effort: float = 1.0  # of that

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
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    def perform(self, visitor: Visitor | None) -> Outcome:
        if self.sampler is None:
            return self._optimise()
        if self.replicate is not None:
            return self._weigh((self.sampler.seed, self.replicate), visitor)
        run = self.finished or self._sample(self.sampler, visitor)
        model, check = run.model, run.check
        draws, agree, inputs = _scored_draws(run), run.converged, self.data.train.inputs
        scores = self._scores(model, draws, agree)
        if LEAVE_ONE_OUT in scores and agree:
            limit = pareto_limit(draws.shape[0] * draws.shape[1])
            scores[LEAVE_ONE_OUT] = self._refit(scores[LEAVE_ONE_OUT], limit, visitor)
        return Outcome(
            converged=run.converged,
            message=describe(run),
            draws=draws.shape[0] * draws.shape[1],
            doubts=doubts_about(run),
            rhat=check.rhat if check and math.isfinite(check.rhat) else None,
            ess=check.ess if check else None,
            wall_share=run.wall_share,
            hyperparameters=hyperparameter_records(model, run.draws, 0.95)
            if self.is_compared
            else [],
            scores=scores,
            curve=None if self.line is None else curve_of(model, draws, self.line, agree),
            fitted=estimate_at(model, draws, inputs, agree) if self.is_compared else None,
            followed=self._followed(run) if self.follow else None,
            sample=_small_sample(run) if self.is_compared and not self.finished else None,
        )

    def _weigh(self, seed: tuple[int, int], visitor: Visitor | None) -> Outcome:
        log = last_of(climb(self.data, self.model, self.effort, seed), visitor)
        assert log is not None
        return Outcome(converged=True, message="", draws=0, figures={"log evidence": log})

    def _followed(self, run: Snapshot) -> Band:
        draws, followed = (
            run.pooled(draws_for_effects(run.model)),
            followed_in(self.data, self.follow or ""),
        )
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
        assert self.sampler
        rows = np.flatnonzero(scores.pareto_k > limit).tolist()
        sampler = (
            replace(self.sampler, max_seconds=NO_TIME_LIMIT) if self.finished else self.sampler
        )
        for row in rows if len(rows) <= _MOST_REFITS else ():
            without = self.data.holding_out(np.arange(len(self.data.train)) == row)
            try:
                run = replace(self, data=without)._sample(sampler, visitor)
            except PriorscopeError:  # the model needs that row, which so stays unreliable
                break
            if not run.converged:
                break
            refit = score_new_rows(run.model, _scored_draws(run), without.test)
            scores = scores.with_refit(row, refit)
        return scores

    def _sample(self, sampler: SamplerSettings, visitor: Visitor | None) -> Snapshot:
        if sampler.max_iterations is None and sampler.max_seconds == NO_TIME_LIMIT:
            limit = affordable_iterations(new_model(self.data, self.model), sampler)
            sampler = replace(sampler, max_iterations=limit)
        run = start_run(self.data, self.model, sampler, visitor, speed=_NO_REPLAY)
        try:
            while not (snapshot := run.wait(0.1)).state.is_final:
                stop_if_cancelled()
        finally:
            run.cancel()
        if snapshot.error is not None:
            raise snapshot.error
        return snapshot

    def _optimise(self) -> Outcome:
        for best in improving_fits(self.data, self.model.hidden, self.model.activation):  # noqa: B007
            stop_if_cancelled()
        model, draws, line = best.model, best.weights[None, None], self.line
        figures = {"log-likelihood": best.log_likelihood, "largest weight": best.largest_weight}
        if self.is_compared:
            figures |= {"BIC": bic(best), "NIC": nic(best), "diverging": float(best.diverging)}
        return Outcome(
            converged=True,
            message=best.describe(),
            draws=1,
            figures=figures,
            scores=self._scores(model, draws, agree=True),
            curve=None if line is None else curve_of(model, draws, line),
            units=None if line is None else model.unit_contributions(best.weights, line, 0),
        )


def _scored_draws(run: Snapshot) -> Floats:
    return run.thinned(max(min(_MOST_DRAWS, 5 * run.model.most_draws), _FEWEST_DRAWS))


def _small_sample(run: Snapshot) -> Floats:
    most = np.clip(_MOST_SAMPLED_VALUES // run.model.draw_size, _FEWEST_DRAWS, _MOST_DRAWS // 4)
    return run.pooled(min(int(most), run.model.most_draws)).copy()


def affordable_iterations(model: Model, sampler: SamplerSettings) -> int:
    """A limit from the model's size. One by the clock would make results depend on the executor."""
    fewest, most = _ITERATION_RANGE
    usual = min(max(_MICROSECONDS_FOR_A_CHAIN / model.iteration_cost, fewest), most)
    if sampler.chains > FEW_CHAINS:
        usual = max(usual * SamplerSettings.chains / sampler.chains, FEWEST_TRUSTED_DRAWS)
    return int(usual * max(1, sampler.ess / SamplerSettings.ess))

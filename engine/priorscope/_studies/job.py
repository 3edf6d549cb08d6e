"""One fit and what to measure on it. A job is a value, so any process gives the same outcome."""

import hashlib
import math
from dataclasses import dataclass, replace

from priorscope._analysis import (
    Scores,
    curve_of,
    estimate_at,
    hyperparameter_records,
    score_leaving_one_out,
    score_new_rows,
)
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset
from priorscope._models import Model, improving_fits, new_model
from priorscope._properties import cached_property
from priorscope._runs import Snapshot, Visitor, describe, start_run
from priorscope._settings import NO_TIME_LIMIT, ModelSettings, SamplerSettings
from priorscope._studies.outcome import Outcome

LEAVE_ONE_OUT, TRAINING, TEST = "loo", "training", "test"
_MOST_DRAWS, _FEWEST_DRAWS = 4096, 200
_MICROSECONDS_FOR_A_CHAIN = 10e6
_ITERATION_RANGE = (256, 32_768)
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

    @cached_property
    def key(self) -> str:
        line = None if self.line is None else self.line.tobytes()
        length = self.finished and self.finished.iteration
        fitted = self.data.digest, self.model, self.sampler, length
        parts = fitted, self.scored, line, self.is_compared
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    def perform(self, visitor: Visitor | None) -> Outcome:
        if self.sampler is None:
            return self._optimise()
        run = self.finished or self._sample(self.sampler, visitor)
        model, check = run.model, run.check
        draws = run.thinned(max(min(_MOST_DRAWS, 5 * model.most_draws), _FEWEST_DRAWS))
        return Outcome(
            converged=run.converged,
            message=describe(run),
            draws=draws.shape[0] * draws.shape[1],
            rhat=check.rhat if check and math.isfinite(check.rhat) else None,
            ess=check.ess if check else None,
            wall_share=run.wall_share,
            hyperparameters=hyperparameter_records(model, run.draws, 0.95)
            if self.is_compared
            else [],
            scores=self._scores(model, draws),
            curve=None if self.line is None else curve_of(model, draws, self.line),
            fitted=estimate_at(model, draws, self.data.train.inputs) if self.is_compared else None,
        )

    def _scores(self, model: Model, draws: Floats) -> dict[str, Scores]:
        rows = {TRAINING: self.data.train, TEST: self.data.test}
        return {
            name: score_leaving_one_out(model, draws)
            if name == LEAVE_ONE_OUT
            else score_new_rows(model, draws, rows[name])
            for name in self.scored
        }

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
        for best in improving_fits(self.data, self.model.hidden):  # noqa: B007
            stop_if_cancelled()
        model, draws, line = best.model, best.weights[None, None], self.line
        return Outcome(
            converged=True,
            message=best.describe(),
            draws=1,
            figures={"log-likelihood": best.log_likelihood, "largest weight": best.largest_weight},
            scores=self._scores(model, draws),
            curve=None if line is None else curve_of(model, draws, line),
            units=None if line is None else model.unit_contributions(best.weights, line, 0),
        )


def affordable_iterations(model: Model, sampler: SamplerSettings) -> int:
    """A limit from the model's size. One by the clock would make results depend on the executor."""
    fewest, most = _ITERATION_RANGE
    usual = min(max(_MICROSECONDS_FOR_A_CHAIN / model.iteration_cost, fewest), most)
    return int(usual * max(1, sampler.ess / SamplerSettings.ess))

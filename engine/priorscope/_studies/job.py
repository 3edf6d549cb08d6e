"""One fit and what to measure on it. A job is a value, so any process gives the same outcome."""

import hashlib
import math
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import cached_property

from priorscope._analysis.curves import curve_of, estimate_at
from priorscope._analysis.hyperparameters import hyperparameter_records
from priorscope._analysis.scoring import Scores, score_leaving_one_out, score_new_rows
from priorscope._arrays import Floats
from priorscope._data.dataset import Dataset
from priorscope._models.base import Model
from priorscope._models.building import new_model
from priorscope._models.maximum_likelihood import improving_fits
from priorscope._runs.advice import describe
from priorscope._runs.costs import affordable_model
from priorscope._runs.handle import RunHandle
from priorscope._runs.run import LiveRun
from priorscope._runs.scheduler import Visitor
from priorscope._runs.snapshot import Snapshot
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import NO_TIME_LIMIT, SamplerSettings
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
        parts = (
            self.data.digest,
            self.model,
            self.sampler,
            self.scored,
            line,
            length,
            self.is_compared,
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    def perform(self, is_wanted: Callable[[], bool], visitor: Visitor | None) -> Outcome:
        if self.sampler is None:
            return self._optimise(is_wanted)
        run = self.finished or self._sample(self.sampler, is_wanted, visitor)
        model, check = run.model, run.check
        draws = run.thinned(max(min(_MOST_DRAWS, 5 * model.most_draws), _FEWEST_DRAWS))
        return Outcome(
            converged=run.converged,
            message=describe(run),
            draws=draws.shape[0] * draws.shape[1],
            rhat=check.rhat if check and math.isfinite(check.rhat) else None,
            ess=check.ess if check else None,
            wall_share=run.wall_share,
            hyperparameters=hyperparameter_records(run, 0.95) if self.is_compared else [],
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

    def _sample(
        self, sampler: SamplerSettings, is_wanted: Callable[[], bool], visitor: Visitor | None
    ) -> Snapshot:
        if sampler.max_iterations is None and sampler.max_seconds == NO_TIME_LIMIT:
            model = new_model(self.data, self.model)
            sampler = replace(sampler, max_iterations=affordable_iterations(model, sampler))
        run: LiveRun | RunHandle
        if visitor:  # on a server, where another visitor may want the same run
            run = RunHandle(self.data, self.model, sampler, visitor, speed=_NO_REPLAY)
        else:
            run = LiveRun(affordable_model(self.data, self.model, sampler), sampler)
        try:
            while not (snapshot := run.wait(0.1)).state.is_final:
                if not is_wanted():
                    raise CancelledError
        finally:
            run.cancel()
        if snapshot.error is not None:
            raise snapshot.error
        return snapshot

    def _optimise(self, is_wanted: Callable[[], bool]) -> Outcome:
        for best in improving_fits(self.data, self.model.hidden):  # noqa: B007
            if not is_wanted():
                raise CancelledError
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

"""One study of a tab. Its jobs are plan, run and reported on, all in the background."""

from collections.abc import Callable
from functools import partial

from priorscope._errors import PriorscopeError
from priorscope._papers import Plan
from priorscope._plots import Findings
from priorscope._runs import Visitor
from priorscope._scripts import Script
from priorscope._studies import Batch, BatchResults, OutcomeCache
from priorscope_dashboard._session.background import Background


def _with_keys(make_plan: Callable[[], Plan]) -> Plan:
    for job in (plan := make_plan()).jobs:
        job.key  # noqa: B018 (it is cached, and visits every row)
    return plan


class RunningStudy:
    def __init__(
        self,
        subject: object,
        make_plan: Callable[[], Plan],
        script: Callable[[], Script],
        cache: OutcomeCache,
        visitor: Visitor,
    ) -> None:
        self.subject, self.script, self._cache, self._visitor = subject, script, cache, visitor
        self.results = BatchResults(0, {}, {})
        self.shown: Findings | None = None
        self.jobs_shown = 0
        self.problem = ""
        self.is_cancelled = False
        self.planning: Background[Plan] = Background(visitor, "studies")
        self.reporting: Background[tuple[Findings, int]] = Background(visitor, "studies")
        self._running: tuple[Batch, Plan] | None = None
        self._jobs_reported = -1  # or being reported on
        self.planning.start(partial(_with_keys, make_plan))

    @property
    def is_busy(self) -> bool:
        is_behind = not self.results.finished or self._jobs_reported < self.results.done
        is_pending = self.planning.is_pending or self.reporting.is_pending
        return is_pending or (is_behind and not self.problem)

    @property
    def is_partial(self) -> bool:
        """Whether any result is missing from what is shown, even if only its report is to come."""
        return self.planning.is_pending or self.jobs_shown < self.results.total

    @property
    def findings(self) -> Findings | None:
        """For export, where nothing else would say that they are partial."""
        if self.shown and self.is_partial:
            return self.shown.as_partial(self.jobs_shown, self.results.total)
        return self.shown

    def report_again(self) -> None:
        self._jobs_reported = -1

    def cancel(self) -> None:
        self.is_cancelled = True
        if self._running:
            self._running[0].cancel()

    def close(self) -> None:
        self.cancel()
        self.planning.cancel()
        self.reporting.cancel()

    def poll(self) -> None:
        try:
            if plan := self.planning.collect():
                self._running = Batch(plan.jobs, None, self._cache, self._visitor), plan
                if self.is_cancelled:
                    self.cancel()
            if reported := self.reporting.collect():
                self.shown, self.jobs_shown = reported
        except PriorscopeError as error:
            self.problem = str(error)
        if self._running:
            batch, plan = self._running
            self.results = results = batch.results()
            if self._jobs_reported < results.done and not self.reporting.is_pending:
                self._jobs_reported = results.done
                self.reporting.start(lambda: (plan.report(results), results.done))

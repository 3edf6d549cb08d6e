"""A tab's comparison, sweep and reproduction: their jobs, and what has been found so far."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from priorscope._errors import PriorscopeError
from priorscope._papers.base import Effort
from priorscope._plots.chart import Findings
from priorscope._plots.comparison import comparison_findings, sweep_findings
from priorscope._registry import REPRODUCTIONS
from priorscope._settings.sampler import NO_TIME_LIMIT
from priorscope._studies.batch import Batch, BatchResults
from priorscope._studies.candidates import finished_candidates, grid_candidates
from priorscope._studies.cross_validation import CrossValidation
from priorscope._studies.job import Job
from priorscope._studies.outcome import Outcome
from priorscope._studies.verdict import Ruling, verdict
from priorscope_dashboard._session.background import Background
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.state import PageState

STUDY_TABS = ("compare", "sweep", "paper")
_MOST_REMEMBERED = 200
Report = Callable[[BatchResults], tuple[Findings, Ruling | None]]


class RunningStudy:
    """One batch. Its findings are worked out in the background, so they lag a little."""

    def __init__(self, subject: object, batch: Batch, report: Report) -> None:
        self.subject, self.batch, self._report = subject, batch, report
        self.findings: Findings | None = None
        self.ruling: Ruling | None = None
        self.results = batch.results()
        self.jobs_shown = 0  # that the findings rest on
        self._reported = self._reporting = -1
        self._background: Background[tuple[Findings, Ruling | None]] = Background()

    @property
    def is_busy(self) -> bool:
        return (
            self._background.is_out
            or not self.results.finished
            or self._reported < self.results.done
        )

    @property
    def is_partial(self) -> bool:
        """Whether results are still to come, even if only their report is."""
        return self.jobs_shown < self.results.total

    def report_again(self) -> None:
        self._reported = -1

    def poll(self) -> None:
        self.results = self.batch.results()
        if found := self._background.collect():
            (self.findings, self.ruling), self.jobs_shown = found, self._reporting
        if self._reported < self.results.done and not self._background.is_out:
            self._reported = self._reporting = self.results.done
            self._background.send(partial(self._report, self.results))


class Studies:
    def __init__(self, state: PageState) -> None:
        self.by_view: dict[str, RunningStudy] = {}
        self.problem = ""
        self._state = state
        self._memory: dict[str, Outcome] = {}
        self._looks: dict[str, object] = {}
        self._launched_for: object = None

    @property
    def current(self) -> RunningStudy | None:
        """That of the view in sight."""
        view = self._state.settings.view
        study = self.by_view.get(view.tab)
        return None if study and view.tab == "paper" and study.subject != view.study else study

    @property
    def sweep_is_outdated(self) -> bool:
        sweep = self.by_view.get("sweep")
        return bool(sweep and sweep.subject != self._sweep_subject())

    def contenders(self) -> list[Fit]:
        data = self._state.data
        return [
            fit
            for fit in self._state.all_fits()
            if fit.snapshot and fit.is_settled and fit.snapshot.has_draws and not fit.problem
            if fit.snapshot.model.data.has_same_outcomes(data)
        ]

    def poll(self) -> None:
        settings, self.problem = self._state.settings, ""
        tab = settings.view.tab
        try:
            if tab == "compare":
                self._follow_contenders()
            elif settings.view.started and self._launched_for is not settings:
                self._launched_for = settings
                self.launch()
            if study := self.current:
                self._follow_looks(tab, study)
                study.poll()
        except PriorscopeError as error:
            self.problem = str(error)
            if tab != "compare":
                self._state.tell(self.problem)

    def launch(self) -> None:
        """Start the sweep or the study in sight, or take up a cancelled comparison again."""
        view = self._state.settings.view
        if view.tab == "compare":
            self._drop("compare")
        elif view.tab == "sweep":
            self._launch_sweep()
        elif view.tab == "paper":
            plan = REPRODUCTIONS[view.study].plan(Effort(seed=self._state.settings.sampler.seed))
            self._begin(
                "paper", view.study, plan.jobs, lambda results: (plan.report(results), None)
            )

    def cancel(self) -> None:
        if study := self.current:
            study.batch.cancel()

    def close(self) -> None:
        for tab in list(self.by_view):
            self._drop(tab)

    def _drop(self, tab: str) -> None:
        if study := self.by_view.pop(tab, None):
            study.batch.cancel()

    def _begin(self, tab: str, subject: object, jobs: Sequence[Job], report: Report) -> None:
        self._drop(tab)
        for key in list(self._memory)[:-_MOST_REMEMBERED]:
            del self._memory[key]
        batch = Batch(jobs, None, self._memory, self._state.runs.visitor)
        self.by_view[tab] = RunningStudy(subject, batch, report)

    def _follow_contenders(self) -> None:
        state, fits = self._state, self.contenders()
        settings, runs = state.settings, [fit.snapshot for fit in fits if fit.snapshot]
        line = state.context.line[1]
        shown = [
            (fit.title, fit.colour, run.model, run.iteration)
            for fit, run in zip(fits, runs, strict=True)
        ]
        subject = shown, line.tobytes(), settings.comparison.cv, settings.comparison.folds
        if (study := self.by_view.get("compare")) and study.subject == subject:
            return
        self._drop("compare")
        if fits:
            names, colours = [fit.title for fit in fits], [fit.colour for fit in fits]
            candidates = finished_candidates(runs, state.data, line, names, colours)
            self._begin_validation(
                "compare",
                subject,
                CrossValidation(candidates, settings.comparison, settings.sampler.seed),
            )

    def _sweep_subject(self) -> object:
        state = self._state
        settings, view = state.settings, state.settings.view
        models = [each.with_values({view.swept: 1}) for each in settings.models(state.data)]
        values = view.bounds if view.swept == "bound" else view.sizes
        method = settings.comparison.cv, settings.comparison.folds
        return (
            state.data.digest,
            models,
            settings.sampler,
            values,
            method,
            state.context.line[1].tobytes(),
        )

    def _launch_sweep(self) -> None:
        state = self._state
        settings, view = state.settings, state.settings.view
        models = [model for model in settings.models(state.data) if model.uses(view.swept)]
        values = view.bounds if view.swept == "bound" else view.sizes
        if not models or len(values) < 2:
            raise PriorscopeError(
                "A sweep needs two values, and a ticked prior that has this setting."
            )
        sampler = replace(settings.sampler, max_seconds=NO_TIME_LIMIT)
        candidates = grid_candidates(
            state.data, models, sampler, state.context.line[1], **{view.swept: values}
        )
        self._begin_validation(
            "sweep",
            self._sweep_subject(),
            CrossValidation(candidates, settings.comparison, sampler.seed),
        )

    def _begin_validation(self, tab: str, subject: object, validation: CrossValidation) -> None:
        state = self._state
        axis, swept = state.context.axis, state.settings.view.swept

        def report(results: BatchResults) -> tuple[Findings, Ruling]:
            standings, settings = validation.standings(results), state.settings
            if settings.comparison.utility in standings.data.likelihood.utilities:
                standings = replace(standings, utility=settings.comparison.utility)
            if tab == "sweep":
                return sweep_findings(standings, axis, swept), verdict(standings).ruling
            found = comparison_findings(standings, axis, settings.view.against or "")
            return found, verdict(standings).ruling

        self._begin(tab, subject, validation.jobs, report)

    def _follow_looks(self, tab: str, study: RunningStudy) -> None:
        """Another utility or baseline needs a new report, but no new job."""
        settings = self._state.settings
        looks = settings.comparison.utility, settings.view.against
        if self._looks.get(tab) != looks:
            self._looks[tab] = looks
            study.report_again()

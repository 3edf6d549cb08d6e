"""A tab's comparison, sweep and reproduction: their jobs, and what has been found so far."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from priorscope._assessment.utilities import utilities_for
from priorscope._assessment.verdict import Ruling, verdict
from priorscope._charts.chart import Findings
from priorscope._charts.comparison import comparison_findings, sweep_findings
from priorscope._errors import PriorscopeError
from priorscope._paper import REPRODUCTIONS
from priorscope._paper.base import Effort
from priorscope._priors import PRIORS
from priorscope._priors.base import Family
from priorscope._settings import NO_TIME_LIMIT
from priorscope._studies.campaign import Campaign, Ledger
from priorscope._studies.contest import Contest
from priorscope._studies.entrants import finished_entrants, grid_entrants
from priorscope._studies.job import Job
from priorscope._studies.outcome import Outcome
from priorscope_dashboard._state.errands import Errand
from priorscope_dashboard._state.fit import Fit
from priorscope_dashboard._state.store import Store

STUDY_TABS = ("compare", "sweep", "paper")
_MOST_REMEMBERED = 200
Report = Callable[[Ledger], tuple[Findings, Ruling | None]]


class Inquiry:
    """One campaign. Its findings are worked out in the background, so they lag a little."""

    def __init__(self, subject: object, campaign: Campaign, report: Report) -> None:
        self.subject, self.campaign, self._report = subject, campaign, report
        self.findings: Findings | None = None
        self.ruling: Ruling | None = None
        self.ledger = campaign.ledger()
        self.jobs_shown = 0  # that the findings rest on
        self._reported = self._reporting = -1
        self._errand: Errand[tuple[Findings, Ruling | None]] = Errand()

    @property
    def is_busy(self) -> bool:
        return self._errand.is_out or not self.ledger.finished or self._reported < self.ledger.done

    @property
    def is_partial(self) -> bool:
        """Whether results are still to come, even if only their report is."""
        return self.jobs_shown < self.ledger.total

    def report_again(self) -> None:
        self._reported = -1

    def poll(self) -> None:
        self.ledger = self.campaign.ledger()
        if found := self._errand.collect():
            (self.findings, self.ruling), self.jobs_shown = found, self._reporting
        if self._reported < self.ledger.done and not self._errand.is_out:
            self._reported = self._reporting = self.ledger.done
            self._errand.send(partial(self._report, self.ledger))


class Studies:
    def __init__(self, store: Store) -> None:
        self.inquiries: dict[str, Inquiry] = {}
        self.problem = ""
        self._store = store
        self._memory: dict[str, Outcome] = {}
        self._looks: dict[str, object] = {}
        self._launched_for: object = None

    @property
    def current(self) -> Inquiry | None:
        """That of the view in sight."""
        view = self._store.settings.view
        inquiry = self.inquiries.get(view.tab)
        return (
            None if inquiry and view.tab == "paper" and inquiry.subject != view.study else inquiry
        )

    @property
    def sweep_is_outdated(self) -> bool:
        sweep = self.inquiries.get("sweep")
        return bool(sweep and sweep.subject != self._sweep_subject())

    def contenders(self) -> list[Fit]:
        data = self._store.data
        return [
            fit
            for fit in self._store.all_fits()
            if fit.snapshot and fit.is_settled and fit.snapshot.has_draws and not fit.problem
            if fit.snapshot.model.data.has_same_outcomes(data)
        ]

    def poll(self) -> None:
        settings, self.problem = self._store.settings, ""
        tab = settings.view.tab
        try:
            if tab == "compare":
                self._follow_contenders()
            elif settings.view.started and self._launched_for is not settings:
                self._launched_for = settings
                self.launch()
            if inquiry := self.current:
                self._follow_looks(tab, inquiry)
                inquiry.poll()
        except PriorscopeError as error:
            self.problem = str(error)
            if tab != "compare":
                self._store.tell(self.problem)

    def launch(self) -> None:
        """Start the sweep or the study in sight, or take up a cancelled comparison again."""
        view = self._store.settings.view
        if view.tab == "compare":
            self._drop("compare")
        elif view.tab == "sweep":
            self._launch_sweep()
        elif view.tab == "paper":
            plan = REPRODUCTIONS[view.study].plan(Effort(seed=self._store.settings.sampler.seed))
            self._begin("paper", view.study, plan.jobs, lambda ledger: (plan.report(ledger), None))

    def cancel(self) -> None:
        if inquiry := self.current:
            inquiry.campaign.cancel()

    def close(self) -> None:
        for tab in list(self.inquiries):
            self._drop(tab)

    def _drop(self, tab: str) -> None:
        if inquiry := self.inquiries.pop(tab, None):
            inquiry.campaign.cancel()

    def _begin(self, tab: str, subject: object, jobs: Sequence[Job], report: Report) -> None:
        self._drop(tab)
        for key in list(self._memory)[:-_MOST_REMEMBERED]:
            del self._memory[key]
        campaign = Campaign(jobs, None, self._memory, self._store.workbench.share)
        self.inquiries[tab] = Inquiry(subject, campaign, report)

    def _follow_contenders(self) -> None:
        store, fits = self._store, self.contenders()
        settings, runs = store.settings, [fit.snapshot for fit in fits if fit.snapshot]
        line = store.scene.line[1]
        shown = [
            (fit.title, fit.colour, run.model, run.iteration)
            for fit, run in zip(fits, runs, strict=True)
        ]
        subject = shown, line.tobytes(), settings.contest.cv, settings.contest.folds
        if (inquiry := self.inquiries.get("compare")) and inquiry.subject == subject:
            return
        self._drop("compare")
        if fits:
            names, colours = [fit.title for fit in fits], [fit.colour for fit in fits]
            entrants = finished_entrants(runs, store.data, line, names, colours)
            self._begin_contest(
                "compare", subject, Contest(entrants, settings.contest, settings.sampler.seed)
            )

    def _sweep_subject(self) -> object:
        store = self._store
        settings, view = store.settings, store.settings.view
        models = [
            each.with_values({view.swept: 1}) for each in settings.models(store.data.is_regression)
        ]
        values = view.bounds if view.swept == "bound" else view.sizes
        method = settings.contest.cv, settings.contest.folds
        return (
            store.data.digest,
            models,
            settings.sampler,
            values,
            method,
            store.scene.line[1].tobytes(),
        )

    def _launch_sweep(self) -> None:
        store = self._store
        settings, view = store.settings, store.settings.view
        models = [
            model
            for model in settings.models(store.data.is_regression)
            if (
                PRIORS[model.prior].is_truncated
                if view.swept == "bound"
                else PRIORS[model.prior].family is not Family.PROCESS
            )
        ]
        values = view.bounds if view.swept == "bound" else view.sizes
        if not models or len(values) < 2:
            raise PriorscopeError(
                "A sweep needs two values, and a ticked prior that has this setting."
            )
        sampler = replace(settings.sampler, max_seconds=NO_TIME_LIMIT)
        entrants = grid_entrants(
            store.data, models, sampler, store.scene.line[1], **{view.swept: values}
        )
        self._begin_contest(
            "sweep", self._sweep_subject(), Contest(entrants, settings.contest, sampler.seed)
        )

    def _begin_contest(self, tab: str, subject: object, contest: Contest) -> None:
        store = self._store
        axis, swept = store.scene.axis, store.settings.view.swept

        def report(ledger: Ledger) -> tuple[Findings, Ruling]:
            standings, settings = contest.standings(ledger), store.settings
            if settings.contest.utility in utilities_for(standings.data):
                standings = replace(standings, utility=settings.contest.utility)
            if tab == "sweep":
                return sweep_findings(standings, axis, swept), verdict(standings).ruling
            found = comparison_findings(standings, axis, settings.view.against or "")
            return found, verdict(standings).ruling

        self._begin(tab, subject, contest.jobs, report)

    def _follow_looks(self, tab: str, inquiry: Inquiry) -> None:
        """Another utility or baseline needs a new report, but no new job."""
        settings = self._store.settings
        looks = settings.contest.utility, settings.view.against
        if self._looks.get(tab) != looks:
            self._looks[tab] = looks
            inquiry.report_again()

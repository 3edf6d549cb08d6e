"""A tab's comparison, sweep and reproduction, kept in step with its settings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from priorscope._papers import REPRODUCTIONS, Effort, Plan
from priorscope._plots import (
    Findings,
    Fit,
    PlotContext,
    comparison_findings,
    evidence_findings,
    sweep_findings,
    with_priors,
)
from priorscope._scripts import Script, comparison_script, reproduction_script, sweep_script
from priorscope._settings import (
    LOG_DENSITY,
    NO_TIME_LIMIT,
    SWEPT,
    ComparisonSettings,
    EvidenceSettings,
    GridSettings,
)
from priorscope._studies import (
    BatchResults,
    Candidate,
    CrossValidation,
    finished_candidates,
    grid_candidates,
    recipe_of,
    still_sampling,
    swept_models,
    without_shared_title,
)
from priorscope_dashboard._session.kept import STUDY
from priorscope_dashboard._session.outcomes import TabOutcomes
from priorscope_dashboard._session.running_study import RunningStudy
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.view_settings import SWEEP_TABS

_STARTED_BY_HAND = (*SWEEP_TABS, "paper")


def cv_in_force(state: PageState, settings: PageSettings) -> str:
    """Leave-one-out gives way to k-fold beside any method whose draws cannot be reweighted."""
    models = settings.models(state.data)
    if settings.view.tab == "compare":
        models = [
            fit.settings
            for fit in with_priors(state.all_fits())
            if fit.settings and not fit.problem
        ]
    can_reweight = all(model.method.can_be_reweighted for model in models)
    return (
        "kfold" if settings.comparison.cv == "loo" and not can_reweight else settings.comparison.cv
    )


def _method(state: PageState, settings: PageSettings) -> dict[str, Any]:
    """How the view in sight measures its models, as `compare` takes it."""
    view = settings.view
    comparison = settings.comparison
    method: dict[str, Any] = {"cv": cv_in_force(state, settings), "folds": comparison.folds}
    if view.tab == "evidence" or (view.tab == "compare" and comparison.evidence):
        method |= {"evidence": True, "effort": view.effort}
    return method | ({"follow": view.follow} if view.follow and view.tab == "sweep" else {})


def _compared_names(fits: list[Fit]) -> dict[str, str]:
    """What a comparison calls each of these finished runs, by its title."""
    titles = [fit.title for fit in fits]
    recipes = [recipe_of(fit.snapshot) for fit in fits if fit.snapshot]
    return dict(zip(titles, without_shared_title(titles, recipes), strict=True))


def _sweep_subject(state: PageState, settings: PageSettings, context: PlotContext) -> object:
    """All that a sweep's results depend on."""
    view = settings.view
    models = [SWEPT[view.varied].levelled(model) for model in settings.models(context.data)]
    values = view.varied, view.varied_values
    line = context.axis.rows.tobytes()
    return context.data.digest, models, settings.sampler, values, _method(state, settings), line


class Studies:
    def __init__(self, state: PageState) -> None:
        self.by_view: dict[str, RunningStudy] = {}
        self._state = state
        self._cache = TabOutcomes()
        self._of_lessons: set[str] = set()  # the views whose study a lesson started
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
        sweep = self.current if self._state.settings.view.tab in SWEEP_TABS else None
        state = self._state
        return bool(sweep and sweep.subject != _sweep_subject(state, state.settings, state.context))

    @property
    def findings(self) -> Findings | None:
        """Those of the view in sight, for export. A run that is still sampling may yet lead."""
        found = self.current.findings if self.current else None
        if not found or self._state.settings.view.tab != "compare":
            return found
        sampling = [fit.title for fit in with_priors(self._state.all_fits()) if not fit.is_settled]
        return found.undecided(still_sampling(sampling)) if sampling else found

    def finished_fits(self) -> list[Fit]:
        data = self._state.data
        return [
            fit
            for fit in with_priors(self._state.all_fits())
            if fit.snapshot and fit.is_settled and fit.snapshot.has_draws and not fit.problem
            if fit.snapshot.model.data.has_same_outcomes(data)
        ]

    def poll(self) -> None:
        settings = self._state.settings
        if settings.view.tab == "compare":
            self._follow_finished_fits()
        elif settings.view.started and self._launched_for is not settings:
            self._launched_for = settings
            self.launch()
        if not (settings.view.lesson or self._state.awaited):
            self._take_up_kept_studies()
        if study := self.current:
            self._follow_looks(settings.view.tab, study)
        for study in self.by_view.values():
            if study is self.current or study.planning.is_pending:
                study.poll()

    def launch(self) -> None:
        """Start the sweep or the study in sight, or take up a cancelled comparison again."""
        state = self._state
        tab = state.settings.view.tab
        if tab == "compare":
            self._drop("compare")
        elif tab in _STARTED_BY_HAND and self._launch(state.settings, state.context):
            if state.settings.view.lesson:
                self._of_lessons.add(tab)
            else:
                self._of_lessons.discard(tab)
                state.kept.put(STUDY + tab, state.settings)

    def _launch(self, settings: PageSettings, context: PlotContext) -> bool:
        """Whether the settings gave a study."""
        if settings.view.tab in SWEEP_TABS:
            return self._launch_sweep(settings, context)
        self._launch_paper(settings.view.study, settings.sampler.seed)
        return True

    def _take_up_kept_studies(self) -> None:
        """After a reload or a lesson, a study comes back as soon as its data are in sight."""
        state = self._state
        for tab in _STARTED_BY_HAND:
            kept = None if tab in self.by_view else state.kept.settings(STUDY + tab)
            if kept and (tab == "paper" or kept.data == state.settings.data):
                if not self._launch(kept, PlotContext(state.data, kept.view)):
                    state.kept.remove(STUDY + tab)
                state.revision += 1

    def cancel(self) -> None:
        """Stop the study in sight, which a reload will then not start again."""
        if study := self.current:
            study.cancel()
            self._state.kept.remove(STUDY + self._state.settings.view.tab)

    def drop_those_of_lessons(self) -> None:
        while self._of_lessons:
            self._drop(self._of_lessons.pop())

    def close(self) -> None:
        for tab in list(self.by_view):
            self._drop(tab)

    def _drop(self, tab: str) -> None:
        if study := self.by_view.pop(tab, None):
            study.close()

    def _begin(
        self, tab: str, subject: object, plan: Callable[[], Plan], script: Callable[[], Script]
    ) -> None:
        self._drop(tab)
        self._cache.drop_the_oldest()
        self.by_view[tab] = RunningStudy(subject, plan, script, self._cache, self._state.visitor)

    def _launch_paper(self, name: str, seed: int) -> None:
        effort = Effort(seed=seed)
        plan = partial(REPRODUCTIONS[name].plan, effort)
        self._begin("paper", name, plan, partial(reproduction_script, name, effort))

    def _follow_finished_fits(self) -> None:
        state = self._state
        fits = self.finished_fits()
        settings = state.settings
        axis = state.context.axis
        shown = [(fit.title, fit.colour, replace(fit, prior=None).stamp) for fit in fits]
        subject = shown, axis.rows.tobytes(), _method(state, settings)
        if (study := self.by_view.get("compare")) and study.subject == subject:
            return
        self._drop("compare")
        if fits:
            names = _compared_names(fits)
            runs = {names[fit.title]: fit.snapshot for fit in fits if fit.snapshot}
            colours = [fit.colour for fit in fits]
            candidates = partial(finished_candidates, runs, state.data, axis.rows, colours)
            script = partial(comparison_script, runs, seed=settings.sampler.seed)
            self._begin_validation(settings, state.context, subject, candidates, script)

    def _launch_sweep(self, settings: PageSettings, context: PlotContext) -> bool:
        data = context.data
        view = settings.view
        models = swept_models(data, settings.models(data), view.varied)
        if not models:
            title = SWEPT[view.varied].title
            self._state.tell(f"No chosen prior has the setting {title}. Sweep over another.")
            return False
        if len(view.varied_values) < 2:
            self._state.tell("A sweep needs at least two values.")
            return False
        sampler = replace(settings.sampler, max_seconds=NO_TIME_LIMIT)
        swept = {view.varied: view.varied_values}
        candidates = partial(grid_candidates, data, models, sampler, context.axis.rows, **swept)
        options: dict[str, Any] = (
            swept if view.varied in GridSettings.fields() else {"sweep": swept}
        )
        script = partial(sweep_script, data, models, sampler, **options)
        subject = _sweep_subject(self._state, settings, context)
        self._begin_validation(settings, context, subject, candidates, script)
        return True

    def _begin_validation(
        self,
        launched: PageSettings,
        context: PlotContext,
        subject: object,
        candidates: Callable[[], list[Candidate]],
        script: Callable[..., Script],
    ) -> None:
        state = self._state
        tab = launched.view.tab
        axis = context.axis
        data = context.data
        names = _compared_names(self.finished_fits()) if tab == "compare" else {}

        def utility() -> str:
            """The present one, since a change of it needs no new job."""
            present = state.settings.comparison.utility
            return present if present in data.likelihood.utilities else LOG_DENSITY

        def baseline() -> str:
            """The present one too."""
            return names.get(state.settings.view.against or "", "")

        def report(validation: CrossValidation, results: BatchResults) -> Findings:
            compared = replace(validation.assess(results), utility=utility())
            if tab in SWEEP_TABS:
                findings = sweep_findings if tab == "sweep" else evidence_findings
                return findings(compared, axis, launched.view.varied)
            return comparison_findings(compared, axis, baseline())

        def plan() -> Plan:
            settings = ComparisonSettings.picked_from(method)
            seed = launched.sampler.seed
            asked = method.get("follow"), method.get("effort", EvidenceSettings.effort)
            validation = CrossValidation(candidates(), settings, seed, *asked)
            return Plan(validation.jobs, partial(report, validation))

        def script_as_shown() -> Script:
            view = launched.view
            looks: dict[str, Any] = {
                "held": view.held,
                "beyond": view.beyond,
                "against": baseline(),
            }
            chosen = {name: value for name, value in looks.items() if value}
            return script(**method, utility=utility(), across=axis.name, **chosen)

        method = _method(state, launched)
        self._begin(tab, subject, plan, script_as_shown)

    def _follow_looks(self, tab: str, study: RunningStudy) -> None:
        """Another utility or baseline needs a new report, but no new job."""
        settings = self._state.settings
        looks = settings.comparison.utility, settings.view.against
        if self._looks.get(tab) != looks:
            self._looks[tab] = looks
            study.report_again()

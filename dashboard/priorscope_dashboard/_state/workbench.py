"""The runs of one tab, kept in step with its settings."""

from dataclasses import replace

from priorscope._charts.colours import GREY, run_colour
from priorscope._data.dataset import Dataset
from priorscope._errors import PriorscopeError
from priorscope._models import build_model
from priorscope._models.maximum_likelihood import MaximumLikelihood, improving_fits
from priorscope._runs.advice import explain_error
from priorscope._runs.run import LiveRun
from priorscope._runs.series import Series
from priorscope._runs.snapshot import State
from priorscope._settings import ModelSettings, SamplerSettings
from priorscope_dashboard._state.fit import MAXIMUM_LIKELIHOOD, Fit
from priorscope_dashboard._state.settings import PageSettings
from priorscope_dashboard._state.view_settings import SPEEDS


class Workbench:
    def __init__(self) -> None:
        self.paused = False
        self._in_background = False
        self._data: Dataset | None = None
        self._settings = PageSettings(priors=())
        self._entries: dict[ModelSettings, LiveRun | str] = {}  # a run, or why there is none
        self._optimiser: Series[MaximumLikelihood] | None = None

    @property
    def runs(self) -> list[LiveRun]:
        return [entry for entry in self._entries.values() if isinstance(entry, LiveRun)]

    @property
    def finished(self) -> bool:
        return bool(self.runs) and all(run.snapshot().state.is_final for run in self.runs)

    def follow(self, data: Dataset, settings: PageSettings) -> None:
        """Start and stop whatever these settings call for, and leave the rest running."""
        before, same_data = self._settings, data is self._data
        self._data, self._settings = data, settings
        if not (same_data and _only_asks_for_more(before.sampler, settings.sampler)):
            self._stop(list(self._entries))
        wanted = settings.models(data.is_regression)
        # Priors are sampled once someone looks at them, and then kept.
        priors = [replace(model, data_weight=0) for model in wanted]
        wanted += [each for each in priors if settings.view.tab == "prior" or each in self._entries]
        self._stop([model for model in self._entries if model not in wanted])
        for run in self.runs:
            if settings.sampler != before.sampler and run.snapshot().error is None:
                run.extend(settings.sampler.ess, settings.sampler.max_seconds)
            if settings.view.speed != before.view.speed:
                run.set_speed(SPEEDS[settings.view.speed])
        for model in wanted:
            if model not in self._entries:
                self._entries[model] = self._start(data, model)
        if not same_data or settings.model.hidden != before.model.hidden:
            if self._optimiser:
                self._optimiser.cancel()
            self._optimiser = Series(improving_fits(data, settings.model.hidden))
        self.set_background(self._in_background)

    def _start(self, data: Dataset, settings: ModelSettings) -> LiveRun | str:
        speed = SPEEDS[self._settings.view.speed]
        try:
            model = build_model(data, settings)
            run = LiveRun(model, self._settings.sampler, paused=self.paused, speed=speed)
        except PriorscopeError as error:
            return str(error)
        if self.paused:
            _step_to_next_draw(run)  # so that there is a curve to look at
        return run

    def _stop(self, models: list[ModelSettings]) -> None:
        for model in models:
            if isinstance(run := self._entries.pop(model), LiveRun):
                run.cancel()

    def pause(self) -> None:
        self.paused = True
        for run in self.runs:
            run.pause()

    def resume(self) -> None:
        self.paused = False
        for run in self.runs:
            run.resume()

    def carry_on(self) -> None:
        """Give runs that ran out of time more of it. If none did, ask all for more precision."""
        states = {run: run.snapshot().state for run in self.runs}
        wanted = State.TIMED_OUT if State.TIMED_OUT in states.values() else State.CONVERGED
        for run, state in states.items():
            if state is wanted:
                run.extend()
        self.resume()

    def step(self) -> None:
        self.paused = True
        for run in self.runs:
            if run.snapshot().state in (State.CONVERGED, State.TIMED_OUT):
                run.pause()
                run.extend()
            _step_to_next_draw(run)

    def reset(self) -> None:
        self._stop(list(self._entries))
        if self._data:
            self.follow(self._data, self._settings)

    def set_background(self, in_background: bool) -> None:
        self._in_background = in_background
        for run in self.runs:
            run.shares[0].in_background = in_background

    def close(self) -> None:
        self._stop(list(self._entries))
        if self._optimiser:
            self._optimiser.cancel()

    def fits(self, models: list[ModelSettings]) -> list[Fit]:
        fits = [Fit(MAXIMUM_LIKELIHOOD, "Maximum likelihood", GREY)]
        if optimiser := self._optimiser:
            problem = explain_error(optimiser.error) if optimiser.error else None
            fits[0] = replace(fits[0], estimate=optimiser.latest, problem=problem)
        for model in models:
            fits.append(replace(self._fit(model), prior=self._fit(replace(model, data_weight=0))))
        return fits

    def _fit(self, model: ModelSettings) -> Fit:
        key = model.prior if model.residual == "normal" else f"{model.prior}-{model.residual}"
        fit = Fit(key, model.title, run_colour(model.prior, model.residual), model)
        entry = self._entries.get(model)
        if not isinstance(entry, LiveRun):
            return replace(fit, problem=entry)
        snapshot = entry.snapshot()
        problem = explain_error(snapshot.error) if snapshot.error else None
        return replace(fit, snapshot=snapshot, problem=problem)


def _only_asks_for_more(before: SamplerSettings, after: SamplerSettings) -> bool:
    """A higher ESS target or another time limit changes where chains stop, but not their draws."""
    same_chains = replace(after, ess=before.ess, max_seconds=before.max_seconds) == before
    return same_chains and after.ess >= before.ess


def _step_to_next_draw(run: LiveRun) -> None:
    """One iteration, or a few where a long run keeps only every so many."""
    snapshot = run.snapshot()
    in_warmup = snapshot.iteration < snapshot.warmup_length
    run.step((snapshot.warmup if in_warmup else snapshot.sampling).stride)

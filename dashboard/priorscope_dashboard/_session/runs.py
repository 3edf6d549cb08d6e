"""The runs of one tab, kept in step with its settings."""

from collections.abc import Callable
from dataclasses import replace

from priorscope._colours import GREY, run_colour
from priorscope._data.dataset import Dataset
from priorscope._errors import PriorscopeError
from priorscope._runs.advice import explain_error
from priorscope._runs.costs import TooCostly
from priorscope._runs.handle import RunHandle
from priorscope._runs.optimising import Search, searches, take_search
from priorscope._runs.scheduler import Visitor
from priorscope._runs.snapshot import State
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings
from priorscope_dashboard._session.fit import MAXIMUM_LIKELIHOOD, Fit
from priorscope_dashboard._session.own_data import OwnFiles
from priorscope_dashboard._session.pinned import PinnedRuns
from priorscope_dashboard._session.pins import same_chains
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.view_settings import SPEEDS


class SessionRuns:
    def __init__(self, files: OwnFiles, visitor: Visitor, tell: Callable[[str], None]) -> None:
        self.paused = False
        self.visitor = visitor
        self.pinned = PinnedRuns(files, visitor)
        self._tell = tell
        self._data: Dataset | None = None
        self._settings = PageSettings(priors=())
        self._entries: dict[ModelSettings, RunHandle | PriorscopeError] = {}
        self._optimiser: Search | None = None

    @property
    def handles(self) -> list[RunHandle]:
        return [entry for entry in self._entries.values() if isinstance(entry, RunHandle)]

    @property
    def finished(self) -> bool:
        return bool(self.handles) and all(run.snapshot().state.is_final for run in self.handles)

    def follow(self, data: Dataset, settings: PageSettings) -> None:
        """Start and stop whatever these settings call for, and leave the rest running."""
        before, same_data = self._settings, bool(self._data and data.digest == self._data.digest)
        self._data, self._settings = data, settings
        if not (same_data and _only_asks_for_more(before.sampler, settings.sampler)):
            self._stop(list(self._entries))
        wanted = settings.models(data)
        # Priors are sampled once someone looks at them, and then kept.
        priors = [replace(model, data_weight=0) for model in wanted]
        wanted += [each for each in priors if settings.view.tab == "prior" or each in self._entries]
        self._stop([model for model in self._entries if model not in wanted])
        if replace(settings, view=before.view) != before:  # there may be room or time for them now
            self._stop([key for key, each in self._entries.items() if isinstance(each, TooCostly)])
        for run in self.handles:
            if settings.sampler != before.sampler and run.snapshot().error is None:
                self._extend(run, settings.sampler.ess, settings.sampler.max_seconds)
            if settings.view.speed != before.view.speed:
                run.set_speed(SPEEDS[settings.view.speed])
        for model in wanted:
            if model not in self._entries:
                self._entries[model] = self._start(data, model)
        if not same_data or settings.model.hidden != before.model.hidden:
            self._end_search()
            self._optimiser = take_search(data, settings.model.hidden, self.visitor)
        self.pinned.follow(settings.pins)

    def _end_search(self) -> None:
        if self._optimiser:
            searches.give_back(self._optimiser)
        self._optimiser = None

    def _start(self, data: Dataset, settings: ModelSettings) -> RunHandle | PriorscopeError:
        speed = SPEEDS[self._settings.view.speed]
        try:
            sampler = self._settings.sampler
            run = RunHandle(data, settings, sampler, self.visitor, paused=self.paused, speed=speed)
        except PriorscopeError as error:
            return type(error)(str(error))  # without its traceback, which holds the model
        if self.paused:
            _step_to_next_draw(run)  # so that there is a curve to look at
        return run

    def _extend(self, run: RunHandle, ess: int | None = None, seconds: float | None = None) -> None:
        try:
            run.extend(ess, seconds)
        except TooCostly as error:
            self._tell(f"{run.model.settings.title} was left as it is. {error}")

    def _stop(self, models: list[ModelSettings]) -> None:
        for model in models:
            if isinstance(run := self._entries.pop(model), RunHandle):
                run.cancel()

    def pause(self) -> None:
        self.paused = True
        for run in self.handles:
            run.pause()

    def resume(self) -> None:
        self.paused = False
        for run in self.handles:
            run.resume()

    def carry_on(self) -> None:
        """Give runs that ran out of time more of it. If none did, ask all for more precision."""
        states = {run: run.snapshot().state for run in self.handles}
        wanted = State.TIMED_OUT if State.TIMED_OUT in states.values() else State.CONVERGED
        for run, state in states.items():
            if state is wanted:
                self._extend(run)
        self.resume()

    def step(self) -> None:
        """A converged run stays as it is, since its verdict is on exactly these draws."""
        moving = [run for run in self.handles if not run.snapshot().converged]
        if self.handles and not moving:
            self._tell(
                "The runs have converged, so they stay as they are. To step through them from the "
                "start, lower the speed and press Reset."
            )
            return
        self.pause()
        for run in moving:
            if run.snapshot().state is State.TIMED_OUT:
                self._extend(run)
            _step_to_next_draw(run)

    def reset(self) -> None:
        self._stop(list(self._entries))
        if self._data:
            self.follow(self._data, self._settings)

    def close(self) -> None:
        self._stop(list(self._entries))
        self._end_search()
        self.pinned.follow(())

    def fits(self, models: list[ModelSettings]) -> list[Fit]:
        fits = [Fit(MAXIMUM_LIKELIHOOD, "Maximum likelihood", GREY)]
        if optimiser := self._optimiser:
            problem = explain_error(optimiser.error) if optimiser.error else None
            fits[0] = replace(fits[0], estimate=optimiser.latest, problem=problem)
        for model in models:
            fits.append(replace(self._fit(model), prior=self._fit(replace(model, data_weight=0))))
        return self.pinned.beside(fits, self._data)

    def _fit(self, model: ModelSettings) -> Fit:
        key = model.prior if model.residual == "normal" else f"{model.prior}-{model.residual}"
        fit = Fit(key, model.title, run_colour(model.prior, model.residual), model)
        entry = self._entries.get(model)
        if isinstance(entry, RunHandle):
            return fit.showing(entry.snapshot())
        return fit.showing(None if entry is None else str(entry))


def _only_asks_for_more(before: SamplerSettings, after: SamplerSettings) -> bool:
    return same_chains(before, after) and after.ess >= before.ess


def _step_to_next_draw(run: RunHandle) -> None:
    """One iteration, or a few where a long run keeps only every so many."""
    snapshot = run.snapshot()
    in_warmup = snapshot.iteration < snapshot.warmup_length
    run.step((snapshot.warmup if in_warmup else snapshot.sampling).stride)

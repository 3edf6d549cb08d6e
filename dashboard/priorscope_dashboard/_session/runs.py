"""The runs of one tab, kept in step with its settings."""

import functools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from priorscope._colours import GREY
from priorscope._data import Dataset
from priorscope._inference import State
from priorscope._plots import Fit
from priorscope._runs import NO_REPLAY, RunHandle, TooCostly, Visitor, start_run
from priorscope._settings import (
    GLIMPSE,
    MAXIMUM_LIKELIHOOD,
    NO_TIME_LIMIT,
    ModelSettings,
    SamplerSettings,
    maximum_likelihood_of,
)
from priorscope._studies import titles_among
from priorscope_dashboard._session.background import StartingRun
from priorscope_dashboard._session.own_data import OwnFiles
from priorscope_dashboard._session.pinned import PinnedRuns
from priorscope_dashboard._session.pins import same_chains
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.view_settings import SPEEDS

_SEARCH = SamplerSettings(max_seconds=NO_TIME_LIMIT)


@functools.lru_cache(256)
def _without_data(model: ModelSettings) -> ModelSettings:
    return model.without_data


class SessionRuns:
    def __init__(self, files: OwnFiles, visitor: Visitor, tell: Callable[[str], None]) -> None:
        self.paused = False
        self.is_opening = False  # so that the first picture takes shape slowly enough to be seen
        self.opens_at_once = False  # instead, for a visitor who wants no motion
        self.visitor = visitor
        self.pinned = PinnedRuns(files, visitor)
        self._tell = tell
        self._data: Dataset | None = None
        self._settings = PageSettings(priors=())
        self._entries: dict[ModelSettings, StartingRun] = {}
        # These are never paused or slowed, and take no notice of the sampler's settings.
        self._glimpses: dict[ModelSettings, StartingRun] = {}
        self._maximum: StartingRun | None = None  # of the likelihood

    @property
    def handles(self) -> list[RunHandle]:
        return [entry.handle for entry in self._entries.values() if entry.handle]

    @property
    def entries(self) -> list[StartingRun]:
        return [*self._entries.values(), *self._unpaced]

    @property
    def _unpaced(self) -> list[StartingRun]:
        return [*self._glimpses.values(), *filter(None, [self._maximum]), *self.pinned.entries]

    @property
    def is_starting(self) -> bool:
        return any(entry.is_pending for entry in self.entries)

    @property
    def is_under_way(self) -> bool:
        """Whether any run has yet to end, even one that the view in sight does not show."""
        return any(entry.is_under_way for entry in self.entries)

    @property
    def finished(self) -> bool:
        """Whether the runs that Pause acts on have all ended."""
        is_running = any(entry.is_under_way for entry in self._entries.values())
        return bool(self.handles) and not (self.is_starting or is_running)

    @property
    def ran_out(self) -> bool:
        """Whether any run ended for want of time or iterations."""
        return any(run.snapshot().state is State.TIMED_OUT for run in self.handles)

    def follow(self, data: Dataset, settings: PageSettings) -> None:
        """Start and stop whatever these settings call for, and leave the rest running."""
        before = self._settings
        same_data = bool(self._data and data.digest == self._data.digest)
        self._data = data
        self._settings = settings
        if not (same_data and _only_asks_for_more(before.sampler, settings.sampler)):
            self._stop(list(self._entries))
        view = settings.view
        wanted = settings.models(data)
        # Priors and plain models are sampled once someone looks at them, and then kept.
        priors = [*map(_without_data, wanted)]
        plains = [*filter(None, (model.plain for model in wanted))]
        for companions, is_seen in (priors, view.samples_priors), (plains, view.takes_beliefs):
            wanted += [model for model in companions if is_seen or model in self._entries]
        self._stop([model for model in self._entries if model not in wanted])
        if replace(settings, view=before.view) != before:  # there may be room or time for them now
            self._stop(
                [
                    key
                    for key, entry in self._entries.items()
                    if isinstance(entry.problem, TooCostly)
                ]
            )
        if (settings.sampler, settings.view.speed) != (before.sampler, before.view.speed):
            self._stop([key for key, entry in self._entries.items() if entry.is_pending])
        for run in self.handles:
            if settings.sampler != before.sampler and run.snapshot().error is None:
                self._extend(run, settings.sampler.ess, settings.sampler.max_seconds)
            if settings.view.speed != before.view.speed:
                run.set_speed(SPEEDS[settings.view.speed])
        for model in wanted:
            if model not in self._entries:
                self._entries[model] = self._start(data, model)
        self._follow_glimpses(data, priors, same_data)
        self._follow_search(data, before, same_data)
        self.pinned.follow(
            settings.pins, view.samples_priors, view.glimpses_priors, view.weighs_beliefs
        )
        self.is_opening = False

    def _follow_glimpses(self, data: Dataset, priors: list[ModelSettings], same_data: bool) -> None:
        for prior, entry in list(self._glimpses.items()):
            if not same_data or prior not in priors or isinstance(entry.problem, TooCostly):
                self._glimpses.pop(prior).cancel()
        for prior in priors if self._settings.view.glimpses_priors else ():
            if prior not in self._glimpses:
                self._glimpses[prior] = self._start_unpaced(data, prior, GLIMPSE)

    def _follow_search(self, data: Dataset, before: PageSettings, same_data: bool) -> None:
        model = self._settings.model
        network = model.hidden, model.activation, model.layers, model.biases
        earlier = before.model
        same_units = network == (earlier.hidden, earlier.activation, earlier.layers, earlier.biases)
        is_wanted = self._settings.view.maximum_likelihood
        if not (same_data and same_units and is_wanted):
            self._end_search()
        if is_wanted and self._maximum is None:
            best = maximum_likelihood_of(*network)
            self._maximum = self._start_unpaced(data, best, _SEARCH)

    def _start_unpaced(
        self, data: Dataset, model: ModelSettings, sampler: SamplerSettings
    ) -> StartingRun:
        start = partial(start_run, data, model, sampler, self.visitor, speed=NO_REPLAY)
        return StartingRun(start, self.visitor)

    def _end_search(self) -> None:
        if self._maximum:
            self._maximum.cancel()
        self._maximum = None

    def _start(self, data: Dataset, model: ModelSettings) -> StartingRun:
        pace: dict[str, Any] = {"paused": self.paused, "speed": SPEEDS[self._settings.view.speed]}
        if self.is_opening and self.opens_at_once:
            pace["speed"] = pace["speed"] or NO_REPLAY
        else:
            pace["is_unhurried"] = self.is_opening
        start = partial(start_run, data, model, self._settings.sampler, self.visitor, **pace)
        return StartingRun(start, self.visitor)

    def poll(self) -> bool:
        """Whether any model has just been built or refused."""
        has_news = any(entry.is_done for entry in self.entries)
        for run in filter(None, [entry.poll() for entry in self._entries.values() if has_news]):
            if self.paused:
                _step_to_next_draw(run)  # so that there is a curve to look at
            elif run.is_paused:
                run.resume()
        if has_news:
            for entry in self._unpaced:
                entry.poll()
        return has_news

    def _extend(self, run: RunHandle, ess: int | None = None, seconds: float | None = None) -> None:
        try:
            run.extend(ess, seconds)
        except TooCostly as error:
            self._tell(f"{run.model.settings.title} was left as it is. {error}")

    def _stop(self, models: list[ModelSettings]) -> None:
        for model in models:
            self._entries.pop(model).cancel()

    def pause(self) -> None:
        """A press that comes just as the runs end must not leave the next ones paused."""
        self.paused = self.paused or not self.finished
        if self.paused:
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
                "start, lower the speed, run them again and pause."
            )
            return
        self.paused = True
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
        while self._glimpses:
            self._glimpses.popitem()[1].cancel()
        self.pinned.close()

    def fits(self, models: list[ModelSettings]) -> list[Fit]:
        view = self._settings.view
        fits = []
        if view.maximum_likelihood:
            maximum = Fit(MAXIMUM_LIKELIHOOD, "Maximum likelihood", GREY)
            fits.append(self._maximum.shown_by(maximum) if self._maximum else maximum)
        priors = self._glimpses if view.glimpses_priors else self._entries
        for model, title in zip(models, titles_among(models), strict=True):
            prior = _fit_among(priors, _without_data(model))
            bare = model.plain if view.takes_beliefs else None
            plain = _fit_among(self._entries, bare) if bare else None
            own = _fit_among(self._entries, model)
            fits.append(replace(own, title=title, prior=prior, plain=plain))
        return self.pinned.beside(fits, self._data)


def _fit_among(entries: dict[ModelSettings, StartingRun], model: ModelSettings) -> Fit:
    entry = entries.get(model)
    return entry.shown_by(Fit.of(model)) if entry else Fit.of(model)


def _only_asks_for_more(before: SamplerSettings, after: SamplerSettings) -> bool:
    return same_chains(before, after) and after.ess >= before.ess


def _step_to_next_draw(run: RunHandle) -> None:
    """One iteration, or a few where a long run keeps only every so many."""
    snapshot = run.snapshot()
    in_warmup = snapshot.iteration < snapshot.warmup_length
    run.step((snapshot.warmup if in_warmup else snapshot.sampling).stride)

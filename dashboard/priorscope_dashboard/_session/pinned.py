"""The runs behind a tab's pins."""

from dataclasses import replace
from functools import partial

from priorscope._arrays import array_bytes
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._inference import Snapshot
from priorscope._plots import Fit
from priorscope._runs import RunHandle, Visitor, memory_budget, start_run
from priorscope._settings import GLIMPSE
from priorscope._studies import distinct_names, recipe_of
from priorscope_dashboard._session.attempts import attempt_with
from priorscope_dashboard._session.background import StartingRun
from priorscope_dashboard._session.own_data import OwnData, OwnFiles
from priorscope_dashboard._session.pins import Pin, is_same_run


def _prior_of(pin: Pin) -> Pin:
    return replace(pin, model=pin.model.without_data)


def _plain_of(pin: Pin) -> Pin | None:
    plain = pin.model.plain
    return replace(pin, model=plain) if plain else None


def _glimpse_of(pin: Pin) -> Pin:
    return replace(_prior_of(pin), sampler=GLIMPSE)


def _start(pin: Pin, own: OwnData | None, visitor: Visitor) -> RunHandle:
    attempt = attempt_with(pin.data, own)
    if attempt.data is None:
        raise PriorscopeError(attempt.problem)
    return start_run(attempt.data, pin.model, pin.sampler, visitor)


class PinnedRuns:
    def __init__(self, files: OwnFiles, visitor: Visitor) -> None:
        self._files = files
        self._visitor = visitor
        self._pins: tuple[Pin, ...] = ()
        self._with_glimpses = False
        self._with_plain = False
        self.set_aside: tuple[Pin, ...] = ()  # out of sight in a lesson, but keeping their draws
        self._runs: dict[Pin, Snapshot | StartingRun] = {}  # of the pins, and of their priors

    @property
    def entries(self) -> list[StartingRun]:
        return [run for run in self._runs.values() if isinstance(run, StartingRun)]

    def keep(self, pin: Pin, run: Snapshot) -> None:
        size = array_bytes(run.warmup.draws, run.sampling.draws, run.model.data.train.inputs)
        memory_budget.reserve((self, pin.run), self._visitor, size, "A pin")
        self._runs[pin.run] = run

    def follow(
        self,
        pins: tuple[Pin, ...],
        with_priors: bool = False,
        with_glimpses: bool = False,
        with_plain: bool = False,
    ) -> None:
        """A pin that came from a link or a lesson has no draws yet, and is computed."""
        self._pins = pins
        self._with_glimpses = with_glimpses
        self._with_plain = with_plain
        wanted = [pin.run for pin in pins]
        kinds = (_prior_of, with_priors), (_glimpse_of, with_glimpses), (_plain_of, with_plain)
        for companion_of, is_seen in kinds:
            companions = filter(None, (companion_of(pin.run) for pin in pins))
            wanted += [pin for pin in companions if is_seen or pin in self._runs]
        wanted += [pin.run for pin in self.set_aside if pin.run in self._runs]
        for pin, run in list(self._runs.items()):
            # One that failed is tried again, since its file may have been uploaded meanwhile.
            if pin not in wanted or (isinstance(run, StartingRun) and run.problem):
                memory_budget.release((self, pin))
                if isinstance(run := self._runs.pop(pin), StartingRun):
                    run.cancel()
        for pin in (pin for pin in wanted if pin not in self._runs):
            if saved := self._files.saved_run(pin):
                self._runs[pin] = saved  # whose memory is counted with its file
            else:
                start = partial(_start, pin, self._files.get(pin.data.source), self._visitor)
                self._runs[pin] = StartingRun(start, self._visitor)

    def close(self) -> None:
        self.set_aside = ()
        self.follow(())

    def _fit(self, pin: Pin) -> Fit:
        fit = Fit(pin.key, pin.model.title, pin.colour, pin.model, pin=pin.key)
        run = self._runs.get(pin.run)
        return run.shown_by(fit) if isinstance(run, StartingRun) else fit.showing(run)

    def beside(self, live: list[Fit], data: Dataset | None) -> list[Fit]:
        """The live fits, then the pinned ones. A pin shows as its live twin while it has one."""
        fits = list(live)
        for pin in self._pins:
            prior = _glimpse_of(pin) if self._with_glimpses else _prior_of(pin)
            bare = _plain_of(pin) if self._with_plain else None
            plain = self._fit(bare) if bare else None
            fit = replace(self._fit(pin), prior=self._fit(prior), plain=plain)
            place = next((at for at, twin in enumerate(live) if _stands_for(twin, fit)), None)
            if place is None:
                fits.append(fit)
                continue
            twin = fits[place] = replace(live[place], pin=pin.key)
            if twin.snapshot and twin.is_settled and isinstance(self._runs[pin.run], Snapshot):
                self._runs[pin.run] = twin.snapshot  # it may have been continued since
        return fits if len(fits) == len(live) else _told_apart(fits, len(live), data)


def _stands_for(twin: Fit, pinned: Fit) -> bool:
    if not (
        twin.settings
        and twin.snapshot
        and pinned.snapshot
        and is_same_run(twin.snapshot, pinned.snapshot)
    ):
        return False
    return not twin.is_settled or twin.snapshot.iteration >= pinned.snapshot.iteration


def _told_apart(fits: list[Fit], live: int, data: Dataset | None) -> list[Fit]:
    """The first so many are live. A pin on other rows changes no name but its own."""
    runs = {place: fit.snapshot for place, fit in enumerate(fits) if fit.snapshot and fit.settings}
    origins = {at: "" if at < live else _origin(run.model.data, data) for at, run in runs.items()}
    titles: dict[int, str] = {}
    for places in list(runs), [place for place in runs if not origins[place]]:
        recipes = [recipe_of(runs[at]) for at in places]
        titles |= zip(places, distinct_names(recipes), strict=True)
    return [
        replace(fit, title=titles[place] + origins[place]) if place in runs else fit
        for place, fit in enumerate(fits)
    ]


def _origin(own: Dataset, present: Dataset | None) -> str:
    if present is None or own.has_same_outcomes(present):
        return ""
    return f", on {own.title}" if own.title != present.title else ", on other rows"

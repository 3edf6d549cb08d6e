"""The runs behind a tab's pins."""

from dataclasses import replace

from priorscope._arrays import array_bytes
from priorscope._data.dataset import Dataset
from priorscope._data.prepare import prepare
from priorscope._errors import PriorscopeError
from priorscope._runs.handle import RunHandle
from priorscope._runs.memory import memory_budget
from priorscope._runs.scheduler import Visitor
from priorscope._runs.snapshot import Snapshot
from priorscope._studies.candidates import distinct_names
from priorscope_dashboard._session.fit import Fit
from priorscope_dashboard._session.own_data import OwnFiles, open_for_tab
from priorscope_dashboard._session.pins import Pin, is_same_run


class PinnedRuns:
    def __init__(self, files: OwnFiles, visitor: Visitor) -> None:
        self._files, self._visitor = files, visitor
        self._entries: dict[Pin, Snapshot | RunHandle | str] = {}  # a run, or why there is none

    def keep(self, pin: Pin, run: Snapshot) -> None:
        size = array_bytes([run.warmup.draws, run.sampling.draws, run.model.data.train.inputs])
        memory_budget.reserve((self, pin), self._visitor, size, "A pin")
        self._entries[pin] = run

    def follow(self, pins: tuple[Pin, ...]) -> None:
        """A pin that came from a link or a lesson has no draws yet, and is computed."""
        for pin in self._entries.keys() - set(pins):
            memory_budget.release((self, pin))
            if isinstance(run := self._entries.pop(pin), RunHandle):
                run.cancel()
        # One that failed is tried again, since its file may have been uploaded meanwhile.
        for pin in (pin for pin in pins if isinstance(self._entries.get(pin, ""), str)):
            try:
                self._restore(pin)
            except PriorscopeError as error:
                self._entries[pin] = str(error)

    def _restore(self, pin: Pin) -> None:
        if saved := self._files.saved_run(pin):
            self.keep(pin, saved)
            return
        data = prepare(open_for_tab(pin.data, self._files.get(pin.data.source)), pin.data)
        self._entries[pin] = RunHandle(data, pin.model, pin.sampler, self._visitor)

    def beside(self, live: list[Fit], data: Dataset | None) -> list[Fit]:
        """The live fits, then the pinned ones. A pin shows as its live twin while it has one."""
        fits = list(live)
        for pin, entry in list(self._entries.items()):
            fit = Fit(pin.key, pin.model.title, pin.colour, pin.model, pin=pin)
            fit = fit.showing(entry.snapshot() if isinstance(entry, RunHandle) else entry)
            place = next((at for at, twin in enumerate(live) if _stands_for(twin, fit)), None)
            if place is None:
                fits.append(fit)
                continue
            twin = fits[place] = replace(live[place], pin=pin)
            if twin.snapshot and twin.is_settled and isinstance(entry, Snapshot):
                self._entries[pin] = twin.snapshot  # it may have been continued since
        return fits if len(fits) == len(live) else _told_apart(fits, data)


def _stands_for(twin: Fit, pinned: Fit) -> bool:
    if not (twin.snapshot and pinned.snapshot and is_same_run(twin.snapshot, pinned.snapshot)):
        return False
    return not twin.is_settled or twin.snapshot.iteration >= pinned.snapshot.iteration


def _told_apart(fits: list[Fit], data: Dataset | None) -> list[Fit]:
    runs = [fit.snapshot for fit in fits if fit.snapshot]
    names = distinct_names([(run.model.data, run.model.settings, run.sampler) for run in runs])
    titles = (name + _origin(run.model.data, data) for name, run in zip(names, runs, strict=True))
    return [replace(fit, title=next(titles)) if fit.snapshot else fit for fit in fits]


def _origin(own: Dataset, present: Dataset | None) -> str:
    if present is None or own.has_same_outcomes(present):
        return ""
    return f", on {own.title}" if own.title != present.title else ", on other rows"

"""The runs behind a tab's pins."""

from collections.abc import Callable
from dataclasses import replace

from priorscope._data.dataset import Dataset
from priorscope._errors import PriorscopeError
from priorscope._runs.pool import Share
from priorscope._runs.snapshot import Snapshot
from priorscope._runs.viewing import Viewing
from priorscope._settings import DataSettings
from priorscope._studies.entrants import distinct_names
from priorscope_dashboard._state.fit import Fit
from priorscope_dashboard._state.pins import Pin, is_same_run


class PinnedRuns:
    def __init__(self, prepared: Callable[[DataSettings], Dataset], share: Share) -> None:
        self._prepared, self._share = prepared, share
        self._entries: dict[Pin, Snapshot | Viewing | str] = {}  # a run, or why there is none

    def keep(self, pin: Pin, run: Snapshot) -> None:
        self._entries[pin] = run

    def follow(self, pins: tuple[Pin, ...]) -> None:
        """A pin that came from a link or a lesson has no draws yet, and is computed."""
        for pin in self._entries.keys() - set(pins):
            if isinstance(run := self._entries.pop(pin), Viewing):
                run.cancel()
        for pin in (pin for pin in pins if pin not in self._entries):
            try:
                self._entries[pin] = Viewing(
                    self._prepared(pin.data), pin.model, pin.sampler, self._share
                )
            except PriorscopeError as error:
                self._entries[pin] = str(error)

    def beside(self, live: list[Fit]) -> list[Fit]:
        """The live fits, then the pinned ones. A pin shows as its live twin while it has one."""
        fits = list(live)
        for pin, entry in self._entries.items():
            fit = Fit(pin.key, pin.model.title, pin.colour, pin.model, pin=pin)
            fit = fit.showing(entry.snapshot() if isinstance(entry, Viewing) else entry)
            for place, twin in enumerate(live):
                if twin.snapshot and fit.snapshot and is_same_run(twin.snapshot, fit.snapshot):
                    fits[place] = replace(twin, pin=pin)
                    break
            else:
                fits.append(fit)
        return fits if len(fits) == len(live) else _told_apart(fits)


def _told_apart(fits: list[Fit]) -> list[Fit]:
    runs = [fit.snapshot for fit in fits if fit.snapshot]
    names = iter(
        distinct_names([(run.model.data, run.model.settings, run.sampler) for run in runs])
    )
    return [replace(fit, title=next(names)) if fit.snapshot else fit for fit in fits]

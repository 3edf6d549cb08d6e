"""What becomes of a file that a visitor sends: a table to set up, or a saved run to reopen."""

from dataclasses import replace
from functools import partial

from priorscope._data.dataset import Dataset
from priorscope._errors import PriorscopeError, quoted
from priorscope._models import build_model
from priorscope._runs.snapshot import Snapshot
from priorscope._saved import SIGNATURE
from priorscope._saved.source import renumbered, source_of
from priorscope._settings import DataSettings
from priorscope_dashboard._state.draft import Attempt, Draft
from priorscope_dashboard._state.errands import Errand
from priorscope_dashboard._state.shelf import SAVED_RUN, UPLOAD, OwnData
from priorscope_dashboard._state.store import Store


def _reopen(name: str, content: bytes) -> tuple[Snapshot, OwnData]:
    from priorscope._saved.reading import read_run  # HDF5 is slow to import

    run = read_run(name, content)
    source, settings = source_of(run.model.data, SAVED_RUN + name)
    # Whatever the file says of its origin, these are now the visitor's own data.
    model = build_model(replace(renumbered(run.model.data), settings=settings), run.model.settings)
    return replace(run, model=model), OwnData(settings, None, source)


class Intake:
    def __init__(self, store: Store) -> None:
        self.draft = Draft()
        self._store = store
        self._reopening: Errand[tuple[Snapshot, OwnData]] = Errand()
        self._mirrored: Dataset | None = None

    @property
    def is_busy(self) -> bool:
        return self._reopening.is_out or self.draft.errand.is_out

    def receive(self, name: str, content: bytes) -> None:
        self.poll()  # or a later one would take earlier changes as a reason to drop this file
        self._store.tell("")
        if content.startswith(SIGNATURE) or name.lower().endswith(".nc"):
            self._reopening.send(partial(_reopen, name, content))
            return
        settings, awaited = DataSettings(UPLOAD + name), self._store.awaited
        if awaited and awaited.data.source == settings.source:
            settings = awaited.data
        self.draft.begin(settings, OwnData(settings, content))

    def accept(self) -> None:
        attempt = self.draft.attempt
        if attempt.source and attempt.data and not self.is_busy:
            self._store.adopt(attempt.own, attempt.source, attempt.data)

    def poll(self) -> None:
        store = self._store
        own = self.draft.attempt.own
        is_pending = own and own.content and own.content is not (store.own and store.own.content)
        has_moved = (
            self._mirrored is None or self._mirrored.settings.source != store.data.settings.source
        )
        if self._mirrored is not store.data and (has_moved or not is_pending):
            self._mirrored = store.data
            self.draft.show(store.settings.data, Attempt(store.own, store.source, store.data))
        self.draft.poll()
        try:
            if reopened := self._reopening.collect():
                store.reopen(*reopened)
                name = quoted(reopened[1].settings.source.removeprefix(SAVED_RUN))
                store.tell(f"{name} is open as a pinned run. Tick a prior to compare.", calm=True)
        except PriorscopeError as error:
            store.tell(f"{error} Nothing was changed.")

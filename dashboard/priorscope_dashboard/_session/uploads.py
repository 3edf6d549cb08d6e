"""What becomes of a file that a visitor sends: a table to set up, or a saved run to reopen."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, quoted
from priorscope._files import HDF5_SIGNATURE
from priorscope._inference import new_model
from priorscope._settings import DataSettings
from priorscope._storage import read_run, renumbered, source_of
from priorscope_dashboard._session.attempts import Attempt, attempt_with
from priorscope_dashboard._session.background import Background
from priorscope_dashboard._session.draft import Draft
from priorscope_dashboard._session.kept import DRAFT, FILE
from priorscope_dashboard._session.own_data import (
    SAVED_RUN,
    UPLOAD,
    OwnData,
    own_file_name,
    source_for,
    without_fingerprint,
)
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState


def _reopen(source: str, content: bytes) -> OwnData:
    run = read_run(own_file_name(source) or "", content)
    table, settings = source_of(run.model.data, source)
    # Whatever the file says of its origin, these are now the visitor's own data.
    data = replace(renumbered(run.model.data), settings=settings).summarised()
    model = new_model(data, run.model.settings)
    return OwnData(settings, None, table, run=replace(run, model=model))


def _open(source: str, content: bytes, settings: DataSettings | None) -> Attempt:
    if source.startswith(SAVED_RUN):
        own = _reopen(source, content)
    else:
        own = OwnData(settings or DataSettings(source), content)
    attempt = attempt_with(settings or own.settings, own)
    return replace(attempt, data=own.run.model.data) if own.run and not settings else attempt


class _Opening(NamedTuple):
    background: Background[Attempt]
    ticket: int | None  # None for a file that the browser already keeps


class Uploads:
    def __init__(self, state: PageState) -> None:
        self.draft = Draft(state.visitor)
        self.is_pending = False  # whether the draft is of an upload that is not in use yet
        self._state = state
        self._opening: dict[str, _Opening] = {}  # by source: files that need no setting up
        self._mirrored: Dataset | None = None
        self._ticket = 0
        self._never_used: str | None = None  # the draft's source, which its next version replaces
        self._namesake: str | None = None  # the file of a link, which the draft's stands in for
        self._newest: str | None = None  # a file about which the visitor is still to be asked
        self._noted: DataSettings | None = None  # the draft's settings, as the browser has them
        self._is_resumed = False  # whether any draft from before a reload is back

    @property
    def to_ask_about(self) -> str | None:
        """A file that has just come, and that will end with the tab unless the visitor objects."""
        kept = self._state.kept
        source = self._newest
        return source if source and kept.has_file(source) and not kept.lasts(source) else None

    def stop_asking(self) -> None:
        self._newest = None

    @property
    def is_busy(self) -> bool:
        return any(each.is_pending for each in self.calls)

    @property
    def calls(self) -> list[Background[Attempt]]:
        return [self.draft.background, *(each.background for each in self._opening.values())]

    def receive(self, name: str, content: bytes, ticket: int = 0) -> None:
        self.poll()  # or a later one would take earlier changes as a reason to drop this file
        state = self._state
        is_run = content.startswith(HDF5_SIGNATURE) or name.lower().endswith(".nc")
        source = source_for(SAVED_RUN if is_run else UPLOAD, name, content)
        state.tell("")
        self._newest = source
        self._is_resumed = True
        namesake = state.missing_namesake(source)
        if is_run:
            if namesake == without_fingerprint(source):
                state.move_to(state.wanted.with_source_renamed(namesake, source))
            self._open(source, content, ticket)
            return
        if (
            self._never_used
            and self._never_used != source
            and own_file_name(self._never_used) == name
        ):
            self._drop(self._never_used)
        if state.files.lacks(source) and not state.kept.has_file(source):
            self._never_used = source
        elif source != self._never_used:
            self._never_used = None
        self._namesake = namesake
        if namesake not in (None, without_fingerprint(source)):
            state.tell(
                f"This {quoted(name)} is not the very file that the link was made with. The link's "
                "settings apply to it all the same, so check any rows that are left out."
            )
        settings = replace(state.setup(namesake or source) or DataSettings(), source=source)
        self.is_pending, self._ticket = True, ticket
        self.draft.begin(settings, OwnData(settings, content))

    def receive_kept(self, key: str, content: bytes) -> None:
        source = key.removeprefix(FILE)
        if self._state.kept.has_file(source) and self._state.files.lacks(source):
            self._open(source, content, None)
            self._state.revision += 1

    def _open(self, source: str, content: bytes, ticket: int | None) -> None:
        self._opening[source] = opening = _Opening(Background(self._state.visitor, "data"), ticket)
        is_restored = ticket is None or self._state.is_awaiting(source)
        settings = self._state.setup(source) if is_restored else None
        opening.background.start(partial(_open, source, content, settings))

    def accept(self) -> None:
        attempt = self.draft.attempt
        if attempt.source and attempt.data and not self.is_busy:
            if attempt.own:
                self._state.files.add(attempt.own)
            namesake = self._namesake if self.is_pending else None
            self.is_pending, self._never_used = False, None
            self._state.adopt(attempt, namesake)

    def _drop(self, source: str) -> None:
        if source not in self._state.settings.sources:  # a pin may have been waiting for it
            self._state.files.remove(source)
            self._state.setups.forget(source)

    def discard(self) -> None:
        """Go back to the data in use. An upload that was never used is not kept."""
        if self.is_pending and self._never_used:
            self._drop(self._never_used)
        for opening in self._opening.values():
            opening.background.cancel()
        self._mirror()
        self._state.tell("")

    def _mirror(self) -> None:
        state = self._state
        self.is_pending, self._never_used, self._mirrored = False, None, state.data
        self.draft.show(state.settings.data, state.attempt)

    def poll(self) -> None:
        state, mirrored = self._state, self._mirrored
        has_moved = mirrored is None or mirrored.settings.source != state.data.settings.source
        if mirrored is not state.data and (has_moved or not self.is_pending):
            self._mirror()
        if self.draft.poll() and self.is_pending:
            self._keep_draft()
        for source, (background, ticket) in list(self._opening.items()):
            try:
                if attempt := background.collect():
                    self._take_in(attempt, ticket)
            except PriorscopeError as error:
                if state.is_awaiting(source) and ticket is None:
                    state.move_to(state.settings)
                state.tell(f"{error} Nothing was changed.")
            if not background.is_pending:
                del self._opening[source]
        if self._is_resumed:
            self._note_draft()
        elif state.kept.is_listed:
            self._resume_draft()

    def _note_draft(self) -> None:
        drafted = self.draft.settings.data
        unfitted = None if drafted == self._state.settings.data else drafted
        if unfitted is None:
            self._state.kept.remove(DRAFT)
        elif unfitted != self._noted:
            self._state.kept.put(DRAFT, PageSettings(data=unfitted))
        self._noted = unfitted

    def _resume_draft(self) -> None:
        """Once the data in use are back, and the draft's own file too."""
        state = self._state
        kept = state.kept.settings(DRAFT)
        source = kept.data.source if kept else ""
        is_missing = state.files.lacks(source)
        if kept is None or (is_missing and not state.kept.has_file(source)):
            self._is_resumed = True
        elif is_missing:
            state.kept.fetch(source, own_file_name(source) or "")
        elif not (state.awaited or state.preparing.is_pending):
            self._is_resumed = True
            self._mirror()
            if own_file_name(source) and source != state.settings.data.source:
                self.is_pending = True
                self._newest = source
            if self.is_pending or source == state.settings.data.source:
                self.draft.begin(kept.data, state.files.get(source))

    def _keep(self, own: OwnData, ticket: int | None) -> None:
        self._state.files.add(own)
        if ticket is not None:
            self._state.kept.keep_file(own.settings.source, ticket)

    def _keep_draft(self) -> None:
        """As soon as an upload can be read, so that it outlives a reload or the next upload."""
        own, data = self.draft.attempt.own, self.draft.attempt.data
        if not (own and self.draft.attempt.source):
            return
        try:
            self._keep(own, self._ticket)
        except PriorscopeError as error:
            self.draft.refuse(str(error))
            return
        if data and own.settings.source == self._never_used:
            self._state.setups.remember(data.settings)
        self._state.start()  # a pin may have been waiting for it

    def _take_in(self, attempt: Attempt, ticket: int | None) -> None:
        state, own = self._state, attempt.own
        assert own
        source = own.settings.source
        self._keep(own, ticket)
        if state.is_awaiting(source) and attempt.source and attempt.data:
            state.adopt(attempt)
        elif state.is_awaiting(source):  # its settings do not suit it, and can be mended here
            self.is_pending, self._namesake = True, None
            self.draft.show(state.wanted.data, attempt)
        elif ticket is None:
            state.start()
        else:
            state.reopen(attempt)
            name = quoted(own_file_name(source))
            state.tell(f"{name} is open as a pinned run. Choose a prior to compare.", calm=True)

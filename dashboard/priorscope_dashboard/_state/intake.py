"""What becomes of a file that a visitor sends: a table to set up, or a saved run to reopen."""

import hashlib
import itertools
import re
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from priorscope._data.dataset import Dataset
from priorscope._errors import PriorscopeError, quoted
from priorscope._models import build_model
from priorscope._saved import SIGNATURE
from priorscope._saved.source import renumbered, source_of
from priorscope._settings import DataSettings
from priorscope_dashboard._state.draft import Attempt, Draft, attempt_with
from priorscope_dashboard._state.errands import Errand
from priorscope_dashboard._state.kept import FILE
from priorscope_dashboard._state.shelf import SAVED_RUN, UPLOAD, OwnData, own_file_name
from priorscope_dashboard._state.store import Store

_COPY_NUMBER = re.compile(r" \(\d+\)(?=(\.[^.]*)?$)")


def _reopen(source: str, content: bytes, digest: str) -> OwnData:
    from priorscope._saved.reading import read_run  # HDF5 is slow to import

    run = read_run(source.removeprefix(SAVED_RUN), content)
    table, settings = source_of(run.model.data, source)
    # Whatever the file says of its origin, these are now the visitor's own data.
    model = build_model(replace(renumbered(run.model.data), settings=settings), run.model.settings)
    return OwnData(settings, None, table, digest=digest, run=replace(run, model=model))


def _open(source: str, content: bytes, digest: str, settings: DataSettings | None) -> Attempt:
    if source.startswith(SAVED_RUN):
        own = _reopen(source, content, digest)
    else:
        own = OwnData(settings or DataSettings(source), content, digest=digest)
    return attempt_with(settings or own.settings, own)


class _Opening(NamedTuple):
    errand: Errand[Attempt]
    ticket: int | None  # None for a file that the browser already keeps


class Intake:
    def __init__(self, store: Store) -> None:
        self.draft = Draft()
        self.is_pending = False  # whether the draft is of an upload that is not in use yet
        self._store = store
        self._opening: dict[str, _Opening] = {}  # by source: files that need no setting up
        self._mirrored: Dataset | None = None
        self._ticket = 0
        self._never_used: str | None = None  # the draft's source, which its next version replaces

    @property
    def is_busy(self) -> bool:
        return bool(self._opening) or self.draft.errand.is_out

    def receive(self, name: str, content: bytes, ticket: int = 0) -> None:
        self.poll()  # or a later one would take earlier changes as a reason to drop this file
        store, digest = self._store, hashlib.sha256(content).hexdigest()
        is_run = content.startswith(SIGNATURE) or name.lower().endswith(".nc")
        source = self._free_source(SAVED_RUN if is_run else UPLOAD, name, digest)
        renamed = f"It is kept as {quoted(own_file_name(source))}, beside the other of its name."
        store.tell("" if own_file_name(source) == name else renamed, calm=True)
        if is_run:
            self._open(source, content, digest, ticket)
            return
        if self._digest(source) is None:
            self._never_used = source
        elif source != self._never_used:
            self._never_used = None
        is_replaced = self._digest(source) not in (None, digest)
        settings = (not is_replaced and store.setup(source)) or DataSettings(source)
        self.is_pending, self._ticket = True, ticket
        self.draft.begin(settings, OwnData(settings, content, digest=digest))

    def receive_kept(self, key: str, content: bytes) -> None:
        source = key.removeprefix(FILE)
        if (digest := self._store.kept.digest(source)) and self._store.files.lacks(source):
            self._open(source, content, digest, None)
            self._store.revision += 1

    def _open(self, source: str, content: bytes, digest: str, ticket: int | None) -> None:
        self._opening[source] = opening = _Opening(Errand(), ticket)
        settings = self._store.setup(source) if self._is_awaited(source) or not ticket else None
        opening.errand.send(partial(_open, source, content, digest, settings))

    def _is_awaited(self, source: str) -> bool:
        awaited = self._store.awaited
        return awaited is not None and awaited.data.source == source

    def _digest(self, source: str) -> str | None:
        own = self._store.files.get(source)
        return (own.digest or "none") if own else self._store.kept.digest(source)

    def _free_source(self, kind: str, name: str, digest: str) -> str:
        """Another file of the same name gets a number, since pins and edits rest on the first."""
        path = PurePosixPath(name)
        numbered = (f"{path.stem} ({number}){path.suffix}" for number in itertools.count(2))
        needed = filter(self._store.files.lacks, self._store.wanted.sources)
        sources = itertools.chain(
            (each for each in needed if _COPY_NUMBER.sub("", each) == kind + name),
            (kind + each for each in itertools.chain([name], numbered)),
        )
        return next(
            source
            for source in sources
            if self._digest(source) in (None, digest) or source == self._never_used
        )

    def accept(self) -> None:
        attempt = self.draft.attempt
        if attempt.source and attempt.data and not self.is_busy:
            if attempt.own:
                self._store.files.add(attempt.own)
            self.is_pending, self._never_used = False, None
            self._store.adopt(attempt.source, attempt.data)

    def discard(self) -> None:
        """Go back to the data in use. An upload that was never used is not kept."""
        if self.is_pending and (source := self._never_used):
            self._store.files.remove(source)
            self._store.forget_setup(source)
        self._mirror()
        self._store.tell("")

    def _mirror(self) -> None:
        store = self._store
        self.is_pending, self._never_used, self._mirrored = False, None, store.data
        self.draft.show(store.settings.data, Attempt(store.own, store.source, store.data))

    def poll(self) -> None:
        store, mirrored = self._store, self._mirrored
        has_moved = mirrored is None or mirrored.settings.source != store.data.settings.source
        if mirrored is not store.data and (has_moved or not self.is_pending):
            self._mirror()
        if self.draft.poll() and self.is_pending:
            self._keep_draft()
        for source, (errand, ticket) in list(self._opening.items()):
            try:
                if attempt := errand.collect():
                    self._take_in(attempt, ticket)
            except PriorscopeError as error:
                store.tell(f"{error} Nothing was changed.")
            if not errand.is_out:
                del self._opening[source]

    def _keep(self, own: OwnData, ticket: int | None) -> None:
        self._store.files.add(own)
        if ticket is not None and own.digest:
            self._store.kept.keep_file(own.settings.source, own.digest, ticket)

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
            self._store.remember(data.settings)
        self._store.start()  # a pin may have been waiting for it

    def _take_in(self, attempt: Attempt, ticket: int | None) -> None:
        store, own = self._store, attempt.own
        assert own
        source = own.settings.source
        self._keep(own, ticket)
        if self._is_awaited(source) and attempt.source and attempt.data:
            store.adopt(attempt.source, attempt.data)
        elif self._is_awaited(source):  # its settings do not suit it, and can be mended here
            self.is_pending = True
            self.draft.show(store.wanted.data, attempt)
        elif ticket is None:
            store.start()
        else:
            store.reopen(own)
            name = quoted(own_file_name(source))
            store.tell(f"{name} is open as a pinned run. Tick a prior to compare.", calm=True)

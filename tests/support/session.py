"""A tab without a browser."""

import io
import zipfile

from priorscope_dashboard._session.downloads import download_maker
from priorscope_dashboard._session.link import for_address_bar, from_query, to_query
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.state import PageState
from support.waiting import eventually


class PatientState(PageState):
    """It waits for its own background work, so that a test can look straight after a change."""

    def _wait(self):
        eventually(lambda: self.poll() or not (self.preparing.is_pending or self.runs.is_starting))

    def _ask_for(self, request):
        super()._ask_for(request)
        self._wait()

    def start(self):
        super().start()
        self._wait()


def opened(*arguments):
    session = Session(PatientState(*arguments))
    session.state.start()
    session.recovery.recall({})
    session.poll()
    return session


def settle(session):
    """Until nothing is under way. Returns the fits by key."""
    eventually(lambda: session.poll() or not session.is_busy, 300)
    return {fit.key: fit for fit in session.state.fits()}


def exported(session, kind):
    name, content = download_maker(kind, session.state, session.studies)()
    if not name.endswith(".zip"):
        return {name: content}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {each: archive.read(each) for each in archive.namelist()}


def uploaded(session, name, content, **choices):
    session.uploads.receive(name, content)
    for change in {}, choices:
        session.uploads.draft.change(**change)
        eventually(lambda: session.poll() or not session.uploads.is_busy)
    session.act("accept")


class Browser:
    """Stands in for a browser's storage, which outlives the tabs that are opened in it."""

    def __init__(self):
        self.entries, self.files, self.sessions, self._uploads = {}, {}, [], []

    def open(self, query=""):
        self.sessions.append(session := Session(PatientState(*from_query(query))))
        session.state.start()
        session.recovery.recall(dict(self.entries))
        self.obey(session)
        return session

    def reload(self, session):
        self.obey(session)
        session.close()
        return self.open(to_query(for_address_bar(session.state.wanted)))

    def upload(self, session, name, content, accept=True):
        self._uploads.append(content)
        session.uploads.receive(name, content, len(self._uploads))
        self.obey(session)
        if accept:
            session.act("accept")

    def obey(self, session):
        eventually(lambda: session.poll() or not session.uploads.is_busy)
        for each in session.state.kept.take_commands():
            command, key = each["command"], each.get("key")
            if command in ("put", "keep"):
                self.entries[key] = each["text"]
            if command == "keep":
                self.files[key] = self._uploads[each["ticket"] - 1]
            for stored in (self.entries, self.files) if command in ("remove", "clear") else ():
                stored.pop(key, None) if key else stored.clear()
            if command == "fetch":
                session.uploads.receive_kept(key, self.files[key])
                self.obey(session)

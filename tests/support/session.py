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
    session.recovery.recall({}, {}, False)
    session.poll()
    return session


def settle(session):
    """Until nothing is under way. Returns the fits by key."""
    eventually(lambda: session.poll() or not session.is_busy, 300)
    return {fit.key: fit for fit in session.state.fits()}


def exported(session, kind):
    name, content = download_maker(kind, session.state, session.studies, session.predicting)()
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
    """Stands in for a browser's storage: one that lasts, and one for each tab."""

    def __init__(self):
        self.entries = {}
        self.files = {}
        self.sessions = []
        self._uploads = []

    def open(self, query="", in_tab_of=None, is_reload=False):
        """In a new tab, or in place of a session in its tab."""
        if in_tab_of:
            self.obey(in_tab_of)
            in_tab_of.close()
        session = Session(PatientState(*from_query(query)))
        session.tab_entries = in_tab_of.tab_entries if in_tab_of else {}
        session.tab_files = in_tab_of.tab_files if in_tab_of else {}
        self.sessions.append(session)
        session.state.start()
        session.recovery.recall(dict(self.entries), dict(session.tab_entries), is_reload)
        self.obey(session)
        return session

    def reload(self, session):
        return self.open(to_query(for_address_bar(session.state.wanted)), session, is_reload=True)

    def upload(self, session, name, content, accept=True, keep=False):
        self._uploads.append(content)
        session.uploads.receive(name, content, len(self._uploads))
        self.obey(session)
        if keep and session.uploads.to_ask_about:
            session.act(f"keep-file {session.uploads.to_ask_about}")
            self.obey(session)
        if accept:
            session.act("accept")

    def obey(self, session):
        eventually(lambda: session.poll() or not session.uploads.is_busy)
        for order in session.state.kept.take_commands():
            self._carry_out(session, **order)

    def _carry_out(self, session, command, key=None, text=None, lasts=False, ticket=0, name=None):
        entries = self.entries if lasts else session.tab_entries
        files = self.files if lasts else session.tab_files
        if command in ("put", "hold"):
            entries[key] = text
        if command == "hold":
            files[key] = self._uploads[ticket - 1]
        elif command == "keep":
            self.entries[key] = session.tab_entries.pop(key)
            self.files[key] = session.tab_files.pop(key)
        elif command == "remove":
            entries.pop(key, None)
            files.pop(key, None)
        elif command == "clear":
            for stored in self.entries, self.files, session.tab_entries, session.tab_files:
                stored.clear()
        elif command == "fetch":
            session.uploads.receive_kept(key, files[key])
            self.obey(session)

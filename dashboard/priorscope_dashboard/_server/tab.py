"""One tab on the event loop: it takes the browser's messages, and sends whatever has changed."""

import asyncio
import contextvars
import math
import time
from collections.abc import Callable
from typing import Any

from bokeh.document import Document

from priorscope._errors import listing
from priorscope._plots import VIEWS
from priorscope._runs import shared_scheduler
from priorscope._tables import MOST_BYTES
from priorscope_dashboard._browser.link import PageLink
from priorscope_dashboard._browser.picture import Picture
from priorscope_dashboard._browser.storage import MOST_RUN_BYTES, BrowserStorage
from priorscope_dashboard._controls.edits import apply_edit
from priorscope_dashboard._controls.galleries import data_gallery, prior_gallery
from priorscope_dashboard._controls.header import header, navigation
from priorscope_dashboard._controls.running import running_buttons, standing_of
from priorscope_dashboard._controls.sidebar import sidebar
from priorscope_dashboard._controls.toolbars import toolbar
from priorscope_dashboard._lessons.steps import as_step
from priorscope_dashboard._server.frames import Frames
from priorscope_dashboard._server.subjects import Subjects
from priorscope_dashboard._session.background import explained
from priorscope_dashboard._session.link import MOST_CHARACTERS, for_address_bar, to_query
from priorscope_dashboard._session.own_data import own_file_name
from priorscope_dashboard._session.predicting import MOST_ROWS_BYTES
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._session.view_settings import PREDICT, STUDY_TABS
from priorscope_dashboard._views.banners import banners, strips
from priorscope_dashboard._views.base import PageView, Shown
from priorscope_dashboard._views.data_view import DataView
from priorscope_dashboard._views.predict_view import PredictView
from priorscope_dashboard._views.runs_view import RunsView
from priorscope_dashboard._views.study_view import StudyView

_SECONDS_BETWEEN_BEATS = 2.0  # a sleep or a lost network closes no socket, so silence must tell
_SECONDS_BETWEEN_POLLS = 0.3  # while something is slow
_LONGEST_DRAG_WAIT = 0.35
_LATE = 0.025  # seconds from waking a tab to its turn on the event loop
_MOST_COLUMNS = 12
_MOST_BYTES = {"table": MOST_BYTES, "run": MOST_RUN_BYTES, "rows": MOST_ROWS_BYTES}


class Tab:
    def __init__(self, session: Session, link: PageLink, document: Document) -> None:
        self.session, self.state = session, session.state
        self.link, self.frames = link, Frames(session, self._prepare)
        self._storage, self._loop = BrowserStorage(session), asyncio.get_event_loop()
        self._document = document
        self._views: dict[str, PageView] = {}
        self._columns = 4
        self._regions: dict[str, str] = {}  # as the browser has them
        self._picture: Picture | None = None
        self._outbox: dict[str, Any] = {"most_bytes": _MOST_BYTES}
        self._dragged: dict[str, Any] | None = None  # a slider's newest edit, yet to be applied
        self._timer: asyncio.TimerHandle | None = None
        self._sent_at = self._edited_at = self._woken_at = 0.0
        self._standing = self._drawn_standing = "running"  # as shown, and as in the next frame
        self._place = self._drawn_place = ""  # likewise the view and the lesson's step
        self._subjects = Subjects(session)
        self._drawn_subjects: dict[str, int] = {}
        self._is_connected = self._is_woken = self._is_hidden = self._is_dropped = False
        self._is_dragging = False
        self.on_close: Callable[[], None] = lambda: None  # while its runs are still there
        self.used_at = time.monotonic()
        self._is_outdated = True  # whether the controls are
        for each in self.state, session.uploads.draft:
            each.param.watch(lambda _: self._note_change(), "revision")
        document.on_session_destroyed(lambda _: self._loop.call_soon_threadsafe(self._close))

    def _close(self) -> None:
        self._is_connected = False
        self.frames.stop()
        self.on_close()
        self.session.close()

    def receive(self, message: dict[str, Any]) -> None:
        if "painted" in message:
            self.frames.painted = message["painted"]
        elif message.get("is_dragged"):
            self._dragged = message
        elif "storage" in message:
            self._storage.receive(message["storage"])
        elif "columns" in message:
            self._follow_window(message["columns"], message["is_hidden"])
            self._open_once(bool(message.get("prefers_less_motion")))
        else:
            self._apply_dragged()
            self._obey(message)
        self._wake()

    def _follow_window(self, columns: int, is_hidden: bool) -> None:
        self._columns, self._is_hidden = min(max(int(columns), 1), _MOST_COLUMNS), bool(is_hidden)
        self.state.visitor.in_background = self._is_hidden
        self.frames.stop()
        self.frames.hurry()

    def _open_once(self, prefers_less_motion: bool) -> None:
        if self._is_connected:
            return
        self._is_connected = True
        self.state.visitor.on_news = self._wake
        self.state.runs.is_opening = True
        self.state.runs.opens_at_once = prefers_less_motion or self.state.settings.view.still
        self.state.start()

    def _obey(self, message: dict[str, Any]) -> None:
        self.used_at = time.monotonic()
        if "edit" in message:
            self._outbox["heard"], self._edited_at = message["count"], time.monotonic()
            self._is_dragging = bool(message.get("is_dragged"))
            edit = str(message["edit"])
            if refusal := apply_edit(self.session, edit, message.get("value")):
                self._outbox.setdefault("refused", []).append([edit, message.get("value"), refusal])
        elif "output" in message:
            self.session.editor.click(int(message["output"]), message["x"], message["y"])
        elif message["action"] == "link":
            self._copy_link()
        elif message["action"] == "copy-step":
            self._copy_step()
        else:
            self.session.act(str(message["action"]))

    def _apply_dragged(self) -> None:
        if message := self._dragged:
            self._dragged = None
            self._obey(message)

    def _copy_link(self) -> None:
        state = self.state
        if len(to_query(state.wanted)) > MOST_CHARACTERS:
            state.tell("The link would be too long. Unpin runs, or restore edited points.")
            return
        self._outbox["copy_link"] = True
        files = listing(sorted(filter(None, map(own_file_name, state.wanted.sources))))
        needs = f" Whoever follows it must upload {files}." if files else ""
        state.tell(f"The link is copied, and is also in the address bar.{needs}", calm=True)

    def _copy_step(self) -> None:
        settings = self.state.wanted
        has_study = self.session.studies.current is not None and settings.view.tab != "compare"
        self._outbox["copy_step"] = as_step(settings.changed(started=has_study))
        self.state.tell(
            "The step is copied, or else saved as step.md. Paste it into a lesson's Markdown file.",
            calm=True,
        )

    def _note_change(self) -> None:
        self._is_outdated = True
        self.frames.hurry()

    def _wake(self) -> None:
        """From any thread. The fresh context keeps Panel from taking the document for locked."""
        if not self._is_woken and not self._loop.is_closed():
            self._is_woken, self._woken_at = True, time.monotonic()
            self._loop.call_soon_threadsafe(self._update, context=contextvars.Context())

    def _update(self) -> None:
        if self._is_woken and time.monotonic() > self._woken_at + _LATE:
            shared_scheduler().note_delay()
        self._is_woken = False
        if self._timer:
            self._timer.cancel()
        if not self._is_connected:
            return
        wait = _SECONDS_BETWEEN_BEATS
        try:
            if not self._follow_connection():
                wait = min(self._advance(), wait)
        except Exception as error:  # the controls must outlive a view that cannot be drawn
            self.state.tell(str(explained(error)))
            self.frames.give_up()
            self.link.send({"regions": self._changed({"banners": banners(self.session)})})
        self._timer = self._loop.call_later(wait, self._update)

    def _advance(self) -> float:
        """Returns the seconds until it is wanted again."""
        frames, session = self.frames, self.session
        if session.has_news:
            frames.notice_news()
        if download := session.poll():
            self.link.download(*download)
        if not self._is_hidden and (shown := frames.take()):
            self._send(shown)
        wait = math.inf if self._is_hidden else frames.begin_if_due()
        # A drag moves on once its last position has been taken for a frame.
        is_overdue = time.monotonic() > self._edited_at + _LONGEST_DRAG_WAIT
        if self._dragged and (not frames.owes_answer or is_overdue):
            self._apply_dragged()
            wait = 0.0
        elif not self._is_dragging or is_overdue:  # or the controls go with the next frame
            self._send()
        is_slow = frames.drawing.is_pending or session.is_waiting
        return min(wait, _SECONDS_BETWEEN_POLLS if is_slow else math.inf)

    def _changed(self, regions: dict[str, str]) -> dict[str, str]:
        changed = {name: html for name, html in regions.items() if html != self._regions.get(name)}
        self._regions |= changed
        return changed

    def _controls(self) -> dict[str, str]:
        """The regions that follow from the settings."""
        session = self.session
        regions = sidebar(session) | {"header": header(session), "navigation": navigation(session)}
        regions |= {"toolbar": toolbar(session)}
        for name, gallery in ("priors", prior_gallery), ("source", data_gallery):
            if name in session.galleries.opened:
                regions[f"menu-{name}"] = gallery(session)
        return regions

    def _send(self, shown: Shown | None = None) -> None:
        state = self.state
        view = state.settings.view
        message = self._outbox
        self._outbox = {}
        regions = {}
        if self._is_outdated:
            regions = self._controls()
            message |= {"query": to_query(for_address_bar(state.wanted)), "place": view.place}
            message["modes"] = {"presenting": view.presenting, "still": view.still}
            message["tool"] = view.tool
        is_behind = view.place != self._place and self.frames.drawing.is_pending
        seconds_behind = self.frames.drawing.seconds_pending if is_behind else 0
        regions["banners"] = banners(self.session, seconds_behind)
        regions["strips"] = strips(self.session)
        # The buttons change with a frame, or they would be ahead of the picture.
        if self._is_outdated or (shown and self._drawn_standing != self._standing):
            self._standing = self._drawn_standing if shown else self._standing
            is_offered = self.session.player.shows("transport")
            regions["running"] = running_buttons(self._standing) if is_offered else ""
        self._is_outdated = False
        parts = ""
        arrays: dict[str, bytes] = {}
        if shown:
            regions["lead"] = shown.lead
            message |= self._about_the_frame()
            if shown.picture != self._picture:
                parts = shown.picture.parts
                arrays = shown.picture.arrays_beyond(self._picture)
                message["arrays"] = [[name, len(content)] for name, content in arrays.items()]
                self._picture = shown.picture
        if commands := state.kept.take_commands():
            message["storage"] = commands
        if changed := self._changed(regions):
            message["regions"] = changed
        if message or time.monotonic() > self._sent_at + 0.9 * _SECONDS_BETWEEN_BEATS:
            self._sent_at = time.monotonic()
            self.link.send(message, b"".join(arrays.values()), parts)

    def _about_the_frame(self) -> dict[str, Any]:
        about: dict[str, Any] = {"frame": self.frames.sent, "subjects": self._drawn_subjects}
        if self._drawn_place != self._place:
            self._place = self._drawn_place
            step = self.session.player.step
            about["look_at"] = step.look_at if step else ""
            if step:
                about["asks_for"] = step.controls
        return about

    def _new_view(self, name: str) -> PageView:
        if name in VIEWS:
            return RunsView(name, self.session)
        if name in STUDY_TABS:
            return StudyView(self.state, self.session.studies)
        if name == PREDICT:
            return PredictView(self.session)
        return DataView(self.state, self.session.uploads)

    def _prepare(self) -> Callable[[], Shown]:
        view = self.state.settings.view
        if view.tab not in self._views:
            self._views[view.tab] = self._new_view(view.tab)
        self._drawn_standing = standing_of(self.state)
        self._drawn_place = view.place
        self._drawn_subjects = self._subjects.counts()
        return self._views[view.tab].prepare(self._columns)

    def _follow_connection(self) -> bool:
        """Bokeh ends a closed tab's session up to half a minute late, so hold its runs now."""
        session = getattr(self._document.session_context, "session", None)
        is_dropped = bool(session and session.connection_count == 0)
        if is_dropped != self._is_dropped:
            self._is_dropped = is_dropped
            self.frames.stop()
            self.state.visitor.in_background = is_dropped or self._is_hidden
            for run in () if self.state.runs.paused else self.state.runs.handles:
                (run.pause if is_dropped else run.resume)()
        return is_dropped

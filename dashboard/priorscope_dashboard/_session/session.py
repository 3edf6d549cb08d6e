"""Everything that one tab holds, and what each of its buttons does."""

from collections.abc import Callable
from typing import Any

from priorscope._errors import PriorscopeError
from priorscope._papers import FIGURE_4_BOUND
from priorscope._settings import MCMC
from priorscope_dashboard._lessons.catalog import LESSONS
from priorscope_dashboard._lessons.player import LessonPlayer
from priorscope_dashboard._session.background import Background
from priorscope_dashboard._session.believing import Believer
from priorscope_dashboard._session.default_model import (
    with_default_model,
    with_prediction_preset,
)
from priorscope_dashboard._session.downloads import Download, download_maker
from priorscope_dashboard._session.editing import Editor
from priorscope_dashboard._session.link import from_query
from priorscope_dashboard._session.offers import OfferedViews
from priorscope_dashboard._session.predicting import Predicting
from priorscope_dashboard._session.recovery import EVERYTHING, Recovery
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._session.studies import Studies
from priorscope_dashboard._session.thumbnails import Galleries
from priorscope_dashboard._session.two_weights import with_two_weights_switched
from priorscope_dashboard._session.uploads import Uploads
from priorscope_dashboard._session.view_settings import SWEEP_TABS


class Session:
    def __init__(self, state: PageState) -> None:
        self.state = state
        self.studies = Studies(state)
        self.uploads = Uploads(state)
        self.predicting = Predicting(state)
        self.editor = Editor(state)
        self.believer = Believer(state)
        self.player = LessonPlayer(state)
        self.offered = OfferedViews(state)
        self.galleries = Galleries(state)
        self.recovery = Recovery(state)
        self._has_warned_of_storage = False
        self.exporting: Background[Download] = Background(state.visitor, "files")

    def act(self, action: str) -> None:
        """`action` is a word, then its argument if it takes one."""
        state, (verb, _, argument) = self.state, action.partition(" ")
        plain: dict[str, Callable[[], None]] = {
            "launch": self._launch,
            "cancel": self._cancel,
            "cancel-export": self.exporting.cancel,
            "cancel-change": lambda: state.move_to(state.wanted),
            "kfold": lambda: state.change(
                cv="kfold", started=state.settings.view.tab in SWEEP_TABS
            ),
            "baseline": state.pin_baseline,
            "figure-4": self._open_figure_4,
            "accept": self.uploads.accept,
            "discard": self.uploads.discard,
            "resume": lambda: self.recovery.answer_offer(True),
            "decline": lambda: self.recovery.answer_offer(False),
            "keep": lambda: self.recovery.ask_to_forget(None),
            "confirm-forget": self._forget,
            "kept-edits": lambda: self.recovery.choose_edits(are_the_browsers=True),
            "these-edits": lambda: self.recovery.choose_edits(are_the_browsers=False),
            "pause": state.runs.pause,
            "run": state.runs.resume,
            "continue": state.runs.carry_on,
            "step": state.runs.step,
            "step-through": state.show_next_step,
            "two-weights": lambda: state.move_to(
                with_two_weights_switched(state.latest, state.data)
            ),
            "reset": state.runs.reset,
            "present": lambda: state.change(presenting=not state.settings.view.presenting),
            "diagnose": lambda: state.change(tab="diagnostics", traced=None, trace_at=None),
            "weigh-beliefs": lambda: state.change(tab="beliefs"),
            "many-chains": lambda: state.change(**state.latest.many_chains_change()),
            "default-model": lambda: state.move_to(with_default_model(state.latest, state.attempt)),
            "prediction-preset": lambda: state.move_to(
                with_prediction_preset(state.latest, state.attempt)
            ),
            "undo": self.editor.undo,
            "undo-belief": self.believer.undo,
            "place-belief": self.believer.place_one,
            "match": self.believer.match,
            "cancel-match": self.believer.matching.cancel,
            "restore": self.editor.restore,
            "dismiss": lambda: state.tell(""),
            "clear-rows": self.predicting.clear,
            "next-step": lambda: self.player.move(1),
            "previous-step": lambda: self.player.move(-1),
            "add-mcmc": lambda: state.change(methods=(MCMC, *state.latest.methods)),
            "tuned-sampler": lambda: state.change(method="tuned", step_size=None),
            "close-lesson": self.player.close,
            "stay": self.player.forget,
            "leave-lesson": self._leave_lesson,
            "tab-only": self.uploads.stop_asking,
        }
        with_argument: dict[str, Callable[[str], None]] = {
            "open": lambda source: state.change(source=source),
            "gallery": self.galleries.opened.add,
            "forget": self.recovery.ask_to_forget,
            "keep-file": state.kept.make_lasting,
            "pin": state.pin,
            "unpin": state.unpin,
            "edit": lambda mode: state.change(edit=mode or None),
            "draw": self.believer.choose_tool,
            "remove-belief": self.believer.remove,
            "use-belief": lambda place: self.believer.switch(place, True),
            "stop-belief": lambda place: self.believer.switch(place, False),
            "compare-without": self.believer.compare_without,
            "return": self._return_to,
            "lesson": self._show_lesson,
            "export": self._export,
        }
        if verb in ("pause", "run", "continue", "reset"):
            state.notice = ""
        try:
            if verb in plain:
                plain[verb]()
            elif verb in with_argument:
                with_argument[verb](argument)
        except PriorscopeError as error:
            state.tell(str(error))
        state.revision += 1

    def note_storage_failure(self, command: str, key: str) -> None:
        state = self.state
        if command == "read":
            state.tell("The browser could not read that file. Choose it again.")
        elif command == "fetch":
            state.kept.remove(key)
            state.start()
        elif command == "hold":
            state.tell(
                "This tab has no room to hold that file, so a reload would lose it. To prevent "
                "that, keep it on this computer."
            )
        elif not self._has_warned_of_storage:
            self._has_warned_of_storage = True
            state.tell(
                "This browser's storage is full or switched off, so your files and edits may not "
                "outlive this tab. Export what you need."
            )

    def _forget(self) -> None:
        if self.recovery.to_forget in (EVERYTHING, self.uploads.draft.settings.data.source):
            self.uploads.discard()
        self.predicting.forget_all()
        self.recovery.forget()

    def _launch(self) -> None:
        if self.state.settings.view.tab == "compare":
            self.studies.launch()
        self.state.change(started=self.state.settings.view.tab != "compare")

    def _cancel(self) -> None:
        self.studies.cancel()
        self.state.change(started=False)

    def _open_figure_4(self) -> None:
        figure = PageSettings(pins=self.state.latest.pins)
        self.state.move_to(figure.changed(bound=FIGURE_4_BOUND, layout="columns"))
        self.state.tell(
            f"Figure 4, at a bound of {FIGURE_4_BOUND}. The bump in P(virginica) near 4.9 depends "
            "on the bound: lower it to 20, and the bump all but goes.",
            calm=True,
        )

    def _show_lesson(self, place: str) -> None:
        name, _, step = place.partition(" ")
        if name in LESSONS and step.isdecimal():
            self.player.show(name, int(step))

    def _leave_lesson(self) -> None:
        self.player.go_back()
        self.studies.drop_those_of_lessons()

    def _return_to(self, query: str) -> None:
        """Back and Forward move between views and steps, and undo no setting."""
        earlier, view = from_query(query)[0], self.state.latest.view
        lesson, step = earlier.view.lesson, earlier.view.lesson_step
        if lesson and (lesson, step) != (view.lesson, view.lesson_step):
            self.player.show(lesson, step)
        elif view.lesson and not lesson:
            self.state.move_to(earlier)
        if self.state.latest.view.tab != earlier.view.tab:
            self.state.change(tab=earlier.view.tab)

    def _export(self, kind: str) -> None:
        self.exporting.start(download_maker(kind, self.state, self.studies, self.predicting))
        self.state.tell("")

    @property
    def _calls(self) -> list[Background[Any]]:
        planning = [study.planning for study in self.studies.by_view.values()]
        reporting = [study.reporting] if (study := self.studies.current) else []
        own: list[Background[Any]] = [self.exporting, self.state.preparing, self.galleries.drawing]
        return [*own, self.believer.matching, *self.uploads.calls, *planning, *reporting]

    @property
    def has_news(self) -> bool:
        """Whether `poll` has anything to take in."""
        return any(each.is_done for each in (*self._calls, *self.state.runs.entries))

    @property
    def is_waiting(self) -> bool:
        """Whether any work is under way that a strip may have to announce."""
        return any(each.is_pending for each in self._calls)

    @property
    def is_busy(self) -> bool:
        """Whether anything may change without the user's doing."""
        study = self.studies.current
        return self.is_waiting or self.state.runs.is_under_way or bool(study and study.is_busy)

    def poll(self) -> Download | None:
        """Take in what background work has finished. Returns a file that is ready to download."""
        self.state.poll()
        self.studies.poll()
        self.uploads.poll()
        self.galleries.poll()
        self.believer.poll()
        try:
            return self.exporting.collect()
        except PriorscopeError as error:
            self.state.tell(str(error))
            return None

    def close(self) -> None:
        for each in self._calls:
            each.cancel()
        self.studies.close()
        self.state.close()

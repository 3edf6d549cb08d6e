"""Everything that one tab holds, and what each of its buttons does."""

from collections.abc import Callable

from priorscope._errors import PriorscopeError
from priorscope._paper.iris import FIGURE_4_BOUND
from priorscope_dashboard._export.parcels import Parcel, packer
from priorscope_dashboard._state.editing import Editor
from priorscope_dashboard._state.errands import Errand
from priorscope_dashboard._state.intake import Intake
from priorscope_dashboard._state.lessons import LESSONS
from priorscope_dashboard._state.recovery import EVERYTHING, Recovery
from priorscope_dashboard._state.settings import PageSettings
from priorscope_dashboard._state.store import Store
from priorscope_dashboard._state.studies import Studies
from priorscope_dashboard._state.teacher import Teacher

_PACKING = "Preparing the file…"


class Desk:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.studies, self.intake = Studies(store), Intake(store)
        self.editor, self.teacher = Editor(store), Teacher(store)
        self.recovery = Recovery(store)
        self._has_warned_of_storage = False
        self._packing: Errand[Parcel] = Errand()

    def act(self, action: str) -> None:
        """`action` is a word, then its argument if it takes one."""
        store, (verb, _, argument) = self.store, action.partition(" ")
        plain: dict[str, Callable[[], None]] = {
            "launch": self._launch,
            "cancel": self._cancel,
            "kfold": lambda: store.change(cv="kfold", started=store.settings.view.tab == "sweep"),
            "figure-4": self._open_figure_4,
            "accept": self.intake.accept,
            "discard": self.intake.discard,
            "resume": lambda: self.recovery.answer_offer(True),
            "decline": lambda: self.recovery.answer_offer(False),
            "keep": lambda: self.recovery.ask_to_forget(None),
            "confirm-forget": self._forget,
            "kept-edits": lambda: self.recovery.choose_edits(are_the_browsers=True),
            "these-edits": lambda: self.recovery.choose_edits(are_the_browsers=False),
            "undo": self.editor.undo,
            "restore": self.editor.restore,
            "close-lesson": self.teacher.close,
            "stay": self.teacher.forget,
            "leave-lesson": self.teacher.go_back,
        }
        with_argument: dict[str, Callable[[str], None]] = {
            "open": lambda source: store.change(source=source),
            "forget": self.recovery.ask_to_forget,
            "pin": store.pin,
            "unpin": store.unpin,
            "edit": lambda mode: store.change(edit=mode),
            "lesson": self._show_lesson,
            "export": self._export,
        }
        try:
            if verb in plain:
                plain[verb]()
            elif verb in with_argument:
                with_argument[verb](argument)
        except PriorscopeError as error:
            store.tell(str(error))

    def note_storage_failure(self, command: str, key: str) -> None:
        store = self.store
        if command == "read":
            store.tell("The browser could not read that file. Choose it again.")
        elif command == "fetch":
            store.kept.remove(key)
            store.start()
        elif not self._has_warned_of_storage:
            self._has_warned_of_storage = True
            store.tell(
                "This browser's storage is full or switched off, so your files and edits may not "
                "outlive this tab. Export what you need."
            )

    def _forget(self) -> None:
        if self.recovery.to_forget in (EVERYTHING, self.intake.draft.settings.data.source):
            self.intake.discard()
        self.recovery.forget()

    def _launch(self) -> None:
        if self.store.settings.view.tab == "compare":
            self.studies.launch()
        self.store.change(started=self.store.settings.view.tab != "compare")

    def _cancel(self) -> None:
        self.studies.cancel()
        self.store.change(started=False)

    def _open_figure_4(self) -> None:
        self.store.move_to(
            PageSettings(pins=self.store.settings.pins).changed(bound=FIGURE_4_BOUND)
        )
        self.store.tell(
            f"Figure 4, at a bound of {FIGURE_4_BOUND}. The bump in P(virginica) near 4.9 depends "
            "on the bound: lower it to 20, and the bump all but goes.",
            calm=True,
        )

    def _show_lesson(self, place: str) -> None:
        name, _, step = place.partition(" ")
        if name in LESSONS and step.isdecimal():
            self.teacher.show(name, int(step))

    def _export(self, kind: str) -> None:
        self._packing.send(packer(kind, self.store, self.studies))
        self.store.tell(_PACKING, calm=True)

    @property
    def is_busy(self) -> bool:
        """Whether anything may change without the user's doing."""
        inquiry = self.studies.current
        fits = self.store.all_fits()
        runs = [*fits, *(fit.prior for fit in fits if fit.prior and fit.prior.snapshot)]
        waiting = self._packing.is_out or self.intake.is_busy or bool(inquiry and inquiry.is_busy)
        return waiting or not all(fit.is_settled for fit in runs)

    def poll(self) -> Parcel | None:
        """Take in what background work has finished. Returns a file that is ready to download."""
        self.studies.poll()
        self.intake.poll()
        try:
            parcel = self._packing.collect()
        except PriorscopeError as error:
            self.store.tell(str(error))
            return None
        if parcel and self.store.notice == _PACKING:
            self.store.tell("")
        return parcel

    def close(self) -> None:
        self.studies.close()
        self.store.close()

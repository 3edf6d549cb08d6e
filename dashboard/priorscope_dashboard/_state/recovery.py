"""Bring a visitor's work back from their browser, keep it up to date there, and forget it."""

from dataclasses import replace

from priorscope._errors import PriorscopeError
from priorscope_dashboard._state.kept import BEFORE_LESSON, LAST_PICTURE
from priorscope_dashboard._state.link import for_address_bar
from priorscope_dashboard._state.settings import PageSettings
from priorscope_dashboard._state.shelf import own_file_name
from priorscope_dashboard._state.store import Store

EVERYTHING = "*"


def _holds_own_work(settings: PageSettings) -> bool:
    is_own = own_file_name(settings.data.source) is not None
    return is_own or settings.data.is_edited or bool(settings.pins)


class Recovery:
    def __init__(self, store: Store) -> None:
        self.offer: PageSettings | None = None  # the last picture, if this tab opened without one
        self.to_forget: str | None = None  # a source or EVERYTHING, until the visitor confirms
        self._store = store
        self._followed = store.wanted
        self._keeps_last_picture = False
        store.param.watch(lambda _: self._follow(), "revision")

    def recall(self, entries: dict[str, str]) -> None:
        store = self._store
        store.kept.recall(entries)
        last = store.kept.settings(LAST_PICTURE)
        self._keeps_last_picture = last == store.wanted
        if last and last != store.wanted == for_address_bar(last):
            self._go_to(last)  # the address had no room for all of it
        elif store.wanted == PageSettings():
            self.offer = last
        store.start()

    def _follow(self) -> None:
        store, wanted = self._store, self._store.wanted
        if wanted == self._followed or wanted.view.lesson:
            return
        self._followed = wanted
        if store.own and not store.own.digest:  # a notebook's frame cannot be brought back
            return
        if _holds_own_work(wanted):
            store.kept.put(LAST_PICTURE, wanted)
            self._keeps_last_picture = True
        elif self._keeps_last_picture:
            store.kept.remove(LAST_PICTURE)
            self._keeps_last_picture = False

    def _go_to(self, settings: PageSettings) -> None:
        try:
            self._store.move_to(settings)
        except PriorscopeError as error:
            self._store.tell(f"{error} Nothing was changed.")

    def answer_offer(self, is_accepted: bool) -> None:
        offer, self.offer = self.offer, None
        if offer and is_accepted:
            self._go_to(offer)
        self._store.revision += 1

    def ask_to_forget(self, source: str | None) -> None:
        self.to_forget = source
        self._store.revision += 1

    def forget(self) -> None:
        """From the browser, and from this tab too, whose address would otherwise still hold it."""
        store, asked, self.to_forget = self._store, self.to_forget, None
        if asked is None:
            return
        sources = store.kept.sources if asked == EVERYTHING else [asked]
        settings = store.wanted
        pins = tuple(pin for pin in settings.pins if asked not in (EVERYTHING, pin.data.source))
        if settings.data.source in sources and own_file_name(settings.data.source):
            settings = settings.changed(**vars(PageSettings().data))
        elif asked in (EVERYTHING, settings.data.source):
            settings = replace(settings, data=settings.data.unedited())
        self._go_to(replace(settings, pins=pins))
        for source in sources:
            store.files.remove(source)
            store.forget_setup(source)
        for key in LAST_PICTURE, BEFORE_LESSON:
            if (kept := store.kept.settings(key)) and asked in kept.sources:
                store.kept.remove(key)
        if asked == EVERYTHING:
            store.kept.forget_all()
        self.offer = None
        store.tell("It is forgotten.", calm=True)

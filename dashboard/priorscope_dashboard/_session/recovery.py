"""Bring a visitor's work back from their browser, keep it up to date there, and forget it."""

from dataclasses import replace

from priorscope_dashboard._session.kept import BEFORE_LESSON, LAST_PICTURE, UNDO
from priorscope_dashboard._session.link import for_address_bar, link_digest
from priorscope_dashboard._session.own_data import own_file_name
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.state import PageState

EVERYTHING = "*"


def _holds_own_work(settings: PageSettings) -> bool:
    is_own = own_file_name(settings.data.source) is not None
    return is_own or settings.data.is_edited or bool(settings.pins)


def _overflow_key(address: PageSettings) -> str:
    """For a picture that is too long for a link, by the part of it that the address holds."""
    return f"overflow {link_digest(address)}"


def _without(settings: PageSettings, asked: str, sources: list[str]) -> PageSettings:
    pins = tuple(pin for pin in settings.pins if asked not in (EVERYTHING, pin.data.source))
    if settings.data.source in sources and own_file_name(settings.data.source):
        settings = settings.changed(**vars(PageSettings().data))
    elif asked in (EVERYTHING, settings.data.source):
        settings = replace(settings, data=settings.data.unedited())
    return replace(settings, pins=pins)


class Recovery:
    def __init__(self, state: PageState) -> None:
        self.offer: PageSettings | None = None  # the last picture, if this tab opened without one
        self.to_forget: str | None = None  # a source or EVERYTHING, until the visitor confirms
        self._state = state
        self._followed = state.wanted
        self._keeps_last_picture = False
        self._overflow: str | None = None
        state.param.watch(lambda _: self._follow(), "revision")

    def recall(self, lasting: dict[str, str], in_tab: dict[str, str], is_reload: bool) -> None:
        state = self._state
        state.kept.recall(lasting, in_tab, is_reload)
        # An earlier release made this entry last. It has no bearing on a link to something else.
        if not (state.wanted.view.lesson or state.wanted == PageSettings()):
            state.kept.overlook(BEFORE_LESSON)
        last = state.kept.settings(LAST_PICTURE)
        self._keeps_last_picture = last == state.wanted
        if whole := state.kept.settings(_overflow_key(state.wanted)):
            self._overflow = _overflow_key(state.wanted)
            self._state.move_to(whole)
        elif state.wanted == PageSettings():
            self.offer = last
        state.start()

    def _follow(self) -> None:
        state = self._state
        wanted = self._state.wanted
        if wanted == self._followed:
            return
        self._followed = wanted
        self._keep_what_the_address_cannot(wanted)
        is_notebooks = state.own is not None and not state.kept.has_file(state.own.settings.source)
        before = state.kept.settings(BEFORE_LESSON)
        if wanted.view.lesson or is_notebooks or (before and before.pins == wanted.pins):
            return
        if _holds_own_work(wanted):
            state.kept.put(LAST_PICTURE, wanted)
            self._keeps_last_picture = True
        elif self._keeps_last_picture:
            state.kept.remove(LAST_PICTURE)
            self._keeps_last_picture = False

    def _keep_what_the_address_cannot(self, wanted: PageSettings) -> None:
        shortened = for_address_bar(wanted)
        key = None if shortened == wanted else _overflow_key(shortened)
        if self._overflow not in (None, key):
            self._state.kept.remove(self._overflow or "")
        if key:
            self._state.kept.put(key, wanted)
        self._overflow = key

    def choose_edits(self, are_the_browsers: bool) -> None:
        """Between those in sight and other ones that the browser keeps of the same data."""
        state = self._state
        if are_the_browsers and (kept := state.other_kept_edits):
            state.move_to(state.settings.changed(**vars(kept)))
        state.setups.remember(state.settings.data)
        state.revision += 1

    def answer_offer(self, is_accepted: bool) -> None:
        offer = self.offer
        self.offer = None
        if offer and is_accepted:
            self._state.move_to(offer)
        self._state.revision += 1

    def ask_to_forget(self, source: str | None) -> None:
        self.to_forget = source
        self._state.revision += 1

    def forget(self) -> None:
        """From the browser, and from this tab too, whose address would otherwise still hold it."""
        state = self._state
        asked = self.to_forget
        self.to_forget = None
        if asked is None:
            return
        sources = state.kept.sources if asked == EVERYTHING else [asked]
        self._state.move_to(_without(state.wanted, asked, sources))
        for source in sources:
            state.files.remove(source)
            state.setups.forget(source)
        for key in state.kept.pictures:
            if (kept := state.kept.settings(key)) and asked in kept.sources:
                rest = _without(kept, asked, sources)
                state.kept.put(key, rest)
                if key == LAST_PICTURE and not _holds_own_work(rest):
                    state.kept.remove(key)
        state.kept.remove(UNDO)
        if asked == EVERYTHING:
            state.kept.forget_all()
        self.offer = None
        state.tell("It is forgotten.", calm=True)

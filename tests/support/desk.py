"""A tab without a browser."""

from priorscope_dashboard._state.desk import Desk
from priorscope_dashboard._state.link import for_address_bar, from_query, to_query
from priorscope_dashboard._state.store import Store
from support.waiting import eventually


def opened(*arguments):
    desk = Desk(Store(*arguments))
    desk.store.start()
    desk.recovery.recall({})
    desk.poll()
    return desk


def settle(desk):
    """Until nothing is under way. Returns the fits by key."""
    eventually(lambda: desk.poll() or not desk.is_busy, 300)
    return {fit.key: fit for fit in desk.store.fits()}


def uploaded(desk, name, content, **choices):
    desk.intake.receive(name, content)
    for change in {}, choices:
        desk.intake.draft.change(**change)
        eventually(lambda: desk.poll() or not desk.intake.is_busy)
    desk.act("accept")


class Browser:
    """Stands in for a browser's storage, which outlives the tabs that are opened in it."""

    def __init__(self):
        self.entries, self.files, self.desks, self._uploads = {}, {}, [], []

    def open(self, query=""):
        self.desks.append(desk := Desk(Store(*from_query(query))))
        desk.store.start()
        desk.recovery.recall(dict(self.entries))
        self.obey(desk)
        return desk

    def reload(self, desk):
        self.obey(desk)
        desk.close()
        return self.open(to_query(for_address_bar(desk.store.wanted)))

    def upload(self, desk, name, content, accept=True):
        self._uploads.append(content)
        desk.intake.receive(name, content, len(self._uploads))
        self.obey(desk)
        if accept:
            desk.act("accept")

    def obey(self, desk):
        eventually(lambda: desk.poll() or not desk.intake.is_busy)
        for each in desk.store.kept.take_commands():
            command, key = each["command"], each.get("key")
            if command in ("put", "keep"):
                self.entries[key] = each["text"]
            if command == "keep":
                self.files[key] = self._uploads[each["ticket"] - 1]
            for stored in (self.entries, self.files) if command in ("remove", "clear") else ():
                stored.pop(key, None) if key else stored.clear()
            if command == "fetch":
                desk.intake.receive_kept(key, self.files[key])
                self.obey(desk)

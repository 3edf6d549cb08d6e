"""A tab without a browser."""

from priorscope_dashboard._state.desk import Desk
from priorscope_dashboard._state.store import Store
from support.waiting import eventually


def opened(*arguments):
    desk = Desk(Store(*arguments))
    desk.store.start()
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

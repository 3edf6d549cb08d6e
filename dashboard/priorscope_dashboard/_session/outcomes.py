"""A tab's finished jobs, which a reloaded tab takes over while the old one is still in memory."""

from weakref import WeakValueDictionary

from priorscope._studies import Outcome

_MOST_REMEMBERED = 200
# A job's key is a digest of its data and settings, so only a tab that has those can find it.
_of_any_tab: WeakValueDictionary[str, Outcome] = WeakValueDictionary()


class TabOutcomes:
    def __init__(self) -> None:
        self._own: dict[str, Outcome] = {}

    def get(self, key: str, /) -> Outcome | None:
        if outcome := _of_any_tab.get(key):
            self._own[key] = outcome
        return outcome

    def __setitem__(self, key: str, outcome: Outcome, /) -> None:
        self._own[key] = _of_any_tab.setdefault(key, outcome)

    def drop_the_oldest(self) -> None:
        for key in list(self._own)[:-_MOST_REMEMBERED]:
            del self._own[key]

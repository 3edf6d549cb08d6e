"""How much of a server's memory each visitor, and all of them together, may take."""

import threading
from collections.abc import Hashable
from typing import NamedTuple

from priorscope._runs.costs import TooCostly, megabytes
from priorscope._runs.scheduler import Visitor
from priorscope._settings import server_limit, visitor_limit


class _Reservation(NamedTuple):
    visitor: Visitor
    subject: Hashable
    size: int


class MemoryBudget:
    def __init__(self) -> None:
        self._reservations: dict[Hashable, _Reservation] = {}
        self._lock = threading.Lock()

    def reserve(
        self, holder: Hashable, visitor: Visitor, size: int, what: str, subject: Hashable = None
    ) -> None:
        """Replace the holder's reservation, or raise TooCostly and leave it as it was.

        Holders that name the same `subject` share its memory, so it is counted once.
        """
        wanted = _Reservation(visitor, subject or holder, size)
        with self._lock:
            others = [each for key, each in self._reservations.items() if key != holder]
            own = [each for each in others if each.visitor is visitor]
            needs = f"{what} needs about {megabytes(size)} of memory"
            if _exceed([*own, wanted], visitor_limit()):
                raise TooCostly(
                    f"{needs}. Each visitor may use {megabytes(visitor_limit())}, and your other "
                    f"runs and files take {megabytes(_total(own))}. Use fewer rows, chains or "
                    "priors, or forget a file in the Data view."
                )
            if _exceed([*others, wanted], server_limit()):
                raise TooCostly(
                    f"{needs}, and {megabytes(_total(others))} of the server's "
                    f"{megabytes(server_limit())} are in use. Use fewer rows or chains, or try "
                    "again later: Restart retries a run."
                )
            self._reservations[holder] = wanted

    def release(self, holder: Hashable) -> None:
        with self._lock:
            self._reservations.pop(holder, None)


def _exceed(reservations: list[_Reservation], limit: float) -> bool:
    """Finding which of them share their memory is slow in a crowd, and seldom needed."""
    return sum(held.size for held in reservations) > limit and _total(reservations) > limit


def _total(reservations: list[_Reservation]) -> int:
    by_size = sorted(reservations, key=lambda each: each.size)
    return sum({each.subject: each.size for each in by_size}.values())


memory_budget = MemoryBudget()

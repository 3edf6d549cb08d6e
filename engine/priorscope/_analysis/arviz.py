"""ArviZ's array functions, which take a second to import, so first curves do not wait for them."""

import threading
from typing import Any

from priorscope._forking import free_at_fork

_importing = free_at_fork(threading.RLock())  # a child could never finish half an import


def array_stats() -> Any:
    with _importing:
        from arviz_stats.base import array_stats

    return array_stats

"""ArviZ's array functions, which take a second to import, so first curves do not wait for them."""

from typing import Any


def array_stats() -> Any:
    from arviz_stats.base import array_stats

    return array_stats

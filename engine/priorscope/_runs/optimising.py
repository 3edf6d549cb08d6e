"""Maximum-likelihood searches in the background, shared among those who want the same one."""

from priorscope._data import Dataset, is_public
from priorscope._models import MaximumLikelihood, improving_fits
from priorscope._runs.scheduler import Visitor
from priorscope._runs.series import Series
from priorscope._runs.sharing import SharedTasks

Search = Series[MaximumLikelihood]
searches: SharedTasks[Search] = SharedTasks(lambda search: search.finished and not search.error, 16)


def take_search(data: Dataset, hidden: float, activation: str | None, visitor: Visitor) -> Search:
    """Hand it back with `searches.give_back`."""
    key = (data.digest, hidden, activation) if is_public(data.settings) else None
    return searches.take(
        key, lambda: Series(improving_fits(data, hidden, activation), visitor=visitor)
    )

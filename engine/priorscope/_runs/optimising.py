"""Maximum-likelihood searches in the background, shared among those who want the same one."""

from priorscope._data.catalog import is_public
from priorscope._data.dataset import Dataset
from priorscope._models.maximum_likelihood import MaximumLikelihood, improving_fits
from priorscope._runs.commons import Commons
from priorscope._runs.pool import Share
from priorscope._runs.series import Series

Search = Series[MaximumLikelihood]
searches: Commons[Search] = Commons(lambda search: search.finished and not search.error, 16)


def take_search(data: Dataset, hidden: int, share: Share) -> Search:
    """Hand it back with `searches.give_back`."""
    key = (data.digest, hidden) if is_public(data.settings) else None
    return searches.take(key, lambda: Series(improving_fits(data, hidden), share=share))

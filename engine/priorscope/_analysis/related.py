"""Which inputs go together in the training rows."""

from collections.abc import Sequence

import numpy as np

from priorscope._arrays import Floats, Ints
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Dataset, Scale

_MOST_RELATED = 16
_MOST_ROWS = 2000
_MOSTLY_EXPLAINED = 0.75  # of an input's variance, which doubles the error of a slope along it


def related_inputs(inputs: Floats, columns: list[list[int]]) -> list[Ints]:
    """For each column's places, the other inputs that are most correlated with any of them.

    `inputs` is (rows, coded inputs), standardised. The strongest comes first.
    """
    if not columns:
        return []
    with single_threaded_blas():
        strengths = np.abs(inputs[:, np.concatenate(columns)].T @ inputs)
    edges = np.cumsum([len(places) for places in columns])[:-1]
    related = []
    for places, block in zip(columns, np.split(strengths, edges), strict=True):
        order = np.argsort(-block.max(axis=0), kind="stable")
        related.append(order[~np.isin(order, places)][:_MOST_RELATED])
    return related


def standardised(inputs: Floats) -> Floats:
    return Scale.of(inputs).apply(inputs)


def close_partners(data: Dataset, names: Sequence[str]) -> dict[str, str]:
    """Those of the named columns that other inputs mostly explain, each with the closest other."""
    chosen = np.random.default_rng(0).permutation(len(data.usual_inputs))[:_MOST_ROWS]
    inputs = standardised(data.usual_inputs[chosen])
    owners = [name for name in data.coding.sources for _ in data.coding.places(name)]
    columns = [data.coding.places(name) for name in names]
    partners = {}
    for name, places, related in zip(names, columns, related_inputs(inputs, columns), strict=True):
        stop_if_cancelled()
        # With few rows, enough inputs would explain anything.
        others = inputs[:, related[: len(inputs) // 8]]
        own = inputs[:, places]
        with single_threaded_blas():
            explained = others @ np.linalg.lstsq(others, own, rcond=None)[0]
        if others.size and explained.var(axis=0).max() > _MOSTLY_EXPLAINED:
            partners[name] = owners[related[0]]
    return partners

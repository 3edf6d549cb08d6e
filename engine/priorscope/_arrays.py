"""Names for the array types that the engine passes around, and some helpers for arrays."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Flags = NDArray[np.bool_]
# Where a kernel's signature has to say how many axes there are.
type Vector = Annotated[Floats, 1]
type Matrix = Annotated[Floats, 2]
type Tile = Annotated[Floats, 2, "sliced"]  # some of a matrix's columns
type SingleTile = Annotated[Floats, 2, "sliced", "in single precision"]


def arrays_in(*parts: object) -> list[NDArray[Any]]:
    """Those in nested tuples and lists, each once."""
    waiting = list(parts)
    arrays = {}
    while waiting:
        part = waiting.pop()
        if isinstance(part, tuple | list):
            waiting += part
        elif isinstance(part, np.ndarray):
            arrays[id(part)] = part
    return list(arrays.values())


def array_bytes(*parts: object) -> int:
    return sum(array.nbytes for array in arrays_in(*parts))


def distinct_rows(table: Floats) -> tuple[Floats, Ints]:
    """In sorted order, with each row's place among them.

    `np.unique` gives the same, but keeps every other thread waiting while it sorts whole rows.
    """
    order = np.lexsort(table.T[::-1])
    ordered, is_new = table[order], np.ones(len(table), dtype=np.bool_)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    places = np.empty_like(order)
    places[order] = is_new.cumsum() - 1
    return ordered[is_new], places

"""Names for the array types that the engine passes around."""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
# Where a kernel's signature has to say how many axes there are.
Vector: TypeAlias = Annotated[Floats, 1]
Matrix: TypeAlias = Annotated[Floats, 2]


def array_bytes(*parts: object) -> int:
    """Of the arrays in nested tuples and lists, with each counted once."""
    waiting, arrays = list(parts), {}
    while waiting:
        part = waiting.pop()
        if isinstance(part, tuple | list):
            waiting += part
        elif isinstance(part, np.ndarray):
            arrays[id(part)] = part.nbytes
    return sum(arrays.values())

"""Steps between a label's levels that stay among the data.

Each level is joined to the one whose rows are most like its own, which makes a tree. A step along
the tree is taken only by rows that could belong to either of its two levels.
"""

import numpy as np
from scipy.spatial.distance import cdist

from priorscope._arrays import Floats, Ints

_FEWEST_MOVED = 0.25  # of the smaller level's rows


def level_tree(others: Floats, members: list[Ints]) -> list[tuple[int, int]]:
    """The minimum spanning tree of the levels' centres, grown from the commonest level.

    `others` is (rows, related inputs), standardised, and `members` holds each level's rows.
    Each pair leads from a level that earlier pairs have reached to a new one.
    """
    # A fold may lack a level, which then has no centre of its own.
    centres = np.array(
        [others[rows if len(rows) else slice(None)].mean(axis=0) for rows in members]
    )
    counts = np.array([len(rows) for rows in members])
    # The centres' own errors are added, so that rare levels hang on common ones.
    errors = (others.shape[1] + 1) / counts.clip(0.5)
    distances = cdist(centres, centres, "sqeuclidean") + errors + errors[:, None]
    reached = [int(counts.argmax())]
    pairs = []
    while len(reached) < len(members):
        distances[:, reached[-1]] = np.inf
        start, end = np.unravel_index(distances[reached].argmin(), (len(reached), len(members)))
        pairs.append((reached[start], int(end)))
        reached.append(int(end))
    return pairs


def shared_rows(others: Floats, first: Ints, second: Ints) -> Ints:
    """The rows of two levels that lie within both levels' ranges, or else the nearest few."""
    rows = np.concatenate([first, second])
    if not (len(first) and len(second)):
        return rows
    lowest = np.maximum(others[first].min(axis=0), others[second].min(axis=0))
    highest = np.minimum(others[first].max(axis=0), others[second].max(axis=0))
    beyond = np.maximum(lowest - others[rows], others[rows] - highest).clip(0)
    distances = (beyond**2).sum(axis=1)
    last = int(_FEWEST_MOVED * min(len(first), len(second)))
    return np.asarray(rows[distances <= np.partition(distances, last)[last]])

"""Lay out a hierarchy of precisions from widths in FBM's notation."""

import math
from collections.abc import Sequence

import numpy as np

from priorscope._arrays import Floats
from priorscope._hierarchy.kernel import LOG_PRECISION_LIMIT, Hierarchy
from priorscope._hierarchy.variables import Kind, Variable
from priorscope._settings import Width


def _peak(power: Floats, rate: Floats, inverse_rate: Floats) -> Floats:
    """The u that maximises power × u − rate × e^u − inverse_rate × e^−u, without cancellation."""
    summed = np.sqrt(power**2 + 4 * rate * inverse_rate) + abs(power)
    with np.errstate(divide="ignore", invalid="ignore"):  # an infinite peak ends at a limit
        rising = np.log(summed / 2) - np.log(rate)
        return np.where(power > 0, rising, np.log(2 * inverse_rate / summed))


class Tree:
    """Its nodes are precisions, each with a Gamma prior about its parent's or a fixed mean."""

    def __init__(self) -> None:
        self.parents: list[int] = []
        self.log_means: list[float] = []
        self.shapes: list[float] = []
        self.labels: list[tuple[Kind, str]] = []
        self.limits = (-LOG_PRECISION_LIMIT, LOG_PRECISION_LIMIT)

    def __len__(self) -> int:
        return len(self.shapes)

    def add(self, label: tuple[Kind, str], width: float, dof: float, parent: int = -1) -> int:
        self.parents.append(parent)
        self.log_means.append(-2 * math.log(width))
        self.shapes.append(dof / 2)
        self.labels.append(label)
        return len(self) - 1

    def add_group(
        self, label: str, width: Width, sources: Sequence[str] = ("",), kind: Kind = Kind.WIDTH
    ) -> list[int]:
        """Returns the node that governs each source."""
        size = width.for_sources(len(sources))
        group = self.add((Kind.WIDTH, label), size, width.group_dof)
        if not width.has_subgroups:
            return [group] * len(sources)
        return [self.add((kind, source), size, width.subgroup_dof, group) for source in sources]

    @property
    def free_nodes(self) -> list[int]:
        return [node for node, shape in enumerate(self.shapes) if shape < math.inf]

    @property
    def top_nodes(self) -> list[int]:
        """The sampled ones that have none above them."""
        free = set(self.free_nodes)
        return [node for node in self.free_nodes if self.parents[node] not in free]

    def top_gaps(self, state: Floats) -> Floats:
        """Each draw's log precisions at those nodes, less the logs of their prior means."""
        return state[:, self.top_nodes] - np.array(self.log_means)[self.top_nodes]

    def top_log_density(self, state: Floats) -> Floats:
        gaps = self.top_gaps(state)
        return (gaps - np.exp(gaps)) @ np.array(self.shapes)[self.top_nodes]

    def log_density(self, state: Floats) -> float:
        """Of one state's log precisions, at every level, up to a constant."""
        free = self.free_nodes
        gaps = self.gaps(state)[free]
        return float((gaps - np.exp(gaps)) @ np.array(self.shapes)[free])

    def gaps(self, state: Floats) -> Floats:
        """Each log precision of one state, less its parent's or its fixed mean's."""
        parents = np.array(self.parents)
        return np.asarray(state - np.where(parents < 0, self.log_means, state[parents]))

    def fit(
        self, state: Floats, counts: Floats, squares: Floats, rates: Floats | None = None
    ) -> None:
        """Move each free node to the peak of its conditional density, children before parents.

        Each node governs `counts` Gaussian values, whose `squares` are summed. Its own log density
        is shape × gap − rate × e^gap, and the `rates` are the shapes unless others are given.
        """
        parents = np.array(self.parents)
        is_free = np.isfinite(self.shapes)
        shapes = np.where(is_free, self.shapes, 0.0)
        rates = shapes if rates is None else rates
        is_child = parents >= 0

        def over_children(values: Floats) -> Floats:
            return np.bincount(parents[is_child], values[is_child], len(self)).astype(float)

        power = counts / 2 + shapes - over_children(shapes)
        for level in is_free & is_child, is_free & ~is_child:
            if level.any():
                rate = squares / 2 + rates * np.exp(self.gaps(state) - state)
                inverse_rate = over_children(rates * np.exp(state))
                state[level] = _peak(power, rate, inverse_rate)[level].clip(*self.limits)

    def variables(self, first_column: int) -> list[Variable]:
        return [Variable(*self.labels[node], first_column + node) for node in self.free_nodes]

    def hierarchy(self, state: Floats, log_widths: Floats) -> Hierarchy:
        """Keep the log precisions in `state`, with the free nodes starting at these widths."""
        state[:] = self.log_means
        state[self.free_nodes] = np.clip(-2 * log_widths[self.free_nodes], *self.limits)
        parents = np.array(self.parents, dtype=np.int64)
        return Hierarchy(
            state, parents, np.array(self.log_means), np.array(self.shapes), *self.limits
        )

"""Lay out a hierarchy of precisions from widths in FBM's notation."""

import math
from collections.abc import Sequence

import numpy as np

from priorscope._arrays import Floats
from priorscope._hierarchy.kernel import LOG_PRECISION_LIMIT, Hierarchy
from priorscope._hierarchy.variables import Kind, Variable
from priorscope._settings import Width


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

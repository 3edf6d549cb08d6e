"""Weight decay: zero-mean Gaussian weights, whose precisions are nodes of a hierarchy."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import implements, kernel, squared_length
from priorscope._data import Dataset
from priorscope._functions.network import Layout, Network
from priorscope._hierarchy import (
    Hierarchy,
    Kind,
    add_hyperprior_gradient,
    draw_hierarchy,
    log_hyperprior,
    update_node,
)
from priorscope._likelihoods import Likelihood
from priorscope._priors.base import Gauged, WeightPrior
from priorscope._priors.interface import (
    coordinates_backward,
    draw_weights,
    place_weights,
    prior_backward,
    stretch_widths,
    update_widths,
    weights_log_prior,
)
from priorscope._settings import SLOTS, ModelSettings, Width

# A group that is determined less than this is as good as switched off, and its scale stays.
_LEAST_DETERMINED = 1e-9


class Gaussian(WeightPrior):
    title = "Gaussian"
    group = "Priors with a fixed scale"
    colour = "#E69F00"
    formula = "w ~ N(0, scale²), with fixed scales"
    meaning = "Weight decay: small weights, and so smooth curves, are likelier."
    caveat = "The scales decide how smooth the curves are, and the data cannot correct them."
    widths: ClassVar[Mapping[str, str]] = {
        "input_weights": "x2",
        "hidden_biases": "2",
        "hidden_weights": "x2",
        "output_weights": "x2",
        "output_biases": "2",
        "noise": "0.05:0.5",
    }
    fixed_widths: ClassVar[tuple[str, ...]] = (
        "input_weights",
        "hidden_biases",
        "hidden_weights",
        "output_weights",
        "output_biases",
    )
    may_lack_biases = True
    most_drawn = 10_000

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
        if not (settings.is_infinite and cls is Gaussian):
            return super().refusal(data, settings, sampler)
        for slot in "hidden_weights", "output_weights":
            if slot in settings.slots and not settings.width(slot).scaled:
                return (
                    f"Infinitely many units have a limit only if their {SLOTS[slot].label.lower()} "
                    "shrink with their number. Begin their scale with x, as in x2."
                )
        return None

    def __init__(
        self, settings: ModelSettings, layout: Layout, likelihood: Likelihood, inputs: Floats
    ) -> None:
        super().__init__(settings, layout, likelihood, inputs)
        self.nodes = np.zeros(layout.size, dtype=np.int64)  # each weight's
        nodes = layout.parts(self.nodes)
        names = likelihood.data.input_names
        nodes["input_weights"][:] = self._add_group("input_weights", names, Kind.RELEVANCE)
        for layer, table in enumerate(layout.hidden_layers(self.nodes)):
            where = f" of layer {layer + 1}" if layout.layers > 1 else ""
            if layer:
                table[:, 1:] = self._add_group("hidden_weights", self._from(layer - 1), where=where)
            table[:, 0] = self._add_group("hidden_biases", where=where)
        if layout.hidden:
            nodes["output_weights"].T[:] = self._add_group(
                "output_weights", self._from(layout.layers - 1)
            )
        nodes["output_biases"][:] = self._add_group("output_biases")

    def width(self, slot: str, sources: int) -> Width:
        return self.settings.width(slot)

    def _from(self, layer: int) -> list[str]:
        return [f"weights from {unit}" for unit in self.layout.unit_names(layer)]

    def _add_group(
        self, slot: str, sources: Sequence[str] = ("",), kind: Kind = Kind.WIDTH, where: str = ""
    ) -> list[int]:
        label = SLOTS[slot].label.lower() + where
        width = self.width(slot, len(sources))
        return self.tree.add_group(label, width, sources, kind)

    @property
    def usual_precisions(self) -> Floats:
        """Each weight's 1/width²."""
        return np.exp(self.tree.log_means)[self.nodes]

    def top_log_density(self, weights: Floats, state: Floats) -> Floats:
        is_fixed = np.isinf(self.tree.shapes)[self.nodes]
        return self.log_hyperprior(state) - 0.5 * weights**2 @ (self.usual_precisions * is_fixed)

    def log_hyperprior(self, state: Floats) -> Floats:
        return self.tree.top_log_density(state)

    def start_scales(self, kernel: Any, spreads: Floats) -> None:
        if not self.tree.free_nodes:
            return
        wanted = np.array(self.tree.log_means)
        wanted[self.nodes] = -2 * np.log(spreads)
        for node, parent in enumerate(self.tree.parents):
            if parent >= 0:
                wanted[parent] = wanted[node]
        free = self.tree.free_nodes
        kernel.tree.log_precisions[free] = wanted[free].clip(*self.tree.limits)
        self._follow(kernel)

    def fit_scales(self, kernel: Any, weights: Gauged) -> None:
        """MacKay's update: a group counts only as many weights as the data determine."""
        if not self.tree.free_nodes:
            return
        state = kernel.tree.log_precisions
        counts = self._by_node(weights.determined).clip(0)
        is_off = (counts < _LEAST_DETERMINED) & (kernel.tree.shapes == 0)
        before = state[is_off]
        self.tree.fit(state, counts, self._by_node(weights.mode**2))
        state[is_off] = before
        self._follow(kernel)

    def _by_node(self, values: Floats) -> Floats:
        """Sums over the weights that each node governs."""
        return np.bincount(self.nodes, values, len(self.tree)).astype(float)

    def _follow(self, kernel: Any) -> None:
        kernel.precisions[:] = np.exp(kernel.tree.log_precisions)[self.nodes]

    def log_scale_density(self, kernel: Any) -> float:
        normaliser = 0.5 * float(np.log(kernel.precisions).sum())
        if not self.tree.free_nodes:
            return normaliser
        return normaliser + self.tree.log_density(kernel.tree.log_precisions)

    def coordinates_of(self, kernel: Any, weights: Floats) -> Floats:
        standard = super().coordinates_of(kernel, weights)
        if not self.tree.free_nodes:
            return standard
        return np.append(standard, kernel.tree.log_precisions[self.tree.free_nodes])

    @property
    def directions(self) -> Floats:
        """Each width with those under it. A nearly linear layer can also trade with the next."""
        if self.settings.data_weight == 0 and not self.settings.beliefs:  # whose draws are exact
            return super().directions
        nodes = np.arange(len(self.tree))
        parents = np.array(self.tree.parents)
        is_free = np.isin(nodes, self.tree.free_nodes)
        alone = ((nodes == nodes[:, None]) | (parents == nodes[:, None])) * is_free * 1.0
        chosen = [*alone[is_free]]
        groups = alone[parents < 0]  # each layer's weights, and then its biases
        for weights, biases, next_weights in zip(
            groups[::2], groups[1::2], groups[2::2], strict=False
        ):
            if weights.any() and next_weights.any():
                chosen += [weights - next_weights, weights + biases - next_weights]
        return np.array(chosen).reshape(-1, len(nodes))

    def kernel(self, network: Network, state: Floats, rng: Generator) -> Any:
        hierarchy = self.tree.hierarchy(state, rng.uniform(-1, 1, len(state)))
        free_nodes = np.array(self.tree.free_nodes, dtype=np.int64)
        precisions = np.exp(state[self.nodes])
        return GaussianKernel(
            precisions,
            hierarchy,
            self.nodes,
            free_nodes,
            self.directions,
            *np.zeros((2, len(state))),
        )


class GaussianKernel(NamedTuple):
    precisions: Floats  # (d,): each weight's, copied from its node
    tree: Hierarchy
    nodes: Ints  # (d,): each weight's node
    free_nodes: Ints
    directions: Floats
    node_precisions: Floats
    node_forces: Floats


@kernel
def gaussian_log_density(precisions: Floats, theta: Floats) -> float:
    result = 0.0
    for index, precision in enumerate(precisions):
        result -= 0.5 * precision * theta[index] * theta[index]
    return result


@kernel
def add_gaussian_gradient(precisions: Floats, theta: Floats, gradient: Floats) -> None:
    for index, precision in enumerate(precisions):
        gradient[index] -= precision * theta[index]


@kernel
def draw_gaussian(precisions: Floats, theta: Floats, rng: Generator) -> None:
    for index, precision in enumerate(precisions):
        theta[index] = rng.standard_normal() / math.sqrt(precision)


@kernel
def take_log_precisions(prior: Any, coordinates: Floats) -> None:
    for place, node in enumerate(prior.free_nodes):
        prior.tree.log_precisions[node] = coordinates[len(prior.nodes) + place]


@kernel
def place_gaussian(
    precisions: Floats, coordinates: Floats, spreads: Floats, theta: Floats
) -> float:
    """Returns the log density of the coordinates, which are standard normal."""
    for index in range(len(theta)):
        spreads[index] = 1.0 / math.sqrt(precisions[index])
        theta[index] = coordinates[index] * spreads[index]
    return -0.5 * squared_length(coordinates[: len(theta)])


@kernel
def write_force(prior: Any, spreads: Floats, theta: Floats, pulls: Floats, force: Floats) -> None:
    """On the standard normal coordinates, and then on the free nodes, from `node_forces`."""
    for index in range(len(theta)):
        force[index] = (pulls[index] - prior.precisions[index] * theta[index]) * spreads[index]
    for place, node in enumerate(prior.free_nodes):
        force[len(theta) + place] = prior.node_forces[node]
    for node in range(len(prior.node_forces)):
        prior.node_forces[node] = 0.0


@kernel
def _spread_precisions(prior: GaussianKernel) -> None:
    for node, log_precision in enumerate(prior.tree.log_precisions):
        prior.node_precisions[node] = math.exp(log_precision)
    for index, node in enumerate(prior.nodes):
        prior.precisions[index] = prior.node_precisions[node]


@implements(weights_log_prior, GaussianKernel)
def _log_prior(prior: GaussianKernel, likelihood: Any, theta: Floats) -> float:
    return gaussian_log_density(prior.precisions, theta)


@implements(prior_backward, GaussianKernel)
def _backward(prior: GaussianKernel, likelihood: Any, theta: Floats, gradient: Floats) -> None:
    add_gaussian_gradient(prior.precisions, theta, gradient)


@implements(update_widths, GaussianKernel)
def _update_widths(prior: GaussianKernel, theta: Floats, rng: Generator) -> None:
    for node in prior.free_nodes:
        count = squares = 0.0
        for index in range(len(theta)):
            if prior.nodes[index] == node:
                count = count + 1.0
                squares = squares + theta[index] * theta[index]
        update_node(prior.tree, node, count, squares, rng)
    _spread_precisions(prior)


@implements(stretch_widths, GaussianKernel)
def _stretch_widths(prior: GaussianKernel, direction: int, step: float) -> float:
    logs = prior.tree.log_precisions
    before = log_hyperprior(prior.tree, logs)
    for node in range(len(logs)):
        logs[node] -= 2.0 * step * prior.directions[direction, node]
    _spread_precisions(prior)
    return log_hyperprior(prior.tree, logs) - before


@implements(draw_weights, GaussianKernel)
def _draw(prior: GaussianKernel, theta: Floats, rng: Generator) -> None:
    draw_hierarchy(prior.tree, rng)
    _spread_precisions(prior)
    draw_gaussian(prior.precisions, theta, rng)


@implements(place_weights, GaussianKernel)
def _place(
    prior: GaussianKernel, likelihood: Any, coordinates: Floats, spreads: Floats, theta: Floats
) -> float:
    take_log_precisions(prior, coordinates)
    _spread_precisions(prior)
    of_weights = place_gaussian(prior.precisions, coordinates, spreads, theta)
    return of_weights + log_hyperprior(prior.tree, prior.tree.log_precisions)


@implements(coordinates_backward, GaussianKernel)
def _coordinates_backward(
    prior: GaussianKernel,
    likelihood: Any,
    spreads: Floats,
    theta: Floats,
    pulls: Floats,
    force: Floats,
) -> None:
    add_hyperprior_gradient(prior.tree, prior.tree.log_precisions, prior.node_forces)
    for index, node in enumerate(prior.nodes):
        prior.node_forces[node] -= 0.5 * pulls[index] * theta[index]
    write_force(prior, spreads, theta, pulls, force)

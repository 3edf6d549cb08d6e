"""A tanh network with Gaussian weights, whose widths are fixed, shared, or one to an input."""

from typing import Any

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats
from priorscope._hierarchy.tree import Tree
from priorscope._hierarchy.variables import Kind
from priorscope._models.network import NetworkModel
from priorscope._network.kernel import Network
from priorscope._priors.gaussian_kernel import GaussianPrior


class GaussianNetwork(NetworkModel):
    tanh = True

    def _lay_out_widths(self) -> Tree:
        tree, width, layout = Tree(), self.settings.width, self.layout
        units = [f"weights from unit {j + 1}" for j in range(layout.hidden)]
        names = self.data.input_names
        inputs = tree.add_group("input weights", width("input_weights"), names, Kind.RELEVANCE)
        hidden_bias = tree.add_group("hidden biases", width("hidden_biases"))
        outputs = tree.add_group("output weights", width("output_weights"), units)
        output_bias = tree.add_group("output biases", width("output_biases"))
        gamma = np.tile(hidden_bias + inputs, layout.hidden)
        beta = np.repeat(output_bias + outputs, layout.outputs)
        self._nodes = np.concatenate([gamma, beta]).astype(np.int64)
        return tree

    def _new_prior(self, network: Network, state: Floats, rng: Generator) -> Any:
        hierarchy = self.tree.hierarchy(state, rng.uniform(-1, 1, len(state)))
        free_nodes = np.array(self.tree.free_nodes, dtype=np.int64)
        precisions = np.exp(state[self._nodes])
        return GaussianPrior(precisions, hierarchy, self._nodes, free_nodes, state.copy())

"""Where each weight of a network sits in the parameter vector."""

import itertools
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from priorscope._arrays import Flags, Floats, Ints


class Block(Enum):
    """Some of the weights, or the diagonal block of the Fisher information that they make."""

    ALL = "all the weights"
    INPUT = "the input weights"
    OUTPUT = "the output weights"


def slot_of(part: str) -> str:
    """The slot whose width one of `Layout.parts` takes."""
    return "hidden_biases" if part == "later_biases" else part


@dataclass(frozen=True)
class Layout:
    """The weights are the body's and then the linear head's, β.

    The body is the first hidden layer, γ, and any later ones, ω. With no hidden units there is no
    body, and the head weighs the inputs themselves.
    """

    inputs: int
    hidden: int  # units in each layer
    outputs: int
    layers: int = 1

    @property
    def omega_start(self) -> int:
        return self.hidden * (self.inputs + 1)

    @property
    def beta_start(self) -> int:
        return self.omega_start + (self.layers - 1) * self.hidden * (self.hidden + 1)

    @property
    def sources(self) -> int:
        """The units or inputs that feed the outputs."""
        return self.hidden or self.inputs

    @property
    def size(self) -> int:
        return self.beta_start + (self.sources + 1) * self.outputs

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The blocks of a draw that hold the weights, in order."""
        later = {"later_layers": (self.layers - 1, self.hidden, self.hidden + 1)}
        return {
            "hidden_layer": (self.hidden, self.inputs + 1),
            **(later if self.layers > 1 else {}),
            "head": (self.sources + 1, self.outputs),
        }

    def weights(self, draws: Floats) -> Floats:
        """A copy of all the weights in some draws, as kernels take them."""
        return np.array(draws[..., : self.size], order="C")

    def span(self, block: Block) -> tuple[int, int]:
        start = self.beta_start if block is Block.OUTPUT else 0
        return start, self.beta_start if block is Block.INPUT else self.size

    def body(self, theta: NDArray[Any]) -> NDArray[Any]:
        """The weights of all the hidden layers, end to end."""
        return theta[..., : self.beta_start]

    def gamma(self, theta: NDArray[Any]) -> NDArray[Any]:
        """(..., k, r + 1), biases first."""
        shape = (*theta.shape[:-1], self.hidden, self.inputs + 1)
        return theta[..., : self.omega_start].reshape(shape)

    def omega(self, theta: NDArray[Any]) -> NDArray[Any]:
        """(..., layers − 1, k, k + 1), with a row for each unit that is fed, and biases first."""
        shape = (*theta.shape[:-1], self.layers - 1, self.hidden, self.hidden + 1)
        return theta[..., self.omega_start : self.beta_start].reshape(shape)

    def beta(self, theta: NDArray[Any]) -> NDArray[Any]:
        """(..., k + 1, m), biases first."""
        shape = (*theta.shape[:-1], self.sources + 1, self.outputs)
        return theta[..., self.beta_start : self.size].reshape(shape)

    def hidden_layers(self, theta: NDArray[Any]) -> list[NDArray[Any]]:
        """γ and then each layer of ω, as views with a row for each unit."""
        return [self.gamma(theta), *np.moveaxis(self.omega(theta), -3, 0)] if self.hidden else []

    def parts(self, theta: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Views of one θ. The input weights have a row for each unit, or else for each output."""
        gamma = self.gamma(theta)
        omega = self.omega(theta)
        beta = self.beta(theta)
        return {
            "input_weights": gamma[:, 1:] if self.hidden else beta[1:].T,
            "hidden_biases": gamma[:, 0],
            "output_weights": beta[1 : self.hidden + 1],
            "output_biases": beta[0],
            "hidden_weights": omega[..., 1:],
            "later_biases": omega[..., 0],
        }

    @property
    def is_bias(self) -> Flags:
        marks = np.zeros(self.size, dtype=np.bool_)
        for layer in self.hidden_layers(marks):
            layer[:, 0] = True
        self.beta(marks)[0] = True
        return marks

    def groups(self, by_output: bool = False) -> Ints:
        """Number the weights so that those which trade places when units do are alike.

        With `by_output`, weights into different outputs are never alike.
        """
        groups = np.zeros(self.size, dtype=np.int64)
        self.gamma(groups)[:] = np.arange(self.inputs + 1)
        taken = self.inputs + 1
        sources = np.arange(self.sources + 1)
        if self.hidden:
            sources = sources.clip(0, 1)  # the bias, and any unit
        for layer in self.omega(groups):
            layer[:] = taken + sources
            taken += 2
        outputs = np.arange(self.outputs) * by_output
        self.beta(groups)[:] = (taken + sources[:, None]) * self.outputs + outputs
        return np.unique(groups, return_inverse=True)[1]

    def unit_names(self, layer: int) -> list[str]:
        """For a layer that is counted from 0. In a deep network, unit 2.3 is layer 2's third."""
        prefix = f"{layer + 1}." if self.layers > 1 else ""
        return [f"unit {prefix}{j}" for j in range(1, self.hidden + 1)]

    def names(self, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> list[str]:
        nodes = [inputs, *map(self.unit_names, range(self.layers if self.hidden else 0))]
        body = [
            f"{'ω' if layer else 'γ'}: {source} → {unit}"
            for layer, (sources, units) in enumerate(itertools.pairwise(nodes))
            for unit in units
            for source in ("bias", *sources)
        ]
        sources = "bias", *nodes[-1]
        return body + [
            f"β: {source} → {to}" for source in sources for to in outputs[: self.outputs]
        ]

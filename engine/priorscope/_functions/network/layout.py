"""Where each weight of a network sits in the parameter vector."""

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


@dataclass(frozen=True)
class Layout:
    """The weights are the body's, γ, and then the linear head's, β.

    With no hidden units there is no body, and the head weighs the inputs themselves.
    """

    inputs: int
    hidden: int
    outputs: int

    @property
    def beta_start(self) -> int:
        return self.hidden * (self.inputs + 1)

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
        return {
            "hidden_layer": (self.hidden, self.inputs + 1),
            "head": (self.sources + 1, self.outputs),
        }

    def weights(self, draws: Floats) -> Floats:
        """A copy of all the weights in some draws, as kernels take them."""
        return np.array(draws[..., : self.size], order="C")

    def span(self, block: Block) -> tuple[int, int]:
        start = self.beta_start if block is Block.OUTPUT else 0
        return start, self.beta_start if block is Block.INPUT else self.size

    def gamma(self, theta: NDArray[Any]) -> NDArray[Any]:
        """(..., k, r + 1), biases first."""
        shape = (*theta.shape[:-1], self.hidden, self.inputs + 1)
        return theta[..., : self.beta_start].reshape(shape)

    def beta(self, theta: NDArray[Any]) -> NDArray[Any]:
        """(..., k + 1, m), biases first."""
        shape = (*theta.shape[:-1], self.sources + 1, self.outputs)
        return theta[..., self.beta_start : self.size].reshape(shape)

    def by_slot(self, theta: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Views of one θ. The input weights have a row for each unit, or else for each output."""
        gamma = self.gamma(theta)
        beta = self.beta(theta)
        return {
            "input_weights": gamma[:, 1:] if self.hidden else beta[1:].T,
            "hidden_biases": gamma[:, 0],
            "output_weights": beta[1 : self.hidden + 1],
            "output_biases": beta[0],
        }

    @property
    def is_bias(self) -> Flags:
        marks = np.zeros(self.size, dtype=np.bool_)
        self.gamma(marks)[:, 0] = self.beta(marks)[0] = True
        return marks

    def groups(self, by_output: bool = False) -> Ints:
        """Number the weights so that those which trade places when units do are alike.

        With `by_output`, weights into different outputs are never alike.
        """
        by_input = np.tile(np.arange(self.inputs + 1), self.hidden)
        sources = np.arange(self.sources + 1)
        if self.hidden:
            sources = sources.clip(0, 1) + self.inputs + 1
        outputs = np.arange(self.outputs) * by_output
        head = sources[:, None] * self.outputs + outputs
        return np.unique(np.concatenate([by_input, head.ravel()]), return_inverse=True)[1]

    def names(self, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> list[str]:
        units = [f"unit {j}" for j in range(1, self.hidden + 1)]
        gamma = [f"γ: {source} → {unit}" for unit in units for source in ("bias", *inputs)]
        sources = "bias", *(units or inputs)
        beta = [f"β: {source} → {to}" for source in sources for to in outputs[: self.outputs]]
        return gamma + beta

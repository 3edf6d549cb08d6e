"""Where each weight of a network sits in the parameter vector."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from priorscope._arrays import Ints


class Block(Enum):
    """Some of the weights, or the diagonal block of the Fisher information that they make."""

    ALL = "all the weights"
    INPUT = "the input weights"
    OUTPUT = "the output weights"


@dataclass(frozen=True)
class Layout:
    inputs: int
    hidden: int
    outputs: int

    @property
    def beta_start(self) -> int:
        return self.hidden * (self.inputs + 1)

    @property
    def size(self) -> int:
        return self.beta_start + (self.hidden + 1) * self.outputs

    def span(self, block: Block) -> tuple[int, int]:
        start = self.beta_start if block is Block.OUTPUT else 0
        return start, self.beta_start if block is Block.INPUT else self.size

    def gamma(self, theta: NDArray[Any]) -> NDArray[Any]:
        """(..., k, r + 1), biases first."""
        shape = (*theta.shape[:-1], self.hidden, self.inputs + 1)
        return theta[..., : self.beta_start].reshape(shape)

    def beta(self, theta: NDArray[Any]) -> NDArray[Any]:
        """(..., k + 1, m), biases first."""
        shape = (*theta.shape[:-1], self.hidden + 1, self.outputs)
        return theta[..., self.beta_start : self.size].reshape(shape)

    def groups(self) -> Ints:
        """Number the weights so that those which trade places when units do are alike."""
        by_input = np.tile(np.arange(self.inputs + 1), self.hidden)
        by_layer = np.repeat([1, 2], [self.outputs, self.hidden * self.outputs]) + self.inputs
        return np.concatenate([by_input, by_layer])

    def names(self, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> list[str]:
        units = [f"unit {j}" for j in range(1, self.hidden + 1)]
        gamma = [f"γ: {source} → {unit}" for unit in units for source in ("bias", *inputs)]
        beta = [f"β: {unit} → {to}" for unit in ("bias", *units) for to in outputs[: self.outputs]]
        return gamma + beta

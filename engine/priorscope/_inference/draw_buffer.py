"""Keep an evenly thinned sample of the draws, in bounded memory."""

import numpy as np

from priorscope._arrays import Floats
from priorscope._settings import FEW_CHAINS

_WARMUP_CAPACITY = 500


def _least_capacity(chains: int) -> int:
    return 1024 if chains <= FEW_CHAINS else 256


def _is_too_small(draws: int, ess_target: int) -> bool:
    return draws < 4 * ess_target


class DrawBuffer:
    """Draws as (chains, capacity, width). Row i holds iteration (i + 1) × stride of its phase.

    Rows are written once, so views of the filled part stay valid for snapshots.
    """

    def __init__(self, chains: int, capacity: int, width: int, stride: int = 1) -> None:
        self.draws = np.zeros((chains, capacity, width))
        self.stride = stride

    @staticmethod
    def warmup_stride(iterations: int) -> int:
        return max(1, -(-iterations // _WARMUP_CAPACITY))

    @staticmethod
    def capacity(chains: int, ess_target: int) -> int:
        """The most draws that each chain keeps after warm-up."""
        capacity = _least_capacity(chains)
        while _is_too_small(chains * capacity, ess_target):
            capacity *= 2
        return capacity

    @classmethod
    def most_draws(cls, chains: int, warmup: int, ess_target: int) -> int:
        """Over all chains and both phases. A full buffer is copied, so it counts twice."""
        return chains * (min(warmup, _WARMUP_CAPACITY) + 2 * cls.capacity(chains, ess_target))

    @classmethod
    def for_warmup(cls, chains: int, iterations: int, width: int) -> "DrawBuffer":
        stride = cls.warmup_stride(iterations)
        return cls(chains, iterations // stride, width, stride)

    @classmethod
    def for_sampling(cls, chains: int, width: int) -> "DrawBuffer":
        return cls(chains, _least_capacity(chains), width)

    def filled(self, iterations: int) -> Floats:
        view = self.draws[:, : max(iterations, 0) // self.stride]
        view.flags.writeable = False
        return view

    def next_checkpoint(self, iterations: int, ess_target: int) -> int:
        """The next iteration at which to judge convergence, with room made to reach it.

        Checkpoints come at each doubling, and from 128 draws at four steps within each.
        """
        chains, capacity, width = self.draws.shape
        if iterations // self.stride == capacity:
            kept = self.draws
            if _is_too_small(chains * capacity, ess_target):
                capacity *= 2
            else:
                kept = kept[:, 1::2]
                self.stride *= 2
            self.draws = np.zeros((chains, capacity, width))
            self.draws[:, : kept.shape[1]] = kept
        count = iterations // self.stride
        if count < 128:
            return max(1, 2 * count) * self.stride
        return (count + (1 << (count.bit_length() - 3))) * self.stride

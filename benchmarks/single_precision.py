"""The layers' products in single precision, as a share of what one core can do at its peak.

The peak is that of a loop of independent multiply-adds, timed in turn with the rest. To time AVX2
on a processor that has AVX-512 too, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES=+avx2,+fma.

uv run python benchmarks/single_precision.py
"""

import time
from collections.abc import Callable

import numba
import numpy as np

from priorscope._arrays import Floats
from priorscope._compiled import (
    SINGLES,
    add_single_products,
    combine_singles,
    fill_singles,
    single_zeros,
    total,
    workspace,
)
from priorscope._compiled.jit import ENTRY_OPTIONS
from priorscope._functions.network import (
    ACTIVATIONS,
    Layout,
    Network,
    SingleNetwork,
    backward,
    forward,
    new_network,
    new_single_network,
    single_backward,
    single_forward,
)

INPUTS = 8
TILE = 192
_ROUNDS = 15
_FLOPS_IN_A_ROUND = 4e8
compiled = numba.njit(**ENTRY_OPTIONS)


@compiled
def _multiply_and_add(repeats: int, factor: float) -> float:
    """Twelve sums, so that none waits for its own last result."""
    x = fill_singles(factor)
    a, b, c, d, e, f = x + 1.0, x + 2.0, x + 3.0, x + 4.0, x + 5.0, x + 6.0
    g, h, i, j, k, m = x - 1.0, x - 2.0, x - 3.0, x - 4.0, x - 5.0, x - 6.0
    for _ in range(repeats):
        a, b, c, d, e, f = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x, f * x + x
        g, h, i, j, k, m = g * x + x, h * x + x, i * x + x, j * x + x, k * x + x, m * x + x
    return total(a + b + c + d + e + f + g + h + i + j + k + m)


@compiled
def _products(repeats: int, weights: Floats, tiles: Floats, sums: Floats) -> None:
    """The three that a layer needs: forward, back to its sources, and back to its weights."""
    units = len(weights)
    sources = tiles[0, : units + 1]
    fed = tiles[1, :units]
    for _ in range(repeats):
        combine_singles(weights, sources, fed)
        combine_singles(weights[:, 1:].T, fed, tiles[2, :units])
        add_single_products(fed, sources, sums)


@compiled
def _single_gradients(repeats: int, network: SingleNetwork, theta: Floats, outputs: Floats) -> None:
    for _ in range(repeats):
        single_forward(network, theta[0], outputs)
        single_backward(network, outputs, theta[1])


@compiled
def _double_gradients(repeats: int, network: Network, theta: Floats) -> None:
    for _ in range(repeats):
        for unit in network.gamma:  # so that no unit is spared as unchanged
            unit[0] = np.nan
        forward(network, theta[0])
        backward(network, theta[1])


class Timed:
    def __init__(self, flops: float, run: Callable[..., object], *arguments: object) -> None:
        self._repeats = max(1, int(_FLOPS_IN_A_ROUND / flops))
        self._flops = flops * self._repeats
        self._run = lambda: run(self._repeats, *arguments)
        self._run()

    def flops_a_second(self) -> float:
        started = time.thread_time()
        self._run()
        return self._flops / (time.thread_time() - started)


def shares_of_peak(*cases: Timed) -> list[str]:
    peak = Timed(24 * SINGLES, _multiply_and_add, 0.5)
    rates = np.array([[case.flops_a_second() for case in (peak, *cases)] for _ in range(_ROUNDS)])
    return [f"{share:.0%}" for share in np.median(rates[:, 1:] / rates[:, :1], axis=0)]


def products(units: int) -> Timed:
    weights = single_zeros(units, units + 1) + np.float32(0.1)
    tiles = single_zeros(3, units + 3, TILE)
    tiles[0] = 0.5
    sums = single_zeros(units, (units + 3) * SINGLES)
    return Timed(2 * TILE * units * (3 * units + 2), _products, weights, tiles, sums)


def gradients(units: int, rows: int) -> tuple[Timed, Timed]:
    """In single and in double precision. Only the products count as work."""
    rng = np.random.default_rng(0)
    layout = Layout(INPUTS, units, 1, layers=2)
    about = rng.standard_normal((rows, INPUTS)), layout, ACTIVATIONS["tanh"]
    theta = 0.3 * rng.standard_normal((2, layout.size))
    flops = 2 * rows * (2 * layout.size + units * (units + 1))
    single = Timed(flops, _single_gradients, new_single_network(*about), theta, workspace(1, rows))
    return single, Timed(flops, _double_gradients, new_network(*about), theta)


def main() -> None:
    peak = Timed(24 * SINGLES, _multiply_and_add, 0.5).flops_a_second()
    print(f"{SINGLES} singles in a register. The peak is {peak / 1e9:.0f} GFLOP/s.\n")
    sizes = (100, 1000, 10_000, 100_000)
    headings = ["Units", "Products", *(f"Gradient, {rows:,} rows" for rows in sizes), "In double"]
    print(f"| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for units in 16, 32, 48:
        singles = [gradients(units, rows)[0] for rows in sizes]
        shares = shares_of_peak(products(units), *singles, gradients(units, 1000)[1])
        print(f"| 2 × {units} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()

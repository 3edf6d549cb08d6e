"""Find out whether a prior's Fisher blocks are singular everywhere, and say why."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from priorscope._arrays import Floats, distinct_rows
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Scale
from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._functions.network import (
    Activation,
    Block,
    Layout,
    output_jacobian,
    scattered_weights,
)
from priorscope._priors.base import WeightPrior

Blocks = tuple[Block, ...]
_TRIALS = 12
_SAMPLE_ROWS = 2000
_SINGULAR = 1e-10
# Files are rounded to about six digits, so an exact dependence shows up at about this size.
_COLLINEAR = 1e-5


def require_full_rank(prior: WeightPrior, blocks: Blocks) -> None:
    """Refuse the prior unless each of these blocks can be non-singular on its rows."""
    if not blocks:
        return
    layout, names = prior.layout, prior.likelihood.data.input_names
    inputs = Scale.of(prior.inputs).apply(distinct_rows(prior.inputs)[0])
    has_full_rank = partial(_has_full_rank, blocks, prior.activation)
    collinear = _collinear_inputs(inputs) if len(inputs) > layout.inputs else []
    if collinear:
        dependent = listing(names[index] for index in collinear)
        reason = f"Other inputs determine {dependent} linearly. Leave out {dependent}"
    elif has_full_rank(layout, inputs):
        return
    else:
        reason = _explain(blocks, has_full_rank, layout, inputs, names)
    raise PriorscopeError(
        f"The {prior.title} prior does not exist here, because the Fisher information is singular. "
        f"{reason}, or use the flat prior."
    )


def _collinear_inputs(inputs: Floats) -> list[int]:
    reduced = np.linalg.qr(inputs / np.sqrt(len(inputs))).R
    kept: list[int] = []
    for index in range(inputs.shape[1]):
        if np.linalg.svd(reduced[:, [*kept, index]], compute_uv=False)[-1] > _COLLINEAR:
            kept.append(index)
    return [index for index in range(inputs.shape[1]) if index not in kept]


def _is_regular(columns: Floats) -> bool:
    lengths = np.linalg.norm(columns, axis=0)
    if len(columns) < columns.shape[1] or not lengths.all():
        return False
    return bool(np.linalg.svd(columns / lengths, compute_uv=False)[-1] > _SINGULAR)


def _has_full_rank(blocks: Blocks, activation: Activation, layout: Layout, inputs: Floats) -> bool:
    """The information weights the Jacobian's rows positively, so it has their rank.

    More rows cannot lower that, so with very many a sample usually settles it.
    """
    stride = len(inputs) // max(_SAMPLE_ROWS, 4 * layout.size)
    if stride > 1 and _has_full_rank(blocks, activation, layout, inputs[::stride]):
        return True
    rng, spread = np.random.default_rng(0), Scale.of(inputs).spread
    for trial in range(_TRIALS):
        stop_if_cancelled()
        with single_threaded_blas():
            theta = scattered_weights(
                layout, activation, inputs, spread, np.inf, rng, 1 + trial % 3
            )
        jacobian = output_jacobian(layout, activation, inputs, theta).reshape(-1, layout.size)
        if all(_is_regular(jacobian[:, slice(*layout.span(block))]) for block in blocks):
            return True
    return False


def _explain(
    blocks: Blocks,
    has_full_rank: Callable[[Layout, Floats], bool],
    layout: Layout,
    inputs: Floats,
    names: tuple[str, ...],
) -> str:
    smaller = (replace(layout, hidden=hidden) for hidden in range(layout.hidden - 1, 0, -1))
    workable = next((net.hidden for net in smaller if has_full_rank(net, inputs)), 0)
    resize = f"Lower the hidden units to {workable}" if workable else "Add distinct rows"
    for block in blocks:
        start, stop = layout.span(block)
        if len(inputs) * layout.outputs < stop - start:
            weights = "weights" if block is Block.ALL else block.value.removeprefix("the ")
            return (
                f"{len(inputs)} distinct input rows can determine {len(inputs) * layout.outputs} "
                f"numbers, and the network has {stop - start} {weights}. {resize}"
            )
    narrower = replace(layout, inputs=layout.inputs - 1)
    for index in np.argsort([-_share_of_commonest(column) for column in inputs.T]):
        rest = np.delete(inputs, index, axis=1)
        if narrower.inputs and has_full_rank(narrower, distinct_rows(rest)[0]):
            name = quoted(names[index])
            alternative = f", or {resize.lower()}" if workable else ""
            return f"Input {name} varies in too few rows. Leave out {name}{alternative}"
    return f"The inputs are too few or too alike to tell the units apart. {resize}"


def _share_of_commonest(column: Floats) -> float:
    return float(np.unique(column, return_counts=True)[1].max() / len(column))

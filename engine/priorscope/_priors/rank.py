"""Find out whether a prior's Fisher blocks are singular everywhere, and say why."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from priorscope._arrays import Floats, distinct_rows
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import single_threaded_blas
from priorscope._data import Scale
from priorscope._errors import PriorscopeError, listing, quoted
from priorscope._network import Block, Layout, scattered_weights

Blocks = tuple[Block, ...]
_TRIALS = 12
_SAMPLE_ROWS = 2000
_SINGULAR = 1e-10
# Files are rounded to about six digits, so an exact dependence shows up at about this size.
_COLLINEAR = 1e-5


def require_full_rank(
    title: str, blocks: Blocks, layout: Layout, inputs: Floats, names: tuple[str, ...]
) -> None:
    """Refuse the prior unless each of its blocks can be non-singular on these rows."""
    if not blocks:
        return
    inputs = Scale.of(inputs).apply(distinct_rows(inputs)[0])
    collinear = _collinear_inputs(inputs) if len(inputs) > layout.inputs else []
    if collinear:
        dependent = listing(names[index] for index in collinear)
        reason = f"Other inputs determine {dependent} linearly. Leave out {dependent}"
    elif _has_full_rank(blocks, layout, inputs):
        return
    else:
        reason = _explain(blocks, layout, inputs, names)
    raise PriorscopeError(
        f"The {title} prior does not exist here, because the Fisher information is singular. "
        f"{reason}, or use the flat prior."
    )


def _collinear_inputs(inputs: Floats) -> list[int]:
    reduced = np.linalg.qr(inputs / np.sqrt(len(inputs))).R
    kept: list[int] = []
    for index in range(inputs.shape[1]):
        if np.linalg.svd(reduced[:, [*kept, index]], compute_uv=False)[-1] > _COLLINEAR:
            kept.append(index)
    return [index for index in range(inputs.shape[1]) if index not in kept]


def _output_jacobian(layout: Layout, inputs: Floats, theta: Floats) -> Floats:
    """(rows · m, d). The information weights these rows positively, so it has their rank."""
    extended = np.column_stack([np.ones(len(inputs)), inputs])
    z = extended @ layout.gamma(theta).T
    basis = np.column_stack([np.ones(len(inputs)), expit(z)])
    by_gamma = np.einsum("jg,ij,ih->igjh", layout.beta(theta)[1:], expit(z) * expit(-z), extended)
    by_beta = np.einsum("ij,gh->igjh", basis, np.eye(layout.outputs))
    rows = len(inputs) * layout.outputs
    return np.column_stack([by_gamma.reshape(rows, -1), by_beta.reshape(rows, -1)])


def _is_regular(columns: Floats) -> bool:
    lengths = np.linalg.norm(columns, axis=0)
    if len(columns) < columns.shape[1] or not lengths.all():
        return False
    return bool(np.linalg.svd(columns / lengths, compute_uv=False)[-1] > _SINGULAR)


def _has_full_rank(blocks: Blocks, layout: Layout, inputs: Floats) -> bool:
    """More rows cannot lower the rank, so with very many a sample usually settles it."""
    stride = len(inputs) // max(_SAMPLE_ROWS, 4 * layout.size)
    if stride > 1 and _has_full_rank(blocks, layout, inputs[::stride]):
        return True
    rng, spread = np.random.default_rng(0), Scale.of(inputs).spread
    for trial in range(_TRIALS):
        stop_if_cancelled()
        with single_threaded_blas():
            theta = scattered_weights(layout, inputs, spread, np.inf, rng, 1 + trial % 3)
        jacobian = _output_jacobian(layout, inputs, theta)
        if all(_is_regular(jacobian[:, slice(*layout.span(block))]) for block in blocks):
            return True
    return False


def _explain(blocks: Blocks, layout: Layout, inputs: Floats, names: tuple[str, ...]) -> str:
    smaller = (replace(layout, hidden=hidden) for hidden in range(layout.hidden - 1, 0, -1))
    workable = next((net.hidden for net in smaller if _has_full_rank(blocks, net, inputs)), 0)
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
        if narrower.inputs and _has_full_rank(blocks, narrower, distinct_rows(rest)[0]):
            name = quoted(names[index])
            alternative = f", or {resize.lower()}" if workable else ""
            return f"Input {name} varies in too few rows. Leave out {name}{alternative}"
    return f"The inputs are too few or too alike to tell the units apart. {resize}"


def _share_of_commonest(column: Floats) -> float:
    return float(np.unique(column, return_counts=True)[1].max() / len(column))

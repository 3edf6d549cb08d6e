"""Predictions for copies of the training rows in which some inputs have been changed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, Ints, distinct_rows
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import stop_if_cancelled
from priorscope._functions.network import FirstLayer
from priorscope._posterior import Predictor

_PARTS = 16
_VALUES_AT_ONCE = 4_000_000
_ROWS = (128, 2000)
_DRAWS = (128, 2048)
_WORK = 1e9  # rows × inputs × parameters × draws: about a second
_FEW_INPUTS = 48  # up to which a whole compiled pass is quicker than shifting sums in NumPy


class Change(NamedTuple):
    """One of the user's columns takes two values in some training rows."""

    places: list[int]  # of the column among the coded inputs
    rows: Ints
    before: Floats  # (rows, places)
    after: Floats


def _work_for_a_row(model: Predictor) -> int:
    return len(model.data.coding.columns) * model.blocks.size


def affordable_rows(model: Predictor) -> int:
    """How many rows can be predicted twice each, for every input and every draw."""
    by_work = int(np.clip(4 * _WORK / (_DRAWS[0] * _work_for_a_row(model)), *_ROWS))
    return min(by_work, model.most_joint_rows // 2)


def draws_for_effects(model: Predictor) -> int:
    rows = min(len(model.data.usual_inputs), affordable_rows(model))
    return min(int(np.clip(_WORK / (rows * _work_for_a_row(model)), *_DRAWS)), model.most_draws)


def in_parts(model: Predictor, draws: Floats) -> Iterator[Floats]:
    """Cut the draws into parts. If each samples other rows, a band includes that error."""
    values = 2 * affordable_rows(model) * len(model.data.output_names) * len(draws)
    count = min(max(_PARTS, values // _VALUES_AT_ONCE), len(draws))
    for part in np.array_split(draws, count):
        stop_if_cancelled()
        yield part


def sampled_rows(model: Predictor, most: int, rng: Generator) -> Ints:
    """The places of all the training rows, or of a random `most` of them."""
    count = len(model.data.usual_inputs)
    return np.arange(count) if count <= most else rng.choice(count, most, replace=False)


def on_one_curve(model: Predictor, draws: Floats, copies: Sequence[Floats]) -> Floats:
    """Predictions as (copies, rows, outputs, draws), which may be subtracted from each other."""
    inputs = np.concatenate(copies)
    if model.most_joint_rows < _ROWS[1]:
        # A process needs each point once, and pays the cube of their number.
        distinct, places = distinct_rows(inputs)
        predictions = model.predict(draws, distinct)[places]
    else:
        predictions = model.predict(draws, inputs)
    return predictions.reshape(len(copies), -1, *predictions.shape[1:])


def differences(model: Predictor, draws: Floats, changes: Sequence[Change]) -> Iterator[Floats]:
    """For each change, the predictions after it less those before, as (rows, outputs, draws)."""
    inputs = model.data.usual_inputs
    layer = model.first_layer(draws) if inputs.shape[1] > _FEW_INPUTS else None
    if layer is not None and changes:
        yield from _by_shifting_sums(layer, inputs, changes)
        return
    for change in changes:
        stop_if_cancelled()
        copies = [inputs[change.rows], inputs[change.rows]]
        copies[0][:, change.places] = change.before
        copies[1][:, change.places] = change.after
        before, after = on_one_curve(model, draws, copies)
        yield after - before


def _by_shifting_sums(
    layer: FirstLayer, inputs: Floats, changes: Sequence[Change]
) -> Iterator[Floats]:
    """One pass over all the inputs serves every change."""
    needed = np.unique(np.concatenate([change.rows for change in changes]))
    with single_threaded_blas():
        all_sums = layer.sums(inputs[needed])
        for change in changes:
            stop_if_cancelled()
            sums = all_sums.take(np.searchsorted(needed, change.rows), axis=-1)
            own_values = inputs[change.rows[:, None], change.places]
            before = layer.predict(sums + layer.shifts(change.places, change.before - own_values))
            after = layer.predict(sums + layer.shifts(change.places, change.after - own_values))
            yield after - before

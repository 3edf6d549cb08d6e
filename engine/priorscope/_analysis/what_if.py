"""Predictions for copies of the training rows in which some inputs have been changed."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.random import Generator

from priorscope._arrays import Floats, distinct_rows
from priorscope._cancelling import stop_if_cancelled
from priorscope._models import Model

_PARTS, _VALUES_AT_ONCE = 16, 4_000_000
_ROWS, _DRAWS = (96, 2000), (128, 2048)
_WORK = 1e9  # rows × inputs × parameters × draws: about a second


def _work_for_a_row(model: Model) -> int:
    return len(model.data.coding.sources) * model.draw_size


def affordable_rows(model: Model, copies: int) -> int:
    by_work = int(np.clip(4 * _WORK / (_DRAWS[0] * _work_for_a_row(model)), *_ROWS))
    return max(min(2 * by_work, model.most_joint_rows) // max(copies, 2), 1)


def draws_for_effects(model: Model) -> int:
    rows = min(len(model.data.train), affordable_rows(model, 2))
    return min(int(np.clip(_WORK / (rows * _work_for_a_row(model)), *_DRAWS)), model.most_draws)


def by_parts(model: Model, draws: Floats, work: Callable[[Floats, Generator], Floats]) -> Floats:
    """Join what `work` gives for each part of the draws, on its last axis.

    If rows must be sampled, each part takes others, so the band includes that error.
    """
    values = 2 * affordable_rows(model, 2) * len(model.data.output_names) * len(draws)
    count, rng = min(max(_PARTS, values // _VALUES_AT_ONCE), len(draws)), np.random.default_rng(0)

    def parts() -> Iterator[Floats]:
        for part in np.array_split(draws, count):
            stop_if_cancelled()
            yield work(part, rng)

    return np.concatenate([*parts()], axis=-1)


def sampled(inputs: Floats, most: int, rng: Generator) -> Floats:
    return inputs if len(inputs) <= most else inputs[rng.choice(len(inputs), most, replace=False)]


def on_one_curve(model: Model, draws: Floats, copies: Sequence[Floats]) -> Floats:
    """Predictions as (copies, rows, outputs, draws), which may be subtracted from each other."""
    distinct, places = distinct_rows(np.concatenate(copies))
    return model.predict(draws, distinct)[places.reshape(len(copies), -1)]

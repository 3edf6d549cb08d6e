"""Every draw's prediction at new rows, worked out in blocks so that little else takes memory."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import NewRows, for_exposures
from priorscope._errors import TooManyPredictions, so_many
from priorscope._posterior import Predictor
from priorscope._settings import server_limit

DIMENSIONS = ("chain", "draw", "row", "output")
MOST_JOINT_ROWS = 500  # of a Gaussian process
_ROWS_AT_ONCE = 2048  # more than that, so that a process's joint curve is never cut
_FEWEST_BLOCKS = 16  # since a block's working arrays are several times its size
_VALUES_AT_ONCE = (50_000, 1_000_000)
_Block = tuple[tuple[int, slice, slice], Floats]


@dataclass(frozen=True, eq=False)
class DrawnPredictions:
    model: Predictor
    draws: Floats  # (chains, draws, parameters)
    rows: NewRows
    is_joint: bool  # whether each draw is one curve through all the rows
    has_noise: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.draws.shape[:2], len(self.rows.inputs), len(self.model.data.output_names))

    @property
    def coordinates(self) -> dict[str, Any]:
        places = {name: np.arange(size) for name, size in zip(DIMENSIONS, self.shape, strict=True)}
        return places | {"output": list(self.model.data.output_names)}

    def require_room(self, remedy: str) -> None:
        chains, draws, rows, outputs = self.shape
        size = 8 * chains * draws * rows * outputs
        if size > server_limit():
            raise TooManyPredictions(
                f"The predictions of {chains * draws:,} draws at {so_many(rows, 'row')} take "
                f"{size / 2**20:,.0f} MB, and the limit is {server_limit() / 2**20:,.0f} MB. "
                f"{remedy}"
            )

    def blocks(self) -> Iterator[_Block]:
        """Each block's place along (chain, draw, row), and its values as (draws, rows, outputs)."""
        chains, draws, rows, outputs = self.shape
        values_at_once = np.clip(np.prod(self.shape) // _FEWEST_BLOCKS, *_VALUES_AT_ONCE)
        draws_at_once = max(1, int(values_at_once) // (min(rows, _ROWS_AT_ONCE) * outputs or 1))
        places = itertools.product(
            range(chains), _slices(draws, draws_at_once), _slices(rows, _ROWS_AT_ONCE)
        )
        model = self.model
        train = model.data.typical_rows
        rng = np.random.default_rng(0)
        # For its noise, a new row comes from one of the groups, in their usual shares.
        models_of_rows = rng.integers(len(train), size=rows)
        for number, (chain, some_draws, some_rows) in enumerate(places, start=1):
            stop_if_cancelled()
            parameters = self.draws[chain, some_draws]
            inputs = self.rows.inputs[some_rows]
            if self.is_joint:
                values = model.predict(parameters, inputs)
            else:
                values = model.separately(parameters, inputs, seed=number)
            if self.rows.exposures is not None:
                values = for_exposures(values, self.rows.exposures[some_rows])
            if self.has_noise:
                new_rows = replace(train[models_of_rows[some_rows]], inputs=inputs)
                state = model.likelihood_state(parameters)
                values = model.likelihood.replicate(state, new_rows, values, rng)
            yield (chain, some_draws, some_rows), np.moveaxis(values, -1, 0)

    def fill(self, array: Any) -> None:
        """Write them into an array of this shape, in memory or in a file."""
        for place, values in self.blocks():
            array[place] = values


def _slices(count: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]

"""Lines and planes through the input space, and what was observed along them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import unknown

_POINTS = 121


def anchor(data: Dataset, held: Mapping[str, float]) -> Floats:
    """The point with inputs at their held values, and otherwise at their medians."""
    return np.array([held.get(*pair) for pair in zip(data.input_names, data.medians, strict=True)])


def held_note(data: Dataset, axes: Collection[str], point: Floats) -> str:
    held = []
    for source in data.coding.sources:
        values = {data.input_names[at]: float(point[at]) for at in data.coding.places(source)}
        is_one_level = {*values.values()} <= {0, 1} and sum(values.values()) <= 1
        if data.coding.levels(source) and is_one_level and values.keys().isdisjoint(axes):
            held.append(data.coding.describe(source, point))
        else:
            held += [data.value_label(name, values[name]) for name in values if name not in axes]
    return f"Held: {', '.join(held)}." if held else ""


def grid(
    data: Dataset, axes: tuple[str, ...], held: Mapping[str, float], points: int, margin: float = 0
) -> Floats:
    """Rows that span the data and a margin along each axis, the first varying fastest."""
    ticks = [np.linspace(*data.input_range(name, margin), points) for name in axes]
    rows = np.tile(anchor(data, held), (points ** len(axes), 1))
    rows[
        :, np.isin(data.input_names, [each for name in axes for each in data.coding.family(name)])
    ] = 0
    for name, values in zip(axes, np.meshgrid(*ticks), strict=True):
        rows[:, data.input_names.index(name)] = values.ravel()
    return rows


@dataclass(frozen=True, eq=False)
class Axis:
    """The input that varies along a curve."""

    name: str
    x: Floats
    rows: Floats  # all the inputs at each x
    note: str  # on where the other inputs are held

    @classmethod
    def along(
        cls,
        data: Dataset,
        name: str | None = None,
        held: Mapping[str, float] | None = None,
        margin: float = 0,
    ) -> "Axis":
        """By default the first input. The others are as held, or at their medians."""
        name = name or data.first_input
        if name not in data.input_names:
            raise unknown("input", name, data.input_names)
        rows = grid(data, (name,), held or {}, _POINTS + 2 * round(30 * margin), margin)
        return cls(
            name, rows[:, data.input_names.index(name)], rows, held_note(data, [name], rows[0])
        )

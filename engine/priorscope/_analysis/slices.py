"""Lines and planes through the input space, with the other inputs held still."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._tables import matched

Held = Mapping[str, float | str]  # a number for a numeric input, and a level for a label
_POINTS = 121


def require_axis(data: Dataset, name: str) -> None:
    """An axis is one of the user's columns, or one of a label's indicators."""
    if name not in data.coding.sources and name not in data.input_names:
        raise unknown("input", name, data.coding.sources)


def place_of(data: Dataset, name: str, value: float | str) -> float:
    """Where a held value stands on its input's axis."""
    require_axis(data, name)
    levels = data.coding.levels(name)
    if not levels:
        if isinstance(value, str):
            raise PriorscopeError(f"{quoted(name)} is held at a number, and not {quoted(value)}.")
        return value
    spelling = value if isinstance(value, str) else f"{value:.15g}"
    level = matched([spelling], levels, any_case=True).get(spelling)
    if level is None:
        raise unknown(f"level of {quoted(name)} called", spelling, levels)
    return levels.index(level)


def anchor(data: Dataset, held: Held) -> Floats:
    """The point with inputs at their held values, and otherwise at their medians."""
    point = data.medians[None]
    for name, value in held.items():
        point = data.coding.placed_at(name, place_of(data, name, value), point)
    return np.asarray(point[0])


def held_note(data: Dataset, axes: Collection[str], point: Floats) -> str:
    held = []
    for source in data.coding.sources:
        if source in axes:
            continue
        values = {data.input_names[at]: float(point[at]) for at in data.coding.places(source)}
        is_one_level = {*values.values()} <= {0, 1} and sum(values.values()) <= 1
        if data.coding.levels(source) and is_one_level and values.keys().isdisjoint(axes):
            held.append(data.coding.describe(source, point))
        else:
            held += [data.value_label(name, values[name]) for name in values if name not in axes]
    return f"Held: {', '.join(held)}." if held else ""


def grid(
    data: Dataset, axes: tuple[str, ...], held: Held, points: int, margin: float = 0
) -> Floats:
    """Rows that span the data and a margin along each axis, the first varying fastest."""
    ticks = [np.linspace(*data.input_range(name, margin), points) for name in axes]
    rows = np.tile(anchor(data, held), (points ** len(axes), 1))
    rivals = [indicator for name in axes for indicator in data.coding.family(name)]
    rows[:, np.isin(data.input_names, rivals)] = 0
    for name, values in zip(axes, np.meshgrid(*ticks), strict=True):
        rows = data.coding.placed_at(name, values.ravel(), rows)
    return rows


@dataclass(frozen=True, eq=False)
class Axis:
    """The input that varies along a curve."""

    name: str
    x: Floats
    rows: Floats  # all the inputs at each x
    note: str  # on where the other inputs are held
    levels: tuple[str, ...]  # of a label, which stand at x = 0, 1, 2…

    @classmethod
    def along(
        cls, data: Dataset, name: str | None = None, held: Held | None = None, margin: float = 0
    ) -> "Axis":
        """By default the first input. The others are as held, or at their medians."""
        name = name or data.first_input
        require_axis(data, name)
        levels = data.coding.levels(name)
        points = len(levels) or _POINTS + 2 * round(30 * margin)
        rows = grid(data, (name,), held or {}, points, margin)
        x = data.coding.values_along(name, rows)
        return cls(name, x, rows, held_note(data, [name], rows[0]), levels)

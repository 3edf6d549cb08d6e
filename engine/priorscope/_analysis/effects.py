"""What each input does: its accumulated local effect (Apley and Zhu, 2020), and its importance."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from priorscope._analysis.bands import Band, summarise
from priorscope._analysis.what_if import affordable_rows, by_parts, on_one_curve, sampled
from priorscope._analysis.wording import with_interval
from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import quoted
from priorscope._models import Model

_BINS = 30
_HALF_STEP = 0.005  # standard deviations, over which a slope is taken
_LOW, _HIGH = 0.1, 0.9


def effect_points(data: Dataset, name: str) -> Floats:
    """The edges of bins with equally many rows, or the places of a label's levels."""
    if levels := data.coding.levels(name):
        return np.arange(len(levels), dtype=float)
    x = data.train.inputs[:, data.coding.places(name)[0]]
    return np.unique(np.quantile(x, np.linspace(0, 1, _BINS + 1), method="inverted_cdf"))


def typical_ends(data: Dataset, name: str) -> tuple[int, int]:
    """Among those points: a low and a high value, or a label's two commonest levels."""
    points = effect_points(data, name)
    if data.coding.levels(name):
        first, second = sorted(np.argsort(-_level_shares(data, name), kind="stable")[:2].tolist())
        return first, second
    x = data.train.inputs[:, data.coding.places(name)[0]]
    ends = np.quantile(x, [_LOW, _HIGH], method="inverted_cdf")
    low, high = np.abs(points[:, None] - ends).argmin(axis=0).tolist()
    return (low, high) if low < high else (0, len(points) - 1)


def describe_ends(data: Dataset, name: str) -> str:
    ends, levels = effect_points(data, name)[[*typical_ends(data, name)]], data.coding.levels(name)
    low, high = (levels[int(each)] if levels else data.coding.spell(name, each) for each in ends)
    return f"{name} from {low} to {high}"


def _with(inputs: Floats, places: list[int], values: Floats) -> Floats:
    changed = inputs.copy()
    changed[:, places] = values
    return changed


def _level_shares(data: Dataset, name: str) -> Floats:
    others = data.train.inputs[:, data.coding.places(name)].mean(axis=0)
    return np.append(1 - others.sum(), others)


def _at_each_level(model: Model, draws: Floats, name: str, rng: Generator) -> Floats:
    """(levels, rows, outputs, draws), less each row's mean over the levels."""
    shares, places = _level_shares(model.data, name), model.data.coding.places(name)
    rows = sampled(model.data.train.inputs, affordable_rows(model, len(shares)), rng)
    copies = [_with(rows, places, level) for level in np.eye(len(shares))[:, 1:]]
    values = on_one_curve(model, draws, copies)
    return np.asarray(values - np.tensordot(shares, values, 1))


def effect_draws(model: Model, draws: Floats, name: str) -> Floats:
    """At the input's `effect_points`, as (points, outputs, draws). Its mean over rows is zero."""
    data = model.data
    if data.coding.levels(name):
        return by_parts(
            model, draws, lambda *part: _at_each_level(model, part[0], name, part[1]).mean(axis=1)
        )
    edges, places = effect_points(data, name), data.coding.places(name)
    if len(edges) < 2:
        return np.zeros((1, len(data.output_names), len(draws)))
    x = data.train.inputs[:, places[0]]
    bins = (np.searchsorted(edges, x) - 1).clip(0)
    members = [data.train.inputs[bins == each] for each in range(len(edges) - 1)]
    most = affordable_rows(model, 2)
    in_a_bin = len(x) if len(x) <= most else max(most // len(members), 1)
    along = (x - edges[bins]) / np.diff(edges)[bins]
    shares = (np.bincount(bins, 1 - along, len(edges)) + np.bincount(bins + 1, along)) / len(x)

    def accumulated(part: Floats, rng: Generator) -> Floats:
        chosen = [sampled(each, in_a_bin, rng) for each in members]
        counts, rows = np.array([len(each) for each in chosen]), np.concatenate(chosen)
        ends = [
            _with(rows, places, each.repeat(counts)[:, None]) for each in (edges[:-1], edges[1:])
        ]
        lower, upper = on_one_curve(model, part, ends)
        steps = np.add.reduceat(upper - lower, counts.cumsum() - counts) / counts[:, None, None]
        curve = np.concatenate([0 * steps[:1], steps.cumsum(axis=0)])
        return np.asarray(curve - np.tensordot(shares, curve, 1))

    return by_parts(model, draws, accumulated)


def importance_draws(model: Model, draws: Floats, name: str) -> Floats:
    """(outputs, draws): the root mean square of the slope times the input's sd.

    For a label it is that of the change between two levels, which weigh as they occur.
    """
    inputs, places = model.data.train.inputs, model.data.coding.places(name)

    def of_number(part: Floats, rng: Generator) -> Floats:
        rows, step = sampled(inputs, affordable_rows(model, 2), rng), _HALF_STEP * spread
        copies = [_with(rows, places, rows[:, places] + each) for each in (-step, step)]
        lower, upper = on_one_curve(model, part, copies)
        return np.asarray(np.mean(((upper - lower) / (2 * _HALF_STEP)) ** 2, axis=0))

    def of_label(part: Floats, rng: Generator) -> Floats:
        squares = (_at_each_level(model, part, name, rng) ** 2).mean(axis=1)
        return 2 * np.tensordot(shares, squares, 1) / (1 - shares @ shares or 1)

    spread, shares = inputs[:, places].std(), _level_shares(model.data, name)
    return np.sqrt(
        by_parts(model, draws, of_label if model.data.coding.levels(name) else of_number)
    )


@dataclass(frozen=True, eq=False)
class Effect:
    x: Floats
    curve: Band  # at each x
    change: Band  # one row: between its `typical_ends`

    @classmethod
    def of(cls, model: Model, draws: Floats, name: str, level: float) -> "Effect":
        values, (low, high) = effect_draws(model, draws, name), typical_ends(model.data, name)
        summaries = (
            summarise(each, level, model.has_mean)
            for each in (values, values[[high]] - values[low])
        )
        return cls(effect_points(model.data, name), *summaries)

    def sentence(self, data: Dataset, name: str, output: int) -> str:
        change = with_interval(self.change, 0, output)
        return (
            f"Taking {describe_ends(data, name)} changes {data.output_label(output)} by {change}."
        )


def importance_of(model: Model, draws: Floats, level: float) -> Band:
    """A row for each of the user's input columns."""
    values = [importance_draws(model, draws, name) for name in model.data.coding.sources]
    return summarise(np.array(values), level, model.has_mean)


def importance_sentence(data: Dataset, importance: Band, output: int) -> str:
    order = np.argsort(-importance.mean[:, output], kind="stable")
    first, *others = (data.coding.sources[each] for each in order)
    change = "Another level" if data.coding.levels(first) else "One standard deviation"
    size = with_interval(importance, order[0], output)
    moves = f"typically moves {data.output_label(output)} by {size}."
    if not others:
        return f"{change} of {quoted(first)} {moves}"
    last = f", and {quoted(others[-1])} least" if len(others) > 1 else ""
    return f"{quoted(first)} matters most{last}. {change} of {quoted(first)} {moves}"

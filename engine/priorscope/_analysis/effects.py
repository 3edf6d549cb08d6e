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

_BINS, _MOST_LEVELS = 30, 6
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
        return telling_ends(data, name)[0]
    x = data.train.inputs[:, data.coding.places(name)[0]]
    ends = np.quantile(x, [_LOW, _HIGH], method="inverted_cdf")
    low, high = np.abs(points[:, None] - ends).argmin(axis=0).tolist()
    return (low, high) if low < high else (0, len(points) - 1)


def describe_ends(data: Dataset, name: str, ends: tuple[int, int]) -> str:
    points, levels = effect_points(data, name), data.coding.levels(name)
    low, high = (levels[at] if levels else data.coding.spell(name, points[at]) for at in ends)
    return f"{name} from {low} to {high}"


def telling_ends(data: Dataset, name: str) -> list[tuple[int, int]]:
    """For a label, its commonest level and each of the next few. One pair could miss its effect."""
    if not data.coding.levels(name):
        return [typical_ends(data, name)]
    first, *others = np.argsort(-_level_shares(data, name), kind="stable")[:_MOST_LEVELS].tolist()
    return [(min(first, each), max(first, each)) for each in others]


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

    def of_two_values(part: Floats, rng: Generator) -> Floats:
        """The data say nothing of the slope at either, but only of the step between them."""
        rows = sampled(inputs, affordable_rows(model, 2), rng)
        lower, upper = on_one_curve(model, part, [_with(rows, places, each) for each in ends])
        return np.asarray(np.mean(((upper - lower) * spread / np.ptp(ends)) ** 2, axis=0))

    def of_label(part: Floats, rng: Generator) -> Floats:
        squares = (_at_each_level(model, part, name, rng) ** 2).mean(axis=1)
        return 2 * np.tensordot(shares, squares, 1) / (1 - shares @ shares or 1)

    spread, shares = inputs[:, places].std(), _level_shares(model.data, name)
    ends = np.unique(inputs[:, places])
    squares = (
        of_label
        if model.data.coding.levels(name)
        else of_two_values
        if len(ends) == 2
        else of_number
    )
    return np.sqrt(by_parts(model, draws, squares))


@dataclass(frozen=True, eq=False)
class Effect:
    x: Floats
    curve: Band  # at each x
    sentences: list[str]  # for each distinct output

    @classmethod
    def of(cls, model: Model, draws: Floats, name: str, level: float) -> "Effect":
        data, values, sentences = model.data, effect_draws(model, draws, name), []
        curve = summarise(values, level, model.has_mean)
        for output in data.distinct_outputs:
            extremes = int(curve.mean[:, output].argmin()), int(curve.mean[:, output].argmax())
            low, high = ends = extremes if data.coding.levels(name) else typical_ends(data, name)
            change = with_interval(
                summarise(values[[high]] - values[low], level, model.has_mean), 0, output
            )
            taking = f"Taking {describe_ends(data, name, ends)}"
            sentences.append(f"{taking} changes {data.output_label(output)} by {change}.")
        return cls(effect_points(data, name), curve, sentences)


def importance_of(model: Model, draws: Floats, level: float) -> Band:
    """A row for each of the user's input columns."""
    values = [importance_draws(model, draws, name) for name in model.data.coding.sources]
    return summarise(np.array(values), level, model.has_mean)


def importance_sentence(data: Dataset, importance: Band, output: int) -> str:
    order = np.argsort(-importance.mean[:, output], kind="stable")
    first, *others = (data.coding.sources[each] for each in order)
    label, size = data.output_label(output), with_interval(importance, order[0], output)
    detail = f"The slope along it is {size} per standard deviation"
    if data.coding.levels(first):
        detail = f"Its levels differ by {size}"
    rank = f"{quoted(first)} matters most" if others else f"the only input is {quoted(first)}"
    last = f", and {quoted(others[-1])} least" if len(others) > 1 else ""
    return f"For {label}, {rank}{last}. {detail}, in root mean square."

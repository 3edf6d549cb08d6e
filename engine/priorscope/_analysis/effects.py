"""What each input does: its accumulated local effect (Apley and Zhu, 2020)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from priorscope._analysis.bands import Band, summarise
from priorscope._analysis.effect_words import (
    Curve,
    effect_sentence,
    no_effect_sentence,
    untested_sentence,
)
from priorscope._analysis.related import close_partners
from priorscope._analysis.signal import stands_out
from priorscope._analysis.steps import WITNESSES, Steps, steps_of
from priorscope._analysis.what_if import affordable_rows, differences, in_parts
from priorscope._arrays import Flags, Floats
from priorscope._data import Dataset
from priorscope._posterior import Predictor

_VALUES_AT_ONCE = 16_000_000
_USUAL_VALUES = 100  # kept for each input, output and draw


@dataclass(frozen=True, eq=False)
class EffectDraws:
    """One input's effect in each draw. Every array ends in (outputs, draws)."""

    steps: Steps
    curve: Floats  # at each point, with a mean over the rows of zero
    variances: Floats  # of each step's change, between the rows that take it
    witnesses: Floats  # the change at each of some fixed rows

    @property
    def spread(self) -> Floats:
        """The standard deviation of the prediction as the input's level varies, row by row."""
        shares = self.steps.shares
        first, second = shares[self.steps.pairs.T]
        within_pairs = np.tensordot(first * second / (first + second), self.variances, 1)
        return np.sqrt(np.tensordot(shares, self.curve**2, 1) + within_pairs)


def effect_draws(
    model: Predictor,
    draws: Floats,
    names: Sequence[str],
    periods: Mapping[str, float] | None = None,
) -> Iterator[EffectDraws]:
    """The effect of each named input. Asking for many at once shares work between them."""
    values_for_an_input = _USUAL_VALUES * len(model.data.output_names) * len(draws)
    at_once = max(_VALUES_AT_ONCE // values_for_an_input, 1)
    all_steps = steps_of(model.data, names, periods)
    for start in range(0, len(names), at_once):
        yield from _walked(model, draws, all_steps[start : start + at_once])


def _walked(model: Predictor, draws: Floats, all_steps: list[Steps]) -> Iterator[EffectDraws]:
    most = affordable_rows(model)
    all_sizes = [steps.sample_sizes(most) for steps in all_steps]
    all_parts: list[list[tuple[Floats, Floats, Floats]]] = [[] for _ in all_steps]
    for turn, part in enumerate(in_parts(model, draws)):
        changes = [
            steps.change(sizes, turn) for steps, sizes in zip(all_steps, all_sizes, strict=True)
        ]
        found = differences(model, part, changes)
        for by_row, sizes, parts in zip(found, all_sizes, all_parts, strict=True):
            sampled = by_row[:-WITNESSES]
            starts = sizes.cumsum() - sizes
            means = np.add.reduceat(sampled, starts) / sizes[:, None, None]
            squares = np.add.reduceat(sampled**2, starts) / sizes[:, None, None]
            parts.append((means, (squares - means**2).clip(0), by_row[-WITNESSES:].copy()))
    for steps, parts in zip(all_steps, all_parts, strict=True):
        means, variances, witnesses = (
            np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True)
        )
        yield EffectDraws(steps, steps.accumulated(means), variances, witnesses)


@dataclass(frozen=True, eq=False)
class Effect:
    """The posterior of one input's effect."""

    x: Floats
    curve: Band  # at each x
    stands_out: Flags  # for each output: whether the input can be told from noise
    sentences: list[str]  # for each output
    spread: Floats | None  # (outputs, draws): the importance of an input that has no telling slope
    partner: str | None  # an input that goes closely with this one

    @classmethod
    def of(
        cls, model: Predictor, found: EffectDraws, partner: str | None, level: float, groups: int
    ) -> "Effect":
        steps = found.steps
        verdicts = []
        sentences = []
        for output in range(len(model.data.output_names)):
            values = found.curve[:, output]
            curve = Curve(model, steps, values, model.data.output_label(output), level)
            if not model.settings.method.has_sound_bands:
                verdicts.append(False)
                sentences.append(untested_sentence(curve))
                continue
            is_clear = stands_out(model.data, steps, values, found.witnesses[:, output], groups)
            verdicts.append(is_clear)
            sentences.append(
                effect_sentence(curve) if is_clear else no_effect_sentence(curve, partner)
            )
        band = summarise(found.curve, level, model.has_mean)
        spread = None if steps.has_slope and model.has_telling_slope(steps.name) else found.spread
        return cls(steps.points, band, np.array(verdicts), sentences, spread, partner)


def effects_in(
    model: Predictor, draws: Floats, names: Sequence[str], level: float, groups: int = 1
) -> dict[str, Effect]:
    """The effect of each named input, with bands that hold this much probability."""
    partners = close_partners(model.data, names)
    all_found = effect_draws(model, draws, names, model.periods)
    return {
        name: Effect.of(model, found, partners.get(name), level, groups)
        for name, found in zip(names, all_found, strict=True)
    }


class _AmongRows:
    """A fitted model that stays as it is, but whose effects are averaged over only some rows."""

    def __init__(self, model: Predictor, data: Dataset) -> None:
        self._model = model
        self.data = data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)


def effects_by_level(
    model: Predictor, draws: Floats, names: Sequence[str], by: str, level: float
) -> dict[str, dict[str, Effect]]:
    """For each level of the input `by`, the named inputs' effects among that level's own rows.

    An input that does not vary among a level's rows has no effect there, and is left out.
    """
    data = model.data
    places = data.levels_of(by)
    column = data.coding.values_along(by, data.train.inputs)
    found = {}
    for group, place in places.items():
        rows = data.train[column == place]
        varying = [
            name
            for name in names
            if len(rows) and np.ptp(data.coding.values_along(name, rows.inputs))
        ]
        among = cast(Predictor, _AmongRows(model, replace(data, train=rows)))
        effects = effects_in(among, draws, varying, level, len(places)) if varying else {}
        found[group] = {
            name: _at_own_levels(effect, among.data, name) for name, effect in effects.items()
        }
    return found


def _at_own_levels(effect: Effect, data: Dataset, name: str) -> Effect:
    """A label's effect, without the levels that none of these rows has."""
    if not data.coding.levels(name):
        return effect
    is_present = np.isin(effect.x, data.coding.values_along(name, data.train.inputs))
    curve = Band(*(values[is_present] for values in vars(effect.curve).values()))
    return replace(effect, x=effect.x[is_present], curve=curve)

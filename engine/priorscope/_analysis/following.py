"""One number that a user asks about: a prediction, a contrast or an effect."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from priorscope._analysis.bands import Band, summarise
from priorscope._analysis.effects import describe_ends, effect_draws, telling_ends
from priorscope._analysis.what_if import affordable_rows, by_parts, on_one_curve, sampled
from priorscope._analysis.wording import chance, with_interval
from priorscope._arrays import Floats
from priorscope._data import Dataset, Scenario, scenarios_in
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._models import Model


@dataclass(frozen=True, eq=False)
class InScenarios:
    """The mean prediction over the training rows in one scenario, less that in any second."""

    scenarios: tuple[Scenario, ...]

    @property
    def label(self) -> str:
        return " against ".join(each.label for each in self.scenarios)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for each in self.scenarios for note in each.notes))

    @property
    def is_difference(self) -> bool:
        return len(self.scenarios) > 1

    def values(self, model: Model, draws: Floats) -> Floats:
        """(outputs, draws)."""
        is_whole = all(each.is_given.all() for each in self.scenarios)

        def averaged(part: Floats, rng: Generator) -> Floats:
            rows = sampled(
                model.data.train.inputs, 1 if is_whole else affordable_rows(model, 2), rng
            )
            means = on_one_curve(model, part, [each.applied(rows) for each in self.scenarios]).mean(
                axis=1
            )
            return np.asarray(means[0] - means[1:].sum(axis=0))

        return by_parts(model, draws, averaged)


@dataclass(frozen=True, eq=False)
class EffectSize:
    """An input's effect, from a low value to a high one."""

    name: str
    ends: tuple[int, int]  # among its effect's points
    label: str
    is_difference = True
    notes = ()

    @classmethod
    def all_of(cls, data: Dataset, name: str) -> list["EffectSize"]:
        return [
            cls(name, each, describe_ends(data, name, each)) for each in telling_ends(data, name)
        ]

    def values(self, model: Model, draws: Floats) -> Floats:
        low, high = effect_draws(model, draws, self.name)[[*self.ends]]
        return np.asarray(high - low)


Followed = InScenarios | EffectSize


def followed_in(data: Dataset, text: str) -> Followed:
    """An input's name means its effect, one scenario a prediction, and two a contrast."""
    if not isinstance(text, str):
        raise PriorscopeError(f'What to follow is text, such as "a=1 vs a=0", not {quoted(text)}.')
    if (name := text.strip()) in data.coding.sources:
        return EffectSize.all_of(data, name)[0]
    if "=" not in text:
        raise unknown("input", name, data.coding.sources)
    return InScenarios(tuple(scenarios_in(data, text)))


@dataclass(frozen=True, eq=False)
class Answer:
    """The posterior of a followed quantity."""

    followed: Followed
    summary: Band  # with one row
    positive: Floats  # for each output, the probability that it is above zero

    @classmethod
    def of(cls, model: Model, draws: Floats, followed: Followed, level: float) -> "Answer":
        values = followed.values(model, draws)
        return cls(
            followed, summarise(values[None], level, model.has_mean), (values > 0).mean(axis=1)
        )

    def sentence(self, data: Dataset, output: int) -> str:
        label, size = data.output_label(output), with_interval(self.summary, 0, output)
        if not self.followed.is_difference:
            return f"With {self.followed.label}, {label} is {size}."
        return (
            f"For {self.followed.label}, the difference in {label} is {size}. The probability "
            f"that it is positive is {chance(self.positive[output])}."
        )

"""One number that a user asks about: a prediction, a contrast or an effect."""

from dataclasses import dataclass

import numpy as np

from priorscope._analysis.bands import Band, summarise
from priorscope._analysis.effect_points import describe_ends, effect_points, telling_ends
from priorscope._analysis.effects import effect_draws
from priorscope._analysis.what_if import affordable_rows, in_parts, on_one_curve, sampled_rows
from priorscope._analysis.wording import chance, with_interval
from priorscope._arrays import Floats
from priorscope._data import Dataset, Scenario, scenarios_in
from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._posterior import Predictor
from priorscope._settings import PlotSettings


@dataclass(frozen=True, eq=False)
class InScenarios:
    """The mean prediction over the training rows in one scenario, less that in any second."""

    scenarios: tuple[Scenario, ...]

    @property
    def label(self) -> str:
        return " against ".join(scenario.label for scenario in self.scenarios)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(note for scenario in self.scenarios for note in scenario.notes))

    @property
    def is_difference(self) -> bool:
        return len(self.scenarios) > 1

    def values(self, model: Predictor, draws: Floats) -> Floats:
        """The quantity in each draw, as (outputs, draws)."""
        is_whole = all(scenario.is_given.all() for scenario in self.scenarios)
        most = 1 if is_whole else affordable_rows(model)
        rng = np.random.default_rng(0)
        parts = []
        for part in in_parts(model, draws):
            rows = model.data.usual_inputs[sampled_rows(model, most, rng)]
            copies = [scenario.applied(rows) for scenario in self.scenarios]
            means = on_one_curve(model, part, copies).mean(axis=1)
            parts.append(means[0] - means[1:].sum(axis=0))
        return np.concatenate(parts, axis=-1)


@dataclass(frozen=True, eq=False)
class EffectSize:
    """An input's effect, from a low value to a high one."""

    name: str
    ends: tuple[int, int]  # among its effect's points
    label: str
    is_difference = True
    notes = ()

    @classmethod
    def all_of(cls, data: Dataset, name: str, points: Floats) -> list["EffectSize"]:
        return [
            cls(name, ends, describe_ends(data, name, points, ends))
            for ends in telling_ends(data, name, points)
        ]

    def along(self, curve: Floats) -> Floats:
        """From the input's effect, (points, outputs, draws), to (outputs, draws)."""
        low, high = self.ends
        return np.asarray(curve[high] - curve[low])

    def values(self, model: Predictor, draws: Floats) -> Floats:
        return self.along(next(effect_draws(model, draws, [self.name])).curve)


Followed = InScenarios | EffectSize


def followed_in(data: Dataset, text: str) -> Followed:
    """An input's name means its effect, one scenario a prediction, and two a contrast."""
    if not isinstance(text, str):
        raise PriorscopeError(
            f'A what-if question is text, such as "a=1 vs a=0", not {quoted(text)}.'
        )
    PlotSettings.fields()["follow"].checked(text)
    name = text.strip()
    if name in data.coding.sources:
        return EffectSize.all_of(data, name, effect_points(data, name))[0]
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
    def of(cls, model: Predictor, draws: Floats, followed: Followed, level: float) -> "Answer":
        values = followed.values(model, draws)
        summary = summarise(values[None], level, model.has_mean)
        return cls(followed, summary, (values > 0).mean(axis=1))

    def sentence(self, data: Dataset, output: int) -> str:
        label = data.output_label(output)
        size = with_interval(self.summary, 0, output)
        if not self.followed.is_difference:
            return f"With {self.followed.label}, {label} is {size}."
        return (
            f"For {self.followed.label}, the difference in {label} is {size}, and the probability "
            f"that the difference is positive is {chance(self.positive[output])}."
        )

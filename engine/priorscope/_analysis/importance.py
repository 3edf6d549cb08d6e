"""How much each input matters, and which inputs can be told from noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from priorscope._analysis.bands import Band, summarise
from priorscope._analysis.effects import Effect
from priorscope._analysis.signal import varies_between_rows
from priorscope._analysis.what_if import (
    Change,
    affordable_rows,
    differences,
    in_parts,
    sampled_rows,
)
from priorscope._analysis.wording import with_interval
from priorscope._arrays import Flags, Floats
from priorscope._data import Dataset
from priorscope._errors import named, quoted
from priorscope._posterior import Predictor

_HALF_STEP = 0.005  # standard deviations, over which a slope is taken
_SURE_OF_ORDER = 0.975


def _slope_sizes(model: Predictor, draws: Floats, names: Sequence[str]) -> Floats:
    """The root mean square slope along each input, per sd, as (inputs, outputs, draws)."""
    inputs = model.data.usual_inputs
    all_places = [model.data.coding.places(name) for name in names]
    half_steps = _HALF_STEP * inputs.std(axis=0)
    rng = np.random.default_rng(0)
    parts = []
    for part in in_parts(model, draws):
        rows = sampled_rows(model, affordable_rows(model), rng)
        lower = inputs[rows] - half_steps
        upper = inputs[rows] + half_steps
        changes = [Change(at, rows, lower[:, at], upper[:, at]) for at in all_places]
        parts.append([np.mean(rise**2, axis=0) for rise in differences(model, part, changes)])
    return np.sqrt(np.concatenate(parts, axis=-1)) / (2 * _HALF_STEP)


@dataclass(frozen=True, eq=False)
class Importance:
    """The posterior of every input's importance. Arrays begin with (inputs, outputs)."""

    summary: Band
    stands_out: Flags  # whether the input can be told from noise
    values: Floats  # in each draw
    entangled: frozenset[str]  # the inputs that go closely with others
    by_spread: frozenset[str]  # the inputs of many values whose size is not taken from a slope
    together: list[bool]  # for each output: whether all the inputs together can be told from noise
    is_tested: bool  # if not, nothing stands out

    @classmethod
    def of(
        cls, model: Predictor, draws: Floats, effects: Mapping[str, Effect], level: float
    ) -> "Importance":
        """`effects` are those of all the user's input columns, in these draws."""
        sizes = {name: effect.spread for name, effect in effects.items()}
        if sloped := [name for name, size in sizes.items() if size is None]:
            sizes.update(zip(sloped, _slope_sizes(model, draws, sloped), strict=True))
        values = np.array(list(sizes.values()))
        stands_out = np.array([effect.stands_out for effect in effects.values()])
        entangled = frozenset(name for name, effect in effects.items() if effect.partner)
        by_spread = frozenset(
            name
            for name, effect in effects.items()
            if effect.spread is not None and len(effect.x) > 2
        )
        by_output = np.moveaxis(model.at_probes(draws), 1, 0)
        together = [varies_between_rows(model.data, predictions) for predictions in by_output]
        summary = summarise(values, level, model.has_mean)
        is_tested = model.settings.method.has_sound_bands
        return cls(summary, stands_out, values, entangled, by_spread, together, is_tested)

    def ranked(self, output: int, stands_out: bool) -> list[int]:
        """The places of the inputs that can be told from noise, or that cannot, largest first."""
        order = np.argsort(-self.summary.mean[:, output], kind="stable")
        return [int(place) for place in order if self.stands_out[place, output] == stands_out]

    def leaders(self, output: int) -> list[int]:
        """The largest input that stands out, with any such that could well be larger still."""
        clear = self.ranked(output, True)
        values = self.values[clear, output]
        is_beaten = np.mean(values[:1] > values, axis=1) >= _SURE_OF_ORDER
        return [place for place, beaten in zip(clear, is_beaten, strict=True) if not beaten]

    def sentences(self, data: Dataset, output: int) -> list[str]:
        names = data.coding.sources
        subject = data.output_label(output)
        clear = [names[place] for place in self.ranked(output, True)]
        unclear = [names[place] for place in self.ranked(output, False)]
        if not self.is_tested:
            largest = f"the estimate is largest for {quoted(unclear[0])}, but " * (len(names) > 1)
            return [
                f"For {subject}, {largest}no input is tested against noise, since this method's "
                "bands can be far too narrow. Use MCMC for that."
            ]
        if len(names) == 1:
            verdict = "can" if clear else "cannot"
            sentences = [f"For {subject}, {quoted(names[0])} {verdict} be told from noise."]
        elif not clear and self.together[output]:
            return [
                f"For {subject}, the inputs together clearly matter, but they can stand in for "
                "each other, so none by itself can be told from noise.",
                f"The estimate is largest for {quoted(unclear[0])}.",
            ]
        elif not clear:
            sentences = [f"For {subject}, no input by itself can be told from noise."]
        elif unclear:
            verdict = f"{named(clear)} can be told from noise, but {named(unclear)} cannot."
            sentences = [self._ranking(data, output), verdict]
        else:
            sentences = [self._ranking(data, output), "Every input can be told from noise."]
        if clear:
            sentences.insert(1, self._size_of_the_first(data, output))
        if entangled := [name for name in unclear if name in self.entangled]:
            sentences.append(
                f"{named(entangled)} may still matter, since the data can hardly separate inputs "
                "that go closely together."
            )
        return sentences

    def _ranking(self, data: Dataset, output: int) -> str:
        places = self.leaders(output)
        leaders = named([data.coding.sources[place] for place in places])
        claim = "matters most" if len(places) == 1 else "matter most, in no clear order"
        is_largest = self.summary.mean[:, output].argmax() == places[0]
        scope = "" if is_largest else " among the inputs with a clear effect,"
        return f"For {data.output_label(output)},{scope} {leaders} {claim}."

    def _size_of_the_first(self, data: Dataset, output: int) -> str:
        place = self.ranked(output, True)[0]
        source = data.coding.sources[place]
        name = quoted(source)
        subject = data.output_label(output)
        size = with_interval(self.summary, place, output)
        if data.coding.levels(source):
            return f"Across the levels of {name}, {subject} has a standard deviation of {size}."
        if source in self.by_spread:
            return f"As {name} varies, {subject} has a standard deviation of {size}."
        return f"One standard deviation of {name} typically changes {subject} by {size}."

"""What a prior believes of the curve, in the data's units."""

import math
from dataclasses import dataclass, replace

import numpy as np

from priorscope._analysis.drawn_curves import Curves
from priorscope._analysis.wording import chance
from priorscope._arrays import Floats
from priorscope._beliefs import STEPS, Ruler, range_of, swept
from priorscope._data import Dataset
from priorscope._errors import two_figures

NEAR_CERTAIN = 0.99
_ROUNDING = 1e-9  # of a curve's whole rise and fall
_NEGLIGIBLE = 0.001  # a size, against the target's range


@dataclass(frozen=True)
class Traits:
    """Of one output, along one input. NaN marks a figure that has no meaning here."""

    output: int
    input: str
    size: float  # the median over the draws, as are the next two
    length: float
    r_squared: float
    near_certain: float  # the share of predictions that give one class over 99%
    monotone: float  # the share of curves that only rise, or only fall, across the data

    @classmethod
    def of(cls, curves: Curves, output: int, name: str, held_row: Floats) -> "Traits":
        """`held_row` has the other inputs, on the line along which curves may be monotone."""
        data = curves.data
        is_number = name in data.numeric_inputs
        ruler = Ruler.of(data, [name] if is_number else [], curves.rows)
        predictions = curves.predict(ruler.points)
        at_rows = predictions[: len(ruler.shares)]
        own = predictions[:, output]
        traits = cls(output, name, float(np.median(ruler.sizes(own))), *[math.nan] * 4)
        if data.likelihood.is_categorical:
            is_certain = at_rows.max(axis=1) > NEAR_CERTAIN
            traits = replace(traits, near_certain=float(ruler.shares @ is_certain.mean(axis=1)))
        else:
            traits = replace(traits, r_squared=_r_squared(curves, ruler, at_rows, output))
        if not is_number:
            return traits
        lengths = ruler.lengths(own, name)
        length = float(np.nanmedian(lengths)) if np.isfinite(lengths).any() else math.nan
        return replace(traits, length=length, monotone=_monotone(curves, output, name, held_row))

    def sentence(self, data: Dataset) -> str:
        smallest = _NEGLIGIBLE * float(np.ptp(data.output_range(self.output)))
        size = two_figures(self.size) if self.size > smallest else f"under {two_figures(smallest)}"
        words = f"{data.output_label(self.output)} typically varies by {size}"
        if math.isfinite(self.length):
            unit = " days" if self.input in data.coding.dates else ""
            words += (
                f", and changes over a distance of {two_figures(self.length)}{unit} in {self.input}"
            )
        sentences = [f"Before the data, {words}."]
        if math.isfinite(self.near_certain):
            share = chance(self.near_certain).capitalize()
            sentences.append(f"{share} of its predictions are nearly certain of a class.")
        if math.isfinite(self.r_squared):
            share = "over 0.99" if self.r_squared > 0.99 else f"{self.r_squared:.2f}"
            sentences.append(f"It expects an R² of {share}.")
        if math.isfinite(self.monotone):
            share = chance(self.monotone).capitalize()
            sentences.append(f"{share} of its curves only rise, or only fall.")
        return " ".join(sentences)


def _r_squared(curves: Curves, ruler: Ruler, at_rows: Floats, output: int) -> float:
    """The median share of the outcomes' variance that the curve accounts for."""
    data = curves.data
    rows = data.typical_rows if len(data.train) else data.outline
    rows = rows[np.linspace(0, len(rows) - 1, len(at_rows)).astype(int)]
    rows = replace(rows, inputs=ruler.points[: len(at_rows)])
    means = at_rows * data.typical_exposure
    with np.errstate(all="ignore"):
        outcomes = curves.likelihood.replicate(curves.states, rows, means, np.random.default_rng(0))
        explained = ruler.sizes(means[:, output]) ** 2
        shares = explained / (explained + ruler.shares @ (outcomes - means)[:, output] ** 2)
    return float(np.nanmedian(shares)) if np.isfinite(shares).any() else math.nan


def _monotone(curves: Curves, output: int, name: str, held_row: Floats) -> float:
    line = swept(curves.data, name, range_of(curves.data, name), held_row, STEPS)[:, 0]
    rises = np.diff(curves.likelihood.link(output).levels(curves.predict(line)), axis=0)
    slack = _ROUNDING * np.abs(rises).sum(axis=0)
    return float(np.mean((rises >= -slack).all(axis=0) | (rises <= slack).all(axis=0)))

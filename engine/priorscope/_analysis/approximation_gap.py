"""How far an approximation's predictions are from the posterior's, in figures and in words.

In each region, `width_ratio` is the mean width of its 95% band over that of the posterior's. The
`shift` is the mean distance between the two curves, over the posterior's mean standard deviation.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from priorscope._analysis.bands import summarise
from priorscope._analysis.regions import Region, regions_of
from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._errors import in_a_list
from priorscope._posterior import Predictor

# Monte Carlo error alone stays well within these, at the usual ESS.
_ALIKE_WIDTHS = 1.2
_ALIKE_SHIFT = 0.25
_NO_WIDTH = 0.01
_FRACTIONS = {
    3 / 4: "three quarters",
    2 / 3: "two thirds",
    1 / 2: "half",
    2 / 5: "two fifths",
    1 / 3: "a third",
    1 / 4: "a quarter",
    1 / 5: "a fifth",
    1 / 7: "a seventh",
    1 / 10: "a tenth",
}


def profile_of(model: Predictor, draws: Floats) -> Floats:
    """The mean, the sd and the band's width at every region's points, as (3, points, outputs).

    Predictions that are exponentials, whose tails would swamp these, are taken as logarithms.
    """
    values = model.pointwise(draws, np.vstack(list(regions_of(model.data).values())))
    if not model.has_mean:
        values = np.log(values.clip(np.finfo(float).tiny, np.finfo(float).max))
    return np.array([values.mean(axis=-1), values.std(axis=-1), summarise(values, 0.95).width])


class RegionGap(NamedTuple):
    width_ratio: float | None  # None for a point estimate, which has no band
    shift: float


def _width_in_words(ratio: float) -> str:
    if 1 / _ALIKE_WIDTHS < ratio < _ALIKE_WIDTHS:
        return "about as wide"
    if ratio > 1:
        times = f"{ratio:.1f}" if ratio < 2.95 else f"{float(f'{ratio:.2g}'):,.0f}"
        return "twice as wide" if times == "2.0" else f"{times} times as wide"
    if ratio < 0.08:
        return f"under a {'hundredth' if ratio < _NO_WIDTH else 'tenth'} as wide"
    return f"{_FRACTIONS[min(_FRACTIONS, key=lambda at: abs(math.log(at / ratio)))]} as wide"


@dataclass(frozen=True)
class Gap:
    regions: dict[Region, RegionGap]

    @classmethod
    def between(cls, data: Dataset, own: Floats, exact: Floats, has_band: bool) -> "Gap":
        """From two results of `profile_of`. Several targets count equally, whatever their units."""
        sizes = {region: len(points) for region, points in regions_of(data).items()}
        ends = np.cumsum(list(sizes.values()))[:-1]
        measured = np.array([abs(own[0] - exact[0]), exact[1], own[2], exact[2]])
        regions = {}
        for region, part in zip(sizes, np.split(measured, ends, axis=1), strict=True):
            means = part.mean(axis=1)
            if data.likelihood.is_categorical:  # a class that is nowhere in doubt has no say
                means = means.sum(axis=1, keepdims=True)
            distance, sd, width, exact_width = means + np.finfo(float).eps * abs(means).max()
            ratio = float((width / exact_width).mean()) if has_band else None
            regions[region] = RegionGap(ratio, float((distance / sd).mean()))
        return cls(regions)

    @property
    def _ratios(self) -> dict[Region, float]:
        pairs = ((region, gap.width_ratio) for region, gap in self.regions.items())
        return {region: ratio for region, ratio in pairs if ratio is not None}

    @property
    def _of_band(self) -> str:
        words = {region: _width_in_words(ratio) for region, ratio in self._ratios.items()}
        if not words:
            return "It has no band."
        phrases = [f"{phrase} {region}" for region, phrase in words.items()]
        if len(set(words.values())) == 1:
            phrases = [f"{words[Region.AMONG]} throughout"]
        return f"Against MCMC's, its band is {in_a_list(phrases)}."

    @property
    def _of_curve(self) -> str:
        shifts = {region: gap.shift for region, gap in self.regions.items()}
        notable = {region: shift for region, shift in shifts.items() if shift >= _ALIKE_SHIFT}
        if not notable:
            return "Its curve is close to MCMC's."
        phrases = [
            f"{shift:,.1f} {'' if place else 'posterior sds '}{region}"
            for place, (region, shift) in enumerate(notable.items())
        ]
        return f"Its curve is off MCMC's by {in_a_list(phrases)}."

    @property
    def sentence(self) -> str:
        return f"{self._of_band} {self._of_curve}"

    @property
    def headline(self) -> str:
        """The one thing that is most amiss. A hole in the data comes before what lies beyond."""
        ratios = self._ratios
        sizes = {region: abs(math.log(ratio)) for region, ratio in ratios.items()}
        amiss = [region for region, size in sizes.items() if size >= math.log(_ALIKE_WIDTHS)]
        if amiss:
            if Region.BETWEEN in amiss:
                amiss = [region for region in amiss if region is not Region.BEYOND]
            region = max(amiss, key=sizes.__getitem__)
            return f"Its band is {_width_in_words(ratios[region])} as MCMC's {region}."
        region = max(self.regions, key=lambda region: self.regions[region].shift)
        if (shift := self.regions[region].shift) >= _ALIKE_SHIFT:
            return f"Its curve is {shift:,.1f} posterior sds off MCMC's {region}."
        return "Its curve and its band are close to MCMC's." if ratios else self._of_curve

    def to_dict(self) -> dict[str, Any]:
        regions = {region.name.lower(): gap._asdict() for region, gap in self.regions.items()}
        return {"regions": regions}
